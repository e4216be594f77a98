"""Ranking a gallery of entries."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from facecore.arrays import Array, NamedArrays
from facecore.errors import BadFileError, FaceError
from facecore.methods import Method
from facecore.project.analysis import Analysis
from facecore.project.batch import Batch, Observer
from facecore.project.entry import Entry
from facecore.project.shelf import Shelf
from facecore.retrieval.ranking import Ranking, ranked
from facecore.threads import on_cores


class Index:
    """A gallery, described and prepared for one method."""

    def __init__(self, entries: Sequence[Entry], method: Method, batch: Batch, *, adapt: bool = True) -> None:
        _check_kind(entries, method, "the gallery")
        self._method, self._batch = method, replace(batch, settings=batch.settings.for_method(method))
        # No method of the index, so that it can travel to a cluster without the gallery.
        self._describe = partial(_described, method, batch.observer)
        self._names: list[str] = []
        self._places: dict[object, list[int]] = {}
        shelf, described = Shelf(), []
        for entry, result in self._batch.run("Describing the gallery", self._describe, entries):
            if isinstance(result, BadFileError):
                continue
            if result is not None:
                shelf.append(result)
                described.append(len(self._names))
            self._places.setdefault(_identity(entry), []).append(len(self._names))
            self._names.append(entry.name)
        self._described = np.array(described)
        if not shelf:
            raise FaceError(f"no face was found in any gallery {method.accepts.removesuffix('s')}")
        batch.observer.progress("Preparing the gallery", 0, 0)
        with on_cores(batch.jobs):
            self._gallery = method.prepare(shelf, adapt=adapt)

    def __len__(self) -> int:
        return len(self._names)

    def distances(self, query: Analysis) -> Array | None:
        """Infinite for gallery scans with no face, and NaN for the query itself. None if it has no face."""
        return self._distances(query.entry, self._describe(query))

    def ranking(
        self, query: Entry, distances: Array | BadFileError | None, top: int | None = None
    ) -> Ranking:
        if distances is None or isinstance(distances, BadFileError):
            return Ranking(query.name, ())
        return ranked(query.name, self._names, distances, top)

    def rank(self, queries: Sequence[Entry], top: int | None = None) -> Iterator[Ranking]:
        _check_kind(queries, self._method, "the queries")
        if self._batch.scheduler:  # the gallery stays here, so the cluster can only describe the queries
            usable = self._batch.successes("Describing the queries", self._describe, queries)
            results = replace(self._batch, scheduler=None).run(
                "Ranking", lambda query: self._distances(query.entry, usable.get(query.entry)), queries
            )
        else:
            results = self._batch.run("Ranking", self.distances, queries)
        for query, distances in results:
            yield self.ranking(query, distances, top)

    def _distances(self, query: Entry, description: NamedArrays | None) -> Array | None:
        if description is None:
            return None
        distances = np.full(len(self._names), np.inf)
        distances[self._described] = self._gallery.distances(description)
        distances[np.isnan(distances)] = np.inf
        distances[self._places.get(_identity(query), [])] = np.nan
        return distances


def _described(method: Method, observer: Observer, analysis: Analysis) -> NamedArrays | None:
    description = analysis.description(method)
    if description is None:
        observer.no_face(analysis.entry, analysis.pose.verdict.reason)
    return description


def _check_kind(entries: Sequence[Entry], method: Method, where: str) -> None:
    if entries and all(entry.kind != method.accepts for entry in entries):
        raise FaceError(
            f"this method compares {method.accepts}, but there are only {entries[0].kind} in {where}: "
            "`faceviewer methods` lists what each accepts"
        )


def _identity(entry: Entry) -> object:
    return entry.source.resolve() if isinstance(entry.source, Path) else entry.content()
