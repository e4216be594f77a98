"""Playing a run: buttons, a scrubber, and plots that follow it."""

import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSlider, QToolButton, QVBoxLayout, QWidget

from facecore.arrays import Array
from faceviewer.shell.theme import Theme
from faceviewer.shell.widgets import label, row
from faceviewer.workspaces.align.run import Run

FRAME_MS = 350


class Playback(QWidget):
    frame_changed = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.run: Run | None = None
        self.previous: Run | None = None
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(1)
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.slider.valueChanged.connect(self._moved)
        self.slider.sliderPressed.connect(self.pause)
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._tick)
        self.buttons = {name: QToolButton(autoRaise=True) for name in ("skip-previous", "play", "skip-next")}
        for tool, tip, run in zip(
            self.buttons.values(),
            ("Step back", "Play or pause", "Step on"),
            (lambda: self.step(-1), self.toggle, lambda: self.step(1)),
        ):
            tool.setToolTip(tip)
            tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            tool.clicked.connect(run)
        self.title = label()
        self.title.setFixedWidth(150)
        self.plots = _Plot("Error", "mm", theme), _Plot("Overlap", "%", theme)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 4, 8, 0)
        layout.setSpacing(0)
        layout.addWidget(row(*self.buttons.values(), self.slider, self.title, stretch=self.slider))
        layout.addWidget(row(*self.plots))
        theme.changed.connect(self._draw)

    @property
    def frame(self) -> int:
        return self.slider.value()

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def set_run(self, run: Run | None, previous: Run | None = None) -> None:
        """It opens at its end. The previous run stays in the plots, for comparison."""
        self.pause()
        self.run, self.previous = run, previous
        self.slider.blockSignals(True)
        self.slider.setMaximum(run.frames - 1 if run else 0)
        self.slider.setValue(self.slider.maximum())
        self.slider.blockSignals(False)
        self.setEnabled(run is not None)
        self._draw()

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        elif self.run:
            self.slider.setValue(self.frame % self.slider.maximum())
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

    def _draw(self) -> None:
        runs = self.run, self.previous
        self.plots[0].draw(*(run.errors if run else None for run in runs))
        self.plots[1].draw(*(100 * run.overlaps if run else None for run in runs))
        self._show_icons()
        self._moved()

    def _moved(self) -> None:
        self.title.setText(self.run.title(self.frame) if self.run else "")
        for plot in self.plots:
            plot.mark(min(self.frame, self.run.steps) if self.run else 0)
        self.frame_changed.emit()

    def _show_icons(self) -> None:
        for name, tool in self.buttons.items():
            tool.setIcon(self._theme.icon("pause" if name == "play" and self.playing else name))


class _Plot(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self, name: str, unit: str, theme: Theme) -> None:
        super().__init__(enableMenu=False)
        self._name, self._unit, self._theme = name, unit, theme
        self._values: list[Array | None] = [None, None]
        self.setFixedHeight(128)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.curves = self.plot(antialias=True), self.plot(antialias=True)
        self.cursor_line = self.addLine(x=0)

    def draw(self, values: Array | None, previous: Array | None) -> None:
        colours, self._values = self._theme.colours, [values, previous]
        self.setBackground(colours.window)
        pens = (
            pg.mkPen(colours.accent, width=2),
            pg.mkPen(colours.muted, width=1.5, style=Qt.PenStyle.DashLine),
        )
        for curve, numbers, pen in zip(self.curves, self._values, pens):
            curve.setData([] if numbers is None else numbers, pen=pen, connect="finite")
        self.cursor_line.setPen(colours.text)
        self.getPlotItem().setVisible(values is not None)
        for side in "left", "bottom":
            self.getAxis(side).setPen(colours.line)
            self.getAxis(side).setTextPen(colours.muted)
            self.getAxis(side).setStyle(maxTextLevel=0)

    def mark(self, step: int) -> None:
        self.cursor_line.setValue(step)
        now, before = (
            None if v is None else f"{v[min(step, len(v) - 1)]:.3g} {self._unit}" for v in self._values
        )
        text = self._name + (f" {now}" if now else "") + (f" (last run, dashed: {before})" if before else "")
        self.setTitle(text.replace("nan", "no pairs,"), color=self._theme.colours.text, size="9pt")
