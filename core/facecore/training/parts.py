"""The three shape models that one model file holds, and what training found out about each."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.model.files import Model
from facecore.model.shape import ShapeModel
from facecore.training.joined import quality_of
from facecore.training.learners import MORPHABLE, ROBUST_PCA, PcaLearner
from facecore.training.metric import Metric
from facecore.training.pca import Quality


@dataclass(frozen=True)
class Part:
    title: str
    method: str  # a run that fits it
    learner: PcaLearner | None = None  # the face has none: every model has a face

    def is_in(self, model: Model) -> bool:
        return self.learner is None or self.learner.section in model.sections

    def shape(self, model: Model) -> ShapeModel:
        return self.learner.shape(model) if self.learner else model

    def quality(self, model: Model) -> Quality | None:
        """None for a face that was trained on nothing."""
        return self.learner.quality(model) if self.learner else quality_of(model)

    def compactness(self, model: Model) -> tuple[Array, Array]:
        """Numbers of modes, and the share of the variance that they hold. It needs no training scans."""
        if quality := self.quality(model):
            return quality.sizes, quality.compactness
        flat = Metric(model.mean, model.triangles, model.region).flat(model.identity)
        held = np.cumsum(np.square(flat).sum(axis=0, dtype=float))
        return np.arange(len(held)) + 1, held / held[-1]


PARTS = (
    Part("The face", "fused"),
    Part("The morphable model", "morphable-1", MORPHABLE),
    Part("Robust PCA", "robust-pca-1", ROBUST_PCA),
)
