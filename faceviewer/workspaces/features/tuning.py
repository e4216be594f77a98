"""Live controls for the settings of a run."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar, cast

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QCheckBox, QSlider, QWidget

from facecore import METHODS, FaceError
from facecore.methods.radial.method import Radial
from facecore.methods.salient import SalientMatching
from faceviewer.shell.widgets import choice, column, form, label, row

Run = TypeVar("Run", SalientMatching, Radial)


@dataclass(frozen=True)
class Knob:
    title: str
    low: float
    high: float
    step: float  # an int for a setting that counts
    text: str
    tip: str


SALIENT_KNOBS = {
    "border_mm": Knob("Border", 0, 20, 0.5, "{:g} mm", "The least distance from a border"),
    "spike_mm": Knob(
        "Spike", 0, 5, 0.05, "{:g} mm", "The most that the scan may stand off the smoothed surface"
    ),
    "coverage": Knob("Surface", 0, 1, 0.01, "{:.0%}", "The least share of a daisy with surface under it"),
    "points": Knob("Points", 10, 400, 10, "{}", "How many of each curvature are kept, the strongest first"),
    "ratio": Knob(
        "Angle ratio", 0.4, 1, 0.01, "{:.2f}", "A match's angle must be under this share of the next"
    ),
}
RADIAL_KNOBS = {
    "curves": Knob("Curves", 4, 160, 2, "{}", "How many half-planes cut the face"),
    "longest_gap_mm": Knob("Widest gap", 0, 40, 0.5, "{:g} mm", "A curve with a wider gap is broken"),
    "shortest_mm": Knob("Shortest", 1, 100, 1.0, "{:g} mm", "A shorter curve is thrown away"),
    "roughest_mm": Knob("Noise", 0, 2, 0.02, "{:g} mm", "The most that smoothing may move a curve"),
    "most_filled_mm": Knob(
        "Filled", 0, 60, 1.0, "{:g} mm", "The most of a curve that may lie on filled holes"
    ),
    "smoothing_mm": Knob("Smoothing", 0, 5, 0.25, "{:g} mm", "The reach of the smoothing"),
    "share": Knob("Best pairs", 0.05, 1, 0.05, "{:.0%}", "The share of the pairs of curves that count"),
}
RADIAL_SWITCHES = {"filtered": "Filter", "elastic": "Elastic", "mirror": "Mirror"}


class Tuning(Generic[Run]):
    """`method` is the truth: a value from a file stays exact, even where a slider cannot reach it.

    It is remembered from one session to the next, saved or not.
    """

    def __init__(
        self,
        runs: Iterable[str],
        run: str,
        knobs: Mapping[str, Knob],
        switches: Mapping[str, str],
        preferences: QSettings,
        changed: Callable[[], object],
    ) -> None:
        self._knobs, self._changed = knobs, changed
        self._preferences, self._key = preferences, f"features/{run}"
        self.runs = choice(runs, lambda _: self.use(self.runs.currentText()))
        self.sliders = {name: slider_of(round((k.high - k.low) / k.step)) for name, k in knobs.items()}
        self.switches = {name: QCheckBox(title) for name, title in switches.items()}
        self._values, self._summary = {name: label() for name in knobs}, label(role="muted")
        rows: dict[str, QWidget] = {"Start from": self.runs}
        for name, knob in knobs.items():
            self.sliders[name].valueChanged.connect(partial(self._slide, name))
            self.sliders[name].setAccessibleName(knob.title)
            rows[knob.title] = with_value(self.sliders[name], self._values[name])
            rows[knob.title].setToolTip(knob.tip)
        for name, switch in self.switches.items():
            switch.clicked.connect(partial(self.set, name))
        boxes = [row(*self.switches.values())] if switches else []
        self.widget = column(form(rows), *boxes, self._summary, margin=0)
        remembered = str(preferences.value(self._key))
        self.use(run)
        with suppress(FaceError, TypeError, ValueError):  # there is none, or another version's
            run, changes = json.loads(remembered)
            if type(METHODS[run]) is type(self.method):
                self.use(run, replace(cast(Run, METHODS[run]), **changes))

    def use(self, run: str, method: Run | None = None) -> None:
        """A run as it is registered, or a setting that starts from it."""
        self.run = run
        self.method: Run = method or cast(Run, METHODS[run])
        if self.runs.findText(run) < 0:
            self.runs.addItem(run)
        self.runs.setCurrentText(run)
        changes = {
            name: value for name, value in vars(self.method).items() if value != getattr(METHODS[run], name)
        }
        self._preferences.setValue(self._key, json.dumps([run, changes], default=str))
        self._summary.setText(f"{self.method.summary}." + f" This differs from {run}." * bool(changes))
        self._show()

    def set(self, name: str, value: Any) -> None:
        self.use(self.run, replace(self.method, **{name: value}))

    def _slide(self, name: str, ticks: int) -> None:
        knob = self._knobs[name]
        self.set(name, round(knob.low + ticks * knob.step, 6))

    def _show(self) -> None:
        for name, knob in self._knobs.items():
            value, slider = getattr(self.method, name), self.sliders[name]
            slider.blockSignals(True)
            slider.setValue(round((min(value, knob.high) - knob.low) / knob.step))
            slider.blockSignals(False)
            self._values[name].setText(knob.text.format(value))
        for name, switch in self.switches.items():
            switch.setChecked(getattr(self.method, name))
        self._changed()


def slider_of(ticks: int) -> QSlider:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setRange(0, ticks)
    slider.setPageStep(ticks // 20 + 1)
    return slider


def with_value(slider: QSlider, value: QWidget) -> QWidget:
    value.setFixedWidth(value.fontMetrics().horizontalAdvance("0.00 mm") + 4)
    return row(slider, value, stretch=slider)
