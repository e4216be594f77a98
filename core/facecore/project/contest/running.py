"""Running methods on a labelled set, one after another."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, is_dataclass, replace
from time import perf_counter

import numpy as np

from facecore.errors import BadFileError, FaceError
from facecore.methods import METHODS, Method
from facecore.methods.protocol import traits_of
from facecore.pose.align import DEFAULT_INITIALISER
from facecore.project.analysis import Settings
from facecore.project.batch import Batch, Observer
from facecore.project.contest.checks import check_pose, estimate_yaw
from facecore.project.contest.overlap import copies, training_overlap
from facecore.project.contest.sets import LabelledSet, accepted_by
from facecore.project.entry import Entry
from facecore.project.search import Index
from facecore.retrieval.groups import BY_YAW
from facecore.retrieval.labels import PERSON
from facecore.retrieval.lists import Lists
from facecore.retrieval.ranking import Match, Ranking
from facecore.retrieval.results import PoseCheck, Results, Run


def obstacle(name: str, settings: Settings) -> str:
    """Why a method cannot run with this model, if it cannot."""
    try:
        settings.for_method(METHODS[name])
    except FaceError as error:
        return str(error)
    return ""


def needs_training(name: str, settings: Settings) -> bool:
    """Whether the `obstacle` is the model, and not a method that cannot be loaded."""
    return bool(accepted_by(name) and obstacle(name, settings))


@dataclass(frozen=True, eq=False)
class Contest:
    """Unless `corrected`, every pose is an initialiser's, so that mending a scan flatters no run."""

    scans: LabelledSet
    batch: Batch
    adapt: bool = True
    corrected: bool = False
    training: Sequence[str] = ()  # what it said, if the contest trained its own model
    remarks: Sequence[str] = ()
    _poses: dict[str, tuple[dict[str, PoseCheck], float]] = field(default_factory=dict, init=False)
    _described: set[tuple[str, str]] = field(default_factory=set, init=False)

    def run(self, name: str) -> Run:
        """Whatever goes wrong is that run's result, and no other's."""
        try:
            return self._run(name, METHODS[name])
        except CancelledError:
            raise
        except Exception as error:
            return Run(name, failure=str(error) if isinstance(error, FaceError) else f"unexpected {error!r}")

    def yaws(self) -> dict[str, float]:
        """Of the queries. They come from one initialiser, so that every run has the same groups."""
        if self.scans.kind != "scans" or BY_YAW in self.scans.columns:
            return {}
        settings = replace(self.batch.settings, init=None if self.corrected else DEFAULT_INITIALISER)
        found = replace(self.batch, settings=settings).run("Estimating yaw", estimate_yaw, self.scans.queries)
        return {entry.name: yaw for entry, yaw in found if isinstance(yaw, float)}

    def results(self, runs: Sequence[Run], yaws: Mapping[str, float], far: float) -> Results:
        scans = self.scans
        return Results(
            runs,
            [entry.name for entry in scans.queries],
            [entry.name for entry in scans.gallery],
            scans.people,
            {column: cells for column, cells in scans.columns.items() if column != PERSON},
            yaws,
            far,
            [*self.remarks, *training_overlap(scans, self.batch.settings.model.trained_on), *copies(scans)],
            scans.kind,
        )

    def _run(self, name: str, method: Method) -> Run:
        scans, relay = self.scans, _Relay(self.batch.observer, name)
        batch = replace(self.batch, settings=self._settings(method), observer=relay)
        initialiser = batch.settings.init or batch.settings.automatic if scans.kind == "scans" else ""
        poses, pose_seconds = self._checked(initialiser, batch) if initialiser else ({}, None)
        start, gallery = perf_counter(), [entry.name for entry in scans.gallery]
        rankings = Index(scans.gallery, method, batch, adapt=self.adapt).rank(scans.queries)
        descriptions = traits_of(method).describer or name, initialiser
        borrowed = descriptions in self._described and batch.settings.cache is not None
        self._described.add(descriptions)
        return Run(
            name,
            Lists.of(_whole(rankings, gallery), gallery),
            seconds=perf_counter() - start,
            borrowed=borrowed,
            problems=list(relay.problems),
            summary=method.summary,
            source=_parameters(method),
            initialiser=initialiser,
            adapted=method.adapts and self.adapt,
            poses=poses,
            pose_seconds=pose_seconds,
        )

    def _settings(self, method: Method) -> Settings:
        settings = self.batch.settings.for_method(method)
        return settings if self.corrected else replace(settings, init=settings.init or settings.automatic)

    def _checked(self, initialiser: str, batch: Batch) -> tuple[dict[str, PoseCheck], float]:
        if initialiser not in self._poses:
            start, found = (
                perf_counter(),
                batch.run(f"Poses by {initialiser}", check_pose, self.scans.entries),
            )
            checks = {e.name: PoseCheck(False) if isinstance(c, BadFileError) else c for e, c in found}
            self._poses[initialiser] = checks, perf_counter() - start
        return self._poses[initialiser]


def _whole(rankings: Iterator[Ranking], gallery: Sequence[str]) -> Iterator[Ranking]:
    """A gallery scan that a method had to skip ranks last: leaving it out would flatter the method."""
    for ranking in rankings:
        listed = {ranking.query, *(match.name for match in ranking.matches)}
        rest = [Match(name, np.inf) for name in gallery if name not in listed] if ranking.matches else []
        yield Ranking(ranking.query, (*ranking.matches, *rest))


def _parameters(method: Method) -> str:
    text = repr(method) if is_dataclass(method) else type(method).__qualname__
    return f"{text} {getattr(method, 'version', '')}".strip()


class _Relay(Observer):
    """Puts the run's name to its progress, and keeps its bad files."""

    def __init__(self, observer: Observer, name: str) -> None:
        self._observer, self._name = observer, name
        self.problems: dict[str, None] = {}

    def progress(self, stage: str, done: int, total: int) -> None:
        self._observer.progress(f"{self._name}: {stage}", done, total)

    def bad_file(self, error: BadFileError) -> None:
        self.problems[f"{error.path.name} ({error.cause})"] = None
        self._observer.bad_file(error)

    def no_face(self, entry: Entry, reason: str) -> None:
        self._observer.no_face(entry, reason)

    def cancelled(self) -> bool:
        return self._observer.cancelled()
