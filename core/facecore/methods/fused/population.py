"""How people differ from each other, and how one person's scans do: two Gaussians over the model's modes."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from facecore.arrays import Array
from facecore.memo import lazy
from facecore.model.face import Likelihood

LEAK = 0.01  # of each mode's variance: no identity mode is wholly lasting, and no expression wholly passing


@dataclass(frozen=True, eq=False)
class Population:
    """A scanned face is `mean + loadings @ person + change`, with `person` standard normal."""

    mean: Array
    loadings: Array
    within: Array  # the covariance of the change

    @classmethod
    def along(cls, directions: Array) -> "Population":
        """The model's own prior, where people differ along these orthonormal columns alone."""
        loadings = directions * np.sqrt(1 - LEAK)
        return cls(np.zeros(len(loadings)), loadings, np.eye(len(loadings)) - loadings @ loadings.T)

    def about_person(self, scan: Likelihood) -> Likelihood:
        """What a scan says about `person`, once the change is marginalised out."""
        root = np.linalg.cholesky(self.steadiness + scan.precision)
        sides = np.column_stack([self._pulls, scan.information - scan.precision @ self.mean])
        solved = solve_triangular(root, sides, lower=True, check_finite=False)
        products = solved.T @ solved
        return Likelihood(self._ceiling - products[:-1, :-1], products[-1, :-1])

    def narrowed(self, directions: Array) -> "Population":
        """The same, with all but these orthonormal directions of `person` put down to change."""
        kept = self.loadings @ directions
        return Population(self.mean, kept, self.within + self.loadings @ self.loadings.T - kept @ kept.T)

    def with_people(self, people: "Population") -> "Population":
        """The same, once `person` is known to be spread like `people` rather than standard normal."""
        within = self.within + self.loadings @ people.within @ self.loadings.T
        return Population(self.mean + self.loadings @ people.mean, self.loadings @ people.loadings, within)

    @lazy
    def steadiness(self) -> Array:
        return np.linalg.inv(self.within)

    @lazy
    def _pulls(self) -> Array:
        return np.asarray(self.steadiness @ self.loadings)

    @lazy
    def _ceiling(self) -> Array:
        """The precision that a perfect scan would give."""
        return np.asarray(self.loadings.T @ self._pulls)
