"""Short ways to make the ordinary controls. All show users' text as it is, and have an accessible name."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QKeySequence, QShortcut
from PyQt6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from studio.ui.theme import icon

Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None  # A pair: how far it stretches. None: space.
CENTRE = Qt.AlignmentFlag.AlignCenter


def literal(text: str) -> str:
    """For a button or menu, where `&` would mark a shortcut."""
    return text.replace("&", "&&")


def set_tip(widget: QWidget, text: str) -> None:
    widget.setToolTip(f"<p>{html.escape(text)}</p>" if text else "")
    widget.setAccessibleDescription(text)


def label(text: str = "", look: str = "", *, wrap: bool = False, centred: bool = False) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setProperty("look", look)
    if centred:
        made.setAlignment(CENTRE)
    return made


def problem_label() -> QLabel:
    made = label(look="problem", wrap=True)
    made.hide()
    return made


def show_problem(where: QLabel, problem: str) -> None:
    where.setText(f"⚠ {problem}" if problem else "")
    where.setVisible(bool(problem))


def button(
    text: str, do: Callable[[], object], symbol: str = "", look: str = "", *, tip: str = "", keys: str = ""
) -> QPushButton:
    """`keys` work while it is in sight."""
    made = QPushButton(literal(text))
    made.setAccessibleName(text)
    made.setProperty("look", look)
    made.setAutoDefault(True)  # Enter presses it.
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the keyboard where it was.
    if symbol:
        made.setIcon(icon(symbol, "on_strong" if look in ("main", "record") else "text"))
        made.setIconSize(QSize(26, 26) if look in ("large", "tile") else QSize(18, 18))
    if keys:
        QShortcut(QKeySequence(keys), made).activated.connect(made.click)
    set_tip(made, f"{tip or text} ({keys})" if keys else tip)
    made.clicked.connect(lambda: do())
    return made


def icon_button(name: str, do: Callable[[], object], symbol: str, keys: str = "") -> QPushButton:
    made = button(name, do, symbol, "quiet", tip=name, keys=keys)
    made.setText("")
    return made


def check_box(text: str, do: Callable[[bool], object]) -> QCheckBox:
    made = QCheckBox(text)
    made.setAccessibleName(text.replace("&", ""))
    made.clicked.connect(do)
    return made


def offer(choice: QComboBox, texts: Iterable[str], chosen: str) -> None:
    """It is left alone while it is open."""
    if not choice.view().isVisible():
        if (texts := list(dict.fromkeys(texts))) != [choice.itemText(at) for at in range(choice.count())]:
            choice.clear()
            choice.addItems(texts)
        choice.setCurrentText(chosen)


def progress_bar(name: str) -> QProgressBar:
    made = QProgressBar()
    made.setAccessibleName(name)
    made.setTextVisible(False)
    return made


def row(*parts: Part, gap: int = 8, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, gap, margin)


def column(*parts: Part, gap: int = 8, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, margin)


def frame(layout: QLayout, look: str = "") -> QFrame:
    made = QFrame()
    made.setProperty("look", look)
    made.setLayout(layout)
    return made


def card(*parts: Part, width: int = 0) -> QFrame:
    made = frame(column(*parts, margin=12), "card")
    if width:
        made.setFixedWidth(width)
    return made


def scrolling(layout: QLayout) -> QScrollArea:
    made = QScrollArea()
    made.setWidgetResizable(True)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setWidget(frame(layout))
    return made


def refill(layout: QLayout, widgets: list[QWidget]) -> None:
    while (item := layout.takeAt(0)) is not None:
        if old := item.widget():
            old.hide()
            old.deleteLater()
    for widget in widgets:
        layout.addWidget(widget)


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], gap: int, margin: int) -> QBoxLayout:
    layout.setSpacing(gap)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QWidget):
            layout.addWidget(item, stretch)
        else:
            layout.addLayout(item, stretch)
    return layout
