"""Mending a pose with the mouse. ICP and the model fit finish what the hand begins."""

from enum import StrEnum

import numpy as np
from PySide6.QtCore import QObject, QPointF, Qt, Signal
from PySide6.QtGui import QPainter
from scipy.spatial.transform import Rotation

from facecore.arrays import Array
from facecore.geometry.transforms import transform, translation, turning
from facecore.landmarks import NOSE_TIP, Position, position_of
from facecore.pose.manual import Manual
from faceviewer.viewport.markers import Marker, paint_marker
from faceviewer.viewport.view import DEGREES_PER_PIXEL, Viewport


class Way(StrEnum):
    NOSE = "Click the nose tip"
    LANDMARKS = "Click three landmarks"
    DRAG = "Drag the scan"


# Any three will do, so that a profile can be mended too.
PROMPTS = {
    NOSE_TIP: "the tip of the nose",
    "exocanthion_r": "the outer corner of the subject's right eye",
    "exocanthion_l": "the outer corner of the subject's left eye",
    "cheilion_r": "the subject's right corner of the mouth",
    "cheilion_l": "the subject's left corner of the mouth",
    "pogonion": "the foremost point of the chin",
    "sellion": "the deepest point of the nasal root",
}


class Mender(QObject):
    changed = Signal()
    mended = Signal(Manual)

    def __init__(self, view: Viewport) -> None:
        super().__init__(view)
        self._view = view
        self.way: Way | None = None
        self._asked: list[str] = []
        self._points: dict[str, Position] = {}
        self._last, self._keys = QPointF(), Qt.KeyboardModifier.NoModifier
        view.tool = self
        view.decorators.append(self._paint)

    @property
    def prompt(self) -> str:
        if self.way is Way.DRAG:
            return "Drag the scan onto the net: Shift moves, Alt rolls. Enter finishes."
        skip = " M skips it." if self.way is Way.LANDMARKS else ""
        return f"Click {PROMPTS[self._asked[0]]}.{skip}" if self.way else ""

    def begin(self, way: Way | None) -> None:
        self.way, self._asked, self._points = way if self._view.display else None, list(PROMPTS), {}
        self._view.setCursor(Qt.CursorShape.CrossCursor if self.way else Qt.CursorShape.ArrowCursor)
        self.changed.emit()

    def skip(self) -> None:
        if self.way is Way.LANDMARKS:
            self._asked.append(self._asked.pop(0))
            self.changed.emit()

    def finish(self) -> None:
        """From where the scan lies now."""
        if self._view.display:
            self._finish(Manual(self._view.placement @ self._view.display.to_world))

    def click(self, at: QPointF, *, plain: bool) -> None:
        view = self._view
        if (
            self.way in (Way.NOSE, Way.LANDMARKS)
            and plain
            and view.display
            and (place := view.pick(at)) is not None
        ):
            to_file = view.display.to_file @ np.linalg.inv(view.placement)
            self._points[self._asked.pop(0)] = position_of(transform(to_file, place))
            if self.way is Way.NOSE or len(self._points) == 3:
                self._finish(Manual(points=self._points))
            self.changed.emit()

    def grab(self, at: QPointF, keys: Qt.KeyboardModifier) -> bool:
        self._last, self._keys = at, keys
        return self.way is Way.DRAG and not keys & Qt.KeyboardModifier.ControlModifier

    def drag(self, at: QPointF, *, released: bool) -> None:
        view, step, self._last = self._view, at - self._last, at
        if self._keys & Qt.KeyboardModifier.ShiftModifier:
            view.place(translation(view.unproject(step) - view.unproject(QPointF())) @ view.placement)
        else:
            rolling = self._keys & Qt.KeyboardModifier.AltModifier
            view.place(
                _turn(
                    np.array([0, 0, -step.x()] if rolling else [step.y(), step.x(), 0]) @ view.camera.axes,
                    view.camera.focus,
                )
                @ view.placement
            )

    def hover(self, at: QPointF | None) -> None: ...

    def _finish(self, manual: Manual) -> None:
        self.way, self._points = None, {}
        self._view.setCursor(Qt.CursorShape.ArrowCursor)
        self.mended.emit(manual)

    def _paint(self, painter: QPainter) -> None:
        view = self._view
        if view.display:
            to_view = view.placement @ view.display.to_world
            for position in self._points.values():
                paint_marker(painter, view.project(transform(to_view, np.array(position))), Marker.PLACED)


def _turn(pixels: Array, about: Position) -> Array:
    turn: Array = turning(Rotation.from_rotvec(pixels * DEGREES_PER_PIXEL, degrees=True).as_matrix())
    return np.asarray(translation(np.array(about)) @ turn @ translation(-np.array(about)))
