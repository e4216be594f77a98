"""Scoring pairs by their likelihood ratio.

Coefficients alone mislead on partial scans: what was not scanned falls back to the mean, so scans would
group by viewpoint. A likelihood keeps what is unknown unknown.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Literal

import numpy as np

from facecore.arrays import Array, NamedArrays
from facecore.methods.fused.population import Population
from facecore.methods.protocol import Subject
from facecore.model.face import FaceFit, Likelihood

MOST_TO_LEARN_FROM = 1000


@dataclass(frozen=True)
class Fused:
    short_list: int = 1000  # gallery scans that get the full score; the rest follow in order of cosine

    summary: ClassVar[str] = "Fits the face model, and scores how much likelier one face is than two"
    accepts: ClassVar[Literal["scans"]] = "scans"
    adapts: ClassVar[bool] = True

    def fit(self, subject: Subject) -> FaceFit:
        return subject.fit

    def describe(self, subject: Subject) -> NamedArrays:
        likelihood = subject.fit.likelihood()
        lower = likelihood.precision[np.tri(len(likelihood.information), dtype=bool)]
        return {"precision": lower.astype(np.float32), "information": likelihood.information}

    def prepare(self, descriptions: Sequence[NamedArrays], *, adapt: bool) -> "FusedGallery":
        population = Population.standard(len(descriptions[0]["information"]))
        if adapt:
            chosen = np.linspace(0, len(descriptions) - 1, min(len(descriptions), MOST_TO_LEARN_FROM))
            population = Population.learned_from([_likelihood(descriptions[round(i)]) for i in chosen])
        return FusedGallery(descriptions, population, self.short_list)


class FusedGallery:
    """A distance is minus the log of the ratio: below zero, one face is likelier than two."""

    def __init__(self, descriptions: Sequence[NamedArrays], population: Population, short_list: int) -> None:
        self._descriptions, self._population, self._short_list = descriptions, population, short_list
        self._prior = Likelihood(population.precision, population.precision @ population.mean)
        self._own = np.empty(len(descriptions))
        self._directions = np.empty((len(descriptions), len(population.mean)), np.float32)
        for index, description in enumerate(descriptions):
            scan = _likelihood(description)
            self._own[index] = _log_integral(self._prior, scan)
            self._directions[index] = population.direction(scan)
        self._own -= _log_integral(self._prior, Likelihood(np.zeros(1), np.zeros(1)))

    def distances(self, query: NamedArrays) -> Array:
        scan, prior = _likelihood(query), self._prior
        belief = Likelihood(prior.precision + scan.precision, prior.information + scan.information)
        cosines = self._directions @ self._population.direction(scan).astype(np.float32)
        chosen = np.argsort(-cosines, kind="stable")[: self._short_list]
        joint = np.array([_log_integral(belief, _likelihood(self._descriptions[i])) for i in chosen])
        exact = self._own[chosen] + _log_integral(prior, scan) - joint
        distances = exact.max() + 2 - cosines.astype(float)
        distances[chosen] = exact
        return np.asarray(distances)


def _log_integral(first: Likelihood, second: Likelihood) -> float:
    """Of the product of two Gaussian factors, up to a constant that cancels in the ratio."""
    # Bordered with the information, the Cholesky factor's last row is the triangular solve for free.
    size = len(first.information)
    bordered = np.empty((size + 1, size + 1))
    np.add(first.precision, second.precision, out=bordered[:size, :size])
    bordered[size, :size], bordered[size, size] = first.information + second.information, 1e30
    root = np.linalg.cholesky(bordered)
    return float(root[size, :size] @ root[size, :size] / 2 - np.log(root.diagonal()[:size]).sum())


def _likelihood(description: NamedArrays) -> Likelihood:
    information = description["information"]
    return Likelihood(description["precision"].take(_unpacking(len(information))), information)


@cache
def _unpacking(size: int) -> Array:
    """For each cell of a symmetric matrix, its place in the packed lower triangle."""
    rows, columns = np.indices((size, size))
    larger = np.maximum(rows, columns)
    return np.asarray(larger * (larger + 1) // 2 + np.minimum(rows, columns))
