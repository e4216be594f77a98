"""meshSIFT features: key points with a canonical orientation, and histograms of the surface around them."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array, kernel
from facecore.features.scale_space import ScaleSpace
from facecore.geometry.cloud import Cloud
from facecore.geometry.neighbourhoods import Neighbourhoods
from facecore.geometry.normals import tangents, unit_vectors

MOST_KEY_POINTS = 600
DIRECTIONS, RIVAL_PEAK = 36, 0.8
REGIONS, BINS = 9, 8
# Lengths in units of a key point's reach, which grows with its scale.
ORIENTATION_RADIUS, REGION_DISTANCE, REGION_RADIUS = 0.6, 0.6, 0.5
BASE_REACH_MM, REACH_PER_SCALE = 15.0, 3.0
_COMPASS = np.arange(REGIONS - 1) * 2 * np.pi / (REGIONS - 1)
_CENTRES = REGION_DISTANCE * np.vstack([[0, 0], np.column_stack([np.cos(_COMPASS), np.sin(_COMPASS)])])


@dataclass(frozen=True, eq=False)
class Features:
    """A key point with several likely orientations appears once for each."""

    points: Array  # (n, 3) in mm
    scales: Array  # (n,) in mm
    frames: Array  # (n, 3, 3), by rows: the canonical direction, the tangent across it, and the normal
    descriptors: Array  # (n, 144) of unit length: for each region, shape index and then slant angle

    def __len__(self) -> int:
        return len(self.points)


def meshsift_features(samples: Cloud) -> Features:
    """From samples that are about `scale_space.SPACING_MM` apart."""
    space = ScaleSpace.of(samples)
    keys = space.extrema([level.mean for level in space.levels], MOST_KEY_POINTS)
    found = [
        _describe(space, level, keys.samples[keys.levels == level]) for level in range(len(space.levels))
    ]
    return Features(*map(np.concatenate, zip(*found)))


def _describe(space: ScaleSpace, level: int, keys: Array) -> tuple[Array, Array, Array, Array]:
    curvature, scale = space.levels[level], space.scales[level]
    surface, reach = Cloud(space.points, curvature.surface.normals), BASE_REACH_MM + REACH_PER_SCALE * scale
    owners, frames = _canonical_frames(surface[keys], surface, ORIENTATION_RADIUS * reach)
    points = space.points[keys[owners]]
    around = Neighbourhoods.within((REGION_DISTANCE + REGION_RADIUS) * reach, points, surface.points)
    histograms = _histograms(
        points,
        frames,
        reach,
        surface.points,
        surface.normals,
        curvature.shape_index,
        *around,
    )
    descriptors = unit_vectors(unit_vectors(histograms).reshape(len(points), 2 * REGIONS * BINS))
    return points, np.full(len(points), scale), frames, descriptors


def _canonical_frames(keys: Cloud, surface: Cloud, radius: float) -> tuple[Array, Array]:
    """A frame for each direction in which many of the normals around a key point lean, and whose it is."""
    around = Neighbourhoods.within(radius, keys.points, surface.points)
    planes = np.stack(tangents(keys.normals), axis=1)
    votes = _leanings(keys.points, planes, radius, surface.points, surface.normals, *around)
    for _ in range(4):
        votes = np.roll(votes, 1, axis=1) + 2 * votes + np.roll(votes, -1, axis=1)
    before, after = np.roll(votes, 1, axis=1), np.roll(votes, -1, axis=1)
    peaks = (votes > before) & (votes >= after) & (votes >= RIVAL_PEAK * votes.max(axis=1, keepdims=True))
    owners, bins = np.nonzero(peaks)
    shift = (before - after)[peaks] / (2 * (before - 2 * votes + after)[peaks])  # to the top of a parabola
    angles = (bins + shift)[:, None] * 2 * np.pi / DIRECTIONS
    ahead, normals = (
        np.cos(angles) * planes[owners, 0] + np.sin(angles) * planes[owners, 1],
        keys.normals[owners],
    )
    return owners, np.stack([ahead, np.cross(normals, ahead), normals], axis=1)


@kernel
def _leanings(
    keys: Array, planes: Array, radius: float, points: Array, normals: Array, starts: Array, members: Array
) -> Array:
    votes = np.zeros((len(keys), DIRECTIONS))
    for i in range(len(keys)):
        for j in members[starts[i] : starts[i + 1]]:
            u = v = squared = 0.0
            for axis in range(3):
                u, v = u + normals[j, axis] * planes[i, 0, axis], v + normals[j, axis] * planes[i, 1, axis]
                squared += (points[j, axis] - keys[i, axis]) ** 2
            low, high, share = _around_circle(np.arctan2(v, u), DIRECTIONS)
            weight = np.sqrt(u * u + v * v) * (1 - squared / radius**2) ** 2
            votes[i, low] += weight * (1 - share)
            votes[i, high] += weight * share
    return votes


@kernel
def _histograms(
    keys: Array,
    frames: Array,
    reach: float,
    points: Array,
    normals: Array,
    shape_index: Array,
    starts: Array,
    members: Array,
) -> Array:
    histograms = np.zeros((len(keys), REGIONS, 2, BINS))
    for i in range(len(keys)):
        for j in members[starts[i] : starts[i + 1]]:
            x = y = u = v = 0.0
            for axis in range(3):
                offset = (points[j, axis] - keys[i, axis]) / reach
                x, y = x + offset * frames[i, 0, axis], y + offset * frames[i, 1, axis]
                u, v = u + normals[j, axis] * frames[i, 0, axis], v + normals[j, axis] * frames[i, 1, axis]
            shape = (shape_index[j] + 1) / 2 * (BINS - 1)
            below = min(int(shape), BINS - 2)
            low, high, share = _around_circle(np.arctan2(v, u), BINS)
            lean = np.sqrt(u * u + v * v)
            for region in range(REGIONS):
                squared = (x - _CENTRES[region, 0]) ** 2 + (y - _CENTRES[region, 1]) ** 2
                weight = 1 - squared / REGION_RADIUS**2
                if weight > 0:
                    histograms[i, region, 0, below] += weight * (below + 1 - shape)
                    histograms[i, region, 0, below + 1] += weight * (shape - below)
                    histograms[i, region, 1, low] += weight * lean * (1 - share)
                    histograms[i, region, 1, high] += weight * lean * share
    return histograms


@kernel
def _around_circle(angle: float, bins: int) -> tuple[int, int, float]:
    """The two bins that an angle lies between, and the second one's share."""
    place = (angle / (2 * np.pi) + 1) * bins
    return int(place) % bins, (int(place) + 1) % bins, place - int(place)
