"""Scans made ready for the view, and loaded ahead so that slow storage does not show."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TypeAlias

from PySide6.QtCore import QObject

from facecore import BadFileError
from facecore.geometry.icp_steps import is_compiled
from facecore.pose.comparison import difference
from facecore.project.analysis import Analysis
from facecore.project.project import with_work
from facecore.project.store import Record
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job
from faceviewer.shell.memory import give_back_memory
from faceviewer.shell.session import Session
from faceviewer.viewport.display import Display

KEPT = 6
LOADING = "Loading…"
FIRST_RUN = "The first run compiles its inner loops, which takes up to half a minute.\nLater runs skip this."


@dataclass(frozen=True, eq=False)
class Loaded:
    item: Item
    analysis: Analysis
    record: Record
    display: Display

    def current_analysis(self) -> Analysis:
        """Of the scan in memory, with what people have said of it since it was loaded."""
        return self.analysis.for_entry(with_work(self.item.entry, self.item.work, self.record.content))

    @property
    def outdated(self) -> bool:
        """A pose that has merely been refined does not count: the scan must hold still under the cursor."""
        now, then = self.item.pose, self.analysis.pose
        if now is None:
            return False
        if self.item.content != self.record.content or now.unit != then.unit:
            return True
        apart = difference(now, then)
        return max(apart) > 6 if apart else now.matrix is not then.matrix


Receiver: TypeAlias = Callable[[Loaded | Exception], object]


class Loader(QObject):
    def __init__(self, session: Session, upcoming: Callable[[], Sequence[Item]]) -> None:
        """`upcoming` gives those that are likely to be selected next."""
        super().__init__(session)
        self._session, self._upcoming = session, upcoming
        self._loads: dict[Item, tuple[Job, Future[Loaded | Exception]]] = {}
        session.library_changed.connect(lambda: self._keep_only(session.items))
        session.project_changed.connect(lambda: self._keep_only([]))
        session.item_changed.connect(self._drop_if_outdated)

    def get(self, item: Item, receive: Receiver) -> None:
        """Hand over the scan, at once if it is ready."""
        self._load(item).add_done_callback(lambda load: receive(load.result()))
        if item is self._session.current:
            self.prefetch(self._upcoming())

    def ready(self, item: Item) -> bool:
        return item in self._loads and self._loads[item][1].done()

    def prefetch(self, items: Sequence[Item]) -> None:
        for item in items:
            if not item.is_photograph:
                self._load(item, ahead=True)

    def _load(self, item: Item, *, ahead: bool = False) -> Future[Loaded | Exception]:
        if item not in self._loads or (self._loads[item][0].cancelled() and not self.ready(item)):
            load: Future[Loaded | Exception] = Future()

            def work(job: Job) -> Loaded:
                if ahead:
                    job.give_way()
                return self._prepare(item)

            def fail(error: Exception) -> None:
                self._loads.pop(item, None)  # the share may be back next time
                if isinstance(error, BadFileError) and item.pose and item is self._session.current:
                    self._session.lost(item, error)
                load.set_result(error)

            def arrive(loaded: Loaded) -> None:
                self._session.saw(item, loaded.record.content)
                load.set_result(loaded)

            self._loads[item] = self._session.jobs.start(work, arrive, failed=fail), load
        self._loads[item] = self._loads.pop(item)
        for old in [old for old in self._loads if old is not self._session.current][: 1 - KEPT]:
            self._loads.pop(old)[0].cancel()
            self._session.jobs.start(lambda _: give_back_memory())
        return self._loads[item][1]

    def _prepare(self, item: Item) -> Loaded:
        analysis = Analysis(item.corrected(), self._session.settings, appearance=True)
        record = self._session.project.record(item.entry)
        display = Display(analysis.scan, analysis.pose, analysis.surface)
        if analysis.pose.matrix is not None:
            _ = analysis.subject.fit
        return Loaded(item, analysis, record, display)

    def _keep_only(self, items: Sequence[Item]) -> None:
        for item in self._loads.keys() - items:
            self._loads.pop(item)[0].cancel()

    def _drop_if_outdated(self, item: Item) -> None:
        if item in self._loads and (load := self._loads[item][1]).done():
            loaded = load.result()
            if isinstance(loaded, Loaded) and loaded.outdated:
                del self._loads[item]


class Follower(QObject):
    """Keeps one view supplied with the scan that it is to show."""

    def __init__(self, session: Session, loader: Loader, show: Callable[[Loaded | None, str], None]) -> None:
        """`show` gets the scan, or None and what to say in its place."""
        super().__init__(session)
        self._loader, self._show = loader, show
        self._item: Item | None = None
        self.loaded: Loaded | None = None
        session.item_changed.connect(self._reload_if_outdated)

    def follow(self, item: Item | None, otherwise: str = "") -> None:
        if item and item.is_photograph:  # which is for a `Portrait` to show
            item, otherwise = None, ""
        self._item = item
        # A scan stays on show until its own next state is ready.
        if item is None or not (self._loader.ready(item) or (self.loaded and self.loaded.item is item)):
            self.loaded = None
            self._show(None, (LOADING if is_compiled() else FIRST_RUN) if item else otherwise)
        if item:
            self._loader.get(item, lambda result: self._receive(item, result))

    def _receive(self, item: Item, result: Loaded | Exception) -> None:
        if item is self._item:
            self.loaded = result if isinstance(result, Loaded) else None
            self._show(self.loaded, "" if self.loaded else str(result))

    def _reload_if_outdated(self, item: Item) -> None:
        if item is self._item and self.loaded and self.loaded.outdated:
            self.follow(item)
