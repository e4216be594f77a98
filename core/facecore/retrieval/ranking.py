"""Ranked lists, and the `ranks.csv` file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facecore.arrays import Array
from facecore.errors import BadFileError
from facecore.io import read_table, write_table

COLUMNS = "query", "gallery", "rank", "distance"


class Match(NamedTuple):
    name: str
    distance: float  # infinite where the two could not be compared


@dataclass(frozen=True)
class Ranking:
    query: str
    matches: tuple[Match, ...]  # the best first; none if the query failed


def ranked(query: str, names: Sequence[str], distances: Array, top: int | None = None) -> Ranking:
    """Order a gallery by distance. An entry whose distance is NaN is left out."""
    wanted = np.flatnonzero(~np.isnan(distances))
    if top and top < len(wanted):  # sorting a whole large gallery would take longer than scoring it
        wanted = np.flatnonzero(distances <= np.partition(distances, top)[top])
    order = wanted[np.argsort(distances[wanted], kind="stable")]
    return Ranking(query, tuple(Match(names[i], float(distances[i])) for i in order[:top]))


def write_rankings(path: Path, rankings: Iterable[Ranking]) -> None:
    write_table(path, COLUMNS, (row for ranking in rankings for row in _rows(ranking)))


def _rows(ranking: Ranking) -> Iterator[tuple[str, str | None, int | None, float | None]]:
    if not ranking.matches:
        yield ranking.query, None, None, None
    for rank, (name, distance) in enumerate(ranking.matches, 1):
        yield ranking.query, name, rank, float(f"{distance:.7g}") if np.isfinite(distance) else None


def read_rankings(path: Path) -> list[Ranking]:
    """The rows may come in any order. Another program's may have no distances."""
    lists: dict[str, dict[str, tuple[float, float]]] = defaultdict(dict)
    for row in read_table(path, COLUMNS[:3], optional=COLUMNS[3:]):
        if not row["query"]:
            raise BadFileError(path, f"line {row.line} names no query")
        entries, rank, distance = lists[row["query"]], row.number("rank"), row.number("distance")
        if not row["gallery"]:
            continue
        if rank is None:
            raise BadFileError(path, f"line {row.line} has no rank")
        if row["gallery"] in entries:
            raise BadFileError(path, f"line {row.line} ranks {row['gallery']} again for {row['query']}")
        entries[row["gallery"]] = rank, np.inf if distance is None else distance
    if not lists:
        raise BadFileError(path, "holds no query")
    rankings = []
    for query, entries in lists.items():
        order = sorted(entries, key=entries.__getitem__)
        if any(entries[name][0] > place for place, name in enumerate(order, 1)):
            raise BadFileError(path, f"the ranks of {query} do not run 1, 2, 3 and so on")
        rankings.append(Ranking(query, tuple(Match(name, entries[name][1]) for name in order)))
    return rankings
