"""A frame at each key point, and histograms of the surface in nine circles on its tangent plane."""

import numpy as np

from facecore.arrays import Array, kernel
from facecore.geometry.cloud import Cloud
from facecore.geometry.neighbourhoods import Neighbourhoods
from facecore.geometry.normals import tangents

DIRECTIONS, RIVAL_PEAK = 36, 0.8
CIRCLES, BINS = 9, 8
# Lengths in units of a key point's reach, which grows with its scale.
ORIENTATION_RADIUS, CIRCLE_DISTANCE, CIRCLE_RADIUS = 0.6, 0.6, 0.5
EXTENT = CIRCLE_DISTANCE + CIRCLE_RADIUS
_COMPASS = np.arange(CIRCLES - 1) * 2 * np.pi / (CIRCLES - 1)
CENTRES = CIRCLE_DISTANCE * np.vstack([[0, 0], np.column_stack([np.cos(_COMPASS), np.sin(_COMPASS)])])


def canonical_frames(
    keys: Cloud, radius: float, surface: Cloud, areas: Array, around: Neighbourhoods
) -> tuple[Array, Array]:
    """Whose each frame is, and a frame for each direction in which many normals near a key point lean.

    A frame's rows are that direction, the tangent across it, and the normal.
    """
    planes = np.stack(tangents(keys.normals), axis=1)
    votes = _leanings(keys.points, planes, radius, surface.points, surface.normals, areas, *around)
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
    keys: Array,
    planes: Array,
    radius: float,
    points: Array,
    normals: Array,
    areas: Array,
    starts: Array,
    members: Array,
) -> Array:
    votes = np.zeros((len(keys), DIRECTIONS))
    for i in range(len(keys)):
        for j in members[starts[i] : starts[i + 1]]:
            u = v = squared = 0.0
            for axis in range(3):
                u, v = u + normals[j, axis] * planes[i, 0, axis], v + normals[j, axis] * planes[i, 1, axis]
                squared += (points[j, axis] - keys[i, axis]) ** 2
            if squared < radius**2:
                low, high, share = _around_circle(np.arctan2(v, u), DIRECTIONS)
                weight = areas[j] * np.sqrt(u * u + v * v) * (1 - squared / radius**2) ** 2
                votes[i, low] += weight * (1 - share)
                votes[i, high] += weight * share
    return votes


@kernel
def daisy_histograms(
    keys: Array,
    owners: Array,
    frames: Array,
    reach: float,
    points: Array,
    areas: Array,
    shape_index: Array,
    vectors: Array,
    starts: Array,
    members: Array,
) -> Array:
    """(frames, circles, 1 + k, bins): of the shape index, then of the direction of each of k vector fields.

    `vectors` is (points, k, 3); each counts by the length of its shadow on the tangent plane. `starts` and
    `members` are the neighbourhoods of `keys`.
    """
    kinds = 1 + vectors.shape[1]
    histograms, votes = np.zeros((len(frames), CIRCLES, kinds * BINS)), np.empty(kinds * BINS)
    for i, key in enumerate(owners):
        for j in members[starts[key] : starts[key + 1]]:
            votes[:] = 0
            shape = (shape_index[j] + 1) / 2 * (BINS - 1)
            below = min(int(shape), BINS - 2)
            votes[below], votes[below + 1] = below + 1 - shape, shape - below
            for k in range(kinds - 1):
                u = v = 0.0
                for axis in range(3):
                    u += vectors[j, k, axis] * frames[i, 0, axis]
                    v += vectors[j, k, axis] * frames[i, 1, axis]
                low, high, share = _around_circle(np.arctan2(v, u), BINS)
                length = np.sqrt(u * u + v * v)
                votes[(k + 1) * BINS + low], votes[(k + 1) * BINS + high] = (
                    length * (1 - share),
                    length * share,
                )
            x = y = 0.0
            for axis in range(3):
                offset = (points[j, axis] - keys[key, axis]) / reach
                x, y = x + offset * frames[i, 0, axis], y + offset * frames[i, 1, axis]
            for circle in range(CIRCLES):
                squared = (x - CENTRES[circle, 0]) ** 2 + (y - CENTRES[circle, 1]) ** 2
                weight = areas[j] * (1 - squared / CIRCLE_RADIUS**2)
                if weight > 0:
                    for b in range(len(votes)):
                        histograms[i, circle, b] += weight * votes[b]
    return histograms.reshape(len(frames), CIRCLES, kinds, BINS)


@kernel
def _around_circle(angle: float, bins: int) -> tuple[int, int, float]:
    """The two bins that an angle lies between, and the second one's share."""
    place = (angle / (2 * np.pi) + 1) * bins
    return int(place) % bins, (int(place) + 1) % bins, place - int(place)
