"""How a scan's points lie on the deformed skin, and the linear equations that follow."""

from dataclasses import dataclass, field, replace

import numpy as np

from facecore.arrays import Array, kernel
from facecore.model.skin import Skin

POSE = 7  # turn, shift and growth come before the modes in every vector of parameters
COVERED, RIM_SAMPLES = 0.3, 2  # the inlier weight below which skin is covered, and the width of the rim


@dataclass(frozen=True, eq=False)
class Contact:
    points: Array  # (samples, 3): the deformed skin
    normals: Array  # (samples, 3)
    gaps: Array  # (samples,): the height of the scan above each, in mm
    inlying: Array  # (samples,): from 0 (unseen or covered) to 1
    seen: Array  # (samples,): False over a hole, and beyond the scan's border
    partners: Array = field(default_factory=lambda: np.empty(0, int))  # the sample under each point, or -1
    heights: Array = field(default_factory=lambda: np.empty(0))  # of each scan point above that sample, in mm

    @property
    def inliers(self) -> Array:
        """Which samples have scanned skin on them."""
        return self.inlying > 0.5

    @property
    def residual(self) -> float:
        """The root mean square gap, by the inlier weights."""
        return float(np.sqrt(self.inlying @ self.gaps**2 / max(self.inlying.sum(), 1)))


def touch(skin: Skin, surface: Array, points: Array, nearest: Array, tolerance: float) -> Contact:
    """Each scan point belongs to the sample under it, so holes and borders pull on nothing.

    All is in the model's frame. `nearest` holds a guess for each point, and is improved in place.
    """
    normals = normals_of(skin, surface)
    partners, heights = _settle(points, nearest, surface, normals, skin.neighbours, skin.spacing)
    gaps, inlying = _average(partners, heights, skin.neighbours, tolerance)
    return Contact(surface, normals, gaps, inlying, inlying > 0, partners, heights)


def without_rims(skin: Skin, contact: Contact) -> Contact:
    """A hand or a lock of hair comes down to the skin at its rim, and passes for skin there."""
    return replace(contact, inlying=_off_rims(contact.inlying, contact.seen, contact.gaps, skin.neighbours))


def normals_of(skin: Skin, surface: Array) -> Array:
    return _normals(surface, skin.neighbours, skin.tangents)


def normal_equations(skin: Skin, contact: Contact, noise: float) -> tuple[Array, Array]:
    """The data's precision matrix and gradient over the pose and the modes."""
    weights = contact.inlying * skin.trust
    used = np.flatnonzero(weights > 0.02)
    rows = _rows(used, np.sqrt(weights) / noise, contact.points, contact.normals, contact.gaps, skin.modes)
    products = (rows.T @ rows).astype(np.float64)
    return products[:-1, :-1], products[-1, :-1]


@kernel
def _normals(surface: Array, neighbours: Array, tangents: Array) -> Array:
    normals = np.empty((len(surface), 3))
    for i in range(len(surface)):
        ux = uy = uz = vx = vy = vz = 0.0
        for k in range(neighbours.shape[1]):
            j, u, v = neighbours[i, k], tangents[i, 0, k], tangents[i, 1, k]
            x, y, z = (
                surface[j, 0] - surface[i, 0],
                surface[j, 1] - surface[i, 1],
                surface[j, 2] - surface[i, 2],
            )
            ux, uy, uz, vx, vy, vz = ux + u * x, uy + u * y, uz + u * z, vx + v * x, vy + v * y, vz + v * z
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        length = np.sqrt(x * x + y * y + z * z) + 1e-12
        normals[i, 0], normals[i, 1], normals[i, 2] = x / length, y / length, z / length
    return normals


@kernel
def _settle(
    points: Array, nearest: Array, surface: Array, normals: Array, neighbours: Array, spacing: float
) -> tuple[Array, Array]:
    """Walk each point from sample to neighbouring sample until none is closer."""
    partners, heights = np.empty(len(points), np.int32), np.zeros(len(points))
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        best, left = nearest[i], -1
        partners[i] = -1
        if best < 0:
            continue
        least = (x - surface[best, 0]) ** 2 + (y - surface[best, 1]) ** 2 + (z - surface[best, 2]) ** 2
        while best != left:
            left = best
            for k in range(neighbours.shape[1]):
                j = neighbours[left, k]
                squared = (x - surface[j, 0]) ** 2 + (y - surface[j, 1]) ** 2 + (z - surface[j, 2]) ** 2
                if squared < least:
                    best, least = j, squared
        nearest[i] = best
        for axis in range(3):
            heights[i] += (points[i, axis] - surface[best, axis]) * normals[best, axis]
        if least < spacing**2 + 1.3 * heights[i] ** 2:
            partners[i] = best
    return partners, heights


@kernel
def _average(partners: Array, heights: Array, neighbours: Array, tolerance: float) -> tuple[Array, Array]:
    samples = len(neighbours)
    gaps, weights, counts = np.zeros(samples), np.zeros(samples), np.zeros(samples)
    for i in range(len(partners)):
        if partners[i] >= 0:
            weight = 1 / (1 + (heights[i] / tolerance) ** 4)
            gaps[partners[i]] += weight * heights[i]
            weights[partners[i]] += weight
            counts[partners[i]] += 1
    inlying = np.zeros(samples)
    for i in range(samples):
        if counts[i]:
            # Hands and hair cover patches, so a sample among outliers is doubted too.
            near_weight, near_count = weights[i], counts[i]
            for j in neighbours[i]:
                near_weight, near_count = near_weight + weights[j], near_count + counts[j]
            gaps[i] /= weights[i]
            inlying[i] = weights[i] / counts[i] * near_weight / near_count
    return gaps, inlying


@kernel
def _off_rims(inlying: Array, seen: Array, gaps: Array, neighbours: Array) -> Array:
    covered = np.empty(len(inlying))
    for i in range(len(covered)):
        covered[i] = seen[i] and inlying[i] < COVERED and gaps[i] > 0
    for _ in range(RIM_SAMPLES):
        before, covered = covered, np.zeros(len(covered))
        for i in range(len(covered)):
            for k in range(neighbours.shape[1]):
                covered[i] += 2 / neighbours.shape[1] * before[neighbours[i, k]]
    for i in range(len(covered)):
        covered[i] = inlying[i] * (1 - min(covered[i], 1.0))
    return covered


@kernel
def _rows(used: Array, scales: Array, surface: Array, normals: Array, gaps: Array, modes: Array) -> Array:
    """For each used sample, how far each parameter lifts it, and last how far it should rise."""
    rows = np.empty((len(used), POSE + modes.shape[2] + 1), np.float32)
    for r in range(len(used)):
        i, row = used[r], rows[r]
        x, y, z = surface[i, 0], surface[i, 1], surface[i, 2]
        u, v, w = normals[i, 0] * scales[i], normals[i, 1] * scales[i], normals[i, 2] * scales[i]
        row[0], row[1], row[2] = y * w - z * v, z * u - x * w, x * v - y * u
        row[3], row[4], row[5], row[6] = u, v, w, x * u + y * v + z * w
        row[-1] = gaps[i] * scales[i]
        a, b, c, lifts, mode = np.float32(u), np.float32(v), np.float32(w), row[POSE:], modes[i]
        for k in range(modes.shape[2]):
            lifts[k] = a * mode[0, k] + b * mode[1, k] + c * mode[2, k]
    return rows
