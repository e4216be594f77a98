"""How a scan's points lie on the deformed skin, and the linear equations that follow."""

from dataclasses import dataclass, field, replace

import numpy as np

from facecore.arrays import Array, inlined, kernel
from facecore.model.skin import Skin

POSE = 7  # turn, shift and growth come before the modes in every vector of parameters
LEAST_WEIGHT = 0.02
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


def touch(
    skin: Skin, surface: Array, pose: Array, points: Array, nearest: Array, tolerance: float
) -> Contact:
    """Each scan point belongs to the sample under it, so holes and borders pull on nothing.

    `pose` takes the points to the model's frame. `nearest` holds a guess for each, and is improved in place.
    """
    sampling = skin.neighbours, skin.tangents, float(skin.spacing)
    return Contact(surface, *_touch(surface, *sampling, pose, points, nearest, float(tolerance)))


def without_rims(skin: Skin, contact: Contact) -> Contact:
    """A hand or a lock of hair comes down to the skin at its rim, and passes for skin there."""
    return replace(contact, inlying=_off_rims(contact.inlying, contact.seen, contact.gaps, skin.neighbours))


def normals_of(skin: Skin, surface: Array) -> Array:
    return _normals(surface, skin.neighbours, skin.tangents)


def normal_equations(skin: Skin, contact: Contact, noise: float) -> tuple[Array, Array]:
    """The data's precision matrix and gradient over the pose and the modes."""
    rows = _rows(
        contact.points, contact.normals, contact.gaps, contact.inlying, skin.trust, skin.modes, float(noise)
    )
    products = rows.T @ rows
    return products[:-1, :-1].astype(float), products[-1, :-1].astype(float)


@kernel
def _touch(
    surface: Array,
    neighbours: Array,
    tangents: Array,
    spacing: float,
    pose: Array,
    points: Array,
    nearest: Array,
    tolerance: float,
) -> tuple[Array, Array, Array, Array, Array, Array]:
    """In one call, since each return to Python may have to wait for another thread."""
    normals = _normals(surface, neighbours, tangents)
    partners, heights = _settle(pose, points, nearest, surface, normals, neighbours, spacing)
    gaps, inlying, seen = _average(partners, heights, neighbours, tolerance)
    return normals, gaps, inlying, seen, partners, heights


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


@inlined
def _settle(
    pose: Array,
    points: Array,
    nearest: Array,
    surface: Array,
    normals: Array,
    neighbours: Array,
    spacing: float,
) -> tuple[Array, Array]:
    """Walk each point from sample to neighbouring sample until none is closer."""
    partners, heights = np.empty(len(points), np.int32), np.zeros(len(points))
    for i in range(len(points)):
        u, v, w = points[i, 0], points[i, 1], points[i, 2]
        x = pose[0, 0] * u + pose[0, 1] * v + pose[0, 2] * w + pose[0, 3]
        y = pose[1, 0] * u + pose[1, 1] * v + pose[1, 2] * w + pose[1, 3]
        z = pose[2, 0] * u + pose[2, 1] * v + pose[2, 2] * w + pose[2, 3]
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
        x, y, z = x - surface[best, 0], y - surface[best, 1], z - surface[best, 2]
        heights[i] = x * normals[best, 0] + y * normals[best, 1] + z * normals[best, 2]
        if least < spacing**2 + 1.3 * heights[i] ** 2:
            partners[i] = best
    return partners, heights


@inlined
def _average(
    partners: Array, heights: Array, neighbours: Array, tolerance: float
) -> tuple[Array, Array, Array]:
    samples = len(neighbours)
    gaps, weights, counts = np.zeros(samples), np.zeros(samples), np.zeros(samples)
    for i in range(len(partners)):
        if partners[i] >= 0:
            weight = 1 / (1 + (heights[i] / tolerance) ** 4)
            gaps[partners[i]] += weight * heights[i]
            weights[partners[i]] += weight
            # An inner layer, such as the lining of the mouth, does not speak against the skin over it.
            counts[partners[i]] += heights[i] > -2 * tolerance
    inlying, seen = np.zeros(samples), np.empty(samples, np.bool_)
    for i in range(samples):
        seen[i] = weights[i] > 0
        counts[i] = max(counts[i], weights[i], seen[i])
    for i in range(samples):
        if seen[i]:
            # Hands and hair cover patches, so a sample among outliers is doubted too.
            near_weight, near_count = weights[i], counts[i]
            for j in neighbours[i]:
                near_weight, near_count = near_weight + weights[j], near_count + counts[j]
            gaps[i] /= weights[i]
            inlying[i] = weights[i] / counts[i] * near_weight / near_count
    return gaps, inlying, seen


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
def _rows(
    surface: Array, normals: Array, gaps: Array, inlying: Array, trust: Array, modes: Array, noise: float
) -> Array:
    """For each sample that counts, how far each parameter lifts it, and last how far it should rise."""
    rows, used = np.empty((len(surface), POSE + modes.shape[2] + 1), np.float32), 0
    for i in range(len(surface)):
        if inlying[i] * trust[i] <= LEAST_WEIGHT:
            continue
        row, scale, used = rows[used], np.sqrt(inlying[i] * trust[i]) / noise, used + 1
        x, y, z = surface[i, 0], surface[i, 1], surface[i, 2]
        u, v, w = normals[i, 0] * scale, normals[i, 1] * scale, normals[i, 2] * scale
        row[0], row[1], row[2] = y * w - z * v, z * u - x * w, x * v - y * u
        row[3], row[4], row[5], row[6] = u, v, w, x * u + y * v + z * w
        row[-1] = gaps[i] * scale
        a, b, c, lifts, mode = np.float32(u), np.float32(v), np.float32(w), row[POSE:], modes[i]
        for k in range(modes.shape[2]):
            lifts[k] = a * mode[0, k] + b * mode[1, k] + c * mode[2, k]
    return rows[:used]
