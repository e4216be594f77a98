"""What the pages share. Each works out its content in a job, and only while it is in front."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QWidget

from facecore import FaceError
from facecore.io import write_table
from facecore.io.tables import Cell
from facecore.model.files import Model
from facecore.project.analysis import Analysis
from facecore.training.parts import PARTS, Part
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Latest
from faceviewer.shell.loader import Follower, Loaded
from faceviewer.shell.player import Player
from faceviewer.shell.workspace import NO_SCANS, Context
from faceviewer.viewport.view import Viewport
from faceviewer.words import worded

Content = TypeVar("Content")
HOW_TO_TRAIN = "Model ▸ Train a Model learns from scans with confirmed landmarks."


@dataclass(frozen=True)
class Sheet:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def write(self, path: Path) -> None:
        write_table(path, self.header, self.rows)


class Page(QObject, Generic[Content]):
    title: ClassVar[str]
    table_name: ClassVar[str]
    controls: QWidget  # for the inspector
    centre: QWidget | None = None  # in place of the 3D view, which the other pages share
    player: Player | None = None  # under the view
    layer: QComboBox | None = None
    drawn = Signal()

    def __init__(self, context: Context, view: Viewport) -> None:
        super().__init__(context.window)
        self.context, self.session, self.view = context, context.session, view
        self.part, self.in_front = PARTS[0], False
        self.content: Content | None = None
        self.message = ""  # why there is no content
        self._job, self._inputs = Latest(self.session.jobs), object()

    @property
    def model(self) -> Model:
        return self.session.settings.model

    def enter(self, part: Part) -> None:
        """Also called, with no `leave` before it, whenever the model, its part or the selection changes."""
        self.part, self.in_front = part, True
        self.refresh()

    def leave(self) -> None:
        self.in_front = False

    def refresh(self) -> None:
        """Call `work_out` or `say`."""
        raise NotImplementedError

    def take(self) -> None:
        """The content has come or gone: fill the controls."""

    def draw(self) -> None:
        """Show the content, or the message, in the centre."""
        raise NotImplementedError

    def paint(self, painter: QPainter) -> None:
        """Marks over the view."""

    def sheet(self, content: Content) -> Sheet:
        raise NotImplementedError

    def save_table(self, path: Path) -> None:
        if self.content is None:
            raise FaceError("this page has no table yet")
        self.sheet(self.content).write(path)

    def redraw(self) -> None:
        if self.in_front:
            self.draw()
            self.drawn.emit()

    def work_out(self, inputs: object, task: Callable[[], Content], meanwhile: str = "") -> None:
        """Unless the content is already that of these inputs."""
        if inputs == self._inputs and (self.content is not None or self._job.running):
            self.redraw()
            return
        self.say(meanwhile)
        self._inputs = inputs
        self._job.start(lambda _: task(), self._arrive, failed=self._fail)

    def say(self, message: str) -> None:
        """In place of any content."""
        self._job.cancel()
        self.message = message
        self._arrive(None)

    def lacks_part(self) -> bool:
        """If so, the page says what to do."""
        learner = self.part.learner
        if learner is None or self.part.is_in(self.model):
            return False
        points = len(learner.landmarks)
        self.say(f"{self.part.title} must be trained on scans with the {points} points.\n\n{HOW_TO_TRAIN}")
        return True

    def _arrive(self, content: Content | None) -> None:
        self.content = content
        self.take()
        self.redraw()

    def _fail(self, error: Exception) -> None:
        self.say(worded(error))


class ScanPage(Page[Content]):
    """Plays something about the selected scan."""

    player: Player

    def __init__(self, context: Context, view: Viewport, frame_ms: int) -> None:
        super().__init__(context, view)
        self.player = Player(context.theme, frame_ms)
        self.player.frame_changed.connect(self.redraw)
        self._follower = Follower(self.session, context.loader, self._receive)
        self.session.work_changed.connect(self._work_changed)

    def study(self, loaded: Loaded, analysis: Analysis) -> None:
        """Call `work_out` or `say`."""
        raise NotImplementedError

    def refresh(self) -> None:
        self._follower.follow(self.session.current, NO_SCANS)

    def leave(self) -> None:
        super().leave()
        self.player.pause()
        self._follower.follow(None)

    def show_scan(self, caption: str = "") -> None:
        """Or the message, where there is no content."""
        loaded = self._follower.loaded
        shown = loaded.display if loaded and self.content is not None else None
        self.view.show_scan(shown, caption, "" if shown else self.message)
        self.view.set_field(None)

    def _receive(self, loaded: Loaded | None, message: str) -> None:
        if self.in_front and loaded:
            self.study(loaded, loaded.current_analysis())
        elif self.in_front:
            self.say(message)

    def _work_changed(self, item: Item) -> None:
        if self.in_front and item is self.session.current:
            self.refresh()
