"""What a camera sees of a mesh."""

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from facecore.arrays import Array
from facecore.geometry.raster import Raster, rasterise
from facecore.reconstruct.portrait.camera import FLIP, Camera
from facecore.reconstruct.portrait.shot import Shot

GRAZING = 0.3  # the cosine below which skin is too steep to be read


def draw(points: Array, triangles: Array, camera: Camera, shot: Shot, pixels: int | None = None) -> Raster:
    """Points in the camera's frame, on the shot's frame."""
    screen = np.column_stack([camera.project(points) * FLIP, points[:, 2]])
    return rasterise(screen, triangles, shot.window(pixels))


def spread(raster: Raster, triangles: Array, values: Array) -> Array:
    """(n, k) values at the vertices, blended at each pixel that the mesh covers."""
    covered = raster.triangle >= 0
    corners = values.astype(np.float32)[triangles[raster.triangle[covered]]]
    return np.asarray(np.einsum("nc,nck->nk", raster.weights[covered], corners))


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
    """(n, k) from a picture of k channels, at columns and rows that need not be whole."""
    layers = np.moveaxis(picture, 2, 0)
    return np.column_stack(
        [map_coordinates(layer, places.T[::-1], np.float32, order=1, mode="nearest") for layer in layers]
    )
