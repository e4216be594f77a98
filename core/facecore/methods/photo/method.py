"""Comparing the coefficients of shape and texture that fit two photographs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from scipy.spatial.distance import cdist

from facecore.arrays import Array, NamedArrays
from facecore.methods.explanation import Explanation
from facecore.methods.photo.learner import TextureLearner, whitened
from facecore.methods.protocol import Sitter, Traits
from facecore.reconstruct.portrait.albedo import SECTION, VERSION

LEARNER = TextureLearner()


@dataclass(frozen=True, eq=False)
class Vectors:
    rows: Array
    name: str  # of the description's array
    metric: Literal["euclidean", "cosine"]

    def distances(self, query: NamedArrays) -> Array:
        return np.asarray(cdist(query[self.name][None], self.rows, self.metric)[0])


@dataclass(frozen=True)
class PhotoCoefficients:
    measure: Literal["Mahalanobis distance", "angle", "within-person angle"]

    accepts: ClassVar[Literal["photographs"]] = "photographs"
    adapts: ClassVar[bool] = False

    @property
    def summary(self) -> str:
        return f"The {self.measure} between the shape and texture coefficients fitted to each photograph"

    @property
    def traits(self) -> Traits:
        needed = (LEARNER,) if self.measure == "within-person angle" else ()
        return Traits(learners=needed, optional_learners=() if needed else (LEARNER,), describer="photo")

    def describe(self, subject: Sitter) -> NamedArrays:
        """The coefficients are in deviations; `whitened` has them in within-person deviations."""
        coefficients, model = subject.fit.estimate.person, subject.model
        if SECTION not in model.sections:
            return {"coefficients": coefficients}
        within = model.section(SECTION, VERSION)["within"]
        return {"coefficients": coefficients, "whitened": whitened(coefficients, within)}

    def prepare(self, descriptions: Sequence[NamedArrays], *, adapt: bool) -> Vectors:
        name = "whitened" if self.measure == "within-person angle" else "coefficients"
        rows = np.array([description[name] for description in descriptions])
        return Vectors(rows, name, "euclidean" if self.measure == "Mahalanobis distance" else "cosine")

    def explain(self, query: Sitter, other: Sitter) -> Explanation:
        first, second = query.fit.estimate, other.fit.estimate
        (distance,) = self.prepare([self.describe(other)], adapt=False).distances(self.describe(query))
        shape, texture = (
            1 - cdist([one], [two], "cosine")[0, 0]
            for one, two in ((first.identity, second.identity), (first.texture, second.texture))
        )
        return Explanation(
            f"The distance is {distance:.3f}. The {len(first.identity)} coefficients of shape have a cosine "
            f"of {shape:.2f}, and the {len(first.texture)} of texture that follow them {texture:.2f}.",
            coefficients=np.array([first.person, second.person]),
        )
