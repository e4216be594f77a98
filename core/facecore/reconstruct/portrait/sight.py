"""What a camera sees of a mesh."""

import cv2
import numpy as np
from scipy import sparse

from facecore.arrays import Array
from facecore.geometry.raster import Raster, rasterise
from facecore.reconstruct.portrait.camera import FLIP, Camera
from facecore.reconstruct.portrait.shot import Shot

GRAZING = 0.3  # the cosine below which skin is too steep to be read
ROW = 1024  # OpenCV wants places as a picture, with sides below 32,767


def draw(points: Array, triangles: Array, camera: Camera, shot: Shot, pixels: int | None = None) -> Raster:
    """Points in the camera's frame, on the shot's frame."""
    screen = np.column_stack([camera.project(points) * FLIP, points[:, 2]])
    return rasterise(screen, triangles, shot.window(pixels))


def spread(raster: Raster, triangles: Array, values: Array) -> Array:
    """(n, k) values at the vertices, blended at each pixel that the mesh covers."""
    covered = raster.triangle >= 0
    corners, weights = triangles.take(raster.triangle[covered], axis=0), raster.weights[covered]
    rows = weights.ravel(), corners.ravel(), np.arange(0, corners.size + 1, 3)
    return np.asarray(sparse.csr_array(rows, (len(corners), len(values))) @ values.astype(np.float32))


def facing_lens(points: Array, normals: Array, drawn: Raster, camera: Camera, shot: Shot) -> Array:
    """For each vertex, the cosine of its angle to the lens; zero if it is hidden, or nearly so."""
    places = camera.project(points)
    facing = np.einsum("nk,nk->n", normals, camera.towards_lens(points))
    pixels = len(drawn.depth)
    column, row = shot.in_frame(places, pixels).round().clip(0, pixels - 1).astype(int).T
    clear = (
        np.asarray(cv2.dilate(drawn.depth, np.ones((3, 3), np.uint8)))[row, column] - points[:, 2]
    ) * facing < 3
    return np.asarray(facing * (clear & (facing > GRAZING) & shot.shows(places)))


def sample(picture: Array, places: Array) -> Array:
    """(n, k) from a picture of up to four channels, at columns and rows that need not be whole."""
    grid = np.zeros((len(places) // ROW + 1, ROW, 2), np.float32)
    grid.reshape(-1, 2)[: len(places)] = places
    source, (x, y) = picture.astype(np.float32, copy=False), cv2.split(grid)
    found = cv2.remap(source, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(found.reshape(-1, picture.shape[2])[: len(places)])
