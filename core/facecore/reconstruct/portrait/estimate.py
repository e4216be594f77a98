"""All that a fit looks for, as one vector, and what is expected of it beforehand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from facecore.arrays import Array
from facecore.reconstruct.portrait.camera import NEARNESS, PARAMETERS, Camera
from facecore.reconstruct.portrait.light import Lamp
from facecore.reconstruct.portrait.shot import Shot

# Means and deviations. The camera's stand loosely about the rough one.
LAMP = np.array([0, 0.3, 1.5, 0, 0, 0]), np.array([3, 3, 3, 0.3, 0.03, 0.04])
CAMERA_SPREAD = np.array([0.5, 0.25, 1, 1e4, 1e4, 1])
NEARNESS_PRIOR = 1 / 1000, 1 / 2000
NEAREST_MM = 150.0
FOCAL_DOUBT = 0.1  # of what the file says: cropping and focusing change it
# Most faces are nearly at rest but some are far from it, so the cost of an expression is its length
# rather than its square.
EXPRESSION_COST, RESTING = 10.0, 0.3


@dataclass(frozen=True)
class Layout:
    """Identity and texture come first. Then each photograph has its expression, camera and lamp."""

    identities: int
    textures: int
    expressions: int
    photographs: int

    @property
    def identity(self) -> Array:
        return np.arange(self.identities)

    @property
    def texture(self) -> Array:
        return self.identities + np.arange(self.textures)

    def expression(self, shot: int) -> Array:
        return self._start(shot) + np.arange(self.expressions)

    def shape(self, shot: int) -> Array:
        return np.concatenate([self.identity, self.expression(shot)])

    def camera(self, shot: int) -> Array:
        return self._start(shot) + self.expressions + np.arange(PARAMETERS)

    def lamp(self, shot: int) -> Array:
        return np.arange(self._start(shot + 1) - len(LAMP[0]), self._start(shot + 1))

    def __len__(self) -> int:
        return self._start(self.photographs)

    def _start(self, shot: int) -> int:
        return self.identities + self.textures + shot * (self.expressions + PARAMETERS + len(LAMP[0]))


@dataclass(frozen=True, eq=False)
class Rows:
    """A term of the cost, linearised: |misfit - jacobian @ step[columns]|²."""

    columns: Array
    jacobian: Array
    misfit: Array


@dataclass(frozen=True, eq=False)
class Estimate:
    shots: Sequence[Shot]
    layout: Layout
    perspective: bool
    values: Array

    @classmethod
    def first(cls, shots: Sequence[Shot], layout: Layout, perspective: bool) -> "Estimate":
        """The average face under the rough cameras."""
        blank = cls(shots, layout, perspective, np.zeros(len(layout)))
        return replace(blank, values=blank._prior()[0])

    @property
    def identity(self) -> Array:
        return np.asarray(self.values[self.layout.identity])

    @property
    def texture(self) -> Array:
        return np.asarray(self.values[self.layout.texture])

    @property
    def person(self) -> Array:
        """Identity, then texture."""
        return np.concatenate([self.identity, self.texture])

    def shape(self, shot: int) -> Array:
        """Identity, then expression."""
        return np.asarray(self.values[self.layout.shape(shot)])

    def camera(self, shot: int) -> Camera:
        return Camera(self.values[self.layout.camera(shot)], self.shots[shot].rough.centre)

    def lamp(self, shot: int) -> Lamp:
        return Lamp(*np.split(self.values[self.layout.lamp(shot)], 2))

    def prior_costs(self) -> dict[str, float]:
        (mean, precision), layout = self._prior(), self.layout
        costs, shots = precision * (self.values - mean) ** 2, range(len(self.shots))
        return {
            "shape": float(costs[layout.identity].sum()),
            "expression": sum(2 * EXPRESSION_COST * (self._expressiveness(shot) - RESTING) for shot in shots),
            "texture": float(costs[layout.texture].sum()),
            "camera and light": float(
                sum(costs[np.r_[layout.camera(n), layout.lamp(n)]].sum() for n in shots)
            ),
        }

    def improved(self, terms: Sequence[Rows], stride: float = 1.0) -> "Estimate":
        """After a Gauss-Newton step on the terms and the prior. What no term speaks of stays as it is."""
        free = np.unique(np.concatenate([term.columns for term in terms]))
        mean, precision = self._prior()
        hessian, pull = np.diag(precision[free]), (precision * (mean - self.values))[free]
        for term in terms:
            at = np.searchsorted(free, term.columns)
            everywhere = np.array_equal(term.columns, free)  # spares the slow scattering
            hessian[np.s_[:] if everywhere else np.ix_(at, at)] += term.jacobian.T @ term.jacobian
            pull[at] += term.misfit @ term.jacobian
        values, factor = self.values.copy(), cho_factor(hessian.T, lower=True, overwrite_a=True)
        values[free] += stride * cho_solve(factor, pull, check_finite=False)
        nearness = [self.layout.camera(shot)[NEARNESS] for shot in range(len(self.shots))]
        values[nearness] = values[nearness].clip(0, self.perspective / NEAREST_MM)
        return replace(self, values=values)

    def _prior(self) -> tuple[Array, Array]:
        """Means and precisions."""
        mean, spread = np.zeros(len(self.layout)), np.ones(len(self.layout))
        for number, shot in enumerate(self.shots):
            camera, lamp = self.layout.camera(number), self.layout.lamp(number)
            nearness, doubt = self._nearness(shot)
            mean[camera], spread[camera] = [*shot.rough.parameters[:-1], nearness], [*CAMERA_SPREAD, doubt]
            mean[lamp], spread[lamp] = LAMP
            spread[self.layout.expression(number)] = np.sqrt(self._expressiveness(number) / EXPRESSION_COST)
        return mean, spread**-2

    def _nearness(self, shot: Shot) -> tuple[float, float]:
        if not self.perspective:
            return 0.0, 1e-9
        if shot.focal is None:
            return NEARNESS_PRIOR
        # The rough scale is that of the face's middle, which lies behind the origin.
        nearness = 1 / max(shot.focal / shot.rough.scale - 25, NEAREST_MM)
        return nearness, FOCAL_DOUBT * nearness

    def _expressiveness(self, shot: int) -> float:
        return float(np.hypot(np.linalg.norm(self.values[self.layout.expression(shot)]), RESTING))
