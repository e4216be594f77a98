"""The 3D view: a scan, a camera that the mouse moves, and overlays."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QNativeGestureEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from facecore.arrays import Array
from facecore.geometry.cloud import Cloud
from facecore.geometry.transforms import transform
from faceviewer.shell.theme import Theme
from faceviewer.viewport import captions
from faceviewer.viewport.camera import FAR_MM, Camera
from faceviewer.viewport.canvas import Canvas
from faceviewer.viewport.display import Display, Shading
from faceviewer.viewport.fields import CURVATURE, ColourScale

if TYPE_CHECKING:
    from pyvista import PolyData

CLICK_PIXELS = 4  # a press that moves less than this is a click
DEGREES_PER_PIXEL = 0.35
HEAVY_CELLS = 500_000  # with more, the stand-in shows for any movement, and not only for a drag
REST_MS = 400


class Tool(Protocol):
    """What the left button does in a workspace, besides turning the view."""

    def click(self, at: QPointF, *, plain: bool) -> None: ...

    def grab(self, at: QPointF, keys: Qt.KeyboardModifier) -> bool:
        """Whether a drag that starts here is the tool's."""

    def drag(self, at: QPointF, *, released: bool) -> None: ...

    def hover(self, at: QPointF | None) -> None: ...


class Viewport(QWidget):
    camera_changed = Signal(Camera)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme, self.camera, self.shading = theme, Camera(), Shading.TEXTURE
        self.display: Display | None = None
        self.tool: Tool | None = None
        self.placement = np.eye(4)  # from the display's world to the view's
        self.scale: ColourScale | None = None
        self._painted: PolyData | None = None
        self.caption = self.message = ""
        self.decorators: list[Callable[[QPainter], None]] = [self._paint_captions]
        self.canvas = Canvas(self)
        self.overlay = Overlay(self, self.decorators)
        self._pressed: QPointF | None = None
        self._last = QPointF()
        self._dragging = self._tool_drag = self._was_posed = False
        self._resting = QTimer(self, singleShot=True, interval=REST_MS)
        self._resting.timeout.connect(self.redraw)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(120, 120)
        theme.changed.connect(self.redraw)
        self.redraw()

    def show_scan(self, display: Display | None, caption: str = "", message: str = "") -> None:
        """The camera stays where it is from one upright face to the next."""
        before, self.display, self.caption, self.message = self.display, display, caption, message
        if display and display is not before and not (display.posed and self._was_posed):
            self.set_camera(display.home)
        if display is not before:
            self.scale = self._painted = None
        if display:
            self._was_posed = display.posed
        self.redraw()

    def set_camera(self, camera: Camera) -> None:
        if camera != self.camera:
            self.camera = camera
            self._moved()
            self.camera_changed.emit(camera)

    def set_shading(self, shading: Shading) -> None:
        self.shading = shading
        self.redraw()

    def place(self, matrix: Array) -> None:
        """Move the scan."""
        self.placement = matrix
        self.canvas.place(matrix)
        self._moved()

    def set_field(self, scale: ColourScale | None, values_at: Callable[[Cloud], Array] | None = None) -> None:
        """Colour the scan by a function of points in the display's world, in place of its shading."""
        self.scale, self._painted = scale, None
        if self.display and scale and values_at:
            self._painted = self.display.painted(lambda points: scale.rgb(values_at(points)))
        self.redraw()

    def redraw(self) -> None:
        display, moving = self.display, self._resting.isActive() or (self._dragging and not self._tool_drag)
        self.canvas.set_background(self.theme.colours.stage)
        if self._painted is not None:
            self.canvas.draw(display, self._painted, Shading.PLAIN)
        else:
            mesh = (display.stand_in if moving else display.full) if display else None
            self.canvas.draw(display, mesh, self.shading)
        self._look()

    @property
    def mm_per_pixel(self) -> float:
        return self.camera.span / max(min(self.width(), self.height()), 1)

    def project(self, place: Array) -> QPointF:
        """From the view's world to the widget's coordinates."""
        return QPointF(*self.project_all(place))

    def project_all(self, places: Array) -> Array:
        offsets = (places - self.camera.focus) @ self.camera.axes[:2].T / self.mm_per_pixel
        return np.asarray(offsets * [1, -1] + [self.width() / 2, self.height() / 2])

    def unproject(self, at: QPointF) -> Array:
        """The place under a position, level with the focus."""
        offset = np.array([at.x() - self.width() / 2, self.height() / 2 - at.y(), 0]) * self.mm_per_pixel
        return np.asarray(self.camera.focus + offset @ self.camera.axes)

    def pick(self, at: QPointF) -> Array | None:
        """The visible surface under a position."""
        back, towards_eye = np.linalg.inv(self.placement), self.camera.axes[2]
        eye = transform(back, self.unproject(at) + FAR_MM * towards_eye)
        found = self.display.hit(eye, back[:3, :3] @ -towards_eye) if self.display else None
        return None if found is None else transform(self.placement, found)

    def release(self) -> None:
        """Give back OpenGL's memory; call it when the window closes."""
        self._resting.stop()
        self.canvas.close()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.canvas.setGeometry(self.rect())
        self.overlay.setGeometry(self.rect())
        self._moved()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()
        self._dragging = self._tool_drag = False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second click of a double click may start a drag, but is no click of its own."""
        self.mousePressEvent(event)
        self._dragging = True

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._pressed is None:
            if self.tool:
                self.tool.hover(at)
            return
        if not self._dragging and (at - self._pressed).manhattanLength() > CLICK_PIXELS:
            self._dragging = True
            self._tool_drag = bool(
                self.tool
                and event.buttons() == Qt.MouseButton.LeftButton
                and self.tool.grab(self._pressed, event.modifiers())
            )
            if self.display and self.display.stand_in is not self.display.full:
                self.redraw()
        if self._tool_drag and self.tool:
            self.tool.drag(at, released=False)
        elif self._dragging:
            self.set_camera(self._dragged(event, at - self._last))
            self._last = at

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, dragged, by_tool = self._pressed, self._dragging, self._tool_drag
        self._pressed, self._dragging, self._tool_drag = None, False, False
        if self.tool and by_tool:
            self.tool.drag(event.position(), released=True)
        elif dragged:
            self.redraw()
        elif (
            self.tool
            and pressed is not None
            and (event.position() - pressed).manhattanLength() <= CLICK_PIXELS
        ):
            left = event.button() == Qt.MouseButton.LeftButton
            self.tool.click(pressed, plain=left and event.modifiers() == Qt.KeyboardModifier.NoModifier)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.set_camera(
            self.camera.zoomed(1.0015 ** event.angleDelta().y(), self.unproject(event.position()))
        )

    def leaveEvent(self, event: QEvent) -> None:
        if self.tool:
            self.tool.hover(None)

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.set_camera(self.camera.zoomed(1 + event.value(), self.unproject(event.position())))
            return True
        return super().event(event)

    def _dragged(self, event: QMouseEvent, step: QPointF) -> Camera:
        keys, modifier = event.modifiers(), Qt.KeyboardModifier
        if keys & modifier.ControlModifier:
            return self.camera.zoomed(1.006 ** -step.y())
        if keys & modifier.ShiftModifier or event.buttons() != Qt.MouseButton.LeftButton:
            return self.camera.shifted(self.unproject(QPointF()) - self.unproject(step))
        if keys & modifier.AltModifier:
            return self.camera.turned(roll=DEGREES_PER_PIXEL * step.x())
        return self.camera.turned(-DEGREES_PER_PIXEL * step.x(), DEGREES_PER_PIXEL * step.y())

    def _paint_captions(self, painter: QPainter) -> None:
        captions.paint_text(painter, self.rect(), self.theme.colours, self.caption, self.message)
        curved = self.display and self.shading is Shading.CURVATURE and self.display.curvature is not None
        if self.scale or curved:
            captions.paint_scale(painter, self.rect(), self.theme.colours, self.scale or CURVATURE)

    def _moved(self) -> None:
        if self.display and self.display.full.n_cells > HEAVY_CELLS:
            self._resting.start()
            self.redraw()
        else:
            self._look()

    def _look(self) -> None:
        self.canvas.look(self.camera, QPointF(self.width(), self.height()))
        self.overlay.update()


class Overlay(QWidget):
    """Marks are painted here, so that changing one does not draw the scan again."""

    def __init__(self, parent: QWidget, painters: list[Callable[[QPainter], None]]) -> None:
        super().__init__(parent)
        self._painters = painters
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for paint in self._painters:
                painter.save()
                paint(painter)
                painter.restore()
