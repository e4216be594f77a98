"""A linear model of faces."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy as np
from scipy import sparse

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.geometry.sampling import scatter


class Region(IntEnum):
    HIDDEN = 0  # inside the mouth and the eye sockets
    HEAD = 1  # scalp, ears and neck: often under hair or clothes
    EYE = 2  # the eyeballs and the rims of the lids: scanners see them badly
    FACE = 3


@dataclass(frozen=True, eq=False)
class Anchors:
    """Places on a mesh that follow it as it deforms."""

    corners: Array  # (n, 3) vertex indices
    weights: Array  # (n, 3) barycentric coordinates
    # (n, 3) in mm. People place some landmarks off the smooth skin, such as the corners of shut eyes.
    offsets: Array = field(default_factory=lambda: np.zeros(3))

    def __post_init__(self) -> None:
        object.__setattr__(self, "offsets", np.broadcast_to(self.offsets, self.corners.shape))

    def at(self, vertices: Array) -> Array:
        """The places on an upright face."""
        return np.asarray(self.on(vertices) + self.offsets)

    def on(self, values: Array) -> Array:
        """Per-vertex values of any shape, interpolated at the anchors."""
        return np.asarray(
            np.einsum("nc,nc...->n...", self.weights.astype(values.dtype), values[self.corners])
        )

    def matrix(self, vertices: int) -> sparse.csr_array:
        """`on`, as a matrix."""
        cells = np.arange(len(self.corners)).repeat(3), self.corners.ravel()
        return sparse.csr_array((self.weights.ravel(), cells), (len(self.corners), vertices))

    def __getitem__(self, chosen: Array | list[int]) -> "Anchors":
        return Anchors(self.corners[chosen], self.weights[chosen], self.offsets[chosen])

    @classmethod
    def joined(cls, parts: Iterable["Anchors"]) -> "Anchors":
        every = [cls(np.empty((0, 3), int), np.empty((0, 3))), *parts]
        return cls(*map(np.vstack, zip(*(vars(part).values() for part in every))))


@dataclass(frozen=True, eq=False)
class ShapeModel:
    """A face is `size * (mean + identity @ a + expression @ b)`, upright and in mm.

    Over a population, a and b are standard normal, and log(size) has the deviation `size_spread`.
    Modes come in order of importance.
    """

    mean: Array  # (n, 3)
    triangles: Array  # (m, 3)
    identity: Array  # (n, 3, k)
    expression: Array  # (n, 3, e)
    size_spread: float
    region: Array  # (n,) values of Region
    landmark_names: tuple[str, ...]
    landmark_anchors: Anchors
    gestures: Mapping[str, Array]  # the expression coefficients of a smile and the like

    def vertices(self, identity: Array, expression: Array) -> Array:
        """A face of average size. Coefficients that are left out at the end are zero."""
        return np.asarray(self.mean + _mixed(self.identity, identity) + _mixed(self.expression, expression))

    def place(self, anchors: Anchors, identity: Array, expression: Array) -> Array:
        """Where some anchors lie on that face, without working out the rest of it."""
        return np.asarray(
            anchors.at(self.mean)
            + anchors.on(self.identity)[..., : len(identity)] @ identity
            + anchors.on(self.expression)[..., : len(expression)] @ expression
        )

    def anchors(self, names: Sequence[str]) -> Anchors:
        if unknown := [name for name in names if name not in self.landmark_names]:
            raise FaceError(f"the model has no landmark named {', '.join(unknown)}")
        return self.landmark_anchors[[self.landmark_names.index(name) for name in names]]

    def anchor_near(self, place: Array) -> Anchors:
        """The place on the mean face's outer skin that is nearest, to within a fifth of a triangle."""
        outer = self.triangles[(self.region[self.triangles] != Region.HIDDEN.value).all(axis=1)]
        near = outer[np.argsort(np.linalg.norm(self.mean[outer[:, 0]] - place, axis=1))[:60]]
        owners, weights = scatter(np.full(len(near), 40))
        candidates = Anchors(near[owners], weights)
        return candidates[[int(np.linalg.norm(candidates.on(self.mean) - place, axis=1).argmin())]]

    @cached_property
    def deviations(self) -> Array:
        """The root mean square of how far each identity mode moves the vertices, in mm."""
        return np.asarray(np.sqrt(np.einsum("nck,nck->k", self.identity, self.identity) / len(self.mean)))

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the model would give another result."""
        digest = hashlib.sha256(repr((self.size_spread, self.landmark_names)).encode())
        for array in self._arrays():
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def _arrays(self) -> list[Array]:
        anchors = vars(self.landmark_anchors).values()
        return [self.mean, self.triangles, self.region, self.identity, self.expression, *anchors]


def _mixed(modes: Array, weights: Array) -> Array:
    rows = modes.reshape(3 * len(modes), modes.shape[2])  # one product, rather than one for each vertex
    return np.asarray(rows[:, : len(weights)] @ weights.astype(np.float32)).reshape(-1, 3)
