"""Where one scan is drawn. OpenGL starts when there first is one, and draws only when something differs."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QCloseEvent, QColor, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from facecore.arrays import Array
from faceviewer.viewport.camera import Camera
from faceviewer.viewport.display import Display, Shading

if TYPE_CHECKING:
    from pyvista import PolyData

    from faceviewer.viewport.stage import Stage


@dataclass(frozen=True, eq=False)
class Scene:
    background: str = "black"
    display: Display | None = None
    mesh: "PolyData | None" = None  # one of the display's
    shading: Shading = Shading.PLAIN
    placement: tuple[float, ...] = tuple(np.eye(4).flat)
    ghost: "PolyData | None" = None
    ghost_colour: str = "white"
    camera: Camera = Camera()  # noqa: RUF009
    mm_per_pixel: float = 1.0


class Canvas(QWidget):
    """It takes no input: the viewport that lies over it does."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.scene = Scene()
        self.stage: Stage | None = None

    def set_background(self, colour: str) -> None:
        self._change(background=colour)

    def draw(self, display: Display | None, mesh: "PolyData | None", shading: Shading) -> None:
        self._change(display=display, mesh=mesh if mesh and mesh.n_points else None, shading=shading)

    def place(self, matrix: Array) -> None:
        self._change(placement=tuple(matrix.flat))

    def show_ghost(self, mesh: "PolyData | None", colour: str) -> None:
        """A second surface, as a net through which the scan stays visible."""
        self._change(ghost=mesh, ghost_colour=colour)

    def look(self, camera: Camera, size: QPointF) -> None:
        self._change(camera=camera, mm_per_pixel=camera.span / max(min(size.x(), size.y()), 1))

    def warm_up(self) -> None:
        """Start OpenGL before anyone has to wait for it. Call it only once the window shows."""
        if self.stage is None:
            self._start().warm_up()

    def showEvent(self, event: QShowEvent) -> None:
        self._stage_scene()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.stage:
            self.stage.setGeometry(self.rect())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(self.scene.background))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.stage:
            self.stage.close()
        self.scene, self.stage = Scene(), None

    def _change(self, **news: Any) -> None:
        if not all(_same(new, getattr(self.scene, name)) for name, new in news.items()):
            self.scene = replace(self.scene, **news)
            self._stage_scene()

    def _stage_scene(self) -> None:
        if self.isVisible() and (self.scene.mesh is not None or self.scene.ghost is not None):
            (self.stage or self._start()).present(self.scene)
            return
        if self.stage:
            self.stage.hide()
        self.update()

    def _start(self) -> "Stage":
        from faceviewer.viewport.stage import Stage  # slow, and the window is usable without it

        self.stage = Stage(self, self.scene)
        self.stage.setGeometry(self.rect())
        return self.stage


def _same(new: object, old: object) -> bool:
    """Meshes would compare all their arrays."""
    return new is old or (isinstance(new, str | float | tuple | Camera) and new == old)
