"""Calibrated views: the cameras, each pair's disparity, and the cloud with a live threshold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QComboBox

from facecore.arrays import Array
from facecore.geometry.surface import Surface
from facecore.geometry.transforms import transform
from facecore.io import write_table
from facecore.landmarks import position_of
from facecore.pose.verdict import Pose
from facecore.project.analysis import Analysis, Settings
from facecore.project.batch import progress_for
from facecore.project.entry import Entry
from facecore.project.materials import Kind, Material
from facecore.project.reconstructions.views import reconstruct_folder, write_mesh
from facecore.reconstruct.stereo import Stereo
from facecore.reconstruct.stereo.method import THRESHOLD
from facecore.scan import Scan
from facecore.units import ARBITRARY, MM_PER_UNIT
from faceviewer.shell.jobs import Job
from faceviewer.shell.plots import Curve
from faceviewer.shell.theme import DARK
from faceviewer.shell.widgets import button, choice, column, fields, label
from faceviewer.shell.witness import Witness
from faceviewer.shell.workspace import Context
from faceviewer.viewport.camera import Camera
from faceviewer.viewport.display import Display
from faceviewer.viewport.dots import CROSS, paint_dot
from faceviewer.viewport.fields import RISING, ColourScale
from faceviewer.viewport.view import Viewport
from faceviewer.words import counted
from faceviewer.workspaces.reconstruct.page import Page
from faceviewer.workspaces.reconstruct.picture_view import Picture
from faceviewer.workspaces.reconstruct.strips import Tiles, Timeline, slider

CLOUD, MESH, CAMERAS = "Cloud, by saliency", "Mesh", "Cameras"
SALIENCY = ColourScale("Surface saliency, 1 is typical", 0, 1.5, RISING)
STEP = 0.01  # of the threshold
MOST_CROSSES = 300


@dataclass(frozen=True, eq=False)
class Matched:
    """One pair, ready to draw."""

    left: Picture
    right: Picture
    disparity: Picture
    scale: ColourScale


@dataclass(frozen=True, eq=False)
class Survey:
    stereo: Stereo
    pose: Pose  # of the face, only so that it is shown upright
    cloud: Display
    pairs: list[Matched]
    pyramids: dict[Path, Array]  # in the view's world: each camera's centre, then its picture's corners
    remarks: list[str]


class ViewsPage(Page[Material, Survey]):
    kind, table_name, formats = Kind.VIEWS, "pairs.csv", (".ply",)
    sight: QComboBox

    def __init__(self, context: Context, view: Viewport) -> None:
        super().__init__(context, view)
        self.threshold = slider(0, round(SALIENCY.high / STEP), round(THRESHOLD / STEP), self._draw_surface)
        self.tiles, self.plot = Tiles(context.theme), Timeline(context.theme, self.threshold, unit=STEP)
        self.plot.set_titles("Surface saliency: points left of the line are removed", "Points")
        self.strip = column(self.tiles, self.plot, margin=0, spacing=0)
        self.sight = choice([CLOUD, MESH, CAMERAS], lambda _: self._change_sight())
        self.layer = choice(["Disparity", "The right picture"], lambda _: self._draw_pair())
        self.units, self.removed = choice(["Unknown", *MM_PER_UNIT]), label(role="muted")
        self.units.setToolTip("The unit of the cameras, and so of a mesh that is added to the library")
        self.outputs = [
            button("Export…", self.export),
            button("Add to the Library…", self.add_to_library, "primary"),
        ]
        self.controls = column(
            self.status,
            fields({"Wipe to": self.layer, "3D view": self.sight, "Threshold": self.threshold}),
            self.removed,
            None,
            fields({"Unit": self.units}),
            *self.outputs,
            margin=0,
            spacing=12,
        )
        self._crosses: Array = np.zeros((0, 3))
        self.tiles.picked.connect(self._draw_pair)

    @property
    def limit(self) -> float:
        return round(STEP * self.threshold.value(), 6)

    def move_threshold(self, steps: int) -> None:
        self.threshold.setValue(self.threshold.value() + steps)

    def load(self, material: Material, job: Job) -> Material:
        return material

    def take_loaded(self) -> None:
        self.units.setCurrentIndex(0)

    def run(self) -> None:
        if self.loaded:
            self.work_out(self.loaded, partial(_survey, self.loaded.path, self.session.settings), "Matching")

    def take_result(self) -> None:
        survey = self.result
        pairs = enumerate(survey.pairs if survey else [], 1)
        self.tiles.set_images({f"Pair {number}": pair.disparity.image for number, pair in pairs})
        self.plot.show_curves([])
        if survey:
            stereo = survey.stereo
            counts, edges = np.histogram(stereo.saliency.clip(0), 75, (0, SALIENCY.high))
            self.plot.show_curves([Curve(edges.repeat(2)[1:-1], counts.repeat(2))])
            summary = f"{counted(len(stereo.cameras), 'camera')}, in {counted(len(stereo.pairs), 'pair')}."
            self.status.setText("\n\n".join([summary, *survey.remarks[:5]]))
        self._draw_pair()
        self._change_sight()

    def paint(self, painter: QPainter) -> None:
        if self.result and self.sight.currentText() == CAMERAS:
            self._paint_cameras(painter, self.result)
        elif self.result and self.sight.currentText() == CLOUD:
            for place in self.view.project_all(self._crosses).tolist():
                paint_dot(painter, QColor(DARK.bad), CROSS, QPointF(*place))

    def save_table(self, result: Survey, path: Path) -> None:
        rows = [
            (pair.paths[0].name, pair.paths[1].name, int(np.isfinite(pair.disparity).sum()), pair.agreement)
            for pair in result.stereo.pairs
        ]
        write_table(path, ["left", "right", "matched_px", "agreement"], rows)

    def mesh_writer(self, result: Survey) -> Callable[[Path, Job], list[str]]:
        limit, settings = self.limit, replace(self.session.settings, cache=None)

        def write(path: Path, job: Job) -> list[str]:
            witness = Witness(job, [])
            write_mesh(path, result.stereo.mesh(limit), settings, witness)
            return [": ".join(problem) for problem in witness.problems]

        return write

    def unit(self) -> str:
        return self.units.currentText() if self.units.currentIndex() else ARBITRARY

    def _draw_pair(self) -> None:
        if self.result is None:
            self.picture.show_picture(None)
            self.picture.say()
            return
        pair, paths = self.result.pairs[self.tiles.number], self.result.stereo.pairs[self.tiles.number].paths
        layer = (pair.right, None) if self.layer.currentIndex() else (pair.disparity, pair.scale)
        self.picture.show_picture(pair.left, *layer)
        self.picture.set_home(pair.left.area)
        self.picture.say(" and ".join(path.name for path in paths))
        self.view.overlay.update()

    def _change_sight(self) -> None:
        self._draw_surface()
        if self.result and self.sight.currentText() == CAMERAS:
            places = np.vstack([np.zeros(3), *self.result.pyramids.values()])
            low, high = places.min(axis=0), places.max(axis=0)
            self.view.set_camera(Camera(position_of((low + high) / 2), 1.3 * (high - low).max(), 0, 55))
        elif self.result:
            self.view.set_camera(self.result.cloud.home)

    def _draw_surface(self) -> None:
        self.drawer.cancel()
        if (survey := self.result) is None:
            self.removed.clear()
            self.view.show_scan(None, message=self.trouble)
            return
        stereo, limit, sight = survey.stereo, self.limit, self.sight.currentText()
        kept = stereo.kept(limit)
        gone = stereo.merged.cloud.points[~kept]
        self._crosses = transform(survey.cloud.to_world, gone[:: len(gone) // MOST_CROSSES + 1])
        share = f"{len(gone):,} of {len(kept):,} points ({np.mean(~kept):.1%})"
        self.removed.setText(f"At {limit:.2f}, tensor voting removes {share}.")
        if sight == MESH and kept.any():
            self.drawer.start(partial(_meshed, survey, limit), partial(self.view.show_scan, caption=sight))
            return
        self.view.show_scan(survey.cloud, sight if sight == CAMERAS else "Removed points are grey, or ×")
        if sight == CAMERAS:
            self.view.set_field(None)
        else:
            self.view.set_field(SALIENCY, lambda _: np.where(kept, stereo.saliency, np.nan))

    def _paint_cameras(self, painter: QPainter, survey: Survey) -> None:
        """Those of the chosen pair are bold, and named."""
        colours, chosen = self.view.theme.colours, survey.stereo.pairs[self.tiles.number].paths
        for path, pyramid in survey.pyramids.items():
            centre, *corners = (QPointF(*place) for place in self.view.project_all(pyramid))
            painter.setPen(
                QPen(QColor(colours.accent), 2) if path in chosen else QPen(QColor(colours.muted), 1)
            )
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawPolygon(corners)
            painter.drawLines([QLineF(centre, corner) for corner in corners])
            if path in chosen:
                left = painter.fontMetrics().horizontalAdvance(path.stem) * (path == chosen[0])
                painter.drawText(centre + QPointF(-left, 18), path.stem)


def _survey(folder: Path, settings: Settings, job: Job) -> Survey:
    witness = Witness(job, [])
    stereo = reconstruct_folder(folder, witness, progress_for(job))
    job.progress("Finding the face", 0, 0)
    points = Scan(stereo.merged.cloud.points, colours=stereo.merged.colours)
    kept = Entry(folder.name, Scan(points.vertices[stereo.kept()]), ARBITRARY)
    pose = Analysis(kept, replace(settings, cache=None)).pose
    cloud, middle = Display(points, pose, Surface(points)), np.median(points.vertices, axis=0)
    cloud.spacing *= 1.5  # larger dots leave no gaps between them
    pyramids, pairs = {}, []
    for path, camera in stereo.cameras.items():
        rays = camera.rays(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * camera.size)
        places = camera.centre + 0.15 * np.linalg.norm(camera.centre - middle) * np.vstack(
            [np.zeros(3), rays]
        )
        pyramids[path] = transform(cloud.to_world, places)
    for pair in stereo.pairs:
        found = pair.disparity[np.isfinite(pair.disparity)]
        low, high = np.percentile(found, [1, 99]).round() if len(found) else (0, 1)
        scale = ColourScale("Disparity, px", low, high, RISING, ("far", "near"))
        disparity = Picture.of_field(pair.disparity, scale)
        pairs.append(Matched(Picture.of(pair.left), Picture.of(pair.right), disparity, scale))
    remarks = [f"Left out {name}: {cause}." for name, cause in witness.problems]
    return Survey(stereo, pose, cloud, pairs, pyramids, remarks)


def _meshed(survey: Survey, limit: float) -> Display:
    mesh = survey.stereo.mesh(limit)
    return Display(mesh, survey.pose, Surface(mesh))
