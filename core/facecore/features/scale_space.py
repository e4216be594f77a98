"""A surface seen at ever coarser scales, and the places that stand out at one of them."""

from dataclasses import dataclass, replace

import numpy as np

from facecore.arrays import Array, kernel
from facecore.geometry.cloud import Cloud
from facecore.geometry.curvature import Curvature, principal_curvatures
from facecore.geometry.neighbourhoods import Neighbourhoods
from facecore.geometry.voxels import Voxels

SPACING_MM = 2.5  # of the samples that a scale space is built on
SCALES_MM = SPACING_MM * 2 ** (np.arange(6) / 3)
WINDOW = np.sqrt(8)  # the radius, in scales, at which a fit's weights spread as that Gaussian does
SUPPORT = 0.75  # the spacing, in scales, of the points that a level is fitted to
RING_MM = 1.25 * SPACING_MM  # a sample's next neighbours
FAINTEST = 0.004  # contrast, below which an extremum is noise


@dataclass(frozen=True, eq=False)
class KeyPoints:
    samples: Array  # (n,) indices into the scale space's points
    levels: Array  # (n,) indices into its scales
    contrasts: Array  # (n,)

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, chosen: Array | slice) -> "KeyPoints":
        return KeyPoints(self.samples[chosen], self.levels[chosen], self.contrasts[chosen])


@dataclass(frozen=True, eq=False)
class ScaleSpace:
    points: Array  # (n, 3) in mm
    scales: Array  # the deviation of each level's smoothing, in mm
    levels: tuple[Curvature, ...]  # the smoothed surface and its curvature, at all the points

    @classmethod
    def of(cls, samples: Cloud, weights: Array | None = None, support: float = SUPPORT) -> "ScaleSpace":
        """From samples about `SPACING_MM` apart. One windowed fit both smooths and measures each level.

        `weights` says how much each sample counts, where not all are as sure.
        """
        weights = np.ones(len(samples)) if weights is None else weights
        levels: list[Curvature] = []
        for scale in SCALES_MM:
            pooled = _pooled(samples.points, weights, support * scale)  # so that a coarse level costs no more
            places = Cloud(samples.points, levels[-1].surface.normals) if levels else samples
            levels.append(principal_curvatures(places, WINDOW * scale, *pooled))
        return cls(samples.points, SCALES_MM, tuple(levels))

    def turned(self, rotation: Array) -> "ScaleSpace":
        def turn(level: Curvature) -> Curvature:
            surface = Cloud(level.surface.points @ rotation.T, level.surface.normals @ rotation.T)
            return replace(level, surface=surface, maximum_direction=level.maximum_direction @ rotation.T)

        return ScaleSpace(self.points @ rotation.T, self.scales, tuple(map(turn, self.levels)))

    def contrast(self, field: list[Array]) -> Array:
        """(levels - 1, n): how a curvature, given for each level, changes to the next, times the scale."""
        return np.asarray(np.diff(field, axis=0) * self.scales[:-1, None])

    def extrema(self, contrast: Array, faintest: float = FAINTEST, ring_mm: float = RING_MM) -> KeyPoints:
        """Where a contrast is greater than anywhere near, in space or in scale. The strongest come first."""
        ring = Neighbourhoods.within(ring_mm, self.points, self.points)
        levels, samples = np.nonzero(_are_extreme(contrast, faintest, *ring))
        keys = KeyPoints(samples, levels, contrast[levels, samples])
        return keys[np.argsort(-np.abs(keys.contrasts), kind="stable")]


def _pooled(points: Array, weights: Array, size: float) -> tuple[Array, Array]:
    """The centre of mass and the mass in each cube."""
    cubes = Voxels(points, size)
    return cubes.weighted_means(points, weights), np.bincount(cubes.of_point, weights)


@kernel
def _are_extreme(values: Array, faintest: float, starts: Array, members: Array) -> Array:
    extreme = np.abs(values) > faintest
    for level, i in zip(*np.nonzero(extreme)):
        sign = np.sign(values[level, i])
        for other in range(max(level - 1, 0), min(level + 2, len(values))):
            for j in members[starts[i] : starts[i + 1]]:
                if sign * values[other, j] > sign * values[level, i]:
                    extreme[level, i] = False
    return extreme
