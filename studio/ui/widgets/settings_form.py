"""A plugin's guide, what it lacks, and its settings."""

from __future__ import annotations

import re

from PyQt6.QtWidgets import QPlainTextEdit, QWidget

from gesture_db.errors import StudioError
from studio.sdk.catalogue import PluginInfo, SettingsField
from studio.sdk.plugin import url_for
from studio.ui.widgets.controls import column, label
from studio.ui.widgets.fields_form import FieldsForm, title_of

CALLED = "(called)"


class SettingsForm(QWidget):
    def __init__(self, plugin: PluginInfo, *, named: bool) -> None:
        super().__init__()
        self._plugin, self._named, self._form = plugin, named, FieldsForm()
        notes: list[QWidget] = [label(plugin.description, "hint", wrap=True)]
        notes += [label(f"{number}. {step}", wrap=True) for number, step in enumerate(plugin.guide, 1)]
        notes += [
            label(f"⚠ {own}", "problem", wrap=True) for own in filter(None, (*plugin.lacks, plugin.problem))
        ]
        if plugin.traceback:
            notes.append(trace := QPlainTextEdit())
            trace.setReadOnly(True)
            trace.setAccessibleName("Traceback")
            trace.setPlainText(plugin.traceback)
        called = SettingsField(
            CALLED, "text", plugin.title, "The name that cues know it by, at every venue", title="Called"
        )
        self._form.show_fields([*[called] * named, *plugin.fields])
        self.setLayout(column(*notes, self._form))

    def url(self) -> str:
        """Of what differs from the defaults. The plugin checks the values."""
        changed: dict[str, object] = {}
        has_host = any(field.name == "host" for field in self._plugin.fields)
        for field in self._plugin.fields:
            if not (text := self._form.text(field.name)) and field.default is None:
                raise StudioError(f"Fill in “{title_of(field)}” first.")
            if text and (
                text != field.default or field.generated or (has_host and field.name in ("host", "port"))
            ):
                changed[field.name] = (
                    [own.strip() for own in text.split(";")] if field.kind == "files" else text
                )
        name = re.sub(r"[=:?/]", " ", self._form.text(CALLED)).strip() if self._named else ""
        return f"{name}=" * bool(name) + url_for(self._plugin.name, changed)
