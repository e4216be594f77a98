"""One annotated scan's way into dense correspondence: its landmarks, then the mesh at each stage."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyvista as pv
from PySide6.QtGui import QPainter

from facecore import FaceError
from facecore.arrays import Array
from facecore.geometry.transforms import transform
from facecore.project.analysis import Analysis
from facecore.project.correspondence import Correspondence, correspondence_of
from facecore.training.parts import Part
from faceviewer.shell.grid import Grid
from faceviewer.shell.loader import Loaded
from faceviewer.shell.widgets import choice, column, fields, label
from faceviewer.shell.workspace import Context
from faceviewer.viewport.captions import paint_key
from faceviewer.viewport.display import Display, display_of
from faceviewer.viewport.markers import Marker, paint_marker
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.model.page import ScanPage, Sheet

OVER_SCAN, ALONE = "The mesh over the scan", "The mesh alone"
LANDMARK, SUSPECT = ("confirmed landmark", Marker.ACCEPTED), ("suspect, and left out", Marker.FLAGGED)
FRAME_MS = 800
LIFT_MM = 12.0  # of the edges towards the eye, so that those under the scan's skin show too
NO_POINTS = (
    "this scan has no confirmed landmarks.\n\nPlace or accept some in the Landmark workspace, or choose a"
    " training scan: the list's filter finds them"
)


@dataclass(frozen=True, eq=False)
class Staged:
    """In the view's world. Frame 0 has the landmarks alone, and the stages follow it."""

    name: str
    found: Correspondence
    points: Array
    meshes: list[Display]
    edges: list[pv.PolyData]

    @classmethod
    def of(cls, loaded: Loaded, analysis: Analysis, part: Part) -> "Staged":
        if (found := correspondence_of(analysis, part)) is None:
            raise FaceError(NO_POINTS)
        to_world = loaded.display.to_world
        points = transform(to_world, np.reshape(list(found.landmarks.values()), (-1, 3)))
        meshes = [display_of(stage.mesh.moved(to_world)) for stage in found.stages]
        edges = [mesh.full.extract_all_edges(clear_data=True) for mesh in meshes]
        return cls(loaded.item.name, found, points, meshes, edges)


class CorrespondencePage(ScanPage[Staged]):
    title, table_name = "Correspondence", "correspondence.csv"

    def __init__(self, context: Context, view: Viewport) -> None:
        super().__init__(context, view, FRAME_MS)
        self.layer = self._layer = choice([OVER_SCAN, ALONE], lambda _: self.redraw())
        self.summary, self.stages = label(role="muted"), Grid(context.theme)
        self.stages.setSortingEnabled(False)  # they are the frames, in order
        self.stages.setToolTip("The gap is the median distance from the mesh's triangles to the scan.")
        self.stages.clicked.connect(lambda at: self.player.step(at.row() - self.player.frame))
        layer = fields({"Show": self._layer})
        self.controls = column(layer, self.summary, self.stages, margin=0, stretch=self.stages)
        view.camera_changed.connect(self._show_edges)
        context.theme.changed.connect(self.redraw)

    def study(self, loaded: Loaded, analysis: Analysis) -> None:
        part = self.part
        self.work_out(
            (loaded, loaded.item.work, part),
            lambda: Staged.of(loaded, analysis, part),
            "Registering the scan…",
        )

    def take(self) -> None:
        rows = self.sheet(self.content).rows if self.content else []
        self.stages.set_rows(("Stage", "Points", "Gap, mm") if rows else (), rows)
        self.summary.setText(self._describe(self.content.found) if self.content else "")
        self.summary.setVisible(bool(self.summary.text()))
        self.player.set_frames([str(row[0]) for row in rows])

    def draw(self) -> None:
        staged, frame = self.content, self.player.frame
        if staged and frame and self._layer.currentText() == ALONE:
            self.view.show_scan(staged.meshes[frame - 1], staged.name)
        else:
            self.show_scan(staged.name if staged else "")
        self.stages.selectRow(frame)
        self._show_edges()

    def leave(self) -> None:
        super().leave()
        self._show_edges()

    def paint(self, painter: QPainter) -> None:
        if staged := self.content:
            rows = {}
            for name, point in zip(staged.found.landmarks, staged.points):
                words, marker = SUSPECT if name in staged.found.suspects else LANDMARK
                rows[words] = partial(paint_marker, painter, marker=marker)
                rows[words](self.view.project(point))
            paint_key(painter, self.view.rect(), self.view.theme.colours, rows)

    def sheet(self, content: Staged) -> Sheet:
        stages = [(stage.title, len(stage.mesh.vertices), stage.gap_mm) for stage in content.found.stages]
        return Sheet(("stage", "points", "gap_mm"), [("The landmarks", len(content.points), None), *stages])

    def _show_edges(self) -> None:
        staged, frame, edges = self.content, self.player.frame, None
        if self.in_front and staged and frame and self._layer.currentText() == OVER_SCAN:
            edges = staged.edges[frame - 1].translate(LIFT_MM * self.view.camera.axes[2])
        self.view.canvas.show_ghost(edges, self.view.theme.colours.accent)

    def _describe(self, found: Correspondence) -> str:
        lines = [f"Left out, {name}: {cause}." for name, cause in found.suspects.items()]
        if found.refusal:
            lines.append(f"{self.part.title} cannot use this scan: {found.refusal}.")
        return "\n".join(lines)
