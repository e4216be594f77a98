"""One run's ranked lists as arrays, which take a tenth of the memory of `Ranking`s."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.memo import lazy
from facecore.retrieval.ranking import Match, Ranking


@dataclass(frozen=True, eq=False)
class Lists:
    queries: tuple[str, ...]
    gallery: tuple[str, ...]
    orders: tuple[Array, ...]  # for each query, places in the gallery from the best match on
    distances: tuple[Array, ...]  # in those orders

    @classmethod
    def of(cls, rankings: Iterable[Ranking], gallery: Iterable[str] | None = None) -> "Lists":
        """Without a `gallery`, it is all that the lists name."""
        places = {name: place for place, name in enumerate(dict.fromkeys(gallery or ()))}
        size, queries, orders, distances = len(places), [], [], []
        for ranking in rankings:
            queries.append(ranking.query)
            orders.append(np.array([places.setdefault(m.name, len(places)) for m in ranking.matches], "i4"))
            distances.append(np.array([match.distance for match in ranking.matches], float))
        if gallery is not None and len(places) > size:
            raise FaceError(f"{min(list(places)[size:])} is ranked, but is not in the gallery")
        return cls(tuple(queries), tuple(places), tuple(orders), tuple(distances))

    def rankings(self, top: int | None = None) -> Iterator[Ranking]:
        for query, order, distances in zip(self.queries, self.orders, self.distances):
            names = (self.gallery[place] for place in order[:top])
            yield Ranking(query, tuple(map(Match, names, distances[:top].tolist())))

    def without(self, names: Collection[str]) -> "Lists":
        """As if these queries and gallery scans had not been in the set."""
        kept = np.array([name not in names for name in self.gallery])
        places, asked = np.cumsum(kept) - 1, [query not in names for query in self.queries]
        lists = list(compress(zip(self.orders, self.distances), asked))
        return Lists(
            tuple(compress(self.queries, asked)),
            tuple(compress(self.gallery, kept)),
            tuple(places[order[kept[order]]] for order, _ in lists),
            tuple(distances[kept[order]] for order, distances in lists),
        )

    @lazy
    def inside(self) -> Array:
        """Which queries are themselves in the gallery, and so never in their own lists.

        If any list does hold its query's name, the two sets merely use the same file names.
        """
        places = {name: place for place, name in enumerate(self.gallery)}
        own = np.array([places.get(query, -1) for query in self.queries], int)
        return (own >= 0) & (not any(place in order for place, order in zip(own, self.orders)))

    @lazy
    def lengths(self) -> Array:
        """Zero for a query that failed."""
        return np.array([len(order) for order in self.orders], int)

    @lazy
    def whole(self) -> bool:
        return bool(((self.lengths == 0) | (self.lengths == len(self.gallery) - self.inside)).all())

    @lazy
    def has_distances(self) -> bool:
        """Another program may give none, or similarities, which fall along a list."""
        rising = all((row[1:] >= row[:-1]).all() for row in self.distances)
        return rising and any(np.isfinite(row).any() for row in self.distances)
