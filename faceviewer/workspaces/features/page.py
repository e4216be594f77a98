"""What the pages share: a table whose rows are linked with marks in the view."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QSplitter, QWidget

from facecore import FaceError
from facecore.arrays import Array
from facecore.geometry.transforms import transform
from facecore.landmarks import position_of
from facecore.methods.explanation import Explanation
from facecore.methods.radial.method import Radial
from facecore.methods.salient import SalientMatching
from facecore.retrieval.tables import Table, Value
from faceviewer.shell.grid import Grid
from faceviewer.shell.widgets import column, label
from faceviewer.shell.workspace import Context
from faceviewer.viewport.camera import Camera
from faceviewer.viewport.display import Display
from faceviewer.viewport.pair import PairView
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.features.drawing import on_screen
from faceviewer.workspaces.features.study import Study
from faceviewer.workspaces.features.tuning import Tuning

PICK_PIXELS = 12
CLOSE_MM = 70.0  # across a view that has zoomed in on a point


@dataclass(frozen=True)
class Bench:
    """What the workspace lends to its pages."""

    context: Context
    view: Viewport
    pair: PairView
    first: Study  # of the selected scan
    second: Study  # of the one that it is compared with
    salient: Tuning[SalientMatching]
    radial: Tuning[Radial]
    redraw: Callable[[], object]  # soon, and once however often it is asked for

    def switch(self, title: str, *, on: bool = True) -> QCheckBox:
        box = QCheckBox(title)
        box.setChecked(on)
        box.toggled.connect(lambda _: self.redraw())
        return box


class Page:
    title: ClassVar[str]
    table_name: ClassVar[str]
    columns: ClassVar[Mapping[str, str]]  # names and titles; the first numbers the rows from 1
    hint: ClassVar[str]
    zoom: ClassVar[float] = 1.15  # at which it opens, until the user moves the camera
    tuning: Tuning[Any]
    views: Sequence[Viewport]

    def __init__(self, bench: Bench, *details: QWidget) -> None:
        self.bench, self.chosen = bench, 0  # a row's number, or 0
        self.switches: dict[str, QCheckBox] = {}
        self.table, self.grid, self.remark = Table(self.columns, []), Grid(bench.context.theme), label()
        self._listed: tuple[object, int] = None, 0  # the source, and the row that was chosen
        self.remark.setAlignment(Qt.AlignmentFlag.AlignTop)
        detail = column(self.remark, *details, margin=8, spacing=4, stretch=[self.remark, *details][-1])
        for part in self.grid, detail:
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.panel = QSplitter(handleWidth=1, childrenCollapsible=False)
        self.panel.addWidget(self.grid)
        self.panel.addWidget(detail)
        self.panel.setSizes([540, 460])
        self.grid.selectionModel().selectionChanged.connect(self._row_picked)
        self.grid.cells.modelReset.connect(lambda: self.grid.pick(self._key, self.chosen))
        self.grid.doubleClicked.connect(self.zoom_in)

    def update(self) -> None:
        """Ask the studies for what the page needs, and show all that is there."""
        raise NotImplementedError

    def describe(self) -> str:
        """Show the chosen row in detail, and say what it is."""
        raise NotImplementedError

    def paint(self, painter: QPainter, view: Viewport) -> None:
        """Marks over a view that has a display."""
        raise NotImplementedError

    def places(self, view: Viewport) -> Mapping[int, Array]:
        """Where the rows that are on show lie in the scan's file, by their numbers."""
        raise NotImplementedError

    def save_table(self, path: Path) -> None:
        if not self.table.rows:
            raise FaceError("this page has no table yet")
        self.write(path)

    def write(self, path: Path) -> None:
        self.table.write(path)

    def list_rows(self, source: object, rows: Iterable[Sequence[Value]], otherwise: str) -> None:
        """The chosen row stays chosen as long as the `source` that gives it its number is the same."""
        table = Table(self.columns, [dict(zip(self.columns, cells, strict=True)) for cells in rows])
        if source != self._listed[0] or all(row[self._key] != self.chosen for row in table.rows):
            self.chosen = 0
            self.grid.clearSelection()
        if table != self.table or not self.grid.cells.columnCount():
            # Fitting the columns takes longer than all the rest, and only other words call for it.
            refit = _words(table) != _words(self.table) or not self.table.rows
            self.table = table
            (self.grid if refit else self.grid.cells).set_table(table)
        if self._listed != (source, self.chosen):
            self._listed = source, self.chosen
            for view in self.views:
                view.overlay.update()
        self.remark.setText(self.describe() or otherwise)

    def choose(self, number: int) -> None:
        if number != self.chosen:
            self.chosen = number
            if number:
                self.grid.pick(self._key, number)
            else:
                self.grid.clearSelection()
            self.bench.redraw()

    def step(self, by: int) -> None:
        """Through the table, in the order that it has now."""
        if count := len(self.table.rows):
            self.grid.selectRow((self.grid.currentIndex().row() + by if self.chosen else min(by, 0)) % count)

    def click(self, view: Viewport, at: QPointF) -> None:
        if view.display:
            gaps = {
                number: np.linalg.norm(on_screen(view, places) - at.toTuple(), axis=1).min(initial=np.inf)
                for number, places in self.places(view).items()
            }
            self.choose(min((n for n in gaps if gaps[n] < PICK_PIXELS), key=gaps.__getitem__, default=0))

    def zoom_in(self) -> None:
        view = self.views[0]
        if view.display and len(places := self.places(view).get(self.chosen, np.empty(0))):
            places = transform(view.display.to_world, places)
            span = CLOSE_MM + float(np.ptp(places, axis=0).max())
            view.set_camera(
                Camera(position_of(places.mean(axis=0)), span, view.camera.yaw, view.camera.pitch)
            )

    @property
    def _key(self) -> str:
        return next(iter(self.columns))

    def _row_picked(self) -> None:
        if self.grid.selectionModel().hasSelection():
            number = self.grid.cells.rows[self.grid.selectionModel().selectedIndexes()[0].row()][self._key]
            if isinstance(number, int):
                self.choose(number)


def _words(table: Table) -> set[str]:
    return {cell for row in table.rows for cell in row.values() if isinstance(cell, str)}


def show(view: Viewport, display: Display | None, caption: str, message: str) -> None:
    """Without drawing a mesh again that is on show already."""
    if display is not view.display:
        view.show_scan(display)
    view.caption, view.message = caption, "" if display else message
    view.overlay.update()


def show_pair(bench: Bench, explanation: Explanation | None) -> None:
    """Nothing is painted again while an earlier explanation stands in for the next."""
    for view, study in zip(bench.pair.views, (bench.first, bench.second)):
        shown = study.display, study.name, study.message
        if shown != (view.display, view.caption, view.message):
            bench.pair.show_scan(view, *shown)
    if explanation is not bench.pair.explanation:
        bench.pair.explain(explanation)


@dataclass(frozen=True)
class Picker:
    """The left button's tool: a click chooses a row of the page in front."""

    view: Viewport
    front: Callable[[], Page]

    def click(self, at: QPointF, *, plain: bool) -> None:
        if plain:
            self.front().click(self.view, at)

    def grab(self, at: QPointF, keys: Qt.KeyboardModifier) -> bool:
        return False

    def drag(self, at: QPointF, *, released: bool) -> None: ...

    def hover(self, at: QPointF | None) -> None: ...
