"""Whether even the best match is probably somebody else, calibrated on the gallery itself.

Some gallery scans are ranked against the rest. Each list shows how close its own person comes, and how
close the best of the others does, which is what a stranger would get.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TypeVar

import numpy as np

from facecore.arrays import Array
from facecore.retrieval.labels import Labels
from facecore.retrieval.ranking import Ranking

PROBES, PROBE_DEPTH = 48, 200  # gallery scans to rank, and how much of each list is of use
LEAST_SAMPLES = 10
RISK = 0.05  # the share of either kind that may lie beyond its bound
TAIL = 12  # the distances after a gap, whose spacing says whether it is chance
# In expected gaps, by place. Chance is widest at the top; few people have the scans to fill the later places.
CLEAR_GAPS = np.array([4.5, 2.2, 1.5, *[1.3] * 3, *[2.0] * 24])
LEAST_WITH_REPEATS = 0.5  # of the probes; chance gives a clear gap to a third at most, unless tails are heavy

Member = TypeVar("Member")


class Presence(StrEnum):
    KNOWN = "probably in the gallery"
    STRANGER = "probably a stranger"
    UNSURE = "cannot tell"


@dataclass(frozen=True)
class Judgement:
    presence: Presence
    reason: str


@dataclass(frozen=True, eq=False)
class Calibration:
    same: Array  # the probes' best distances to their own person
    other: Array  # and to anybody else
    labelled: bool  # whether labels told the two apart, or gaps in the lists did
    every_own: Array = field(default_factory=lambda: np.empty(0))  # as `same`, but not only the best

    @property
    def bounds(self) -> tuple[float, float] | None:
        """A best match is known below the first, and a stranger above the second."""
        if len(self.other) < LEAST_SAMPLES:
            return None
        low = float(np.quantile(self.other, RISK))
        if len(self.same) >= LEAST_SAMPLES:
            high = float(np.quantile(self.same, 1 - RISK))
            return (low, high) if low < high else ((low + high) / 2,) * 2
        # With nothing to set against them, keep well clear of the others: new strangers come closer still.
        closest, middle, far = np.quantile(self.other, [0, 0.5, 1 - RISK]).tolist()
        # Without labels, the nearest "others" may be unnoticed repeats, and so bound nothing until their end.
        return closest - (middle - closest) / 2, middle if self.labelled else far

    def judge(self, ranking: Ranking, *, alone: bool = False) -> Judgement:
        """`alone` says that the best match is its person's only scan, and so not the best of several."""
        if alone and len(self.same) >= LEAST_SAMPLES:
            return replace(self, same=self.every_own).judge(ranking)
        best = ranking.matches[0].distance if ranking.matches else np.inf
        if not np.isfinite(best):
            return Judgement(Presence.UNSURE, "the query could not be compared with any of the gallery")
        if (bounds := self.bounds) is None:
            return Judgement(Presence.UNSURE, "this gallery is too small to show how close strangers come")
        if best < bounds[0]:
            return Judgement(Presence.KNOWN, "the best match is closer than strangers get in this gallery")
        repeats = len(self.same) >= LEAST_SAMPLES
        if best > bounds[1]:
            return Judgement(
                Presence.STRANGER,
                "even the best match is farther than true matches are in this gallery"
                if repeats
                else "even the best match is no closer than different people are here",
            )
        return Judgement(
            Presence.UNSURE,
            "both true matches and different people come this close here"
            if repeats
            else "too few people are known to be here twice to show how close a true match comes",
        )


def probes(gallery: Sequence[Member]) -> list[Member]:
    """Those to rank against the rest: always the same ones, and in no step with the order of names."""
    return [gallery[i] for i in sorted(np.random.default_rng(0).permutation(len(gallery))[:PROBES])]


def calibrate(rankings: Iterable[Ranking], labels: Labels | None = None) -> Calibration:
    """From the rankings of the `probes`. Labels are used if they settle enough of these lists."""
    rankings = list(rankings)
    lists = [np.array([m.distance for m in r.matches if np.isfinite(m.distance)]) for r in rankings]
    if labels:
        sides = [_by_labels(ranking, labels) for ranking in rankings]
        same, other = (np.array([pair[side][0] for pair in sides if pair[side]]) for side in (0, 1))
        if len(other) >= LEAST_SAMPLES:
            return Calibration(same, other, True, np.concatenate([own for own, _ in sides]))
    lists = [distances for distances in lists if len(distances) > TAIL + 1]
    repeated = [(d[:own], d[own]) for d in lists if (own := _before_the_gap(d))]
    if len(repeated) >= max(LEAST_SAMPLES, LEAST_WITH_REPEATS * len(lists)):
        same, other = np.transpose([(own[0], nearest) for own, nearest in repeated])
        return Calibration(same, other, False, np.concatenate([own for own, _ in repeated]))
    return Calibration(np.empty(0), np.array([distances[0] for distances in lists]), labelled=False)


def _by_labels(ranking: Ranking, labels: Labels) -> tuple[list[float], list[float]]:
    """The distances to the probe's own person, and to the others who are labelled."""
    who = labels.person(ranking.query)
    people = [(labels.person(name), d) for name, d in ranking.matches if who and np.isfinite(d)]
    return (
        [distance for person, distance in people if person == who],
        [distance for person, distance in people if person not in (who, None)],
    )


def _before_the_gap(distances: Array) -> int:
    """How many of the first matches stand clear of the rest, and so are the probe's own person.

    Among strangers, the n-th gap from the top shrinks as 1/n. So the gaps after a place foretell its own.
    """
    gaps = np.diff(distances[: min(len(distances) // 2, len(CLEAR_GAPS)) + TAIL + 1])
    expected = np.correlate(gaps[1:], np.arange(1, TAIL + 1) / TAIL, "valid")
    surprise = gaps[: len(expected)] / np.maximum(expected * CLEAR_GAPS[: len(expected)], 1e-12)
    return int(np.argmax(surprise)) + 1 if surprise.max() > 1 else 0
