"""Learning a gallery's population from its unlabelled scans."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from facecore.arrays import Array
from facecore.methods.fused.population import LEAK, Population
from facecore.methods.fused.scoring import Scorer, nearest
from facecore.model.face import Likelihood
from facecore.threads import spread

LEARNED_DIMENSIONS = 96
PRIOR_SCANS = 50  # the model's own prior counts as this many scans, so that a small gallery hardly moves it
# Among how many of each other's best matches two scans must be to count as one person's; then rounds of EM.
STAGES = (0, 1), (2, 2), (4, 2)
SURE_LOG_ODDS = 5.0


def adapted(
    scans: Callable[[], Iterable[Likelihood]], lasting: int, dimensions: int, *, repeats: bool
) -> Population:
    """People's `dimensions` most telling directions. The first `lasting` modes are not expressions.

    With `repeats`, scans that plainly show one person teach what changes between a person's scans.
    `scans` gives them afresh each time, as they are large.
    """
    seen = _best_seen(scans(), LEARNED_DIMENSIONS)
    reduction = Population.along(seen)
    reduced = list(spread(reduction.about_person, scans()))
    shares = np.where(np.arange(len(seen)) < lasting, 1 - LEAK, LEAK)
    between, within = (seen.T * variances @ seen for variances in (shares, 1 - shares))
    people = prior = Population(np.zeros(len(between)), np.linalg.cholesky(between), within)
    for neighbours, rounds in STAGES:
        groups = _same_people(reduced, people, neighbours if repeats else 0)
        for _ in range(rounds):
            people = _improved(people, [[reduced[i] for i in group] for group in groups], prior)
    telling = _best_seen(spread(people.about_person, reduced), dimensions)
    return reduction.with_people(people.narrowed(telling))


def _best_seen(scans: Iterable[Likelihood], count: int) -> Array:
    total = sum(scan.precision for scan in scans)
    return np.asarray(np.linalg.eigh(np.asarray(total, float))[1][:, -count:])


def _same_people(scans: Sequence[Likelihood], people: Population, neighbours: int) -> list[Array]:
    """Groups that are joined by mutual best matches with a convincing likelihood ratio."""
    links = sparse.lil_array((len(scans), len(scans)))
    if neighbours:
        for row, others in enumerate(_sure_matches(list(spread(people.about_person, scans)), neighbours)):
            links[row, others] = 1
    count, group_of = connected_components(links.tocsr().multiply(links.T))
    return [np.flatnonzero(group_of == group) for group in range(count)]


def _sure_matches(scans: Sequence[Likelihood], most: int) -> Iterable[Array]:
    scorer = Scorer(scans, len(scans), len(scans[0].information))

    def of(row: int) -> Array:
        near = nearest(scorer.directions @ scorer.directions[row], most + 3)
        near = near[near != row]
        ratios = scorer.log_ratios(scans[row], near)
        best = np.argsort(-ratios)[:most]
        return np.asarray(near[best[ratios[best] > np.log(len(scans)) + SURE_LOG_ODDS]])

    return spread(of, range(len(scans)))


def _improved(people: Population, groups: Sequence[Sequence[Likelihood]], prior: Population) -> Population:
    """One round of expectation-maximisation, shrunk towards the prior."""
    variety = np.linalg.inv(people.loadings @ people.loadings.T)

    def moments(group: Sequence[Likelihood]) -> tuple[Array, Array, Array]:
        """The person's expected face, its second moment, and those of the changes together."""
        # Given the person's face, each scan's change has this covariance, and this gain on the face.
        changes = [np.linalg.inv(people.steadiness + scan.precision) for scan in group]
        gains = [change @ scan.precision for change, scan in zip(changes, group)]
        pulls = [change @ scan.information for change, scan in zip(changes, group)]
        doubt = np.linalg.inv(variety + people.steadiness @ sum(gains))
        face = doubt @ (variety @ people.mean + people.steadiness @ sum(pulls))
        changed = sum(
            change + gain @ doubt @ gain.T + np.outer(pull - gain @ face, pull - gain @ face)
            for change, gain, pull in zip(changes, gains, pulls)
        )
        return face, doubt + np.outer(face, face), np.asarray(changed)

    first, second = np.zeros(len(variety)), PRIOR_SCANS * prior.loadings @ prior.loadings.T
    within = PRIOR_SCANS * prior.within
    for face, squared, changed in spread(moments, groups):
        first, second, within = first + face, second + squared, within + changed
    mean = first / (len(groups) + PRIOR_SCANS)
    between = second / (len(groups) + PRIOR_SCANS) - np.outer(mean, mean)
    return Population(mean, np.linalg.cholesky(between), within / (sum(map(len, groups)) + PRIOR_SCANS))
