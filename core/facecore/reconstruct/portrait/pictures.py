"""A scene as pictures: square RGBA bytes that are clear beside the face, and cover the shot's frame."""

from collections.abc import Callable, Collection
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from facecore.arrays import Array
from facecore.geometry.clay import CLAY, LIGHT
from facecore.geometry.normals import unit_vectors
from facecore.geometry.raster import Raster, Window, rasterise
from facecore.reconstruct.portrait.light import Lamp, Light, encoded, linear, log_opponents
from facecore.reconstruct.portrait.scene import Scene
from facecore.reconstruct.portrait.shot import FRAME_MM, MIDDLE_OF_FACE
from facecore.reconstruct.portrait.sight import draw, spread

STUDIO = Lamp(3 * LIGHT)
RESIDUAL_RANGE = 0.5  # of log brightness: fully blue where the model is this much lighter, and red if darker
_BLUE, _WHITE, _RED = (33, 102, 172), (247, 247, 247), (178, 24, 43)


def pictures(scene: Scene, pixels: int = 512, only: Collection[str] | None = None) -> dict[str, Array]:
    """By title. `light` is a white ball under the scene's light; `outliers` is white where pixels count."""
    raster = draw(scene.camera.turned(scene.vertices), scene.triangles, scene.camera, scene.shot, pixels)
    face, blended = raster.triangle >= 0, partial(spread, raster, scene.triangles)
    normals, albedo = unit_vectors(blended(scene.camera.turned(scene.normals))), blended(scene.albedo)

    def residual() -> Array:
        seen, fit = linear(scene.shot.picture(pixels)[face, :3]), albedo * scene.light.on(normals)
        misfit = (log_opponents(seen) - log_opponents(fit))[:, 0] / RESIDUAL_RANGE
        return np.column_stack([np.interp(misfit, (-1, 0, 1), ramp) for ramp in zip(_BLUE, _WHITE, _RED)])

    painters: dict[str, Callable[[], Array]] = {
        "photograph": lambda: scene.shot.picture(pixels),
        "fit": lambda: _laid_out(face, encoded(albedo * scene.light.on(normals))),
        "shape": lambda: _laid_out(face, encoded(linear(CLAY) * STUDIO.on(normals))),
        "light": lambda: _ball(scene.light, pixels),
        "albedo": lambda: _laid_out(face, encoded(albedo)),
        "normals": lambda: _laid_out(face, 127.5 * (normals + 1)),
        "residual": lambda: _laid_out(face, residual()),
        "outliers": lambda: _laid_out(face, 255 * blended(scene.inlying[:, None])),
    }
    return {title: paint() for title, paint in painters.items() if only is None or title in only}


def relit(
    scene: Scene, light: Light = STUDIO, *, yaw: float = 0, pitch: float = 0, pixels: int = 512
) -> Array:
    """The face from the front, or turned by some degrees, with the photograph's light exchanged."""
    turn = Rotation.from_euler("yx", [yaw, pitch], degrees=True).as_matrix()
    points = (scene.vertices - MIDDLE_OF_FACE) @ turn.T
    raster = rasterise(points, scene.triangles, Window((0, 0), FRAME_MM, pixels))
    normals = unit_vectors(spread(raster, scene.triangles, scene.normals))
    skin = photographed_at(scene, raster) / scene.light.on(scene.camera.turned(normals)).clip(0.05)
    return _laid_out(raster.triangle >= 0, encoded(skin * light.on(normals @ turn.T)))


def photographed_at(scene: Scene, raster: Raster) -> Array:
    """Linear colours for the pixels that the scene's mesh covers in any raster of it."""
    return scene.photographed(spread(raster, scene.triangles, scene.surface))


def _ball(light: Light, pixels: int) -> Array:
    across = Window((0, 0), 2.2, pixels).centres()
    heights = 1 - np.sum(across**2, axis=2)
    inside = heights > 0
    shading = light.on(np.column_stack([across[inside], np.sqrt(heights[inside])]))
    return _laid_out(inside, encoded(shading / shading.max()))


def _laid_out(covered: Array, colours: Array) -> Array:
    picture = np.zeros((*covered.shape, 4), np.uint8)
    picture[covered, :3], picture[covered, 3] = colours.clip(0, 255), 255
    return picture
