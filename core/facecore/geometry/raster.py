"""Drawing surfaces without OpenGL: depth maps for the simulated scanner, and thumbnails."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array, kernel


@dataclass(frozen=True, eq=False)
class Raster:
    """What a camera far out on +z sees. Row 0 is the top."""

    depth: Array  # (height, width): z of the nearest surface, -inf where there is none
    triangle: Array  # (height, width): its index, or -1
    weights: Array  # (height, width, 3): barycentric coordinates in it


@dataclass(frozen=True)
class Window:
    """A square of pixels in the xy plane."""

    centre: tuple[float, float]
    width: float
    pixels: int

    @property
    def pitch(self) -> float:
        return self.width / self.pixels

    def project(self, points: Array) -> Array:
        """Column, row and z of each point. Pixel centres lie on whole numbers."""
        middle = (self.pixels - 1) / 2
        flip = np.array([1 / self.pitch, -1 / self.pitch, 1])
        return np.asarray((points - [*self.centre, 0]) * flip + [middle, middle, 0])

    def centres(self) -> Array:
        """x and y of every pixel, as (row, column, 2)."""
        offsets = (np.arange(self.pixels) - (self.pixels - 1) / 2) * self.pitch
        return np.stack(np.meshgrid(self.centre[0] + offsets, self.centre[1] - offsets), axis=-1)


def rasterise(vertices: Array, triangles: Array, window: Window) -> Raster:
    shape = window.pixels, window.pixels
    raster = Raster(np.full(shape, -np.inf), np.full(shape, -1, np.int32), np.zeros((*shape, 3), np.float32))
    _fill(window.project(vertices), triangles, raster.depth, raster.triangle, raster.weights)
    return raster


@kernel
def _fill(screen: Array, triangles: Array, depth: Array, nearest: Array, weights: Array) -> None:
    height, width = depth.shape
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        ax, ay = screen[a, 0], screen[a, 1]
        bx, by = screen[b, 0] - ax, screen[b, 1] - ay
        cx, cy = screen[c, 0] - ax, screen[c, 1] - ay
        area = bx * cy - by * cx
        left, right = max(ax + min(0.0, bx, cx), 0.0), min(ax + max(0.0, bx, cx), width - 1.0)
        top, bottom = max(ay + min(0.0, by, cy), 0.0), min(ay + max(0.0, by, cy), height - 1.0)
        if area == 0 or left > right or top > bottom:
            continue
        for row in range(int(np.ceil(top)), int(bottom) + 1):
            for column in range(int(np.ceil(left)), int(right) + 1):
                v = ((column - ax) * cy - (row - ay) * cx) / area
                w = (bx * (row - ay) - by * (column - ax)) / area
                u = 1 - v - w
                z = u * screen[a, 2] + v * screen[b, 2] + w * screen[c, 2]
                if min(u, v, w) >= -1e-9 and z > depth[row, column]:
                    depth[row, column], nearest[row, column] = z, t
                    weights[row, column, 0], weights[row, column, 1], weights[row, column, 2] = u, v, w
