"""A slider for each mode, a few at a time."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QSlider, QWidget

from facecore.arrays import Array
from faceviewer.shell.widgets import choice, label

SIGMA = "\N{GREEK SMALL LETTER SIGMA}"
AT_A_TIME, REACH, TICKS = 10, 3, 10  # each slider has so many standard deviations either way, in tenths


class Sliders(QWidget):
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.weights: dict[str, Array] = {}  # by the kind of mode, in standard deviations
        self._banks: list[tuple[str, int]] = []  # a kind, and its first mode on show
        self.bank = choice([], lambda _: self._show())
        self.sliders: list[QSlider] = []
        self._labels: list[tuple[QLabel, QLabel]] = []
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(6)
        grid.addWidget(self.bank, 0, 0, 1, 3)
        for place in range(AT_A_TIME):
            slider = QSlider(Qt.Orientation.Horizontal)
            slider.setRange(-REACH * TICKS, REACH * TICKS)
            slider.valueChanged.connect(partial(self._move, place))
            number, value = label(role="muted"), label()
            for text, width in (number, 26), (value, 48):
                text.setFixedWidth(width)
                text.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            for column, widget in enumerate((number, slider, value)):
                grid.addWidget(widget, place + 1, column)
            self.sliders.append(slider)
            self._labels.append((number, value))

    def set_modes(self, counts: dict[str, int]) -> None:
        """So many of each kind, all at zero."""
        self.weights = {kind: np.zeros(count) for kind, count in counts.items()}
        self._banks = [
            (kind, first) for kind, count in counts.items() for first in range(0, count, AT_A_TIME)
        ]
        self.bank.clear()
        for kind, first in self._banks:
            last = min(first + AT_A_TIME, counts[kind])
            self.bank.addItem(f"{kind.capitalize()} modes {first + 1} to {last} of {counts[kind]}")
        self._show()

    def set_weights(self, **weights: Array | float) -> None:
        for kind, values in weights.items():
            self.weights[kind][:] = values
        self._show()
        self.moved.emit()

    def _move(self, place: int, ticks: int) -> None:
        kind, first = self._banks[self.bank.currentIndex()]
        self.weights[kind][first + place] = ticks / TICKS
        self.set_weights()

    def _show(self) -> None:
        kind, first = self._banks[self.bank.currentIndex()] if self._banks else ("", 0)
        shown = self.weights.get(kind, np.zeros(0))[first:]
        for place, (slider, (number, value)) in enumerate(zip(self.sliders, self._labels)):
            for widget in slider, number, value:
                widget.setVisible(place < len(shown))
            if place < len(shown):
                slider.blockSignals(True)
                slider.setValue(round(shown[place] * TICKS))
                slider.blockSignals(False)
                slider.setAccessibleName(f"{kind} mode {first + place + 1}")
                number.setText(str(first + place + 1))
                value.setText(f"{shown[place]:+.1f} {SIGMA}".replace("-", "−") if shown[place] else "0")
