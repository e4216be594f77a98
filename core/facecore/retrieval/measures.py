"""The measures of the SHREC'11 face track."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.retrieval.labels import Labels
from facecore.retrieval.ranking import Ranking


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


def query_scores(hits: Array, relevant: int) -> tuple[float, float, float, float]:
    """First match, both tiers and average precision, from which places in a list are right."""
    precisions = np.cumsum(hits)[hits] / (np.flatnonzero(hits) + 1)
    tiers = hits[:relevant].sum() / relevant, hits[: 2 * relevant].sum() / relevant
    return float(hits[:1].sum()), *tiers, precisions.sum() / relevant


def evaluate(rankings: Sequence[Ranking], labels: Labels, gallery: Collection[str] | None = None) -> Scores:
    """`gallery` names every gallery scan. It is needed when the lists are cut short."""
    person = cache(labels.person)
    listed = {match.name for ranking in rankings for match in ranking.matches}
    everyone = listed if gallery is None else set(gallery)
    if outside := listed - everyone:
        raise FaceError(f"{min(outside)} is ranked, but is not in the gallery")
    if nameless := [ranking.query for ranking in rankings if person(ranking.query) is None]:
        raise FaceError(f"the labels do not say who is in the query {nameless[0]}")
    # A query that is itself in the gallery is never in its own list. If any list does hold its query's name,
    # the two sets merely use the same file names.
    namesakes = any(match.name == ranking.query for ranking in rankings for match in ranking.matches)
    inside = set() if namesakes else everyone & {ranking.query for ranking in rankings}
    whole = all(
        len(ranking.matches) == len(everyone) - (ranking.query in inside)
        for ranking in rankings
        if ranking.matches
    )
    if not whole and gallery is None:
        raise FaceError("the lists are cut short, so the gallery must be given too (--gallery)")

    scans_of, rows, strangers = Counter(map(person, everyone)), [], []
    for ranking in rankings:
        who, names = person(ranking.query), [match.name for match in ranking.matches]
        relevant = scans_of[who] - (ranking.query in inside)
        if relevant:
            rows.append(query_scores(np.array([person(name) == who for name in names], bool), relevant))
        else:
            strangers.append(ranking.query)
    if not rows:
        raise FaceError("no query's person has a scan in the gallery")
    rate, first, second, precision = np.mean(rows, axis=0).tolist()
    return Scores(
        queries=len(rows),
        rr=rate,
        tier1=first,
        tier2=second,
        recall=(first + second) / 2,
        map=precision if whole else None,
        failed=tuple(ranking.query for ranking in rankings if not ranking.matches),
        not_in_gallery=tuple(strangers),
        unlabelled=tuple(sorted(name for name in everyone if person(name) is None)),
    )
