"""What the pages share: reading a material, working out its result in a job, and writing that."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QStackedWidget, QWidget

from facecore import FaceError
from facecore.project.entry import Entry
from facecore.project.materials import Kind, Material
from facecore.project.store import Record
from faceviewer.shell import dialogs
from faceviewer.shell.jobs import Job, Jobs, Latest
from faceviewer.shell.player import Player
from faceviewer.shell.widgets import label
from faceviewer.shell.workspace import Context
from faceviewer.viewport.fields import ColourScale
from faceviewer.viewport.view import Viewport
from faceviewer.words import worded
from faceviewer.workspaces.reconstruct.editor import PointEditor
from faceviewer.workspaces.reconstruct.picture_view import Picture, PictureView
from faceviewer.workspaces.reconstruct.strips import Tiles, Timeline

Loaded = TypeVar("Loaded")
Result = TypeVar("Result")
Drawn = TypeVar("Drawn")
SETTLE_MS = 350  # after an edit, in case another follows
PLATE_MARGIN = 0.1
STOPPED = "Stopped. F5 starts again."


class Page(QObject, Generic[Loaded, Result]):
    guiding_changed = Signal(bool)

    kind: ClassVar[Kind]
    table_name: ClassVar[str]
    formats: ClassVar[tuple[str, ...]] = ()  # of the mesh, where there is one
    controls: QWidget  # for the inspector
    strip: QWidget  # under the views
    findings: QWidget  # the part of the strip that shows a result
    outputs: Sequence[QWidget]  # those of the controls that need a result
    tiles: Tiles
    plot: Timeline
    method: QComboBox | None = None
    sight: QComboBox | None = None  # what the 3D view shows
    player: Player | None = None
    editor: PointEditor | None = None

    def __init__(self, context: Context, view: Viewport) -> None:
        super().__init__(context.window)
        self.context, self.session, self.view = context, context.session, view
        self.material: Material | None = None
        self.loaded: Loaded | None = None
        self.result: Result | None = None
        self.status, self.trouble = label(role="muted"), ""
        # The second is for pictures that do not lie on the first, so that the first keeps its zoom.
        self.picture, self.plate = PictureView(context.theme), PictureView(context.theme)
        self.pictures = QStackedWidget()
        self.pictures.addWidget(self.picture)
        self.pictures.addWidget(self.plate)
        self.drawer = Newest(self.session.jobs, self.complain)
        self._job, self._inputs, self._awaited = Latest(self.session.jobs), object(), False
        self._settled = QTimer(self, interval=SETTLE_MS, singleShot=True)
        self._settled.timeout.connect(self.run)
        self.session.jobs.ended.connect(self._notice_stop)

    @property
    def busy(self) -> bool:
        return self._awaited or self._settled.isActive()

    def load(self, material: Material, job: Job) -> Loaded:
        """Runs in a job."""
        raise NotImplementedError

    def take_loaded(self) -> None:
        """`loaded` has come or gone."""

    def run(self) -> None:
        """Call `work_out` or `wait_for`, if the material is loaded."""
        raise NotImplementedError

    def take_result(self) -> None:
        """`result` has come, or gone for good."""
        raise NotImplementedError

    def read_marks(self) -> None:
        """The project's points may have changed."""

    def frame_face(self) -> None:
        """Set the picture's home to where the points are."""

    def paint(self, painter: QPainter) -> None:
        """Marks over the 3D view."""

    def save_table(self, result: Result, path: Path) -> None:
        raise NotImplementedError

    def mesh_writer(self, result: Result) -> Callable[[Path, Job], list[str]]:
        """What writes the mesh in a job, and gives any remarks."""
        raise NotImplementedError

    def mesh_name(self, suffix: str) -> str:
        assert self.material
        return self.material.stem + suffix

    def unit(self) -> str:
        """Of the mesh."""
        raise NotImplementedError

    def open(self, material: Material | None) -> None:
        """Drop what is shown, and read this."""
        self.material, self.loaded, self.result = material, None, None
        self.take_loaded()
        self.wait_for("")
        if material:
            self._start(lambda job: self.load(material, job), self._arrive, f"Reading {material.name}")

    def work_out(self, inputs: object, task: Callable[[Job], Result], title: str) -> None:
        """Unless the result is already that of these inputs. The last one stays in sight meanwhile."""
        if inputs != self._inputs:
            self._inputs = inputs
            self._start(task, self._set_result, title)

    def wait_for(self, trouble: str) -> None:
        """In place of any result, say what is needed."""
        self._job.cancel()
        self._settled.stop()
        self.drawer.cancel()
        self._inputs, self._awaited, self.trouble = object(), False, trouble
        self.status.setText(trouble)
        self._set_result(None)

    def fail(self, error: Exception) -> None:
        self.wait_for(worded(error))

    def complain(self, error: Exception) -> None:
        """Something could not be drawn, but the result stands."""
        self.session.message.emit(worded(error))

    def run_soon(self) -> None:
        self._settled.start()

    def make_room(self) -> None:
        """The first points get a large picture, which must not move until the guide has ended."""
        before = self.findings.isHidden()
        guiding = bool(self.editor and self.editor.asking and (before or self.result is None))
        if guiding != before:
            self.findings.setHidden(guiding)
            self.guiding_changed.emit(guiding)
            if not guiding:
                self.frame_face()

    def show_plate(self, picture: Picture | None, caption: str, scale: ColourScale | None = None) -> None:
        self.pictures.setCurrentWidget(self.plate)
        self.plate.show_picture(picture, scale=scale)
        self.plate.say(caption, "" if picture else "There is nothing to show here yet.")
        if picture:
            margin = PLATE_MARGIN * picture.area.height()
            self.plate.set_home(picture.area.adjusted(-margin, -margin, margin, margin))

    def finished(self) -> Result:
        """The result, unless it is about to be replaced."""
        if self.result is None or self.busy:
            raise FaceError("the result is not ready yet" if self.busy else "there is no result yet")
        return self.result

    def export(self, suffix: str = "") -> None:
        self._write_mesh("Export the mesh", suffix or self.formats[0], lambda _: None)

    def add_to_library(self) -> None:
        session, unit = self.session, self.unit()

        def add(record: Record) -> None:
            path = Path(record.path)
            if session.edit(lambda project: project.set_unit(session.annotator, [record], unit)):
                session.open([path], add=True, then=lambda: choose(path))

        def choose(path: Path) -> None:
            session.select(next((item for item in session.items if item.entry.path == path), None))
            session.message.emit(f"{path.name} is in the library, and is the selected scan")

        self._write_mesh("Where to keep the new scan", ".ply", add)

    def _write_mesh(self, title: str, suffix: str, then: Callable[[Record], object]) -> None:
        write, project = self.mesh_writer(self.finished()), self.session.project
        if not (path := dialogs.choose_target(self.context.window, title, self.mesh_name(suffix))):
            return
        entry = Entry(path.name, path)

        def work(job: Job) -> tuple[list[str], Record]:
            remarks = write(entry.path, job)
            project.attach([entry])  # an earlier result at this path keeps its id
            return remarks, project.record(entry)

        def done(written: tuple[list[str], Record]) -> None:
            self.session.report(f"Wrote {path}", written[0])
            then(written[1])

        self.session.jobs.start_writing(work, done, "Writing the mesh")

    def _start(self, task: Callable[[Job], Drawn], take: Callable[[Drawn], None], title: str) -> None:
        def done(found: Drawn) -> None:
            self._awaited, self.trouble = False, ""
            take(found)

        self._awaited = True
        self.status.setText(f"{title}…")
        if self.material and self.result is None:
            self.view.show_scan(None, message=f"{title}…")
        self._job.start(task, done, title=title, failed=self.fail)

    def _set_result(self, result: Result | None) -> None:
        self.result = result
        self.plot.setVisible(result is not None)
        for control in self.outputs:
            control.setEnabled(result is not None)
        self.take_result()

    def _arrive(self, loaded: Loaded) -> None:
        self.loaded = loaded
        self.take_loaded()
        self.run()

    def _notice_stop(self) -> None:
        if self._awaited and not self._job.running:
            self.wait_for(STOPPED)


class Newest:
    """One job at a time, and after it the last that was asked for: a scrubber may outrun the work."""

    def __init__(self, jobs: Jobs, failed: Callable[[Exception], object]) -> None:
        self._job, self._failed = Latest(jobs), failed
        self._next: Callable[[], None] | None = None
        jobs.ended.connect(self._go_on)

    def start(self, work: Callable[[], Drawn], done: Callable[[Drawn], object]) -> None:
        self._next = lambda: self._job.start(lambda _: work(), done, failed=self._failed)
        self._go_on()

    def cancel(self) -> None:
        self._next = None
        self._job.cancel()

    def _go_on(self) -> None:
        if self._next and not self._job.running:
            start, self._next = self._next, None
            start()
