"""A Gaussian prior over faces, and Bayes' rule with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.memo import lazy
from facecore.model.face import Likelihood

ROUNDS = 6
PRIOR_SCANS = 50  # the model's own prior counts as this many scans, so that a small gallery hardly moves it


@dataclass(frozen=True, eq=False)
class Population:
    mean: Array
    precision: Array

    @classmethod
    def standard(cls, dimensions: int) -> "Population":
        return cls(np.zeros(dimensions), np.eye(dimensions))

    @classmethod
    def learned_from(cls, scans: Sequence[Likelihood]) -> "Population":
        """Expectation-maximisation over unlabelled scans, shrunk towards the standard normal."""
        dimensions, total = len(scans[0].information), len(scans) + PRIOR_SCANS
        population = cls.standard(dimensions)
        for _ in range(ROUNDS):
            first, second = np.zeros(dimensions), PRIOR_SCANS * np.eye(dimensions)
            for scan in scans:
                mean, covariance = population.posterior(scan)
                first += mean
                second += covariance + np.outer(mean, mean)
            population = cls(first / total, np.linalg.inv(second / total - np.outer(first, first) / total**2))
        return population

    def posterior(self, scan: Likelihood) -> tuple[Array, Array]:
        """The mean and covariance of the face behind a scan."""
        covariance = np.linalg.inv(self.precision + scan.precision)
        return covariance @ (scan.information + self.precision @ self.mean), covariance

    def direction(self, scan: Likelihood) -> Array:
        """The unit vector from the average face to the likeliest one, whitened."""
        offset = np.linalg.solve(
            self.precision + scan.precision, scan.information - scan.precision @ self.mean
        )
        whitened = offset @ self._root
        return np.asarray(whitened / (np.linalg.norm(whitened) or 1))

    @lazy
    def _root(self) -> Array:
        return np.linalg.cholesky(self.precision)
