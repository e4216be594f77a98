"""A photograph: its points, the fit wiped over it, the 3D face, and each step of the way there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QComboBox
from scipy.spatial.transform import Rotation

from facecore import BadFileError
from facecore.arrays import Array
from facecore.io.photos import read_photo
from facecore.project.batch import progress_for
from facecore.project.marks import Marks, given_points
from facecore.project.materials import Kind, Material
from facecore.project.reconstructions.photographs import write_scene
from facecore.project.reconstructions.sitting import Fitted, fit_photographs
from facecore.reconstruct.portrait.light import Lamp
from facecore.reconstruct.portrait.shot import FEWEST_POINTS
from facecore.units import ARBITRARY
from faceviewer.shell.jobs import Job
from faceviewer.shell.player import Player
from faceviewer.shell.widgets import button, choice, column, fields, row
from faceviewer.shell.workspace import Context
from faceviewer.viewport.camera import Camera
from faceviewer.viewport.view import Viewport
from faceviewer.words import counted, worded
from faceviewer.workspaces.reconstruct.editor import GUIDED, PointEditor, Subject
from faceviewer.workspaces.reconstruct.layers import (
    CAPTIONS,
    ERROR,
    RELIT,
    SCALES,
    TITLES,
    WIPED,
    Layers,
    cost_curves,
)
from faceviewer.workspaces.reconstruct.page import Newest, Page
from faceviewer.workspaces.reconstruct.picture_view import Picture, around
from faceviewer.workspaces.reconstruct.points_panel import PointsPanel
from faceviewer.workspaces.reconstruct.recipes import RecipeChoices
from faceviewer.workspaces.reconstruct.strips import Tiles, Timeline, slider
from faceviewer.workspaces.reconstruct.truth import Truth

TEXTURED, BARE, MEASURED = "Textured", "Shape alone", "Error map"
ONLY_ONE = " Ctrl+click more photographs of this person in the list."


@dataclass(frozen=True, eq=False)
class Sitting:
    picture: Picture
    marks: Marks
    given: dict[str, Array]
    problem: BadFileError | None  # with the file of its points


class PhotographPage(Page[Sitting, Fitted]):
    kind, table_name, formats = Kind.PHOTOGRAPH, "costs.csv", (".ply", ".obj", ".glb")
    method: QComboBox
    sight: QComboBox
    player: Player
    editor: PointEditor

    def __init__(self, context: Context, view: Viewport, selected: Callable[[], Sequence[Material]]) -> None:
        super().__init__(context, view)
        self._selected, self._painter = selected, Newest(self.session.jobs, self.complain)
        self.layers: Layers | None = None
        self._drawn: dict[str, Picture] = {}
        self.editor, self.player = PointEditor(self.session, self.picture), Player(context.theme, 450)
        self.tiles, self.plot = Tiles(context.theme), Timeline(context.theme, self.player.slider)
        self.plot.set_titles("", "Cost")
        self.plot.setLogMode(y=True)
        self.findings = column(self.tiles, self.plot, self.player, margin=0, spacing=0)
        self.strip = column(self.findings, margin=0)
        self.choices = RecipeChoices(self.run)
        self.method = self.choices.method
        self.sight = choice([TEXTURED, BARE, MEASURED], lambda _: self._fetch())
        self.truth = Truth(context, self._truth_changed)
        relight = partial(self.tiles.pick, TITLES.index(RELIT))
        self.lamp = slider(-80, 80, -45, relight), slider(-60, 60, 25, relight)
        for each, tip in zip(self.lamp, ("to the left or right", "down or up")):
            each.setToolTip(f"Move the lamp of the Relit picture {tip}")
        self.format = choice(suffix[1:].upper() for suffix in self.formats)
        self.format.setMinimumContentsLength(2)
        export = button("Export…", lambda: self.export(self.formats[self.format.currentIndex()]))
        self.outputs = [
            row(export, self.format, stretch=export),
            button("Add to the Library…", self.add_to_library, "primary"),
        ]
        self.controls = column(
            self.status,
            PointsPanel(context, self.editor),
            self.choices.panel,
            fields(
                {
                    "3D view": self.sight,
                    "True scan": self.truth.field,
                    "Lamp ↔": self.lamp[0],
                    "Lamp ↕": self.lamp[1],
                }
            ),
            None,
            *self.outputs,
            margin=0,
            spacing=10,
        )
        self.player.frame_changed.connect(self._fetch)
        self.tiles.picked.connect(self._show_tile)
        self.editor.changed.connect(self._draw)
        self.editor.edited.connect(self.run_soon)

    def open(self, material: Material | None) -> None:
        """From one photograph to the next, the 3D view stays as it was turned."""
        if material and not self.material:
            self.view.set_camera(Camera((8, 10, -50), 215, yaw=25))
        super().open(material)

    def load(self, material: Material, job: Job) -> Sitting:
        picture = Picture.of(read_photo(material.path).pixels)
        marks = Marks(self.session.project.store, [material.path])
        marks.record(0)
        return Sitting(picture, marks, *given_points(material.path))

    def take_loaded(self) -> None:
        self.truth.clear()
        self.editor.show(None)
        if self.material and (sitting := self.loaded):
            # Points that only their order names mean nothing to the fit, and would hide the face.
            given = {name: at for name, at in sitting.given.items() if not name.startswith("point_")}
            self.editor.show(Subject(sitting.marks, self.material.stem, given=given))
            self.frame_face()
            self.picture.go_home()
            if len(self._points) < FEWEST_POINTS:
                self.editor.guide()
            else:
                self.editor.select(None)
        self._draw()

    @property
    def _points(self) -> dict[str, Array]:
        """Those that the fit can use."""
        subject = self.editor.subject
        return subject.marks.over(subject.given) if subject else {}

    def frame_face(self) -> None:
        if self.loaded:
            points, whole = np.array(list(self._points.values())), self.loaded.picture.area
            margin = 1.6 if len(points) > len(GUIDED) else 2.2
            face = around(points, margin) if len(points) >= FEWEST_POINTS else QRectF()
            self.picture.set_home(face if whole.contains(face.center()) and face.isValid() else whole)

    def run(self) -> None:
        if not (self.material and (sitting := self.loaded)):
            return
        recipe, points = self.choices.recipe, self._points
        if len(points) < FEWEST_POINTS:
            bad = f"{worded(sitting.problem)}\n\n" if sitting.problem else ""
            need = f"Click {counted(FEWEST_POINTS - len(points), 'more point' if points else 'point')}"
            self.wait_for(f"{bad}{need}, and the face is fitted.")
            return
        others = self._selected() if self.choices.sharing else []
        paths = list(dict.fromkeys(each.path for each in (self.material, *others) if each.kind is self.kind))
        store, settings = self.session.project.store, self.session.settings
        self.work_out(
            (paths, recipe, settings.model, {name: at.tolist() for name, at in points.items()}),
            lambda job: fit_photographs(paths, store, recipe, settings, progress_for(job)),
            "Fitting",
        )
        self._describe()

    def read_marks(self) -> None:
        if self.loaded:
            self.loaded.marks.read(self.session.project.store)
            self.editor.show(self.editor.subject)
            if len(self._points) < FEWEST_POINTS:
                self.editor.guide()

    def take_result(self) -> None:
        self.plot.show_curves(cost_curves(self.result.costs) if self.result else [])
        stages = self.result.fit.stages if self.result else []
        self.player.set_frames([f"Step {step}: {stage}" for step, stage in enumerate(stages)])
        self.plot.follow()

    def save_table(self, result: Fitted, path: Path) -> None:
        result.write_costs(path)

    def mesh_writer(self, result: Fitted) -> Callable[[Path, Job], list[str]]:
        def write(path: Path, job: Job) -> list[str]:
            write_scene(path, result.fit.scene())
            return []

        return write

    def mesh_name(self, suffix: str) -> str:
        """Its table of landmarks must be neither the photograph's own, nor one in another unit."""
        return super().mesh_name(f"-3d{'-metres' * (suffix == '.glb')}{suffix}")

    def unit(self) -> str:
        return ARBITRARY

    def _truth_changed(self) -> None:
        self.sight.setCurrentText(MEASURED if self.truth.scan else TEXTURED)
        self._fetch()

    def _fetch(self) -> None:
        if self.result is None:
            self._painter.cancel()
            self.layers, self._drawn = None, {}
            self.view.show_scan(None, message=self.trouble)
            self._draw()
            return
        sight = self.sight.currentText()
        truth = self.truth.scan if sight == MEASURED else None
        work = partial(Layers.of, self.result.fit, self.player.frame, truth, painted=sight == TEXTURED)
        self.drawer.start(work, self._take_layers)

    def _take_layers(self, layers: Layers) -> None:
        self.layers, errors, caption = layers, layers.errors, "The fitted face, of unknown size"
        if errors is not None and np.isfinite(errors).any():
            caption = f"{np.nanmean(np.abs(errors)):.2f} mm from the true scan, on average"
        elif self.sight.currentText() == MEASURED:
            caption = "Choose a true scan of this face"
        camera = self.view.camera
        self.view.show_scan(layers.display, caption)
        self.view.set_camera(camera)
        if errors is not None:
            self.view.set_field(ERROR, lambda _: errors)
        self._describe()
        self._fetch_pictures()

    def _describe(self) -> None:
        if self.result and self.layers and not self.busy:
            count = len(self.result.fit.shots)
            shared = f" One face for {count} photographs." if count > 1 else ONLY_ONE
            self.status.setText(self.layers.camera_words + shared * self.choices.sharing)

    def _show_tile(self) -> None:
        if self.layers:
            self.editor.select(None)
        self._fetch_pictures()

    def _fetch_pictures(self) -> None:
        def take(drawn: dict[str, Picture]) -> None:
            self._drawn = drawn
            self._draw()

        if layers := self.layers:
            across, up = (each.value() for each in self.lamp)
            lamp = Lamp(Rotation.from_euler("xy", [-up, across], degrees=True).apply([0, 0, 4]))
            self._painter.start(partial(layers.pictures, self.tiles.title, lamp), take)

    def _draw(self) -> None:
        pictures = dict.fromkeys(TITLES) | self._drawn
        self.tiles.set_images({title: each.image if each else None for title, each in pictures.items()})
        title = self.tiles.title
        if title in WIPED or not self._drawn or self.editor.placing:
            self.pictures.setCurrentWidget(self.picture)
            layer = None if self.editor.placing else pictures[title]  # points belong on the photograph
            photograph = self.loaded.picture if self.loaded else None
            self.picture.show_picture(photograph, layer, SCALES.get(title) if layer else None)
            self.picture.say(CAPTIONS.get(title, f"Photograph | {title}") if layer else self.editor.prompt)
        else:
            self.show_plate(pictures[title], CAPTIONS[title])
        self.make_room()
