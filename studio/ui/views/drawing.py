"""Small strokes that every drawn view is made of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen, QPolygonF
from PyQt6.QtWidgets import QWidget
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf

from gesture_db.takes import Floats
from studio.ui.theme import colours, faded

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
MIDDLE = Qt.AlignmentFlag.AlignCenter


@contextmanager
def smooth_painter(widget: QWidget) -> Iterator[QPainter]:
    with QPainter(widget) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        yield painter


def pen(colour: QColor, width: float = 1.0, *, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(colour, width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def box(painter: QPainter, area: QRectF, fill: QColor, edge: QColor | None = None, radius: float = 8) -> None:
    painter.setPen(pen(edge) if edge else QPen(Qt.PenStyle.NoPen))
    painter.setBrush(fill)
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5) if edge else area, radius, radius)
    painter.setBrush(Qt.BrushStyle.NoBrush)


def backdrop(painter: QPainter, widget: QWidget) -> QRectF:
    """Fills the widget, shows whether it has the keyboard, and gives its area."""
    area = QRectF(widget.rect())
    box(painter, area, colours.canvas, colours.muted if widget.hasFocus() else colours.line, 10)
    return area


def bar(painter: QPainter, area: QRectF, share: float, colour: QColor) -> None:
    box(painter, area, faded(colours.muted, 0.25), radius=area.height() / 2)
    if share > 0:
        box(
            painter,
            area.adjusted(0, 0, -area.width() * (1 - min(share, 1)), 0),
            colour,
            radius=area.height() / 2,
        )


def dot(painter: QPainter, at: Sequence[float], radius: float, colour: QColor) -> None:
    box(painter, QRectF(at[0] - radius, at[1] - radius, 2 * radius, 2 * radius), colour, radius=radius)


def write(
    painter: QPainter,
    area: QRectF,
    text: str,
    colour: QColor,
    align: Qt.AlignmentFlag = MIDDLE,
    *,
    scale: float = 1.0,
    pixels: float = 0.0,
    bold: bool = False,
) -> float:
    """One line, shortened to fit. Gives the width that it took."""
    usual, font = painter.font(), QFont(painter.font())
    font.setPixelSize(max(1, round(pixels or scale * painter.fontInfo().pixelSize())))
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    metrics = QFontMetricsF(font)
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.setFont(font)
    painter.setPen(colour)
    painter.drawText(area, align | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip, text)
    painter.setFont(usual)
    return metrics.horizontalAdvance(text)


def polygon(points: Floats) -> QPolygonF:
    made = create_qpolygonf(len(points))
    if len(points):
        ndarray_from_qpolygonf(made)[:] = points
    return made


def stroke(
    painter: QPainter, points: Floats, colour: QColor, width: float = 1.0, *, dashed: bool = False
) -> None:
    """(points, 2), in pixels. Lost points are passed over."""
    points = points[np.isfinite(points).all(axis=1)]
    painter.setPen(pen(colour, width, dashed=dashed))
    if width > 1 and colour.alpha() == 255 and not dashed:
        # A thick, jagged line takes Qt many times longer in one piece than in parts.
        painter.drawLines(polygon(np.repeat(points, 2, axis=0)[1:-1]))  # type: ignore[call-overload]
    else:
        painter.drawPolyline(polygon(points))


def sketch(
    painter: QPainter, points: Floats, colour: QColor, width: float = 2.0, *, dashed: bool = False
) -> None:
    """A line with a dot where it begins."""
    if len(points):
        stroke(painter, points, colour, width, dashed=dashed)
        dot(painter, points[0].tolist(), width + 1.5, colour)


def fitted(lines: Sequence[Floats], area: QRectF, keep_shape: bool) -> list[Floats]:
    """Lines with y up, placed together within an area."""
    points = np.concatenate([np.empty((0, 2)), *lines])
    points = points[np.isfinite(points).all(axis=1)]
    if not len(points):
        return list(lines)
    low, high = points.min(axis=0), points.max(axis=0)
    scale = np.array([area.width(), area.height()]) / np.maximum(high - low, 1e-9)
    scale = (np.full(2, scale.min()) if keep_shape else scale) * (1, -1)
    return [(line - (low + high) / 2) * scale + xy(area.center()) for line in lines]


def xy(point: QPointF) -> tuple[float, float]:
    return point.x(), point.y()
