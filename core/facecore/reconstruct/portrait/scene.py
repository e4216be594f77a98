"""What both ways of reconstructing give: a scene for each of their steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from facecore.arrays import Array
from facecore.geometry.normals import vertex_normals
from facecore.memo import lazy
from facecore.reconstruct.portrait.camera import Camera
from facecore.reconstruct.portrait.light import Light, linear
from facecore.reconstruct.portrait.shot import Shot
from facecore.reconstruct.portrait.sight import GRAZING, draw, facing_lens, sample

FADE = 0.15  # the range of cosines over which the photograph gives way to the model's own colour


@dataclass(frozen=True, eq=False)
class Scene:
    """A face as one photograph shows it. The face is upright, and in mm at the size of an average one."""

    shot: Shot
    camera: Camera
    light: Light
    vertices: Array
    triangles: Array
    albedo: Array  # (n, 3) linear red, green and blue
    inlying: Array  # (n,): near 0 where the photograph shows something else, such as hair or glasses
    landmarks: Mapping[str, Array]  # the 26 and the 68

    @lazy
    def normals(self) -> Array:
        return vertex_normals(self.vertices, self.triangles)

    @lazy
    def shading(self) -> Array:
        """(n, 3): the light that reaches each vertex."""
        return self.light.on(self.camera.turned(self.normals))

    @lazy
    def in_sight(self) -> Array:
        """(n,) from 0 to 1: how far the photograph can be believed about each vertex."""
        points, normals = map(self.camera.turned, (self.vertices, self.normals))
        drawn = draw(points, self.triangles, self.camera, self.shot, 256)
        facing = facing_lens(points, normals, drawn, self.camera, self.shot)
        # Where the skin turns away, an outlier is likely to be the background.
        sure = np.where(facing < GRAZING + 2 * FADE, (4 * self.inlying).clip(0, 1), 1)
        return np.asarray(sure * ((facing - GRAZING) / FADE).clip(0, 1))

    @lazy
    def surface(self) -> Array:
        """(n, 7): all that `photographed` needs of each vertex."""
        return np.column_stack([self.vertices, self.in_sight, self.albedo * self.shading])

    def photographed(self, surface: Array) -> Array:
        """Linear colours for rows of `surface`, or blends of them: the model's own where it is hidden."""
        places, in_sight, modelled = np.split(surface, [3, 4], axis=1)
        seen = linear(sample(self.shot.pixels, self.shot.in_frame(self.pixels_of(places))))
        return np.asarray(in_sight * seen + (1 - in_sight) * modelled)

    def pixels_of(self, places: Array) -> Array:
        """Where upright places fall in the whole photograph."""
        return self.camera.project(self.camera.turned(places))


class Reconstruction(Protocol):
    @property
    def shots(self) -> Sequence[Shot]: ...

    @property
    def stages(self) -> Sequence[str]:
        """What each step fitted. The first is the start, and the last the answer."""

    def costs(self, step: int = -1) -> dict[str, float]:
        """Each term of the cost after a step, weighted as at the end, so that steps can be compared."""

    def scene(self, step: int = -1, shot: int = 0) -> Scene: ...
