"""Keeping the library's poses and thumbnails up to date in the background."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Signal

from facecore import METHODS, BadFileError
from facecore.geometry.icp_steps import is_compiled
from facecore.methods import DEFAULT_METHOD
from facecore.project.analysis import Analysis
from facecore.project.batch import Batch
from facecore.project.work import Work
from faceviewer.shell.item import Findings, Item
from faceviewer.shell.jobs import Job, Jobs, Latest


class Analyser(QObject):
    """New scans go through one long batch. A corrected scan does not wait for it."""

    item_changed = Signal(Item)
    finished = Signal()

    def __init__(self, jobs: Jobs, batch: Callable[[Job], Batch]) -> None:
        super().__init__()
        self._batch = batch
        self._first_pass, self._second_look = Latest(jobs), Latest(jobs)
        self._stale: set[Item] = set()

    @property
    def running(self) -> bool:
        return self._first_pass.running or self._second_look.running

    def start(self, items: Sequence[Item]) -> None:
        """Work through those that have no result yet."""
        self._stale &= set(items)
        title = "Analysing scans" if is_compiled() else "Compiling for the first run, then analysing scans"
        title = "Reading photographs" if items and items[0].is_photograph else title
        self._run(self._first_pass, [item for item in items if not item.analysed], title)
        if self._stale:
            self._run(self._second_look, list(self._stale), "")

    def renew(self, item: Item) -> None:
        self._stale.add(item)
        if not self._second_look.running:
            self._run(self._second_look, list(self._stale), "")

    def _run(self, lane: Latest, items: list[Item], title: str) -> None:
        waiting = {item.entry: item for item in items}
        works = {item: item.work for item in items}

        def task(found: Analysis) -> Findings:
            analysis = Analysis(waiting[found.entry].corrected(), found.settings)
            if found.settings.cache and found.entry.kind == "scans":
                analysis.description(METHODS[DEFAULT_METHOD])  # while the scan is in memory anyway
            return Findings.of(analysis)

        def work(job: Job) -> None:
            job.give_way()
            for entry, result in self._batch(job).run(title, task, list(waiting)):
                job.post(self._take, waiting[entry], works[waiting[entry]], result)

        lane.start(work, lambda _: self._ended(lane), title=title)

    def _take(self, item: Item, work: Work, result: Findings | BadFileError) -> None:
        if work.analyses_like(item.work):  # else it has been corrected, and its second look is on the way
            self._stale.discard(item)
            item.take(result)
            self.item_changed.emit(item)

    def _ended(self, lane: Latest) -> None:
        lane.cancel()
        if self._stale and not self._second_look.running:
            self._run(self._second_look, list(self._stale), "")
        elif not self.running:
            self.finished.emit()
