"""The main job in a few calls, from files or arrays."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias, TypedDict, Unpack

import numpy as np

from facecore.annotation.schemes import load_scheme
from facecore.arrays import Array
from facecore.errors import BadFileError, FaceError
from facecore.io.photos import is_photo
from facecore.landmarks import Landmarks
from facecore.methods import DEFAULT_METHOD, Method
from facecore.methods.files import load_method
from facecore.methods.protocol import Kind
from facecore.model.files import check_model_replaceable
from facecore.pose.verdict import Pose
from facecore.project import training
from facecore.project.batch import Batch, Observer
from facecore.project.entry import Entry, find_entries
from facecore.project.options import Options
from facecore.project.poses import pose_or_failure
from facecore.project.search import Index
from facecore.retrieval import measures
from facecore.retrieval.labels import Labels
from facecore.retrieval.patterns import load_labels
from facecore.retrieval.ranking import Ranking, read_rankings
from facecore.scan import Scan

Source: TypeAlias = str | Path | Scan | Array
Sources: TypeAlias = Source | Iterable[Source] | Mapping[str, Source]


class Keywords(TypedDict, total=False):
    units: str | None
    model: str | Path | None
    init: str | None
    jobs: int | None
    cache: bool
    project: str | Path | None
    poses: str | Path | None
    scheduler: str | None


class SkippedScanWarning(UserWarning):
    """A file could not be used, or holds no face. The other scans still get their results."""


class _Warner(Observer):
    def bad_file(self, error: BadFileError) -> None:
        warnings.warn(str(error), SkippedScanWarning, stacklevel=2)

    def no_face(self, entry: Entry, reason: str) -> None:
        self.bad_file(BadFileError(entry.path, reason))


def align(scans: Sources, **options: Unpack[Keywords]) -> dict[str, Pose]:
    """Each scan's pose, by name."""
    batch, entries = _prepare(options, scans)
    results = batch.run("Aligning", lambda analysis: analysis.pose, entries)
    return {entry.name: pose_or_failure(result) for entry, result in results}


def landmark(
    scans: Sources, scheme: str | int | Path = 26, **options: Unpack[Keywords]
) -> dict[str, Landmarks]:
    """Each scan's landmarks in its own frame and unit, by name."""
    batch, entries = _prepare(options, scans)
    chosen = load_scheme(scheme if isinstance(scheme, Path) else str(scheme))
    results = batch.successes("Landmarking", lambda analysis: analysis.landmarks(chosen), entries)
    return {entry.name: result for entry, result in results.items()}


def train(scans: Sources, out: str | Path, **options: Unpack[Keywords]) -> list[str]:
    """Write a model from scans with landmark files beside them, and say what was trained."""
    check_model_replaceable(Path(out))
    batch, entries = _prepare(options, scans)
    trained = training.train(entries, batch)
    trained.save(Path(out))
    return trained.remarks


def rank(
    queries: Sources,
    gallery: Sources,
    method: str | Path | Method = DEFAULT_METHOD,
    *,
    top: int | None = None,
    adapt: bool = True,
    **options: Unpack[Keywords],
) -> list[Ranking]:
    """For each query, the gallery from the most alike to the least. No scan retrieves itself.

    `method` is a name, a saved setting or a method itself.
    """
    if top is not None and top < 1:
        raise FaceError(f"top must be 1 or more, not {top}")
    chosen = load_method(method) if isinstance(method, str | Path) else method
    given = Options(**options)
    asked, known = (given.corrected(_entries(side, chosen.accepts)) for side in (queries, gallery))
    return list(Index(known, chosen, given.batch(_Warner()), adapt=adapt).rank(asked, top))


def evaluate(
    rankings: str | Path | Iterable[Ranking],
    labels: str | Path | Mapping[str, str],
    gallery: Sources | None = None,
) -> measures.Scores:
    """`labels` is a table, a pattern for the names, or a mapping. `gallery` is needed for lists cut short."""
    lists = read_rankings(Path(rankings)) if isinstance(rankings, str | Path) else list(rankings)
    listed, names = {match.name for ranking in lists for match in ranking.matches}, None
    if gallery is not None:
        entries = _entries(gallery, "photographs" if any(is_photo(Path(n)) for n in listed) else "scans")
        names = [entry.name for entry in entries if entry.name in listed or _readable(entry)]
    everyone = sorted({*(names or listed), *(ranking.query for ranking in lists)})
    people = Labels(labels.items()) if isinstance(labels, Mapping) else load_labels(labels, everyone)
    return measures.evaluate(lists, people, names)


def _readable(entry: Entry) -> bool:
    """A file that ranking had to skip is no part of the gallery."""
    try:
        entry.content() if entry.kind == "photographs" else entry.read()
    except BadFileError:
        return False
    return True


def _prepare(keywords: Keywords, scans: Sources) -> tuple[Batch, list[Entry]]:
    options = Options(**keywords)
    return options.batch(_Warner()), options.corrected(_entries(scans))


def _entries(sources: Sources, preferred: Kind = "scans") -> list[Entry]:
    """Files go by their relative paths, a mapping's items by their keys, and other scans by their places."""
    if isinstance(sources, Mapping):
        return [Entry(str(name), _loaded(source)) for name, source in sources.items()]
    listed = [sources] if isinstance(sources, str | Path | Scan | np.ndarray) else list(sources)
    loaded = [_loaded(source) for source in listed]
    entries, problems = find_entries((s for s in loaded if isinstance(s, Path)), preferred=preferred)
    if problems:
        raise problems[0]
    return entries + [Entry(str(i), source) for i, source in enumerate(loaded) if isinstance(source, Scan)]


def _loaded(source: Source) -> Path | Scan:
    if isinstance(source, str | Path):
        return Path(source)
    return source if isinstance(source, Scan) else Scan(source)
