"""One method's search of the gallery, kept up to date with as little work as will do. It has no widgets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

from PySide6.QtCore import QObject, Signal

from facecore import METHODS, BadFileError, FaceError
from facecore.pose.verdict import Pose
from facecore.project.analysis import Analysis, Settings
from facecore.project.contest.running import needs_training
from facecore.project.search import Index
from facecore.retrieval.ranking import Ranking
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job, Latest
from faceviewer.shell.session import Session
from faceviewer.words import sentence


class Phase(Enum):
    """The value is what to say in place of the results."""

    IDLE = ""
    NO_GALLERY = "There is no other face in the gallery. Open more, or see Library ▸ Split."
    ANALYSING = "Ranking starts when the library is analysed."
    PREPARING = "Preparing the gallery…"
    RANKING = "Ranking…"
    NO_FACE = "No face was found in the query.\nRetrieve ▸ Mend the Query shows why."
    STOPPED = "Stopped. Retrieve ▸ Rank Again carries on."
    FAILED = "The search failed."
    DONE = "Done."


@dataclass(frozen=True, eq=False)
class Prepared:
    index: Index
    settings: Settings
    states: dict[Item, object]  # of the gallery's scans, when they were described
    poses: dict[Item, Pose]  # where the method has an initialiser of its own


class Search(QObject):
    changed = Signal(object)  # itself

    def __init__(self, session: Session, name: str, *, adapt: bool) -> None:
        super().__init__()
        self._session, self.name, self.adapt = session, name, adapt
        self.phase, self.note = Phase.IDLE, ""
        self.query: Item | None = None
        self.prepared: Prepared | None = None
        self.ranking: Ranking | None = None
        self.results: list[tuple[Item, float]] = []
        self._gallery: dict[Item, object] = {}  # as last asked for, and so perhaps still being prepared
        self._query_state: object = None
        self._urgent = True
        self._query_pose: Pose | None = None
        self._preparing, self._ranking = Latest(session.jobs), Latest(session.jobs)

    def update(self, query: Item | None, gallery: Sequence[Item], *, urgent: bool = True) -> None:
        """Call it whenever anything may have changed: it redoes only what depends on the change."""
        before, self.query, self._urgent = (self.query, self._query_state), query, urgent
        if query is None:
            self._enter(Phase.IDLE)
        elif not any(item is not query for item in gallery):
            self._enter(Phase.NO_GALLERY)
        elif not (query.analysed and all(item.analysed for item in gallery)):
            self._enter(Phase.ANALYSING if self._session.busy else Phase.STOPPED)
        else:
            try:
                self._catch_up(query, gallery, before)
            except FaceError as error:
                self._fail(error)

    @property
    def working(self) -> bool:
        return self.phase in (Phase.ANALYSING, Phase.PREPARING, Phase.RANKING)

    def notice_stop(self) -> None:
        """Call it when a job ends."""
        working = {
            Phase.ANALYSING: self._session.busy,
            Phase.PREPARING: self._preparing.running,
            Phase.RANKING: self._ranking.running,
        }
        if not working.get(self.phase, True):
            self._enter(Phase.STOPPED)

    def rest(self) -> None:
        self._preparing.cancel()
        self._enter(Phase.IDLE)

    def pose_of(self, item: Item) -> Pose | None:
        """The pose that this method used, which need not be the library's."""
        if item is self.query and self._query_pose:
            return self._query_pose
        return self.prepared.poses.get(item, item.pose) if self.prepared else item.pose

    def count_of(self, person: str | None) -> int:
        """Among the results."""
        return sum(item.person == person for item, _ in self.results) if person else 0

    def outlives(self, items: set[Item]) -> bool:
        """Whether it holds a scan that is no longer among these."""
        return not self._gallery.keys() <= items

    def _catch_up(self, query: Item, gallery: Sequence[Item], before: tuple[Item | None, object]) -> None:
        method = METHODS[self.name]
        if needs_training(self.name, self._session.settings):
            raise FaceError(
                "this method needs training. Train a model in the Model workspace, or choose one with"
                " File ▸ Use a Trained Model"
            )
        settings = self._session.settings.for_method(method)
        own = settings.automatic != self._session.settings.automatic
        # A name may have come to stand for another setting.
        states: dict[Item, object] = {item: (method, _state(item, own)) for item in gallery}
        self._query_state = _state(query, own)
        if states != self._gallery or not (self.prepared or self._preparing.running):
            self._prepare(states, settings, own)
        elif not self.prepared:
            self._enter(Phase.PREPARING)
        elif before != (query, self._query_state) or self.phase not in (Phase.RANKING, Phase.DONE):
            self._rank(self.prepared)

    def _prepare(self, states: dict[Item, object], settings: Settings, own_poses: bool) -> None:
        def prepare(job: Job) -> Prepared:
            items, batch = (
                {i.corrected(): i for i in states},
                replace(self._session.batch(job), settings=settings),
            )
            index = Index(list(items), METHODS[self.name], batch, adapt=self.adapt)
            found = batch.run(
                "Reading poses", lambda analysis: analysis.pose, list(items) if own_poses else []
            )
            poses = {items[entry]: pose for entry, pose in found if not isinstance(pose, BadFileError)}
            return Prepared(index, settings, states, poses)

        def take(prepared: Prepared) -> None:
            self.prepared = prepared
            if self.phase is Phase.PREPARING:
                self._rank(prepared)

        self.prepared, self._gallery = None, states
        self._preparing.start(prepare, take, title="Preparing the gallery", failed=self._fail)
        self._enter(Phase.PREPARING)

    def _rank(self, prepared: Prepared) -> None:
        query = self.query
        assert query

        def rank(_: Job) -> tuple[Ranking, Pose | None]:
            analysis = Analysis(query.corrected(), prepared.settings)
            ranking = prepared.index.ranking(analysis.entry, prepared.index.distances(analysis))
            return ranking, None if query.is_photograph else analysis.pose

        def take(found: tuple[Ranking, Pose | None]) -> None:
            self.ranking, self._query_pose = found
            named = {item.name: item for item in prepared.states}
            self.results = [(named[name], distance) for name, distance in self.ranking.matches]
            self._announce(Phase.DONE if self.results else Phase.NO_FACE)

        self._enter(Phase.RANKING)
        # With a title it goes to the threads for long work, and leaves the others to what is on show.
        self._ranking.start(rank, take, title="" if self._urgent else "Ranking", failed=self._fail)

    def _fail(self, error: Exception) -> None:
        known = isinstance(error, FaceError)
        text = str(error) if isinstance(error, BadFileError) else sentence(str(error))
        self._enter(Phase.FAILED, text if known else f"{self.name} failed: {error!r}")

    def _enter(self, phase: Phase, note: str = "") -> None:
        """A phase with no results."""
        self._ranking.cancel()
        self.ranking, self.results, self._query_pose = None, [], None
        self._announce(phase, note)

    def _announce(self, phase: Phase, note: str = "") -> None:
        self.phase, self.note = phase, note or phase.value
        self.changed.emit(self)


def _state(item: Item, own_initialiser: bool) -> object:
    """All that a scan's description depends on. Another initialiser's pose yields to any correction."""
    pose = item.pose and (item.pose.unit, item.pose.matrix is None or item.pose.matrix.tobytes())
    corrections = own_initialiser and (item.work.correction, item.work.points)
    return item.content, item.problem, pose, corrections, item.work.clicks
