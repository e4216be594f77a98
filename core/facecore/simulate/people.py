"""People who do not exist, drawn from a face model."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.model.shape import ShapeModel
from facecore.scan import Scan

SPREAD = 0.8  # the model is wider than people are, so that it reaches every real face


@dataclass(frozen=True, eq=False)
class Person:
    model: ShapeModel
    identity: Array
    size: float

    @classmethod
    def draw(cls, model: ShapeModel, rng: np.random.Generator) -> "Person":
        identity = rng.normal(0, SPREAD, model.identity.shape[2:])
        return cls(model, identity, float(np.exp(rng.normal(0, SPREAD * model.size_spread))))

    def head(self, gesture: str | None = None) -> Scan:
        """Upright and in mm, at rest or making one of the model's gestures."""
        expression = self.model.gestures[gesture] if gesture else np.zeros(0)
        return Scan(self.size * self.model.vertices(self.identity, expression), self.model.triangles)
