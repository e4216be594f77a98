"""A small picture of a scan, shaded as clay."""

import numpy as np
from scipy.spatial.transform import Rotation

from facecore.arrays import Array
from facecore.geometry.cloud import thin
from facecore.geometry.normals import tangents, unit_vectors, vertex_normals
from facecore.geometry.raster import Window, rasterise
from facecore.geometry.transforms import transform, turning
from facecore.scan import Scan

CLAY = np.array([222, 205, 188])
LIGHT = unit_vectors(np.array([0.35, 0.5, 0.8]))


def clay_picture(scan: Scan, window: Window) -> Array:
    """The view from +z as (pixels, pixels, 4) RGBA bytes, clear where there is no surface."""
    fine = Window(window.centre, window.width, 2 * window.pixels)
    if scan.is_cloud:
        vertices, triangles, normals = _tiles(scan, window.width / 80)
    else:
        vertices, triangles, normals = (
            scan.vertices,
            scan.triangles,
            vertex_normals(scan.vertices, scan.triangles),
        )
    raster = rasterise(vertices, triangles, fine)
    seen = raster.triangle >= 0
    facing = np.einsum("nc,nck->nk", raster.weights[seen], normals[triangles[raster.triangle[seen]]])
    facing = unit_vectors(facing * np.sign(facing[:, 2:]))
    layers = np.zeros((2, *seen.shape))
    layers[0, seen], layers[1, seen] = 0.22 + 0.7 * (facing @ LIGHT).clip(0) + 0.15 * facing[:, 2], 1
    light, cover = (
        layers[:, ::2, ::2] + layers[:, ::2, 1::2] + layers[:, 1::2, ::2] + layers[:, 1::2, 1::2]
    ) / 4
    return (
        np.dstack([(light / cover.clip(0.25))[..., None] * CLAY, 255 * cover]).clip(0, 255).astype(np.uint8)
    )


def head_shot(upright: Scan, size: float, pixels: int) -> Array:
    """From the front or, if only one side of the face was scanned, half turned towards that."""
    points = upright.vertices[:: len(upright.vertices) // 3000 + 1]
    sides = np.sign(points[np.linalg.norm(points, axis=1) < 100 * size, 0])
    lopsided = sides.sum() / max(len(sides), 1)
    turn = turning(
        Rotation.from_euler("y", -45 * np.sign(lopsided) * (abs(lopsided) > 0.7), degrees=True).as_matrix()
    )
    x, y, _ = transform(turn, size * np.array([0, 14, -50]))
    return clay_picture(upright.moved(turn), Window((x, y), 220 * size, pixels))


def whole_view(scan: Scan, pixels: int) -> Window:
    """A window on all of a scan but its stray points."""
    low, high = np.percentile(scan.vertices[:: len(scan.vertices) // 5000 + 1], [1, 99], axis=0)
    x, y, _ = (low + high) / 2
    return Window((x, y), float(1.15 * (high - low).max()) or 1.0, pixels)


def _tiles(scan: Scan, spacing: float) -> tuple[Array, Array, Array]:
    """A cloud as overlapping squares."""
    cloud = thin(scan, 3.0, 3.0 / spacing)
    first, second = tangents(cloud.normals)
    corners = cloud.points[:, None] * spacing / 3 + 1.2 * spacing * np.stack(
        [first, second, -first, -second], axis=1
    )
    triangles = (4 * np.arange(len(cloud))[:, None] + [0, 1, 2, 0, 2, 3]).reshape(-1, 3)
    return corners.reshape(-1, 3), triangles.astype(np.int32), cloud.normals.repeat(4, axis=0)
