"""Samples of a surface joined to their neighbours, which stands in for a mesh."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from facecore.arrays import Array, kernel
from facecore.geometry.cloud import Cloud
from facecore.geometry.neighbourhoods import Neighbourhoods
from facecore.geometry.normals import tangents
from facecore.memo import lazy

LOPSIDED = 0.25  # of the radius: on a straight border, the neighbours' centre lies 0.42 to one side
MOST_DISTANCES = 2_000_000  # held at once


@dataclass(frozen=True, eq=False)
class SampleGraph:
    surface: Cloud
    radius: float  # samples nearer than this are joined; about twice their spacing

    @lazy
    def rings(self) -> Neighbourhoods:
        """Each holds its own sample too."""
        return Neighbourhoods.within(self.radius, self.surface.points, self.surface.points)

    @lazy
    def areas(self) -> Array:
        """How much surface each sample stands for."""
        return np.asarray(np.pi * self.radius**2 / np.diff(self.rings.starts))

    @lazy
    def borders(self) -> Array:
        """Whether each sample lies at the edge of the surface or of a hole."""
        centres = np.add.reduceat(self._steps, self.rings.starts[:-1]) / np.diff(self.rings.starts)[:, None]
        return np.asarray(np.linalg.norm(centres, axis=1) > LOPSIDED * self.radius)

    def gradient(self, values: Array) -> Array:
        """(n, 3), along the surface, by linear finite elements.

        The elements are the triangles that a sample makes with any two of its neighbours. The mean of their
        gradients, weighted by squared area, is the least-squares slope over the ring, which is found here.
        """
        return np.asarray(np.einsum("ia,iak->ik", _slopes(values, self._steps, *self.rings), self._planes))

    def summits(self, samples: Array, values: Array) -> Array:
        """The step from each sample to the top of a quadric through its ring, which stays within the ring.

        `values` has one entry for each member of `rings.of_each(samples)`.
        """
        rings = self.rings.of_each(samples)
        planes, points = self._planes[samples], self.surface.points
        offsets = (points[rings.members] - points[samples[rings.owners]]) / self.radius
        x, y = np.einsum("iak,ik->ai", planes[rings.owners], offsets)
        terms = np.column_stack([np.ones(len(x)), x, y, x * x / 2, x * y, y * y / 2, values])
        sums = np.add.reduceat(terms[:, :6, None] * terms[:, None], rings.starts[:-1])
        fits = np.linalg.solve(sums[..., :6] + 1e-6 * np.eye(6), sums[..., 6:])
        bends, axes = np.linalg.eigh(-fits[:, [[3, 4], [4, 5]], 0])
        slopes = np.einsum("iab,ia->ib", axes, fits[:, 1:3, 0])
        # Along a ridge, or where the quadric has no top, the limit on the step takes over.
        steps = slopes / np.maximum(bends, 2 * np.abs(slopes) + 1e-12)
        return np.asarray(self.radius * np.einsum("ib,iab,iak->ik", steps, axes, planes))

    def discs(self, samples: Array, radius: float) -> Neighbourhoods:
        """What lies within `radius` of each of these samples, by the shortest path over the surface."""
        counts, members = [np.zeros(1, int)], [np.zeros(0, int)]
        batch = MOST_DISTANCES // len(self.surface) + 1
        for first in range(0, len(samples), batch):
            inside = dijkstra(self._edges, indices=samples[first : first + batch], limit=radius) < radius
            counts.append(np.count_nonzero(inside, axis=1))
            members.append(np.flatnonzero(inside) % len(self.surface))
        return Neighbourhoods(np.cumsum(np.concatenate(counts)), np.concatenate(members).astype(np.int32))

    @lazy
    def _planes(self) -> Array:
        return np.stack(tangents(self.surface.normals), axis=1)

    @lazy
    def _offsets(self) -> Array:
        points = self.surface.points
        return np.asarray(points.take(self.rings.members, axis=0) - points.take(self.rings.owners, axis=0))

    @lazy
    def _steps(self) -> Array:
        """(edges, 2): each edge's shadow on the tangent plane at its start."""
        return np.asarray(
            np.einsum("iak,ik->ia", self._planes.take(self.rings.owners, axis=0), self._offsets)
        )

    @lazy
    def _edges(self) -> csr_array:
        lengths = np.sqrt(np.einsum("ik,ik->i", self._offsets, self._offsets))
        return csr_array((lengths, self.rings.members, self.rings.starts.astype(np.int32)))


@kernel
def _slopes(values: Array, steps: Array, starts: Array, members: Array) -> Array:
    slopes = np.zeros((len(values), 2))
    for i in range(len(values)):
        xx = xy = yy = xv = yv = 0.0
        for edge in range(starts[i], starts[i + 1]):
            x, y, rise = steps[edge, 0], steps[edge, 1], values[members[edge]] - values[i]
            xx, xy, yy, xv, yv = xx + x * x, xy + x * y, yy + y * y, xv + x * rise, yv + y * rise
        squared_areas = xx * yy - xy * xy
        if squared_areas > 1e-3 * (xx + yy) ** 2:  # else the ring is a mere line
            slopes[i, 0] = (yy * xv - xy * yv) / squared_areas
            slopes[i, 1] = (xx * yv - xy * xv) / squared_areas
    return slopes
