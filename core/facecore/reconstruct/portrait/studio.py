"""Photographs of 3D faces, with their points."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from PIL import Image

from facecore.arrays import Array
from facecore.geometry.normals import vertex_normals
from facecore.geometry.raster import Window, rasterise
from facecore.photo import Photo
from facecore.reconstruct.portrait.camera import FLIP, Camera, X, Y
from facecore.reconstruct.portrait.light import Light, encoded
from facecore.reconstruct.portrait.shot import FRAME_MM, MIDDLE_OF_FACE
from facecore.reconstruct.portrait.sight import spread

PIXELS, BACKDROP = 256, 0.2


@dataclass(frozen=True, eq=False)
class Bust:
    """Upright and in mm."""

    vertices: Array
    triangles: Array
    albedo: Array  # (n, 3) linear
    landmarks: Mapping[str, Array]

    def photographed(self, camera: Camera, light: Light) -> tuple[Photo, dict[str, Array]]:
        points, middle = camera.turned(self.vertices), (PIXELS - 1) / 2
        screen = np.column_stack([camera.project(points) * FLIP, points[:, 2]])
        raster = rasterise(screen, self.triangles, Window((middle, -middle), PIXELS, 2 * PIXELS))
        shading = light.on(vertex_normals(points, self.triangles))
        picture = np.full((*raster.depth.shape, 3), BACKDROP, np.float32)
        picture[raster.triangle >= 0] = spread(raster, self.triangles, self.albedo * shading)
        marked = camera.project(camera.turned(np.array(list(self.landmarks.values()))))
        return Photo(np.asarray(Image.fromarray(encoded(picture)).reduce(2))), dict(
            zip(self.landmarks, marked)
        )


def aimed(yaw: float = 0, pitch: float = 0, roll: float = 0, distance: float = 1000) -> Camera:
    """A camera that has the face in the middle of its picture. Angles are in degrees."""
    centre = np.full(2, (PIXELS - 1) / 2)
    parameters = np.array([*np.radians([yaw, pitch, roll]), *centre, np.log(PIXELS / FRAME_MM), 1 / distance])
    centred = Camera(parameters.copy(), centre)
    parameters[[X, Y]] -= centred.project(centred.turned(MIDDLE_OF_FACE)) - centre
    return Camera(parameters, centre)
