"""Storing people's edits before they show, and taking in those of other windows."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from PySide6.QtCore import QTimer

from facecore.project.entry import Entry
from facecore.project.project import Project
from facecore.project.store import Edit, StoreError
from facecore.project.work import Work
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job, Latest

if TYPE_CHECKING:
    from faceviewer.shell.session import Session

MANY = 300  # scans that an edit may touch
WATCH_MS = 2000  # between looks for another window's edits

Result = TypeVar("Result")
News: TypeAlias = tuple[object, dict[Entry, Work]] | None  # the store's revision, and the work in it


class Edits:
    def __init__(self, session: "Session") -> None:
        self._session, self._watching = session, Latest(session.jobs)
        # Asked what to do when an edit cannot be stored; True means to try again.
        self.rescue: Callable[[StoreError], bool] = lambda _: False
        self._revision: object = None  # of the store, as the items show it
        self._count = 0
        self._writer = ThreadPoolExecutor(1)  # so that large edits are stored in the order they were made
        self._unfinished: list[Future[Any]] = []
        self._watch = QTimer(session, interval=WATCH_MS)
        self._watch.timeout.connect(self.refresh)
        self._watch.start()

    def make(self, change: Callable[[Project], object], items: Sequence[Item] = ()) -> bool:
        """Store a change, and only then show it on its items."""
        session = self._session
        wait(self._unfinished)
        while True:
            try:
                up_to_date = session.project.store.revision() == self._revision
                change(session.project)
                break
            except StoreError as error:
                if not self.rescue(error):
                    return False
        if len(items) == 1:
            self._count += 1
            self._revision = session.project.store.revision() if up_to_date else None
            session.set_work(items[0], session.project.work(items[0].entry))
        else:
            self._show_all()
        return True

    def make_many(
        self,
        title: str,
        change: Callable[[Project], Result],
        items: Sequence[Item],
        then: Callable[[Result], object],
    ) -> None:
        """As `make`, but in a job where it would hold up the window. `then` is called once it is stored."""

        def make_now(_: object = None) -> None:
            results: list[Result] = []
            if self.make(lambda project: results.append(change(project)), items):
                then(results[0])

        def stored(result: Result) -> None:
            self._show_all()
            then(result)

        if len(items) < MANY:
            make_now()
            return
        storing = self._writer.submit(change, self._session.project)
        self._unfinished = [storing]
        # After a failure, the second try is the one that asks what to do.
        self._session.jobs.start(
            lambda _: storing.result(), stored, title=title, failed=make_now
        ).writes = True

    def replay(self, *, undo: bool) -> None:
        session, step, annotator = self._session, "undo" if undo else "redo", self._session.annotator

        def show(edit: Edit | None) -> None:
            if edit is None:
                session.message.emit(f"Nothing to {step}")
                return
            if len(scans := {key.scan for key in edit.keys}) == 1:
                for item in (item for item in session.items if session.project.id_of(item.entry) in scans):
                    session.set_work(item, session.project.work(item.entry))
                    session.select(item)
            session.message.emit(f"{'Undid' if undo else 'Redid'}: {edit.title}")
            session.replayed.emit(edit)

        # Until it is read, the edit may be of any of the scans.
        self.make_many(f"{step.title()}ing", lambda p: getattr(p.store, step)(annotator), session.items, show)

    def refresh(self) -> None:
        """Take in what other windows have stored."""
        session, known, count = self._session, self._revision, self._count
        project, items = session.project, session.items

        def look(_: Job) -> News:
            revision = project.store.revision()
            return None if revision == known else (revision, project.attach([item.entry for item in items]))

        def take(news: News) -> None:
            if news and count == self._count and project is session.project and items is session.items:
                self._revision = news[0]
                session.take_works(news[1])
                if project.scheme != session.scheme:
                    session.scheme = project.scheme
                    session.project_changed.emit()

        if not self._watching.running:
            self._watching.start(look, take, failed=lambda error: session.message.emit(str(error)))

    def mark_stale(self) -> None:
        """The next look reads all the work again."""
        self._revision = None

    def close(self) -> None:
        self._watch.stop()
        self._writer.shutdown()

    def _show_all(self) -> None:
        self._count += 1
        self.mark_stale()
        self._watching.cancel()
        self.refresh()
