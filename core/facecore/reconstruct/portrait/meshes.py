"""A scene as an ordinary scan, and its error against a true one."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import distance_transform_edt

from facecore.arrays import Array
from facecore.geometry.cloud import Cloud
from facecore.geometry.icp import Fate, IcpSettings, register
from facecore.geometry.raster import Window, rasterise
from facecore.reconstruct.portrait.light import encoded
from facecore.reconstruct.portrait.pictures import photographed_at
from facecore.reconstruct.portrait.scene import Scene
from facecore.scan import Scan, Texture

MIDDLE_OF_HEAD = np.array([0, 10.0, -130])


def coloured(scene: Scene) -> Scan:
    """With the photograph's colours at its vertices."""
    return Scan(scene.vertices, scene.triangles, encoded(scene.photographed(scene.surface)))


def textured(scene: Scene, pixels: int = 1024) -> Scan:
    """With a picture too: the face unwrapped about the middle of the head, and nothing of the background."""
    x, y, z = (scene.vertices - MIDDLE_OF_HEAD).T
    angles = np.column_stack([np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))])
    uv = 0.01 + 0.98 * (angles - angles.min(axis=0)) / np.ptp(angles, axis=0)
    unwrapped = np.column_stack([uv, np.sqrt(x * x + y * y + z * z)])
    raster = rasterise(unwrapped, scene.triangles, Window((0.5, 0.5), 1, pixels))
    picture, covered = np.zeros((pixels, pixels, 3), np.uint8), raster.triangle >= 0
    picture[covered] = encoded(photographed_at(scene, raster))
    # Viewers blend across the border of the face, so its colours go on beyond it.
    rows, columns = np.asarray(distance_transform_edt(~covered, return_distances=False, return_indices=True))
    return replace(coloured(scene), texture=Texture(picture[rows, columns], uv[scene.triangles]))


def error_map(scene: Scene, truth: Scan) -> Array:
    """For each vertex, the mm by which it stands out from a true scan that is upright and in mm.

    Pose and size are fitted first, as a photograph tells neither. NaN where nothing was scanned.
    """
    settings = IcpSettings(first_tolerance_mm=6, last_tolerance_mm=3, scale=True)
    fit = register(Scan(scene.vertices, scene.triangles), truth, np.eye(4), settings, signed=True)
    pairs = fit.pairs_for(Cloud(scene.vertices, scene.normals), fit.pose)
    return np.where(np.isin(pairs.fates, (Fate.USED, Fate.OUTLIER)) & (pairs.cosines > 0), pairs.gaps, np.nan)
