"""`morphable-*` and `robust-pca-*`: fit a model that was learned from scans, and compare coefficients."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from facecore.arrays import Array, NamedArrays
from facecore.errors import FaceError
from facecore.geometry.normals import unit_vectors
from facecore.methods.explanation import Explanation
from facecore.methods.protocol import Method, Subject, Traits
from facecore.model.face import FaceFit, fit_face
from facecore.model.robust_fit import fit_robustly
from facecore.training.learners import MORPHABLE, ROBUST_PCA

Measure = Literal["euclidean", "weighted-minkowski", "euclidean-cosine", "mahalanobis-cosine"]


def minkowski_weights(count: int) -> Array:
    """The paper's w_i, the sum of 1 / (99 − j) for j from 1 to 99 − i."""
    return np.append(np.cumsum(1 / np.arange(98, 0, -1))[::-1], 0)[:count]


# Each measure is the Euclidean distance of some vector, made from the weights and the modes' lengths.
_VECTORS: dict[Measure, Callable[[Array, Array], Array]] = {
    "euclidean": lambda weights, _: weights,
    "weighted-minkowski": lambda weights, _: weights * np.sqrt(minkowski_weights(len(weights))),
    "euclidean-cosine": lambda weights, lengths: unit_vectors(weights * lengths),
    "mahalanobis-cosine": lambda weights, _: unit_vectors(weights),
}


@dataclass(frozen=True)
class Coefficients(ABC):
    measure: Measure

    accepts: ClassVar[Literal["scans"]] = "scans"
    adapts: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.measure not in _VECTORS:
            raise FaceError(f"there is no measure named '{self.measure}': choose from {', '.join(_VECTORS)}")

    @abstractmethod
    def fit(self, subject: Subject) -> FaceFit: ...

    def describe(self, subject: Subject) -> NamedArrays:
        fit = self.fit(subject)
        return {"weights": fit.fine.estimate.identity, "lengths": fit.model.deviations}

    def prepare(self, descriptions: Sequence[NamedArrays], *, adapt: bool) -> "CoefficientGallery":
        return CoefficientGallery(descriptions, self.measure)

    def explain(self, query: Subject, other: Subject) -> Explanation:
        first, second = self.describe(query), self.describe(other)
        apart = (_vector(first, self.measure) - _vector(second, self.measure)) ** 2
        return Explanation(
            f"The faces are compared by {len(apart)} coefficients. They differ most in mode "
            f"{apart.argmax() + 1}, which makes {apart.max() / (apart.sum() or 1):.0%} of their distance.",
            coefficients=np.array([first["weights"], second["weights"]]),
        )


@dataclass(frozen=True)
class Morphable(Coefficients):
    traits: ClassVar[Traits] = Traits("nose-template", learners=(MORPHABLE,), describer="morphable")

    @property
    def summary(self) -> str:
        return f"Morphable model from 26 landmarks; {self.measure.replace('-', ' ')} distance"

    def fit(self, subject: Subject) -> FaceFit:
        return fit_face(subject.upright, MORPHABLE.shape(subject.model), size_known=subject.pose.size_known)


@dataclass(frozen=True)
class RobustPca(Coefficients):
    traits: ClassVar[Traits] = Traits("meshsift", learners=(ROBUST_PCA,), describer="robust-pca")

    @property
    def summary(self) -> str:
        return f"PCA model from 12 landmarks, fitted by EM with outliers; {self.measure.replace('-', ' ')}"

    def fit(self, subject: Subject) -> FaceFit:
        return fit_robustly(
            subject.upright, ROBUST_PCA.shape(subject.model), size_known=subject.pose.size_known
        )


class CoefficientGallery:
    def __init__(self, descriptions: Sequence[NamedArrays], measure: Measure) -> None:
        self._measure = measure
        self._vectors = np.array([_vector(description, measure) for description in descriptions])

    def distances(self, query: NamedArrays) -> Array:
        """For the cosines, one minus the cosine."""
        lengths = np.linalg.norm(self._vectors - _vector(query, self._measure), axis=1)
        return np.asarray(lengths**2 / 2 if self._measure.endswith("cosine") else lengths)


def _vector(description: NamedArrays, measure: Measure) -> Array:
    return _VECTORS[measure](description["weights"], description["lengths"])


RUNS: dict[str, Method] = {
    "morphable-1": Morphable("euclidean"),
    "morphable-2": Morphable("weighted-minkowski"),
    "robust-pca-1": RobustPca("euclidean-cosine"),
    "robust-pca-2": RobustPca("mahalanobis-cosine"),
}
