"""Drawing one scan with OpenGL."""

import numpy as np
import pyvista as pv
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QWidget
from pyvistaqt import QtInteractor

from facecore.arrays import Array
from facecore.geometry.portrait import CLAY
from faceviewer.viewport.camera import FAR_MM, Camera
from faceviewer.viewport.display import Display, Shading

CURVATURE_LIMIT = 0.12  # per mm
CURVATURE_COLOURS = "#2f6db5", "#f2efe9", "#c8452f"


class Canvas(QtInteractor):
    """It takes no input: the viewport that lies over it does."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, multi_samples=0, auto_update=False, lighting="none")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.add_light(pv.Light(position=(0.45, 0.6, 1), light_type="camera light", intensity=0.72))
        self.add_light(pv.Light(position=(-0.9, -0.1, 0.6), light_type="camera light", intensity=0.26))
        self._mapper = pv.DataSetMapper(pv.Plane(i_size=1e-3, j_size=1e-3))
        self._mapper.scalar_visibility = False
        self._actor = pv.Actor(self._mapper)
        self._actor.prop.interpolation = "gouraud"
        self.renderer.AddActor(self._actor)
        self.renderer.GetActiveCamera().ParallelProjectionOn()
        self._colour_map = pv.LookupTable(cmap=_blend(CURVATURE_COLOURS))
        self._spacing = 0.0

    def draw(self, display: Display | None, mesh: pv.PolyData | None, shading: Shading) -> None:
        self._actor.visibility = bool(mesh and mesh.n_points)
        if display is None or mesh is None or not mesh.n_points:
            return
        coloured, textured = shading.value in mesh.point_data, shading is Shading.TEXTURE and display.texture
        mapper, surface = self._mapper, self._actor.prop
        mapper.SetInputData(mesh)
        mapper.scalar_visibility = coloured and not textured
        mapper.SetScalarModeToUsePointFieldData()
        mapper.SelectColorArray(shading.value)
        mapper.SetLookupTable(self._colour_map)
        mapper.SetScalarRange(-CURVATURE_LIMIT, CURVATURE_LIMIT)
        self._actor.SetTexture(textured or None)
        surface.color = "white" if textured else CLAY / 255
        surface.ambient, surface.diffuse = (0.55, 0.6) if textured or coloured else (0.16, 0.95)
        self._spacing = display.spacing

    def look(self, camera: Camera, size: QPointF) -> None:
        mm_per_pixel = camera.span / max(min(size.x(), size.y()), 1)
        lens = self.renderer.GetActiveCamera()
        lens.SetFocalPoint(*camera.focus)
        lens.SetPosition(*(camera.focus + FAR_MM * camera.axes[2]))
        lens.SetViewUp(*camera.axes[1])
        lens.SetParallelScale(mm_per_pixel * size.y() / 2)
        lens.SetClippingRange(1, 2 * FAR_MM)
        self._actor.prop.point_size = float(
            np.clip(2 * self._spacing / mm_per_pixel * self.devicePixelRatioF(), 1, 64)
        )
        self.update()


def _blend(colours: tuple[str, ...]) -> list[str]:
    stops: Array = np.array([pv.Color(colour).float_rgb for colour in colours])
    places, steps = np.linspace(0, 1, len(stops)), np.linspace(0, 1, 64)
    return [pv.Color(rgb).hex_rgb for rgb in np.column_stack([np.interp(steps, places, c) for c in stops.T])]
