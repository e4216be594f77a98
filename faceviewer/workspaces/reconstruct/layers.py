"""A photograph's fit, ready to draw. Jobs make the layers of each step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.reconstruct.portrait.light import Lamp
from facecore.reconstruct.portrait.meshes import coloured, error_map, textured
from facecore.reconstruct.portrait.pictures import RESIDUAL_RANGE, pictures, relit
from facecore.reconstruct.portrait.scene import Reconstruction, Scene
from facecore.scan import Scan
from faceviewer.shell.plots import Curve
from faceviewer.viewport.display import Display, display_of
from faceviewer.viewport.fields import DIVERGING, ColourScale
from faceviewer.workspaces.reconstruct.picture_view import Picture

TILE_PIXELS, PIXELS, TEXTURE_PIXELS = 128, 512, 768
WIPED = "Fit", "Shape", "Albedo", "Normals", "Residual", "Outliers"
LIGHT, RELIT = "Light", "Relit"
TITLES = *WIPED, LIGHT, RELIT
SCALES = {
    "Residual": ColourScale(
        "Photograph − fit, log brightness", -RESIDUAL_RANGE, RESIDUAL_RANGE, DIVERGING, ("darker", "lighter")
    ),
    "Outliers": ColourScale("Weight of a pixel", 0, 1, ("black", "white"), ("ignored", "counts")),
}
CAPTIONS = {
    "Normals": "Normals: red right, green up, blue out",
    LIGHT: "A white ball in the photograph's light",
    RELIT: "From the front, and lit anew",
}
ERROR = ColourScale("From the true scan, mm; grey: no scan", -4, 4, ends=("behind", "in front"))
STROKES = [
    ("", ()),
    ("#e08a1e", (4, 2)),
    ("#2aa876", (1, 1.5)),
    ("#d1569a", (6, 2, 1, 2)),
    ("#9a7be0", (2, 2)),
    ("#8a93a3", (8, 3)),
]


@dataclass(frozen=True, eq=False)
class Layers:
    scene: Scene
    display: Display
    errors: Array | None  # in mm, for each vertex

    @classmethod
    def of(cls, fit: Reconstruction, step: int, truth: Scan | None, *, painted: bool) -> "Layers":
        """Only the answer gets a texture, which takes longer than colours at the vertices."""
        scene = fit.scene(step)
        mesh = Scan(scene.vertices, scene.triangles)
        if painted:
            side = min(len(scene.shot.pixels), TEXTURE_PIXELS)  # the photograph has no more detail
            mesh = textured(scene, side) if step == len(fit.stages) - 1 else coloured(scene)
        return cls(scene, display_of(mesh), error_map(scene, truth) if truth else None)

    def pictures(self, chosen: str, lamp: Lamp) -> dict[str, Picture]:
        """Only the chosen one is larger than its tile. Those of `WIPED` lie on the photograph."""
        scene, (left, top, right, _) = self.scene, self.scene.shot.box
        drawn = pictures(scene, TILE_PIXELS) | pictures(scene, PIXELS, [chosen.lower()])
        drawn[RELIT.lower()] = relit(scene, lamp, pixels=PIXELS if chosen == RELIT else TILE_PIXELS)
        return {title: Picture.of(drawn[title.lower()], (left, top), right - left) for title in TITLES}

    @property
    def camera_words(self) -> str:
        camera = self.scene.camera
        lens = f"Focal length {camera.focal:,.0f} px" if np.isfinite(camera.focal) else "A distant camera"
        return f"{pose_words(*np.degrees(camera.parameters[:3]))}.\n{lens}."


def cost_curves(costs: Sequence[Mapping[str, float]]) -> list[Curve]:
    """For a logarithmic plot."""
    return [
        Curve(np.arange(len(costs)), np.array([each[term] for each in costs]).clip(1), term, *stroke)
        for term, stroke in zip(costs[0], STROKES)
    ]


def pose_words(yaw: float, pitch: float, roll: float) -> str:
    return f"Yaw {round(yaw)}°, pitch {round(pitch)}°, roll {round(roll)}°".replace("-", "−")
