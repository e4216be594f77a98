"""The outermost surface around the +z axis, as a picture of distances from a point behind it.

A picture has no topology to go wrong, so clouds and untidy meshes all come out alike. Rays that fan out
from inside meet steep sides better than parallel ones do, and a plane through the z axis is still a
straight line in the picture.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import Delaunay, QhullError

from facecore.arrays import Array, frozen
from facecore.geometry.cloud import Cloud
from facecore.geometry.normals import unit_vectors
from facecore.geometry.raster import Window, rasterise
from facecore.geometry.transforms import transform
from facecore.geometry.triangles import grid_mesh
from facecore.geometry.voxels import Voxels
from facecore.memo import lazy
from facecore.scan import Scan

DEPTH_MM = 100.0  # of the centre, behind the origin
CENTRE = np.array([0, 0, -DEPTH_MM])
WINDOW = Window((0, 0), 180.0, 150)
SHAPE = WINDOW.pixels, WINDOW.pixels
REACH_MM, AHEAD_MM = 115.0, 12.0  # what lies farther from the origin, or farther in front of it, is left out
CLOUD_MM = 1.5
PIT_PIXELS, PIT_MM = (9, 9), 3.0  # a point in a pit narrower and deeper than this belongs to an inner layer
HOLE_SIDES = 3.5  # a triangle through a cloud spans a hole if it is this many times as long as most


def flattened(points: Array) -> Array:
    """Place in the window, by Lambert's equal-area projection, and distance from the centre."""
    x, y, z = (points - CENTRE).T
    ranges = np.sqrt(x * x + y * y + z * z)
    stretch = DEPTH_MM * np.sqrt(2 / (ranges * (ranges + z)))
    return np.column_stack([x * stretch, y * stretch, ranges])


def rays(places: Array) -> Array:
    """Unit vectors from the centre, for (..., 2) places in the window."""
    squared = np.sum(places**2, axis=-1, keepdims=True) / DEPTH_MM**2
    return np.concatenate([places / DEPTH_MM * np.sqrt(1 - squared / 4), 1 - squared / 2], axis=-1)


_RAYS = frozen(rays(WINDOW.centres()))


@dataclass(frozen=True, eq=False)
class Relief:
    ranges: Array  # (rows, columns) float32: mm from the centre, NaN where there is no surface
    filled: Array  # (rows, columns): whether the surface was made up, to close a hole
    roughness: Array  # (rows, columns) float16: how many mm smoothing moved the surface

    @classmethod
    def of(cls, scan: Scan) -> "Relief":
        """Of a scan in mm."""
        vertices, depths = scan.vertices, scan.vertices[:, 2]
        near = np.einsum("ij,ij->i", vertices, vertices) < REACH_MM**2
        near &= (depths > -0.9 * DEPTH_MM) & (depths < AHEAD_MM)
        if scan.is_cloud:
            flat, triangles = _triangulated(vertices[near])
        else:
            first, second, third = near[scan.triangles.T]
            flat = flattened(np.where(near[:, None], vertices, 0))
            triangles = scan.triangles.compress(first & second & third, axis=0)
        ranges = rasterise(flat, triangles, WINDOW).depth
        return cls(_blanked(ranges), np.zeros(SHAPE, bool), np.zeros(SHAPE, np.float16))

    @lazy
    def seen(self) -> Array:
        return np.asarray(np.isfinite(self.ranges))

    @lazy
    def points(self) -> Array:
        """(rows, columns, 3)."""
        return np.asarray(CENTRE + _RAYS * self.ranges[..., None])

    @lazy
    def mesh(self) -> Scan | None:
        """Its vertices are the `seen` pixels, in order."""
        return grid_mesh(self.points)

    def cloud(self, stride: int) -> Cloud:
        """Every `stride`-th row and column, without the rim and the filled holes."""
        every = np.s_[::stride, ::stride]
        points = CENTRE + _RAYS[every] * np.where(self.filled[every], np.nan, self.ranges[every])[..., None]
        normals = np.cross(*np.gradient(points, axis=(0, 1)))
        kept = np.isfinite(normals[..., 0] + points[..., 0])
        return Cloud(points[kept], unit_vectors(normals[kept]))

    def moved(self, matrix: Array) -> "Relief":
        """After a small turn, shift or change of size."""
        if self.mesh is None:
            return self
        triangles = self.mesh.triangles
        raster = rasterise(flattened(transform(matrix, self.mesh.vertices)), triangles, WINDOW)
        sources = np.flatnonzero(self.seen)[triangles[:, 0]][raster.triangle]
        return Relief(_blanked(raster.depth), self.filled.take(sources), self.roughness.take(sources))

    def mirrored(self) -> "Relief":
        """In the plane x = 0."""
        return Relief(*(np.fliplr(layer).copy() for layer in (self.ranges, self.filled, self.roughness)))

    def at(self, places: Array) -> tuple[Array, Array, Array]:
        """Points, `filled` and `roughness` at (..., 2) places in the window."""
        pixels = WINDOW.project(np.insert(places, 2, 0, axis=-1))
        rows, columns = pixels[..., 1], pixels[..., 0]
        ranges = ndimage.map_coordinates(self.ranges, [rows, columns], order=1, cval=np.nan)
        nearest = np.rint(rows).astype(int), np.rint(columns).astype(int)
        return CENTRE + rays(places) * ranges[..., None], self.filled[nearest], self.roughness[nearest]


def _blanked(depth: Array) -> Array:
    return np.where(np.isfinite(depth), depth, np.nan).astype(np.float32)


def _triangulated(points: Array) -> tuple[Array, Array]:
    """A cloud's outer layer, flattened, with triangles wherever its points are close together."""
    nothing = np.zeros((0, 3)), np.zeros((0, 3), np.int32)
    if len(points) < 4:
        return nothing
    flat = _outer_layer(flattened(Voxels(points, CLOUD_MM).means))
    try:
        triangles = Delaunay(flat[:, :2]).simplices
    except (QhullError, ValueError):  # too few points, or all in a line
        return nothing
    corners = flat[triangles, :2]
    longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
    return flat, triangles[longest < HOLE_SIDES * np.median(longest)]


def _outer_layer(flat: Array) -> Array:
    """The flattened points in the window, but for eyeballs and the like that show between the others."""
    pixels = np.rint(WINDOW.project(flat)[:, 1::-1]).astype(int)
    inside = ((pixels >= 0) & (pixels < WINDOW.pixels)).all(axis=1)
    flat, cells = flat[inside], tuple(pixels[inside].T)
    outermost = np.zeros(SHAPE)
    np.maximum.at(outermost, cells, flat[:, 2])
    return np.asarray(flat[flat[:, 2] > ndimage.grey_closing(outermost, PIT_PIXELS)[cells] - PIT_MM])
