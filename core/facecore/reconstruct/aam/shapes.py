"""The 2D shape model of equation 18. Points are x + iy, so that a similarity is a product and a sum."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from facecore.arrays import Array
from facecore.training.pca import principal_axes

MOST_MODES = 20
WAVES, WAVE_SPREAD = 4, 0.008  # smooth bends that the marked frames may not show; in radii of the face
MARKING_ERROR = 0.01  # in radii


@dataclass(frozen=True, eq=False)
class Placement:
    """The points are `turn * (mean + weights @ modes) + shift`."""

    turn: complex  # with the scale
    shift: complex
    weights: Array


@dataclass(frozen=True, eq=False)
class ShapeSpace:
    mean: Array  # (points,) centred, with a radius of 1
    modes: Array  # (modes, points), each as long as one standard deviation

    def shape(self, weights: Array) -> Array:
        return np.asarray(self.mean + weights @ self.modes)

    def points(self, placement: Placement) -> Array:
        return placement.turn * self.shape(placement.weights) + placement.shift

    def place(self, points: Array) -> Placement:
        """The likeliest placement for these points, of which some may be NaN."""
        seen, weights = np.isfinite(points), np.zeros(len(self.modes))
        modes = self.modes[:, seen]
        normal = (modes.conj() @ modes.T).real + MARKING_ERROR**2 * np.eye(len(modes))
        for _ in range(1 if seen.all() else 10):
            turn, shift = similarity(self.shape(weights)[seen], points[seen])
            weights = np.linalg.solve(
                normal, (modes.conj() @ ((points - shift) / turn - self.mean)[seen]).real
            )
        return Placement(turn, shift, weights)


def as_complex(pairs: Array) -> Array:
    return np.asarray(pairs[..., 0] + 1j * pairs[..., 1])


def as_pairs(points: Array) -> Array:
    return np.stack([points.real, points.imag], axis=-1)


def similarity(source: Array, target: Array) -> tuple[complex, complex]:
    """The turn and the shift that best take one set of points to the other."""
    centred = source - source.mean()
    turn = complex(np.vdot(centred, target) / np.vdot(centred, centred))
    return turn, complex(target.mean() - turn * source.mean())


def aligned(shapes: Array) -> Array:
    """Procrustes analysis of (shapes, points), which may hold NaN. Their mean has a radius of 1."""
    seen = np.isfinite(shapes)
    mean = shapes[seen.sum(axis=1).argmax()]
    for _ in range(5):
        mean = (mean - np.nanmean(mean)) / np.nanstd(mean)
        shared = seen & np.isfinite(mean)
        turns, shifts = np.transpose([similarity(mean[both], s[both]) for s, both in zip(shapes, shared)])
        moved = (shapes - shifts[:, None]) / turns[:, None]
        mean = np.nanmean(moved, axis=0)
    return np.asarray((moved - mean.mean()) / mean.std())


def learn_shapes(shapes: Array) -> ShapeSpace:
    """From (shapes, points) with no gaps."""
    shapes = aligned(shapes)
    mean = shapes.mean(axis=0)
    changes = np.vstack([(shapes - mean) / np.sqrt(len(shapes)), _bends(mean)])
    rigid = np.stack([np.ones(len(mean)), mean]) / np.sqrt(len(mean))
    changes -= changes @ rigid.conj().T @ rigid
    return ShapeSpace(mean, principal_axes(changes.view(float))[0][:MOST_MODES] @ changes)


def completed(shapes: Array) -> Array:
    """With each missing point where the other shapes, and the rest of its own, would have it."""
    seen = np.isfinite(shapes)
    if seen.all():
        return shapes
    mean, full = np.nanmean(aligned(shapes), axis=0), shapes.copy()
    for attempt, index in product(range(3), np.flatnonzero(~seen.all(axis=1))):
        space = learn_shapes(np.delete(full, index, axis=0) if attempt else mean[None])
        full[index] = np.where(seen[index], shapes[index], space.points(space.place(shapes[index])))
    return full


def _bends(mean: Array) -> Array:
    """Cosine waves across the face, along x and along y. The shorter they are, the weaker."""
    across, down = (np.pi * (axis - axis.min()) / (np.ptp(axis) or 1) for axis in (mean.real, mean.imag))
    orders = [order for order in product(range(WAVES), repeat=2) if any(order)]
    waves = np.array([np.cos(i * across) * np.cos(j * down) / np.hypot(i, j) for i, j in orders])
    return np.asarray(WAVE_SPREAD * np.vstack([waves, 1j * waves]))
