"""The way from scan to scan, and back to where the annotator left off."""

from PySide6.QtCore import QObject, QTimer

from faceviewer.shell.item import Item
from faceviewer.shell.loader import Loaded
from faceviewer.shell.scan_list import EVERYTHING
from faceviewer.shell.workspace import Context
from faceviewer.workspaces.landmark.annotation import Annotation
from faceviewer.workspaces.landmark.progress import ASSIGNED, Queue


class Route(QObject):
    def __init__(self, context: Context, annotation: Annotation, queue: Queue) -> None:
        super().__init__(context.window)
        self._session, self._scans = context.session, context.scans
        self._annotation, self._queue = annotation, queue
        self._start_at: tuple[Item, str] | None = None
        self._resumed = False
        self._bookmark = QTimer(self, singleShot=True, interval=400)
        self._bookmark.timeout.connect(self.note_place)
        annotation.current_changed.connect(self._bookmark.start)
        annotation.finished.connect(self._next_scan)

    def go_to(self, item: Item, name: str) -> None:
        if self._annotation.loaded and self._annotation.loaded.item is item:
            self._annotation.select(name)
        else:
            self._start_at = item, name
            self._session.select(item)

    def arrive(self, loaded: Loaded) -> str | None:
        """The point to start at: the one that was asked for or, on the first scan, the bookmark."""
        asked = self._start_at[1] if self._start_at and self._start_at[0] is loaded.item else None
        place = [] if self._resumed else self._session.recall(f"place of {self._session.annotator}")
        self._start_at, self._resumed = None, True
        return asked or (place[-1] if {str(loaded.item.entry.path), loaded.record.id} & set(place) else None)

    def note_place(self) -> None:
        if loaded := self._annotation.loaded:
            place = [str(loaded.item.entry.path), loaded.record.id, self._annotation.current or ""]
            self._session.note(f"place of {self._session.annotator}", place)

    def upcoming(self) -> list[Item]:
        name = self._annotation.current if self._annotation.across_scans else None
        following = self._scans.following()
        if self._scans.filter.currentText() in ("Done", "Flagged"):
            return following
        return [item for item in following if self._queue.lacks(item, name)]

    def show_assigned(self) -> None:
        """A second annotator starts on their share."""
        session, scans, queue = self._session, self._scans, self._queue
        if mine := [item for item in session.items if queue.is_assigned(item) and queue.lacks(item)]:
            scans.choose(ASSIGNED)
            session.select(session.current if session.current in mine else mine[0])
        elif scans.filter.currentText() == ASSIGNED and not scans.shown:
            scans.choose(EVERYTHING)

    def _next_scan(self) -> None:
        annotation, session, queue = self._annotation, self._session, self._queue
        open_points = (
            (item, name) for name in annotation.names for item in self._scans.shown if queue.lacks(item, name)
        )
        if upcoming := self.upcoming():
            session.select(upcoming[0])
        elif annotation.across_scans and (first := next(open_points, None)):
            self.go_to(*first)
        elif session.current and queue.lacks(session.current):
            session.message.emit("This is the last scan to do.")
        else:
            session.message.emit("All these scans are done. Ctrl+E exports them.")
            annotation.select(None)
