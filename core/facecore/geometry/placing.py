"""Trying a small patch of surface at every point of a cloud."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array, kernel
from facecore.geometry.closest import ClosestGrid
from facecore.geometry.cloud import Cloud
from facecore.geometry.icp import Target
from facecore.geometry.neighbourhoods import Neighbourhoods
from facecore.geometry.normals import tangents
from facecore.geometry.transforms import into_frames


@dataclass(frozen=True, eq=False)
class Patch:
    """The part of a surface within `radius` of the origin."""

    target: Target
    radius: float

    @classmethod
    def cut_from(cls, surface: Cloud, radius: float, spacing: float) -> "Patch":
        inside = surface[np.linalg.norm(surface.points, axis=1) < radius + spacing]
        grid = ClosestGrid.around(inside.points, spacing / 2, radius)
        return cls(Target(inside, np.ones(len(inside)), grid, spacing), radius)

    def agreement(self, cloud: Cloud, pose: Array, tolerance: float) -> float:
        """The points that a pose lays on the patch, less those within the radius that miss it.

        A point counts neither way at a gap of `tolerance`. What was not scanned costs nothing.
        """
        members = np.arange(len(cloud), dtype=np.int32)
        return _agreement(cloud.points, cloud.normals, members, pose, self._surface, tolerance)

    def place(
        self, cloud: Cloud, sites: Cloud, holds: Cloud, spins: int, tolerance: float
    ) -> tuple[Array, Array]:
        """For each site, the best agreement and its pose, from the cloud to the patch.

        Each of the `holds`, points of the patch, is laid on the site and spun about their common normal.
        """
        around = Neighbourhoods.within(self.radius, sites.points, cloud.points)
        to_patch = (np.linalg.inv(_to_local(holds))[:, None] @ spins_about_z(spins)).reshape(-1, 4, 4)
        return _best_placings(
            cloud.points, cloud.normals, _to_local(sites), to_patch, self._surface, tolerance, *around
        )

    @property
    def _surface(self) -> "_Surface":
        return self.target.cloud.points, self.target.cloud.normals, self.radius, *self.target.grid


def spins_about_z(count: int) -> Array:
    angles = np.arange(count) * 2 * np.pi / count
    spins = np.tile(np.eye(4), (count, 1, 1))
    spins[:, 0, 0] = spins[:, 1, 1] = np.cos(angles)
    spins[:, 1, 0], spins[:, 0, 1] = np.sin(angles), -np.sin(angles)
    return spins


def _to_local(cloud: Cloud) -> Array:
    """For each point, a transform that takes it to the origin and its normal to z."""
    return into_frames(cloud.points, np.stack([*tangents(cloud.normals), cloud.normals], axis=1))


_Surface = tuple[Array, Array, float, Array, Array, float]


@kernel
def _best_placings(
    points: Array,
    normals: Array,
    to_local: Array,
    to_patch: Array,
    surface: _Surface,
    tolerance: float,
    starts: Array,
    members: Array,
) -> tuple[Array, Array]:
    scores, poses = np.full(len(to_local), -np.inf), np.empty_like(to_local)
    for i in range(len(to_local)):
        for k in range(len(to_patch)):
            pose = to_patch[k] @ to_local[i]
            score = _agreement(points, normals, members[starts[i] : starts[i + 1]], pose, surface, tolerance)
            if score > scores[i]:
                scores[i], poses[i] = score, pose
    return scores, poses


@kernel
def _agreement(
    points: Array, normals: Array, members: Array, pose: Array, surface: _Surface, tolerance: float
) -> float:
    targets, target_normals, radius, nearest, corner, cell = surface
    total = 0.0
    for i in members:
        x, y, z = _turned(pose, points, i)
        x, y, z = x + pose[0, 3], y + pose[1, 3], z + pose[2, 3]
        if x * x + y * y + z * z >= radius**2:
            continue
        j = nearest[int((x - corner[0]) / cell), int((y - corner[1]) / cell), int((z - corner[2]) / cell)]
        u, v, w = _turned(pose, normals, i)
        nx, ny, nz = target_normals[j, 0], target_normals[j, 1], target_normals[j, 2]
        gap = (x - targets[j, 0]) * nx + (y - targets[j, 1]) * ny + (z - targets[j, 2]) * nz
        total += 2 * (u * nx + v * ny + w * nz) ** 2 / (1 + (gap / tolerance) ** 2) - 1
    return total


@kernel
def _turned(pose: Array, vectors: Array, i: int) -> tuple[float, float, float]:
    x, y, z = vectors[i, 0], vectors[i, 1], vectors[i, 2]
    return (
        pose[0, 0] * x + pose[0, 1] * y + pose[0, 2] * z,
        pose[1, 0] * x + pose[1, 1] * y + pose[1, 2] * z,
        pose[2, 0] * x + pose[2, 1] * y + pose[2, 2] * z,
    )
