"""The runs on the open scans, kept scored against the labels as they are now. It has no widgets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from facecore import FaceError
from facecore.project.contest.foreign import load_runs
from facecore.project.contest.record import record_of
from facecore.project.contest.running import Contest
from facecore.project.contest.sets import LabelledSet
from facecore.retrieval.labels import Labels
from facecore.retrieval.report import Record
from facecore.retrieval.results import Results, Run
from facecore.retrieval.splits import role_named
from facecore.retrieval.verification import DEFAULT_FAR
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job, Latest
from faceviewer.shell.session import Session


@dataclass(frozen=True)
class Plan:
    runs: Sequence[str] = ()
    init: str | None = None
    adapt: bool = True
    corrected: bool = False


@dataclass(frozen=True)
class Scored:
    results: Results
    record: Record


class Scoring(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.far = session, DEFAULT_FAR
        self._running, self._loading, self._scoring = (Latest(session.jobs) for _ in range(3))
        self.clear()
        session.library_changed.connect(self._catch_up)
        session.labels_changed.connect(self._catch_up)
        session.work_changed.connect(self._edited)

    @property
    def running(self) -> bool:
        return self._running.running

    @property
    def fits(self) -> bool:
        """Whether the lists are of the present split. They wait for it to come back: a visitor may pass."""
        return self._session.split() == self._split

    def clear(self) -> None:
        for lane in self._running, self._loading, self._scoring:
            lane.cancel()
        self.plan, self._split = Plan(), self._session.split()
        self.own: list[Run] = []
        self.loaded: list[Run] = []
        self._yaws: Mapping[str, float] = {}
        self.scored: Scored | None = None
        self.outdated = False  # a scan has been edited since the runs
        self.changed.emit()

    def run(self, plan: Plan) -> None:
        """In place of our earlier runs. Each shows as soon as it is done."""
        if not self.fits:
            self.clear()
        self.plan, self.own, self.outdated = plan, [], False
        contest_for, count = self._snapshot(), len(plan.runs) + len(self.loaded)

        def work(job: Job) -> None:
            contest = contest_for(job)
            contest.scans.check(count)
            for name in plan.runs:
                job.post(self._add, contest.run(name))
            job.post(self._take_yaws, contest.yaws())

        self._running.start(work, title="Evaluating")
        self._score()

    def load(self, paths: Sequence[Path], taken: Sequence[str]) -> None:
        if not self.fits:
            self.clear()
        contest_for, names = self._snapshot(), [*taken, *(run.name for run in self.loaded)]

        def take(runs: list[Run]) -> None:
            self.loaded += runs
            self._score()

        self._loading.start(
            lambda job: load_runs(paths, contest_for(job).scans, names), take, title="Loading rankings"
        )

    def unload(self) -> None:
        self.loaded = []
        self._score()

    def set_far(self, far: float) -> None:
        self.far = far
        self._score()

    def _snapshot(self) -> Callable[[Job], Contest]:
        """Taken on the window's thread, to be finished in a job."""
        session, plan, (queries, gallery) = self._session, self.plan, self._split
        cells, members = {item.name: item.work.labels for item in session.items}, {*queries, *gallery}
        outside = [(item.name, item.work.labels) for item in session.items if item not in members]
        place, settings = session.places[0], replace(session.settings, init=plan.init)

        def contest(job: Job) -> Contest:
            entries = {item: item.corrected() for item in members}
            asked, known = ([entries[item] for item in part] for part in (queries, gallery))
            folder = place.parent if role_named(place.name) or place.is_file() else place
            scans = LabelledSet(folder.name, asked, known, cells, Labels(outside))
            return Contest(scans, replace(session.batch(job), settings=settings), plan.adapt, plan.corrected)

        return contest

    def _add(self, run: Run) -> None:
        self.own.append(run)
        self._score()

    def _take_yaws(self, yaws: Mapping[str, float]) -> None:
        self._yaws = yaws
        self._score()

    def _score(self) -> None:
        runs, yaws, far = [*self.own, *self.loaded], self._yaws, self.far
        if not (runs and self.fits):
            self._scoring.cancel()
            self._show(None)
            return
        contest_for = self._snapshot()

        def work(job: Job) -> Scored:
            contest = contest_for(job)
            contest.scans.check()
            results = contest.results(runs, yaws, far)
            assert results.estimates is not None  # worked out here, and not on the window's thread
            return Scored(results, record_of(contest, {"Made in": "the Evaluate workspace"}))

        def fail(error: Exception) -> None:
            self._show(None)
            if not isinstance(error, FaceError):
                self._session.jobs.failed.emit(error)

        self._scoring.start(work, self._show, failed=fail)

    def _show(self, scored: Scored | None) -> None:
        self.scored = scored
        self.changed.emit()

    def _catch_up(self) -> None:
        """Lists never depend on who is who, so new labels only score them again."""
        if not {*self._split[0], *self._split[1]} <= set(self._session.items):
            self.clear()
        elif not self.fits:
            self._running.cancel()
        self._score()

    def _edited(self, item: Item) -> None:
        if self.own and not self.outdated and any(item in side for side in self._split):
            self.outdated = True
            self.changed.emit()
