"""The measures of the SHREC'11 face track."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import compress

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.memo import lazy
from facecore.retrieval.labels import Labels
from facecore.retrieval.lists import Lists
from facecore.retrieval.ranking import Ranking
from facecore.retrieval.verification import DEFAULT_FAR, Pairs, check_far

MEASURES = {"rr": "RR", "tier1": "Tier 1", "tier2": "Tier 2", "recall": "Recall", "map": "MAP"}
NOTHING_TO_FIND = "there is nothing to find: the gallery has no other face of any query's person"


@dataclass(frozen=True)
class Scores:
    queries: int  # those in the means below
    rr: float  # recognition rate: the share of queries whose first match is right
    tier1: float  # the share of a person's n scans among the first n matches
    tier2: float  # and among the first 2n
    recall: float  # the mean of the two tiers
    map: float | None  # mean average precision; None for lists that are cut short
    failed: tuple[str, ...]  # queries with no list; they count as wrong
    not_in_gallery: tuple[str, ...]  # queries that are left out, as their person has no scan to find
    unlabelled: tuple[str, ...]  # gallery scans that count as strangers
    pairs: Pairs | None = field(default=None, repr=False, compare=False)

    def verification(self, far: float = DEFAULT_FAR) -> float | None:
        """The verification rate at a false-accept rate. It needs whole lists with distances."""
        check_far(far)
        return self.pairs.rate(far) if self.pairs else None


def precisions(hits: Array) -> Array:
    """At each right place in a list."""
    return np.asarray(np.cumsum(hits)[hits] / (np.flatnonzero(hits) + 1))


def query_scores(hits: Array, relevant: int) -> tuple[float, float, float, float]:
    """First match, both tiers and average precision, from which places in a list are right."""
    tiers = hits[:relevant].sum() / relevant, hits[: 2 * relevant].sum() / relevant
    return float(hits[:1].sum()), *tiers, precisions(hits).sum() / relevant


@dataclass(frozen=True, eq=False)
class Outcome:
    """Lists held against the labels. All its sequences have an item for each query."""

    lists: Lists
    people: Sequence[str | None]
    relevant: Array  # how many scans there are to find
    hits: Sequence[Array]  # which places in the list are right

    @classmethod
    def of(cls, lists: Lists, person: Callable[[str], str | None]) -> "Outcome":
        owners, people = list(map(person, lists.gallery)), list(map(person, lists.queries))
        counts = Counter(owners)
        codes = {who: code for code, who in enumerate(counts)}
        coded = np.array([codes[who] for who in owners], int)
        relevant = [counts[who] - inside if who else 0 for who, inside in zip(people, lists.inside)]
        hits = [
            coded[order] == (codes.get(who, -1) if who else -1) for who, order in zip(people, lists.orders)
        ]
        return cls(lists, people, np.array(relevant, int), hits)

    @property
    def scored(self) -> Array:
        return self.relevant > 0

    @lazy
    def measures(self) -> Array:
        """A column for each of `MEASURES`. NaN where there is nothing to find, or no whole list for MAP."""
        rows = np.full((len(self.hits), len(MEASURES)), np.nan)
        for row in np.flatnonzero(self.scored).tolist():
            first, one, two, precision = query_scores(self.hits[row], self.relevant[row])
            rows[row] = first, one, two, (one + two) / 2, precision if self.lists.whole else np.nan
        return rows

    def means(self, among: Array | bool = True) -> dict[str, float]:
        """With the number of `queries` that they are taken over."""
        rows = self.measures[self.scored & among]
        means = rows.mean(axis=0).tolist() if len(rows) else [np.nan] * len(MEASURES)
        return {"queries": len(rows), **dict(zip(MEASURES, means))}

    @lazy
    def pairs(self) -> Pairs | None:
        """Of every labelled query with every gallery scan. None where they cannot give a threshold."""
        lists, known = self.lists, np.array([who is not None for who in self.people])
        same = self.relevant.sum()
        different = (len(lists.gallery) - lists.inside[known]).sum() - same
        if not (lists.whole and lists.has_distances and same and different):
            return None
        distances, hits = (
            np.concatenate(list(compress(rows, known))) for rows in (lists.distances, self.hits)
        )
        return Pairs(_filled(distances[hits], same), _filled(distances[~hits], different))


def _filled(distances: Array, count: int) -> Array:
    """Sorted, and with the pairs of the queries that failed."""
    return np.append(np.sort(distances), np.full(count - len(distances), np.inf))


def evaluate(rankings: Sequence[Ranking], labels: Labels, gallery: Collection[str] | None = None) -> Scores:
    """`gallery` names every gallery scan. It is needed when the lists are cut short."""
    person, lists = cache(labels.person), Lists.of(rankings, gallery)
    if nameless := [query for query in lists.queries if person(query) is None]:
        raise FaceError(f"the labels do not say who is in the query {nameless[0]}")
    if not lists.whole and gallery is None:
        raise FaceError("the lists are cut short, so the gallery must be given too (--gallery)")
    outcome = Outcome.of(lists, person)
    if not outcome.scored.any():
        raise FaceError(NOTHING_TO_FIND)
    means = outcome.means()
    return Scores(
        queries=int(means["queries"]),
        rr=means["rr"],
        tier1=means["tier1"],
        tier2=means["tier2"],
        recall=means["recall"],
        map=means["map"] if lists.whole else None,
        failed=tuple(compress(lists.queries, lists.lengths == 0)),
        not_in_gallery=tuple(compress(lists.queries, ~outcome.scored)),
        unlabelled=tuple(sorted(name for name in lists.gallery if person(name) is None)),
        pairs=outcome.pairs,
    )
