"""Curves of two faces, side by side: their distances, and the way from one to the other.

Curves are `Curves.points`, and a pair is taken over the stretch that both have.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.features.radial.elastic import elastic_distances, geodesic, reparametrised, shape_distances
from facecore.geometry.triangles import grid_mesh
from facecore.scan import Scan

FEWEST_POINTS = 7  # a shorter stretch is all but straight, and so like any other
BAND = 4  # steps that a point may slide: faces are alike enough, and it saves most of the time


def curve_distances(first: Array, second: Array, wanted: Array, *, elastic: bool) -> Array:
    """In radians, shaped like `wanted`; NaN for a pair that is not wanted or has too little in common."""
    first, second = (curves[wanted] for curves in np.broadcast_arrays(first, second))
    found, distances = np.full(len(first), np.nan), np.full(wanted.shape, np.nan)
    for pairs, _, one, other in _stretches(first, second):
        found[pairs] = elastic_distances(one, other, BAND) if elastic else shape_distances(one, other)
    distances[wanted] = found
    return distances


def closest_share(distances: Array, share: float) -> Array:
    """Along the last axis, NaN for all but this share of the distances, rounded up."""
    ranks = np.argsort(np.argsort(distances, axis=-1, kind="stable"), axis=-1)
    return np.where(ranks < share * np.isfinite(distances).sum(axis=-1, keepdims=True), distances, np.nan)


def mean_distance(distances: Array) -> Array:
    """Along the last axis. Faces without a pair of curves are not comparable, which is infinite."""
    counts = np.isfinite(distances).sum(axis=-1)
    return np.where(counts > 0, np.nansum(distances, axis=-1) / np.maximum(counts, 1), np.inf)


@dataclass(frozen=True, eq=False)
class Morph:
    start: Array  # (count, stations, 3): NaN outside the common stretch
    end: Array  # with each point where its partner in `start` arrives

    @classmethod
    def between(cls, first: Array, second: Array, *, elastic: bool) -> "Morph":
        start, end = np.full((2, *first.shape), np.nan)
        for _, places, one, other in _stretches(first, second):
            start.reshape(-1, 3)[places] = one
            end.reshape(-1, 3)[places] = reparametrised(one, other, BAND)[1] if elastic else other
        return cls(start, end)

    def curves(self, share: float) -> Array:
        """Each curve, this share of the way along its geodesic."""
        curves = np.full(self.start.shape, np.nan)
        for _, places, one, other in _stretches(self.start, self.end):
            curves.reshape(-1, 3)[places] = geodesic(one, other, share)
        return curves

    def surface(self, share: float) -> Scan | None:
        """A mesh between neighbouring curves. Its triangles are the same for every share."""
        curves = self.curves(share)
        return grid_mesh(np.concatenate([curves, curves[:1]]))


def _stretches(first: Array, second: Array) -> Iterator[tuple[Array, Array, Array, Array]]:
    """Pairs whose stretches have as many points: their numbers, the points' flat indices, and both curves."""
    common = np.isfinite(first[..., 0] + second[..., 0])
    sizes, starts = common.sum(axis=1), common.argmax(axis=1)
    for size in np.unique(sizes[sizes >= FEWEST_POINTS]):
        pairs = np.flatnonzero(sizes == size)
        places = (pairs * common.shape[1] + starts[pairs])[:, None] + np.arange(size)
        one, other = (curves.reshape(-1, 3).take(places, axis=0) for curves in (first, second))
        yield pairs, places, one, other
