"""meshSIFT features: key points with a canonical orientation, and histograms of the surface around them."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.features.daisy import (
    BINS,
    CIRCLES,
    EXTENT,
    ORIENTATION_RADIUS,
    canonical_frames,
    daisy_histograms,
)
from facecore.features.scale_space import ScaleSpace
from facecore.geometry.cloud import Cloud
from facecore.geometry.neighbourhoods import Neighbourhoods
from facecore.geometry.normals import unit_vectors

MOST_KEY_POINTS = 600
BASE_REACH_MM, REACH_PER_SCALE = 15.0, 3.0


@dataclass(frozen=True, eq=False)
class Features:
    """A key point with several likely orientations appears once for each."""

    points: Array  # (n, 3) in mm
    scales: Array  # (n,) in mm
    frames: Array  # (n, 3, 3), by rows: the canonical direction, the tangent across it, and the normal
    descriptors: Array  # (n, 144) of unit length: for each circle, shape index and then slant angle

    def __len__(self) -> int:
        return len(self.points)


def meshsift_features(samples: Cloud) -> Features:
    """From samples that are about `scale_space.SPACING_MM` apart."""
    space = ScaleSpace.of(samples)
    keys = space.extrema(space.contrast([level.mean for level in space.levels]))[:MOST_KEY_POINTS]
    found = [
        _describe(space, level, keys.samples[keys.levels == level]) for level in range(len(space.levels))
    ]
    return Features(*map(np.concatenate, zip(*found)))


def _describe(space: ScaleSpace, level: int, samples: Array) -> tuple[Array, Array, Array, Array]:
    curvature, scale = space.levels[level], space.scales[level]
    surface, reach = Cloud(space.points, curvature.surface.normals), BASE_REACH_MM + REACH_PER_SCALE * scale
    keys, areas = surface[samples], np.ones(len(surface))
    around = Neighbourhoods.within(EXTENT * reach, keys.points, surface.points)
    owners, frames = canonical_frames(keys, ORIENTATION_RADIUS * reach, surface, areas, around)
    fields = curvature.shape_index, surface.normals.reshape(-1, 1, 3)
    histograms = daisy_histograms(keys.points, owners, frames, reach, surface.points, areas, *fields, *around)
    descriptors = unit_vectors(unit_vectors(histograms).reshape(len(owners), 2 * CIRCLES * BINS))
    return keys.points[owners], np.full(len(owners), scale), frames, descriptors
