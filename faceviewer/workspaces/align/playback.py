"""Playing a run, with plots that follow the scrubber."""

import numpy as np
from PySide6.QtCore import Qt

from facecore.arrays import Array
from faceviewer.shell.player import Player
from faceviewer.shell.plots import Curve, Plot
from faceviewer.shell.theme import Theme
from faceviewer.shell.widgets import label, row
from faceviewer.workspaces.align.run import Run

FRAME_MS = 350


class Playback(Player):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme, FRAME_MS)
        self.run: Run | None = None
        self.previous: Run | None = None
        self.plots, self.reading = (_StepPlot(theme, "Error, mm"), _StepPlot(theme, "Overlap, %")), label()
        self.reading.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.rows.addWidget(row(*self.plots, spacing=0))
        self.rows.addWidget(self.reading)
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

    def _mark(self) -> None:
        step = min(self.frame, self.run.steps) if self.run else 0
        for plot in self.plots:
            plot.cursor_line.setValue(step)
        runs = {f"Step {step}": self.run, "Last run, dashed": self.previous}
        self.reading.setText("\n".join(f"{name}: {_fit(run, step)}" for name, run in runs.items() if run))


def _fit(run: Run, step: int) -> str:
    error, overlap = (values[min(step, run.steps)] for values in (run.errors, run.overlaps))
    return f"{'no pairs' if np.isnan(error) else f'error {error:.2f} mm'}, overlap {overlap:.0%}"


class _StepPlot(Plot):
    def __init__(self, theme: Theme, title: str) -> None:
        super().__init__(theme, y_title=title)  # the reading below says that these are steps
        self.setFixedHeight(116)
        self.cursor_line = self.addLine(x=0)

    def draw(self, runs: list[Array]) -> None:
        """The values of this run, and perhaps of the last."""
        looks = ("", ()), (self.theme.colours.muted, (3, 2))
        self.show_curves([Curve(np.arange(len(y)), y, "", *look) for y, look in zip(runs, looks)])
        self.cursor_line.setPen(self.theme.colours.text)
        self.getPlotItem().setVisible(bool(runs))
