"""Drawing one scan with OpenGL."""

import numpy as np
import pyvista as pv
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QWidget
from pyvistaqt import QtInteractor

from facecore.arrays import Array
from facecore.geometry.clay import CLAY
from faceviewer.viewport.camera import FAR_MM, Camera
from faceviewer.viewport.display import Display, Shading

LIGHTS = ((0.45, 0.6, 1), 0.78), ((-0.9, -0.1, 0.6), 0.3)


class Canvas(QtInteractor):
    """It takes no input: the viewport that lies over it does."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, multi_samples=0, auto_update=False, lighting="none")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        # OpenGL lights a mesh from either side, but not points: for those, each light has a twin behind it.
        self._lights, self._twins = (
            [
                pv.Light(position=side * np.array(at), light_type="camera light", intensity=power)
                for at, power in LIGHTS
            ]
            for side in (1, -1)
        )
        for light in self._lights + self._twins:
            self.add_light(light)
        # A texture belongs to one OpenGL context, so each canvas has its own.
        self._texture = pv.Texture(np.zeros((1, 1, 3), np.uint8), interpolate=True)
        # The full surface keeps its own mapper, or OpenGL would be sent all of it again after each turn.
        self._full, self._light = (pv.DataSetMapper(pv.Sphere(radius=1e-3)) for _ in range(2))
        self._full.scalar_visibility = False
        self._actor = pv.Actor(self._full)
        self._actor.prop.interpolation = "gouraud"
        self._actor.prop.ambient = 0.17
        for twin in self._twins:
            twin.on = False
        self._ghost = pv.Actor(pv.DataSetMapper(pv.PolyData()))
        self._ghost.prop.lighting, self._ghost.visibility = False, False
        self.renderer.AddActor(self._actor)
        self.renderer.AddActor(self._ghost)
        self.renderer.GetActiveCamera().ParallelProjectionOn()
        self._spacing = 0.0

    def draw(self, display: Display | None, mesh: pv.PolyData | None, shading: Shading) -> None:
        self._actor.visibility = bool(mesh and mesh.n_points)
        if display is None or mesh is None or not mesh.n_points:
            return
        coloured, textured = (
            shading.value in mesh.point_data,
            shading is Shading.TEXTURE and display.texture is not None,
        )
        mapper, surface = self._full if mesh is display.full else self._light, self._actor.prop
        self._actor.SetMapper(mapper)
        mapper.SetInputData(mesh)
        mapper.scalar_visibility = coloured and not textured
        mapper.SetScalarModeToUsePointFieldData()
        mapper.SelectColorArray(shading.value)
        if textured:
            self._texture.SetInputData(display.texture)
        self._actor.SetTexture(self._texture if textured else None)
        for twin in self._twins:
            twin.on = display.spacing > 0
        surface.color = "white" if textured else CLAY / 255
        surface.ambient, surface.diffuse = (
            (0.65, 0.55) if textured else (0.45, 0.55) if coloured else (0.17, 0.95)
        )
        self._spacing = display.spacing

    def place(self, matrix: Array) -> None:
        self._actor.user_matrix = matrix

    def show_ghost(self, mesh: pv.PolyData | None, colour: str) -> None:
        """A second surface, as a net through which the scan stays visible."""
        self._ghost.visibility = mesh is not None
        if mesh is not None:
            self._ghost.mapper.SetInputData(mesh)
            self._ghost.prop.color = colour

    def look(self, camera: Camera, size: QPointF) -> None:
        mm_per_pixel = camera.span / max(min(size.x(), size.y()), 1)
        lens = self.renderer.GetActiveCamera()
        lens.SetFocalPoint(*camera.focus)
        lens.SetPosition(*(camera.focus + FAR_MM * camera.axes[2]))
        lens.SetViewUp(*camera.axes[1])
        lens.SetParallelScale(mm_per_pixel * size.y() / 2)
        lens.SetClippingRange(1, 2 * FAR_MM)
        self._actor.prop.point_size = float(
            np.clip(1.5 * self._spacing / mm_per_pixel * self.devicePixelRatioF(), 1, 64)
        )
        self.update()  # type: ignore[no-untyped-call]

    def warm_up(self) -> None:
        """Start OpenGL and compile the usual shader, before anyone has to wait for it."""
        self._actor.visibility = True
        self.grabFramebuffer()  # type: ignore[no-untyped-call]
        self._actor.visibility = False
