"""How good a model the training scans make, and where each of them lies in it."""

from dataclasses import dataclass
from html import escape
from itertools import compress
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from facecore import FaceError
from facecore.arrays import Array
from facecore.training.pca import Quality
from faceviewer.shell.grid import Grid
from faceviewer.shell.plots import Curve, Plot
from faceviewer.shell.widgets import choice, column, fields, label, row
from faceviewer.shell.workspace import Context
from faceviewer.viewport.view import Viewport
from faceviewer.words import counted
from faceviewer.workspaces.model.page import HOW_TO_TRAIN, Page, Sheet
from faceviewer.workspaces.model.sliders import SIGMA

MEASURES = {  # by title: the y axis, and what it means
    "Compactness": ("Variance held, %", "The share of the variance that so many modes hold."),
    "Generalisation": ("Error, mm", "From a scan that training left out to the model's nearest face."),
    "Specificity": ("Distance, mm", "From a random face of the model to the nearest training scan."),
}


@dataclass(frozen=True, eq=False)
class Measured:
    sizes: Array
    compactness: Array
    quality: Quality | None  # the built-in face has no training scans
    contents: dict[str, str]  # of the training scans, by name

    @property
    def curves(self) -> list[Array]:
        others = [self.quality.generalisation, self.quality.specificity] if self.quality else []
        return [100 * self.compactness, *others]


class QualityPage(Page[Measured]):
    title, table_name = "Quality", "quality.csv"

    def __init__(self, context: Context, view: Viewport) -> None:
        super().__init__(context, view)
        self.plots = [Plot(context.theme, "Modes", axis) for axis, _ in MEASURES.values()]
        self.space, self._note = Plot(context.theme), label(role="muted")
        self.dots = pg.ScatterPlotItem(hoverable=True, tip=lambda x, y, data: f"<p>{escape(data)}</p>")
        self.dots.sigClicked.connect(lambda _, dots, __: self._select(dots[0].data()))
        self.space.addItem(self.dots)
        self._note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._rows = row(*self.plots[:2]), row(self.plots[2], self.space)
        self.centre = QWidget()
        layout = QVBoxLayout(self.centre)
        for part in *self._rows, self._note:
            layout.addWidget(part, 1)
        for plot in *self.plots, self.space:
            plot.setMinimumSize(120, 120)
            plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)  # equal shares
        for plot, (_, meaning) in zip(self.plots, MEASURES.values()):
            plot.setToolTip(meaning)
            plot.showGrid(y=True, alpha=0.5)
        self.axes = choice([], lambda _: self.redraw()), choice([], lambda _: self.redraw())
        self.summary, self.scans = label(role="muted"), Grid(context.theme)
        self.scans.clicked.connect(lambda at: self._select(str(self.scans.cells.rows[at.row()]["Scan"])))
        axes = fields({"Across": self.axes[0], "Up": self.axes[1]})
        self._on_scans = column(axes, self.summary, self.scans, margin=0, stretch=self.scans)
        self.controls = column(self._on_scans, margin=0)
        context.theme.changed.connect(self.redraw)

    def refresh(self) -> None:
        model, part = self.model, self.part
        if not self.lacks_part():
            self.work_out(
                (model, part),
                lambda: Measured(*part.compactness(model), part.quality(model), model.trained_on),
            )

    def take(self) -> None:
        quality = self.content.quality if self.content else None
        self._on_scans.setVisible(quality is not None)
        modes = [f"Mode {number + 1}" for number in range(quality.scores.shape[1] if quality else 0)]
        for place, box in enumerate(self.axes):
            box.clear()
            box.addItems(modes)
            box.setCurrentIndex(min(place, len(modes) - 1))
        rows = _by_novelty(quality).rows if quality else []
        self.scans.set_rows(
            ("Scan", "Novelty, mm", "Flag"),
            ((name, mm, "▲ outlier" if odd else "") for name, mm, odd, *_ in rows),
        )
        self.summary.setText(
            f"{counted(len(rows), 'training scan')}, {counted(int(quality.outliers.sum()), 'outlier')}. "
            "A scan's novelty is its distance from a model that was trained without it."
            if quality
            else ""
        )

    def draw(self) -> None:
        measured, colours = self.content, self.context.theme.colours
        curves = [Curve(measured.sizes, values) for values in measured.curves] if measured else []
        for number, (plot, title) in enumerate(zip(self.plots, MEASURES)):
            shown = curves[number : number + 1]
            plot.show_curves(shown)
            plot.setTitle(title, color=colours.text)
            plot.setVisible(bool(shown))
            for curve in shown:
                plot.setYRange(0, float(curve.y.max()))
        untrained = "The built-in face has no training scans, so only its compactness can be measured."
        self._note.setText(f"{untrained}\n\n{HOW_TO_TRAIN}" if measured else self.message)
        self._note.setVisible(len(curves) < len(MEASURES))
        self._rows[0].setVisible(bool(curves))
        self._rows[1].setVisible(len(curves) == len(MEASURES))
        if measured and measured.quality:
            self._draw_space(measured.quality, measured.contents)

    def sheet(self, content: Measured) -> Sheet:
        header = "modes", "compactness_percent", "generalisation_mm", "specificity_mm"
        columns = [values.tolist() for values in (content.sizes, *content.curves)]
        return Sheet(header[: len(columns)], list(zip(*columns)))

    def save_scans(self, path: Path) -> None:
        if self.content is None or self.content.quality is None:
            raise FaceError("this model has no training scans")
        _by_novelty(self.content.quality).write(path)

    def _draw_space(self, quality: Quality, contents: dict[str, str]) -> None:
        colours, current, names = self.context.theme.colours, self.session.current, quality.names.tolist()
        picked = [bool(current and current.content == contents.get(name)) for name in names]
        self.dots.setData(
            pos=quality.scores[:, [box.currentIndex() for box in self.axes]],
            data=names,
            symbol=["t1" if odd else "o" for odd in quality.outliers],
            size=np.where(quality.outliers, 12, 8) + 6 * np.array(picked),
            brush=[colours.bad if odd else colours.accent for odd in quality.outliers],
            pen=[pg.mkPen(colours.text, width=2) if one else pg.mkPen(colours.window) for one in picked],
        )
        self.space.set_titles(*(f"{box.currentText()}, {SIGMA}" for box in self.axes))
        key = f"<font color='{colours.bad}'>▲</font> outlier"
        self.space.setTitle(f"Training scans &nbsp; {key}", color=colours.text)
        self.scans.clearSelection()
        for name in compress(names, picked):
            self.scans.pick("Scan", name)

    def _select(self, name: str) -> None:
        content = self.content.contents.get(name) if self.content else None
        if item := next((item for item in self.session.items if item.content == content), None):
            self.session.select(item)
        else:
            self.session.message.emit(f"{name} is not among the open scans")


def _by_novelty(quality: Quality) -> Sheet:
    header = ["file", "novelty_mm", "outlier", *(f"mode_{n + 1}" for n in range(quality.scores.shape[1]))]
    columns = quality.names, quality.novelty, quality.outliers.astype(int), *quality.scores.T
    return Sheet(header, list(zip(*(values[np.argsort(-quality.novelty)].tolist() for values in columns))))
