"""A clip: its tracked points beside the moving 3D shape. Correcting a frame trains the model again."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox

from facecore import BadFileError
from facecore.arrays import Array
from facecore.io.clips import Clip, open_clip
from facecore.project.batch import progress_for
from facecore.project.marks import Marks, marks_on, with_marks
from facecore.project.materials import Kind, Material
from facecore.project.reconstructions.following import Followed, follow_face
from facecore.project.reconstructions.frames import write_frame_table
from facecore.reconstruct.aam import residual_picture
from facecore.reconstruct.portrait.shot import FEWEST_POINTS
from faceviewer.shell import dialogs
from faceviewer.shell.jobs import Job
from faceviewer.shell.player import Player
from faceviewer.shell.plots import Curve
from faceviewer.shell.theme import DARK
from faceviewer.shell.widgets import button, choice, column, fields
from faceviewer.shell.workspace import Context
from faceviewer.viewport.camera import Camera
from faceviewer.viewport.fields import ColourScale
from faceviewer.viewport.view import Viewport
from faceviewer.words import counted, sentence
from faceviewer.workspaces.reconstruct.editor import GUIDED, PointEditor, Subject
from faceviewer.workspaces.reconstruct.layers import pose_words
from faceviewer.workspaces.reconstruct.modes import Modes
from faceviewer.workspaces.reconstruct.nets import paint_surface
from faceviewer.workspaces.reconstruct.page import Page
from faceviewer.workspaces.reconstruct.picture_view import Picture, around
from faceviewer.workspaces.reconstruct.points_panel import PointsPanel
from faceviewer.workspaces.reconstruct.strips import Tiles, Timeline

METHODS = {"aam-3d": "aam-3d: track in 3D", "aam": "aam: track in 2D", "motion": "motion: points alone"}
RESIDUAL = ColourScale("Frame − model, local SD", -1.5, 1.5, ends=("darker", "lighter"))
STATES = {"given": ("marked", "t1", DARK.good), "lost": ("lost", "x", DARK.bad)}


@dataclass(frozen=True, eq=False)
class Film:
    clip: Clip
    marks: Marks


@dataclass(frozen=True, eq=False)
class Still:
    frame: int
    picture: Picture | None = None
    residual: Picture | None = None
    trouble: str = ""


class ClipPage(Page[Film, Followed]):
    kind, table_name = Kind.CLIP, "frames.csv"
    method: QComboBox
    sight: QComboBox
    player: Player
    editor: PointEditor

    def __init__(self, context: Context, view: Viewport) -> None:
        super().__init__(context, view)
        self.still: Still | None = None
        self.editor, self.player = PointEditor(self.session, self.picture), Player(context.theme, 33)
        self.tiles, self.plot = Tiles(context.theme, 132), Timeline(context.theme, self.player.slider, 1)
        self._states = {
            state: pg.ScatterPlotItem(name=name, symbol=shape, size=9, brush=colour, pen=None)
            for state, (name, shape, colour) in STATES.items()
        }
        for marks in self._states.values():
            self.plot.addItem(marks)
        self.findings = column(self.tiles, self.plot, margin=0, spacing=0)
        self.strip = column(self.findings, self.player, margin=0, spacing=0)
        self.method = choice(METHODS.values(), lambda _: self.run())
        self.sight = choice(["As the camera saw it", "With the head held still"], lambda _: view.redraw())
        self.modes = modes = Modes(self, context.theme)
        self.outputs = [button("Export…", self.export, "primary")]
        self.controls = column(
            self.status,
            PointsPanel(context, self.editor),
            fields(
                {"Method": self.method, "3D view": self.sight, "Mode": modes.number, "Amount": modes.amount}
            ),
            None,
            *self.outputs,
            margin=0,
            spacing=10,
        )
        modes.moved.connect(
            lambda: self.tiles.pick(self.tiles.number if self.tiles.title in modes.pictures else 1)
        )
        self.player.frame_changed.connect(self._fetch)
        self.tiles.picked.connect(self._draw)
        self.editor.touched.connect(self.player.pause)
        self.editor.edited.connect(self.run_soon)
        self.editor.changed.connect(self._caption)
        context.theme.changed.connect(self._show_modes)

    def load(self, material: Material, job: Job) -> Film:
        clip = open_clip(material.path, progress_for(job))
        return Film(clip, marks_on(clip, self.session.project.store))

    def take_loaded(self) -> None:
        self.still = None
        self.editor.show(None)
        count = len(self.loaded.clip.frames) if self.loaded else 0
        self.player.set_frames([f"Frame {number:,} of {count:,}" for number in range(1, count + 1)])
        if film := self.loaded:
            self.player.set_pace(film.clip.rate)
            self.player.slider.setValue(min([*film.clip.given, *film.marks.by_frame], default=0))
            self.plot.setXRange(1, count, padding=0.02)
            if self.method.isEnabled() != (pictured := film.clip.has_pictures):
                self.method.setEnabled(pictured)
                self.method.setCurrentText(METHODS["aam-3d" if pictured else "motion"])
            self.view.set_camera(Camera((0, 0, 0), 200))

    def run(self) -> None:
        if film := self.loaded:
            clip, model = with_marks(film.clip, film.marks), self.session.settings.model
            method = list(METHODS)[self.method.currentIndex()]
            if not film.clip.given and len(clip.names) < FEWEST_POINTS:
                self.wait_for(f"Mark {FEWEST_POINTS} or more points in one frame, and the rest are tracked.")
                return
            inputs = method, model, clip.names, {frame: each.tobytes() for frame, each in clip.given.items()}
            self.work_out(inputs, lambda job: follow_face(clip, method, model, progress_for(job)), "Tracking")

    def read_marks(self) -> None:
        """It goes to a frame whose marks have changed."""
        if film := self.loaded:
            before = film.marks.by_frame
            film.marks.read(self.session.project.store)
            after = film.marks.by_frame
            if changed := [frame for frame in {*before, *after} if before.get(frame) != after.get(frame)]:
                self.player.slider.setValue(min(changed))
            self._draw()

    def take_result(self) -> None:
        table = self.result.table if self.result else {"status": np.zeros(0, str)}
        frames, status = np.arange(len(table["status"])) + 1, table["status"]
        tracked = self.result is None or self.result.tracking is not None
        misfit = table.get("unexplained" if tracked else "residual_px", np.zeros(0))
        self.plot.set_titles("", "Share" if tracked else "Pixels")
        self.plot.show_curves([Curve(frames, misfit, "unexplained contrast" if tracked else "residual")])
        for state, marks in self._states.items():
            marks.setData(frames[status == state], np.nan_to_num(misfit[status == state]))
        if self.result:
            marked, lost = len(self.result.clip.given), int(np.sum(status == "lost"))
            advice = (
                f" The face is lost in {counted(lost, 'frame')}: press U to go to one, and mark it."
                * bool(lost)
            )
            self.status.setText(f"{counted(marked, 'marked frame')} of {len(frames):,}.{advice}")
        self._show_modes()
        self._fetch()

    def seek(self, state: str) -> None:
        """Go to the next frame that is `given` or `lost`."""
        frames = np.flatnonzero(self.result.table["status"] == state) if self.result else np.zeros(0, int)
        if not len(frames):
            self.session.message.emit(f"No frame is {STATES[state][0]}")
            return
        self.player.step(int(np.r_[frames[frames > self.player.frame], frames][0]) - self.player.frame)

    def paint(self, painter: QPainter) -> None:
        if self.still and self.result and self.result.motion:
            scene, frame = self.result.motion.scene, self.still.frame
            shape = np.tensordot(scene.weights[frame], scene.bases, 1) - np.nanmean(scene.bases[0], axis=0)
            turn = np.eye(3) if self.sight.currentIndex() else scene.rotations[frame]
            paint_surface(painter, self.view, shape @ turn.T, self.result.triangles)

    def save_table(self, result: Followed, path: Path) -> None:
        write_frame_table(path, result.table)

    def export(self, suffix: str = "") -> None:
        assert self.material
        result, window = self.finished(), self.context.window
        if folder := dialogs.choose_folder(window, "A folder for the tracked points and the shapes"):
            stem = folder / self.material.stem
            there = [path.name for path in result.outputs(stem) if path.exists()]
            question = f"{folder} has these already. Replace them?"
            if not there or dialogs.ask(window, question, ["Replace", "Cancel"], there) == "Replace":
                done = partial(self.session.report, f"Wrote the results in {folder}", [])
                self.session.jobs.start_writing(lambda _: result.write(stem), lambda _: done(), "Writing")

    def _fetch(self) -> None:
        if self.loaded:
            self.drawer.start(partial(_still, self.loaded, self.result, self.player.frame), self._take_still)
        else:
            self._draw()

    def _take_still(self, still: Still) -> None:
        before, self.still = self.still, still
        if before is None:
            self.frame_face()
            self.picture.go_home()
        self._draw()

    def frame_face(self) -> None:
        if self.loaded and self.still:
            clip = with_marks(self.loaded.clip, self.loaded.marks)
            if len(clip.names) >= FEWEST_POINTS and clip.given:
                margin = 1.5 if len(clip.given) > 2 else 3  # so few frames do not show how far it moves
                self.picture.set_home(around(np.concatenate(list(clip.given.values())), margin))
            elif self.still.picture:
                self.picture.set_home(self.still.picture.area)

    def _show_modes(self) -> None:
        self.modes.show(self.result.tracking.model if self.result and self.result.tracking else None)
        self._draw()

    def _draw(self) -> None:
        still = self.still or Still(0)
        pictures = {"Frame": still.picture, **self.modes.pictures, "Residual": still.residual}
        self.tiles.set_images({title: each.image if each else None for title, each in pictures.items()})
        self.picture.show_picture(still.picture)
        self.editor.show(self._subject(still.frame) if self.still else None)
        if (title := self.tiles.title) == "Frame" or self.result is None:
            self.pictures.setCurrentWidget(self.picture)
        elif title == "Residual":
            self.show_plate(still.residual, "What the model misses in this frame", RESIDUAL)
        else:
            self.show_plate(pictures[title], self.modes.caption(title))
        if self.material:
            self.view.show_scan(None, *self._words_in_3d(still.frame))

    def _caption(self) -> None:
        words = []
        if self.loaded and (still := self.still):
            state = str(self.result.table["status"][still.frame]) if self.result else ""
            words = [self.loaded.clip.stems[still.frame], STATES.get(state, [state])[0], still.trouble]
        self.picture.say(self.editor.prompt * self.editor.editable or " · ".join(filter(None, words)))
        self.make_room()

    def _subject(self, frame: int) -> Subject:
        assert self.loaded
        clip, result, tracked = self.loaded.clip, self.result, dict[str, Array]()
        if result and result.tracking:
            tracked = dict(zip(result.clip.names, result.tracking.points[frame]))
        return Subject(
            self.loaded.marks, clip.stems[frame], frame, clip.points(frame), tracked, clip.names or GUIDED
        )

    def _words_in_3d(self, frame: int) -> tuple[str, str]:
        """A caption, and a message in place of the shape."""
        if self.result is None:
            return "", self.status.text()
        if self.result.motion is None:
            why = self.result.why_flat
            return (
                "",
                f"{sentence(why)}\n\nCorrect or accept more frames."
                if why
                else "aam tracks in the picture only. Choose aam-3d for depth.",
            )
        yaw, pitch, roll = (self.result.table[angle][frame] for angle in ("yaw", "pitch", "roll"))
        if np.isnan(yaw):
            return "", "This frame has no 3D shape: mark its points."
        return pose_words(yaw, pitch, roll), ""


def _still(film: Film, result: Followed | None, frame: int) -> Still:
    try:
        pixels = film.clip.frames[frame]
        film.marks.record(frame)
    except BadFileError as error:
        return Still(frame, trouble=error.cause)
    tracking = result.tracking if result else None
    if tracking is None or np.isnan(tracking.points[frame]).any():
        return Still(frame, Picture.of(pixels))
    residual = residual_picture(tracking.model, pixels, tracking.points[frame])
    return Still(frame, Picture.of(pixels), Picture.of_field(residual, RESIDUAL))
