"""The piecewise-affine warp, and the pictures that it samples."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import ConvexHull, Delaunay

from facecore.arrays import Array
from facecore.reconstruct.aam.shapes import as_pairs

CONTRAST_PIXELS = 2.5  # light that changes more slowly than this is taken out
GRAIN_PIXELS = 1.0  # of the frame: finer detail is noise and compression
RIM = 0.1  # the mesh reaches this much beyond the points, or an eye at its edge would be cut in half
FAINTEST = 8.0  # grey levels; fainter contrast is mostly noise, and is not raised further


@dataclass(frozen=True, eq=False)
class Mesh:
    """The pixels inside the mean shape, each tied to the corners of its triangle."""

    radius: float  # of the mean shape, in pixels
    inside: Array  # (height, width)
    outline: Array  # the outermost points, each of which has a twin on the rim
    corners: Array  # (pixels, 3) indices of points, and after them of twins
    shares: Array  # (pixels, 3)

    @classmethod
    def over(cls, mean: Array, radius: float) -> "Mesh":
        outline = ConvexHull(as_pairs(mean)).vertices
        triangulation = Delaunay(as_pairs(_with_rim(mean, outline) * radius))
        axes = map(np.arange, np.floor(triangulation.min_bound), triangulation.max_bound + 1)
        grid = np.dstack(np.meshgrid(*axes))
        triangle = triangulation.find_simplex(grid)
        inside = triangle >= 0
        affine = triangulation.transform[triangle[inside]]
        shares = np.einsum("nij,nj->ni", affine[:, :2], grid[inside] - affine[:, 2])
        return cls(
            radius,
            inside,
            outline,
            triangulation.simplices[triangle[inside]],
            np.c_[shares, 1 - shares.sum(1)],
        )

    def warp(self, points: Array) -> Array:
        """Where each pixel lies, given (..., points)."""
        return np.asarray(np.sum(_with_rim(points, self.outline)[..., self.corners] * self.shares, axis=-1))

    def picture(self, values: Array, outside: float = np.nan) -> Array:
        """Values for each pixel, laid out on the mean shape."""
        picture = np.full((*self.inside.shape, *values.shape[1:]), outside, values.dtype)
        picture[self.inside] = values
        return picture


@dataclass(frozen=True, eq=False)
class Patch:
    """A part of a frame, turned and scaled so that the face has a mesh's size."""

    pixels: Array
    turn: complex  # a place z on it is `turn * z + corner` in the frame
    corner: complex

    @classmethod
    def around(cls, frame: Array, centre: complex, turn: complex, reach: float) -> "Patch":
        side = 2 * int(reach) + 1
        corner = centre - turn * int(reach) * (1 + 1j)
        # Sample finely and then average, or the pixels of a large face would alias.
        fine = int(np.clip(round(abs(turn)), 1, 8))
        step = turn / fine
        start = corner - step * (fine - 1) / 2 * (1 + 1j)
        matrix = np.array([[step.real, -step.imag, start.real], [step.imag, step.real, start.imag]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        pixels = cv2.warpAffine(
            frame, matrix, (side * fine,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        return cls(
            cv2.resize(pixels.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA), turn, corner
        )

    def halved(self) -> "Patch":
        return Patch(cv2.pyrDown(self.pixels), 2 * self.turn, self.corner)

    def contrast(self) -> "Patch":
        """Local contrast, which the light hardly changes, then its slopes along x and y."""
        smooth = cv2.GaussianBlur(self.pixels, (0, 0), GRAIN_PIXELS / abs(self.turn))
        detail = smooth - cv2.GaussianBlur(smooth, (0, 0), CONTRAST_PIXELS)
        detail /= np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), CONTRAST_PIXELS) + FAINTEST**2)
        slopes = (cv2.Sobel(detail, -1, x, 1 - x, ksize=1, scale=0.5) for x in (1, 0))
        return Patch(cv2.merge([detail, *slopes]), self.turn, self.corner)

    def at(self, places: Array) -> Array:
        """The values at these places in the frame."""
        local = (places[None] - self.corner) / self.turn
        x, y = local.real.astype(np.float32), local.imag.astype(np.float32)
        return np.asarray(cv2.remap(self.pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0])


def _with_rim(points: Array, outline: Array) -> Array:
    outer = points[..., outline]
    return np.concatenate([points, outer + RIM * (outer - points.mean(axis=-1, keepdims=True))], axis=-1)


def grey(frame: Array) -> Array:
    return cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
