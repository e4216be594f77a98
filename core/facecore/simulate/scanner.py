"""A range scanner with noise, holes and spikes."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from facecore.arrays import Array
from facecore.geometry.normals import vertex_normals
from facecore.geometry.raster import Window, rasterise
from facecore.geometry.transforms import transform, translation, turning
from facecore.geometry.triangles import grid_triangles, renumbered
from facecore.scan import Scan

HEAD_CENTRE = np.array([0.0, 10, -70])


@dataclass(frozen=True)
class Scanner:
    pitch_mm: float = 1.3
    field_mm: float = 250.0
    noise_mm: float = 0.12
    grazing_degrees: float = 78.0  # skin that is turned farther away returns no light
    holes: int = 0
    spikes: float = 0.0  # share of the points

    def scan(
        self, head: Scan, rng: np.random.Generator, *, yaw: float = 0, pitch: float = 0
    ) -> tuple[Scan, Array]:
        """One view of an upright head, in a random frame, and the 4×4 transform into that frame."""
        view = turning(Rotation.from_euler("yx", [yaw, pitch], degrees=True).as_matrix()) @ translation(
            -HEAD_CENTRE
        )
        vertices = transform(view, head.vertices)
        window = Window((0, 0), self.field_mm, round(self.field_mm / self.pitch_mm))
        raster = rasterise(vertices, head.triangles, window)
        facing = vertex_normals(vertices, head.triangles)[head.triangles[raster.triangle], 2]
        seen = (raster.triangle >= 0) & (facing.mean(axis=2) > np.cos(np.radians(self.grazing_degrees)))
        grid = np.dstack([window.centres(), np.where(seen, raster.depth, 0)])
        for centre in rng.choice(grid[seen], self.holes):
            seen &= np.linalg.norm(grid - centre, axis=2) > rng.uniform(3, 8)

        triangles = grid_triangles(seen)
        jumps = np.ptp(grid[..., 2].ravel()[triangles], axis=1)
        used, triangles = renumbered(triangles[jumps < 6 * self.pitch_mm])
        points = grid.reshape(-1, 3)[used]
        points[:, 2] += rng.normal(0, np.where(rng.random(len(used)) < self.spikes, 6, self.noise_mm))
        frame = translation(rng.uniform(-200, 200, 3)) @ turning(Rotation.random(rng=rng).as_matrix())
        return Scan(transform(frame, points), triangles), frame @ view
