"""The method: a scan is described by its likelihood over the model's modes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Literal

import numpy as np

from facecore.arrays import Array, NamedArrays
from facecore.errors import FaceError
from facecore.methods.explanation import Explanation
from facecore.methods.fused.adaptation import adapted
from facecore.methods.fused.comparison import compare
from facecore.methods.fused.population import Population
from facecore.methods.fused.scoring import Scorer, direction, nearest
from facecore.methods.protocol import Subject, Traits
from facecore.model.face import FaceFit, Likelihood
from facecore.threads import spread

MOST_TO_LEARN_FROM = 1000
DIMENSIONS = 64  # of the vector that stands for a person


@dataclass(frozen=True)
class Fused:
    short_list: int = 700  # gallery scans that get the full score; the rest follow in order of cosine
    repeats: bool = True  # whether adapting looks for several scans of one person, and learns from them

    summary: ClassVar[str] = "Fits the face model, and scores how much likelier one face is than two"
    accepts: ClassVar[Literal["scans"]] = "scans"
    adapts: ClassVar[bool] = True
    traits: ClassVar[Traits] = Traits(describer="fused")

    def __post_init__(self) -> None:
        if self.short_list < 1:
            raise FaceError(f"short_list must be 1 or more, not {self.short_list}")

    def fit(self, subject: Subject) -> FaceFit:
        return subject.fit

    def describe(self, subject: Subject) -> NamedArrays:
        likelihood = subject.fit.likelihood()
        lower = np.tri(len(likelihood.precision), dtype=bool)
        return {
            "precision": likelihood.precision[lower].astype(np.float32),
            "information": likelihood.information,
            "lasting": np.array(1 + subject.model.identity.shape[2]),
        }

    def prepare(self, descriptions: Sequence[NamedArrays], *, adapt: bool) -> "FusedGallery":
        modes, lasting = len(descriptions[0]["information"]), int(descriptions[0]["lasting"])
        if not adapt:
            return FusedGallery(descriptions, Population.along(np.eye(modes, min(lasting, DIMENSIONS))), self)
        chosen = np.sort(np.random.default_rng(0).permutation(len(descriptions))[:MOST_TO_LEARN_FROM])

        def sample() -> Iterator[Likelihood]:
            return (_likelihood(descriptions[row]) for row in chosen.tolist())

        return FusedGallery(descriptions, adapted(sample, lasting, DIMENSIONS, repeats=self.repeats), self)

    def explain(self, query: Subject, other: Subject) -> Explanation:
        return compare(query, other)


class FusedGallery:
    """A distance is minus the evidence for one face: below zero, one face is likelier than two."""

    def __init__(self, descriptions: Sequence[NamedArrays], population: Population, method: Fused) -> None:
        self._population, self._method = population, method
        scans = spread(population.about_person, map(_likelihood, descriptions))
        self._scorer = Scorer(scans, len(descriptions), population.loadings.shape[1])

    def distances(self, query: NamedArrays) -> Array:
        scan = self._population.about_person(_likelihood(query))
        cosines = self._scorer.directions @ direction(scan)
        chosen = nearest(cosines, self._method.short_list)
        exact = -self._scorer.log_ratios(scan, chosen)
        distances = exact.max() + 2 - cosines.astype(float)
        distances[chosen] = exact
        return np.asarray(distances)


def _likelihood(description: NamedArrays) -> Likelihood:
    information = description["information"]
    return Likelihood(description["precision"].take(_unpacking(len(information))), information)


@cache
def _unpacking(size: int) -> Array:
    """For each cell of a symmetric matrix, its place in the packed lower triangle."""
    rows, columns = np.indices((size, size))
    larger = np.maximum(rows, columns)
    return np.asarray(larger * (larger + 1) // 2 + np.minimum(rows, columns))
