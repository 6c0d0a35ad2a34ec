"""A plugin's settings, as a form made from its fields."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from PyQt6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from gesture_db.errors import StudioError
from studio.sdk.catalogue import PluginInfo, SettingsField
from studio.sdk.plugin import url_for
from studio.ui import dialogs
from studio.ui.widgets.controls import frame, icon_button, label, row, set_tip


class SettingsForm(QWidget):
    def __init__(self, plugin: PluginInfo) -> None:
        super().__init__()
        self._plugin = plugin
        self._readers: dict[str, Callable[[], object]] = {}
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow(label(plugin.description, "hint", wrap=True))
        for problem in filter(None, (*plugin.lacks, plugin.problem)):
            form.addRow(label(f"⚠ {problem}", "problem", wrap=True))
        if plugin.traceback:
            form.addRow(trace := QPlainTextEdit(readOnly=True))  # type: ignore[call-overload]
            trace.setAccessibleName("Traceback")
            trace.setPlainText(plugin.traceback)
        for field in plugin.fields:
            name = _title(field)
            control, self._readers[field.name] = self._control(field)
            control.setAccessibleName(name)
            set_tip(control, field.description)
            caption = label(name)
            caption.setMinimumHeight(control.sizeHint().height() + 8 * isinstance(control, QLineEdit))
            form.addRow(caption, self._with_browse(control, field))

    def url(self) -> str:
        """Of what differs from the defaults. The plugin checks the values."""
        changed = {}
        for field in self._plugin.fields:
            value = self._readers[field.name]()
            if value == "" and field.default is None:
                raise StudioError(f"Fill in “{_title(field)}” first.")
            is_address = field.name in ("host", "port") and "host" in self._readers
            is_address = field.name in ("host", "port") and "host" in self._readers
            if value not in ("", []) and (str(value) != field.default or field.generated or is_address):
                changed[field.name] = value
        return url_for(self._plugin.name, changed)

    @staticmethod
    def _control(field: SettingsField) -> tuple[QWidget, Callable[[], object]]:
        if field.kind == "bool":
            box = QCheckBox()
            box.setChecked(field.default == "True")
            return box, box.isChecked
        if field.kind == "choice":
            choice = QComboBox()
            choice.addItems(field.choices)
            choice.setCurrentText(field.default)
            return choice, choice.currentText
        line = QLineEdit(field.default or "")
        line.setPlaceholderText(field.description)
        if field.kind == "files":
            return line, lambda: [file.strip() for file in line.text().split(";") if file.strip()]
        return line, lambda: line.text().strip()

    def _with_browse(self, control: QWidget, field: SettingsField) -> QWidget:
        if field.kind not in ("file", "files") or not isinstance(control, QLineEdit):
            return control

        def chosen(files: list[Path]) -> None:
            control.setText("; ".join(map(str, files)))

        mode = dialogs.Mode.ExistingFile if field.kind == "file" else dialogs.Mode.ExistingFiles
        browse = icon_button(
            f"Choose {field.name}…",
            lambda: dialogs.choose_files(self, field.description, mode, chosen),
            "folder-open",
        )
        return frame(row((control, 1), browse, gap=2))


def _title(field: SettingsField) -> str:
    return field.name.replace("_", " ").capitalize()
