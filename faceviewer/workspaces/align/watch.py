"""Watching one initialiser on one scan: its hypotheses, its evidence, and ICP step by step."""

from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QObject, QTimer, Signal

from facecore import FaceError
from facecore.geometry.icp import IcpSettings
from facecore.io import write_table
from facecore.io.atomic import replacing
from facecore.pose.align import Alignment
from facecore.pose.protocol import Clue
from facecore.project.analysis import Analysis
from facecore.retrieval.tables import Table
from faceviewer.shell.grid import Grid
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job, Latest
from faceviewer.shell.loader import Loaded
from faceviewer.shell.widgets import choice, column
from faceviewer.shell.workspace import Context
from faceviewer.viewport.camera import Camera
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.align.playback import FRAME_MS, Playback
from faceviewer.workspaces.align.run import Run, runs_of, template_net
from faceviewer.workspaces.align.scene import DISTANCES, NET, PAIRS, SCAN, Scene

COLUMNS = {"pose": "Pose", "score": "Score", "face": "Face", "turn": "Turn"}
COLUMNS_TIP = (
    "Score: how well the model fits there.\n"
    "Face: the share of a face's eyes, nose and mouth that was found.\n"
    "Turn: the angle from the chosen pose."
)


class Watch(QObject):
    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self._session = context.session
        self.view, self.playback = Viewport(context.theme), Playback(context.theme)
        self.widget = column(self.view, self.playback, margin=0, spacing=0, stretch=self.view)
        self._scene = Scene(self.view, lambda: template_net(self._session.settings.model))
        self.alignment: Alignment | None = None
        self.loaded: Loaded | None = None
        self._runs: list[Run] = []
        self.layer = choice([PAIRS, DISTANCES, NET, SCAN], lambda _: self.redraw())
        self.hypotheses = Grid(context.theme)
        self.hypotheses.setSortingEnabled(False)
        self.hypotheses.setToolTip(COLUMNS_TIP)
        self.hypotheses.selectionModel().currentRowChanged.connect(self._play_hypothesis)
        self._aligning, self._running = Latest(self._session.jobs), Latest(self._session.jobs)
        self.playback.frame_changed.connect(self.redraw)
        context.theme.changed.connect(self.redraw)

    @property
    def recorded(self) -> Run | None:
        """The initialiser's own run of the pose that is picked."""
        row = self.hypotheses.currentIndex().row()
        return self._runs[row] if 0 <= row < len(self._runs) else None

    def align(self, loaded: Loaded | None, analysis: Analysis | None, init: str, message: str = "") -> None:
        self.loaded = loaded
        self._aligning.cancel()
        self.view.show_scan(loaded.display if loaded else None, f"Running {init}…" if loaded else "", message)
        if self.alignment:
            self.show(None)
        if analysis:

            def work(_: Job) -> Alignment:
                template_net(analysis.settings.model)
                return analysis.alignment_by(init)

            self._aligning.start(work, self.show, failed=self._failed)

    def show(self, alignment: Alignment | None) -> None:
        self._running.cancel()
        runs = runs_of(alignment, self._session.settings.model) if alignment else {}
        self.alignment, self._runs = alignment, list(runs)
        chosen = self.layer.currentText()
        self.layer.clear()
        self.layer.addItems(
            [PAIRS, DISTANCES, NET, SCAN, *(clue.title for clue in alignment.trial.clues)]
            if alignment
            else [chosen]
        )
        self.layer.setCurrentText(chosen)
        self.hypotheses.set_table(Table(COLUMNS if runs else {}, list(runs.values())))
        if runs:
            self.hypotheses.selectRow(0)
        else:
            self.playback.set_run(None)
        if runs and self.view.display and not self.view.display.posed:
            self.view.set_camera(Camera())  # the run is in the template's frame, though the scan has no pose
        self.changed.emit()

    def run_again(self, settings: IcpSettings, target: Item | None) -> None:
        """From the shown hypothesis's start, onto the template or another scan."""
        recorded, loaded, session = self.recorded, self.loaded, self._session
        if recorded is None or loaded is None:
            return

        def work(_: Job) -> Run:
            if target is None:
                return recorded.again(settings)
            other = Analysis(target.corrected(), session.settings)
            if other.pose.matrix is None:
                raise FaceError(f"{target.name} has no pose, so ICP would have no start on it")
            return recorded.onto(loaded.analysis.scan, other.subject.upright, settings)

        self._running.start(work, lambda run: self.playback.set_run(run, self.playback.run))

    def redraw(self) -> None:
        self.show_layer(self._chosen_layer())

    def show_layer(self, layer: str | Clue) -> None:
        mm_per_unit = self.alignment.trial.mm_per_unit if self.alignment else 1.0
        self._scene.show(self.playback.run, self.playback.frame, layer, mm_per_unit)

    def save_table(self, path: Path) -> None:
        """The steps of the run that is showing."""
        if run := self.playback.run:
            steps = zip(range(run.steps + 1), run.errors.tolist(), run.overlaps.tolist())
            write_table(path, ["step", "error_mm", "overlap"], steps)

    def save_animation(self, path: Path, done: Callable[[], object]) -> None:
        """A GIF, taken a frame at a time so that the window stays alive."""
        run, frames = self.playback.run, list[Image.Image]()
        self.playback.pause()

        def write(_: Job) -> None:
            durations = [FRAME_MS] * (len(frames) - 1) + [5 * FRAME_MS]
            with replacing(path) as scratch:
                frames[0].save(
                    scratch, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
                )

        def take() -> None:
            if run is None or run is not self.playback.run:
                self._session.message.emit("The run changed, so no animation was written")
            elif len(frames) < run.frames:
                self.playback.slider.setValue(len(frames))
                frames.append(ImageQt.fromqpixmap(self.widget.grab()).convert("RGB"))
                QTimer.singleShot(0, self, take)
            else:
                self._session.jobs.start_writing(write, lambda _: done(), "Writing the animation")

        take()

    def _chosen_layer(self) -> str | Clue:
        clues = {clue.title: clue for clue in self.alignment.trial.clues} if self.alignment else {}
        return clues.get(self.layer.currentText(), self.layer.currentText())

    def _play_hypothesis(self) -> None:
        self._running.cancel()
        self.playback.set_run(self.recorded)

    def _failed(self, error: Exception) -> None:
        self.view.caption = f"The initialiser failed: {error!r}"
        self.view.redraw()
