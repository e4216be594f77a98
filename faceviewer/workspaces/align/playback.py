"""Playing a run, with plots that follow the scrubber."""

import numpy as np

from facecore.arrays import Array
from faceviewer.shell.player import Player
from faceviewer.shell.plots import Curve, Plot
from faceviewer.shell.theme import Theme
from faceviewer.shell.widgets import row
from faceviewer.workspaces.align.run import Run

FRAME_MS = 350


class Playback(Player):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme, FRAME_MS)
        self.run: Run | None = None
        self.previous: Run | None = None
        self.plots = _StepPlot(theme, "Error", "mm"), _StepPlot(theme, "Overlap", "%")
        self.rows.addWidget(row(*self.plots))
        self.frame_changed.connect(self._mark)
        theme.changed.connect(self._draw)

    def set_run(self, run: Run | None, previous: Run | None = None) -> None:
        """It opens at its end. The previous run stays in the plots, for comparison."""
        self.run, self.previous = run, previous
        self._draw()
        self.set_frames([run.title(frame) for frame in range(run.frames)] if run else [])

    def _draw(self) -> None:
        runs = [run for run in (self.run, self.previous) if run]
        self.plots[0].draw([run.errors for run in runs])
        self.plots[1].draw([100 * run.overlaps for run in runs])
        self._mark()

    def _mark(self) -> None:
        for plot in self.plots:
            plot.mark(min(self.frame, self.run.steps) if self.run else 0)


class _StepPlot(Plot):
    def __init__(self, theme: Theme, name: str, unit: str) -> None:
        super().__init__(theme)
        self._name, self._unit = name, unit
        self.setFixedHeight(128)
        self.getPlotItem().setContentsMargins(0, 0, 8, 0)
        self.cursor_line = self.addLine(x=0)

    def draw(self, runs: list[Array]) -> None:
        """The values of this run, and perhaps of the last."""
        looks = ("", ()), (self.theme.colours.muted, (3, 2))
        self.show_curves([Curve(np.arange(len(y)), y, "", *look) for y, look in zip(runs, looks)])
        self.cursor_line.setPen(self.theme.colours.text)
        self.getPlotItem().setVisible(bool(runs))

    def mark(self, step: int) -> None:
        self.cursor_line.setValue(step)
        values = (f"{curve.y[min(step, len(curve.y) - 1)]:.3g} {self._unit}" for curve in self.shown)
        text = "".join(map(str.format, (" {}", " (last run, dashed: {})"), values))
        self.setTitle(
            self._name + text.replace("nan", "no pairs,"), color=self.theme.colours.text, size="9pt"
        )
