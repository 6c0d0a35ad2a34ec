"""What comes in and what goes out: the sensors, seen live, and where cues are sent."""

from __future__ import annotations

from functools import partial

from PyQt6.QtWidgets import QWidget

from studio.app.workspace.desk import Topic
from studio.sdk.plugin import plugin_name
from studio.sensors.status import Health, SensorStatus
from studio.ui.context import Context
from studio.ui.views.live_view import LiveView
from studio.ui.widgets.controls import button, column, row, scrolling
from studio.ui.widgets.plugin_panel import InUse, PluginPanel

HEALTH = {
    Health.STARTING: "Starting…",
    Health.WAITING: "○ Nothing is arriving",
    Health.FAILED: "⚠ Not working",
    Health.FINISHED: "■ Played to its end",
}
UNUSABLE = "The gestures need channels that this lacks. Connect the sensor that you recorded them with."


class SensorsPage(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._live = live = context.work.live
        self._sensors = PluginPanel(
            "Sensors",
            "sensor",
            "None yet. The mouse will do to begin with.",
            lambda url, then, failed: live.add_sensor(url, lambda _: then(), failed),
            live.remove_sensor,
        )
        self._destinations = PluginPanel(
            "Cues go to",
            "destination",
            "Nowhere yet. Add your show software.",
            live.add_destination,
            live.remove_destination,
        )
        self._test = button(
            "Send a test cue",
            context.work.test_cue,
            "paper-plane-tilt",
            tip="Sends the chosen gesture's cue, even while cues are off",
        )
        side = scrolling(column(self._sensors, self._destinations, self._test, None, gap=12))
        side.setFixedWidth(380)
        self.setLayout(row((LiveView(context), 1), side, gap=12))
        context.watch(self, Topic.SENSORS, self._refresh)

    def offer(self, plugin: str) -> None:
        self._refresh()
        self._sensors.offer(plugin)

    def _refresh(self) -> None:
        live = self._live
        self._sensors.refresh(live.plugins, [self._in_use(sensor) for sensor in live.status.sensors])
        places = [
            InUse(d.url, live.info_of(plugin_name(d.url), live.outputs).title, d.url, "", d.problem)
            for d in live.status.destinations
        ]
        self._destinations.refresh(live.outputs, places)
        self._test.setEnabled(bool(places))

    def _in_use(self, sensor: SensorStatus) -> InUse:
        health = HEALTH.get(sensor.health) or f"● Live, {sensor.rate_hz:.0f} a second"
        problem = sensor.problem or ("" if sensor.usable else UNUSABLE)
        info = self._live.info_of(sensor.plugin, self._live.plugins)
        actions = {action: partial(self._live.press, sensor.id, action) for action in info.actions}
        return InUse(sensor.id, info.title, sensor.url, health, problem, actions)
