"""How far the measures would move with other people: a bootstrap over people, each with their queries."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from facecore.arrays import Array
from facecore.retrieval.measures import MEASURES, Outcome

DRAWS, SEED = 2000, 0
PERCENTILES = 2.5, 97.5


class Estimate(NamedTuple):
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


def estimates(outcome: Outcome, far: float) -> dict[str, Estimate]:
    """Of each of `MEASURES`, and of `verification`, whose threshold stays where all the pairs put it."""
    found = {name: _mean(outcome, column) for name, column in zip(MEASURES, outcome.measures.T)}
    if outcome.pairs is None:
        return found | {"verification": Estimate()}
    threshold = outcome.pairs.threshold(far)
    accepted = [(row[hits] < threshold).sum() for row, hits in zip(outcome.lists.distances, outcome.hits)]
    return found | {"verification": _ratio(outcome, np.array(accepted), outcome.relevant)}


def lead(first: Outcome, second: Outcome) -> Estimate:
    """The first's MAP less the second's, on the same queries. Every draw takes the same people for both."""
    return _mean(first, (first.measures - second.measures)[:, list(MEASURES).index("map")])


def _mean(outcome: Outcome, values: Array) -> Estimate:
    return _ratio(outcome, values, np.ones(len(values)))


def _ratio(outcome: Outcome, parts: Array, wholes: Array) -> Estimate:
    people, owner = np.unique(np.array(list(compress(outcome.people, outcome.scored))), return_inverse=True)
    part, whole = (np.bincount(owner, values[outcome.scored]) for values in (parts, wholes))
    value = float(part.sum() / whole.sum())
    if len(people) < 2:
        return Estimate(value)
    drawn = np.random.default_rng(SEED).integers(len(people), size=(DRAWS, len(people)))
    return Estimate(value, *np.percentile(part[drawn].sum(1) / whole[drawn].sum(1), PERCENTILES).tolist())
