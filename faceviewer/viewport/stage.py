"""Drawing a scene with OpenGL."""

import numpy as np
import pyvista as pv
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget
from pyvistaqt import QtInteractor

from facecore.geometry.clay import CLAY
from faceviewer.viewport.camera import FAR_MM
from faceviewer.viewport.canvas import Scene
from faceviewer.viewport.display import SPACING, Display, Shading

LIGHTS = ((0.45, 0.6, 1), 0.78), ((-0.9, -0.1, 0.6), 0.3)


class Stage(QtInteractor):
    def __init__(self, parent: QWidget, scene: Scene) -> None:
        super().__init__(parent, multi_samples=0, auto_update=False, lighting="none")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self._scene = scene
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
        # A texture belongs to one OpenGL context, so each stage has its own.
        self._texture = pv.Texture(np.zeros((1, 1, 3), np.uint8), interpolate=True)
        # The full surface keeps its own mapper, or OpenGL would be sent all of it again after each turn.
        self._full, self._light = (pv.DataSetMapper(pv.PolyData()) for _ in range(2))
        self._actor, self._ghost = pv.Actor(self._full), pv.Actor(pv.DataSetMapper(pv.PolyData()))
        self._actor.prop.interpolation = "gouraud"
        self._ghost.prop.lighting = False
        self.renderer.AddActor(self._actor)
        self.renderer.AddActor(self._ghost)
        self.renderer.GetActiveCamera().ParallelProjectionOn()

    def present(self, scene: Scene) -> None:
        """Only the last scene before the next paint is drawn."""
        self._scene = scene
        self.setVisible(True)
        self.update()  # type: ignore[no-untyped-call]

    def warm_up(self) -> None:
        """Compile the usual shader."""
        mesh = pv.PolyData.from_regular_faces(np.eye(3), [[0, 1, 2]])
        mesh.point_data.active_normals = np.eye(3, dtype=np.float32)
        self._scene = Scene(mesh=mesh)
        self.grabFramebuffer()  # type: ignore[no-untyped-call]

    def paintGL(self) -> None:
        scene = self._scene
        self.renderer.SetBackground(pv.Color(scene.background).float_rgb)
        self._actor.visibility, self._ghost.visibility = scene.mesh is not None, scene.ghost is not None
        if scene.mesh is not None:
            self._dress(scene.display, scene.mesh, scene.shading)
            self._actor.user_matrix = np.reshape(scene.placement, (4, 4))
        if scene.ghost is not None:
            self._ghost.mapper.SetInputData(scene.ghost)
            self._ghost.prop.color = scene.ghost_colour
        self._aim()
        super().paintGL()  # type: ignore[no-untyped-call]

    def _dress(self, display: Display | None, mesh: pv.PolyData, shading: Shading) -> None:
        picture = display.texture if display and shading is Shading.TEXTURE else None
        coloured, textured = shading.value in mesh.point_data, picture is not None
        mapper, surface = self._full if display and mesh is display.full else self._light, self._actor.prop
        self._actor.SetMapper(mapper)
        mapper.SetInputData(mesh)
        mapper.scalar_visibility = coloured and not textured
        mapper.SetScalarModeToUsePointFieldData()
        mapper.SelectColorArray(shading.value)
        if textured:
            self._texture.SetInputData(picture)
        self._actor.SetTexture(self._texture if textured else None)
        surface.color = "white" if textured else CLAY / 255
        surface.ambient, surface.diffuse = (
            (0.65, 0.55) if textured else (0.45, 0.55) if coloured else (0.17, 0.95)
        )
        spacing = float(mesh.field_data[SPACING][0]) if SPACING in mesh.field_data else 0.0
        pixels = 1.5 * spacing / self._scene.mm_per_pixel * self.devicePixelRatioF()
        surface.point_size = float(np.clip(pixels, 1, 64))
        for twin in self._twins:
            twin.on = spacing > 0

    def _aim(self) -> None:
        camera, lens = self._scene.camera, self.renderer.GetActiveCamera()
        lens.SetFocalPoint(*camera.focus)
        lens.SetPosition(*(camera.focus + FAR_MM * camera.axes[2]))
        lens.SetViewUp(*camera.axes[1])
        lens.SetParallelScale(self._scene.mm_per_pixel * self.height() / 2)
        lens.SetClippingRange(1, 2 * FAR_MM)
