"""Buttons and a scrubber that step through frames."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSlider, QToolButton, QVBoxLayout, QWidget

from faceviewer.shell.theme import Theme
from faceviewer.shell.widgets import label, row


class Player(QWidget):
    """Widgets that are added to its layout go under the scrubber."""

    frame_changed = Signal()

    def __init__(self, theme: Theme, frame_ms: int) -> None:
        super().__init__(enabled=False)
        self._theme = theme
        self.titles: Sequence[str] = ()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(0)
        self.slider.setPageStep(1)
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.slider.valueChanged.connect(self._moved)
        self.slider.sliderPressed.connect(self.pause)
        self._timer = QTimer(self, interval=frame_ms)
        self._timer.timeout.connect(self._tick)
        self.buttons = {name: QToolButton(autoRaise=True) for name in ("skip-previous", "play", "skip-next")}
        tips = "Step back", "Play or pause", "Step on"
        runs = lambda: self.step(-1), self.toggle, lambda: self.step(1)
        for tool, tip, run in zip(self.buttons.values(), tips, runs):
            tool.setToolTip(tip)
            tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            tool.clicked.connect(run)
        self.title = label()
        self.title.setFixedWidth(150)
        self.rows = QVBoxLayout(self)
        self.rows.setContentsMargins(8, 4, 8, 4)
        self.rows.setSpacing(0)
        self.rows.addWidget(row(*self.buttons.values(), self.slider, self.title, stretch=self.slider))
        theme.changed.connect(self._show_icons)
        self._show_icons()

    @property
    def frame(self) -> int:
        return self.slider.value()

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def set_frames(self, titles: Sequence[str]) -> None:
        """It opens at the last."""
        self.pause()
        self.titles = titles
        self.slider.blockSignals(True)
        self.slider.setMaximum(max(len(titles) - 1, 0))
        self.slider.setValue(self.slider.maximum())
        self.slider.blockSignals(False)
        self.setEnabled(bool(titles))
        self._moved()

    def set_pace(self, frames_a_second: float) -> None:
        self._timer.setInterval(round(1000 / frames_a_second))

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        elif last := self.slider.maximum():
            self.slider.setValue(self.frame % last)
            self._timer.start()
            self._show_icons()

    def pause(self) -> None:
        self._timer.stop()
        self._show_icons()

    def step(self, by: int) -> None:
        self.pause()
        self.slider.setValue(self.frame + by)

    def _tick(self) -> None:
        self.slider.setValue(self.frame + 1)
        if self.frame == self.slider.maximum():
            self.pause()

    def _moved(self) -> None:
        self.title.setText(self.titles[self.frame] if self.titles else "")
        self.frame_changed.emit()

    def _show_icons(self) -> None:
        for name, tool in self.buttons.items():
            tool.setIcon(self._theme.icon("pause" if name == "play" and self.playing else name))
