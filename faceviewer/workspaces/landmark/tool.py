"""Placing, dragging and nudging points in the view, and drawing them there."""

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QPainter

from facecore.arrays import Array
from faceviewer.viewport.captions import plate
from faceviewer.viewport.markers import Marker, paint_legend, paint_marker, paint_ring
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.landmark.annotation import Annotation

GRAB_PIXELS = 9


class PointTool(QObject):
    focus_changed = Signal()
    missed = Signal()

    def __init__(self, view: Viewport, annotation: Annotation) -> None:
        super().__init__(view)
        self._view, self._annotation = view, annotation
        self._hovered: Array | None = None
        self._dragged: tuple[str, Array] | None = None
        self._grip = QPointF()
        view.tool = self
        view.decorators.append(self._paint)
        annotation.changed.connect(view.overlay.update)

    @property
    def focus(self) -> Array | None:
        """For the close-ups: what is being dragged or pointed at, else the current point."""
        if self._dragged:
            return self._dragged[1]
        return self._hovered if self._hovered is not None else self.place_of(self._annotation.current)

    @property
    def dragging(self) -> bool:
        return self._dragged is not None

    def place_of(self, name: str | None) -> Array | None:
        return self._annotation.in_world(self._annotation.points.get(name or ""))

    def click(self, at: QPointF, *, plain: bool) -> None:
        if plain and self._annotation.current:
            if (place := self._view.pick(at)) is not None:
                self._annotation.place(place)
            else:
                self.missed.emit()
        elif name := self._marker_at(at):
            self._annotation.select(name)

    def grab(self, at: QPointF, keys: Qt.KeyboardModifier) -> bool:
        name = self._marker_at(at) if keys == Qt.KeyboardModifier.NoModifier else None
        if name is None or self._annotation.points[name].locked or (place := self.place_of(name)) is None:
            return False
        self._dragged, self._grip = (name, place), self._view.project(place) - at
        self._annotation.select(name)
        return True

    def drag(self, at: QPointF, *, released: bool) -> None:
        if self._dragged is None:
            return
        name, place = self._dragged
        found = self._view.pick(at + self._grip)
        self._dragged = name, place if found is None else found
        if released:
            (_, place), self._dragged, self._hovered = self._dragged, None, None
            self._annotation.move(name, place)
        self._view.overlay.update()
        self.focus_changed.emit()

    def hover(self, at: QPointF | None) -> None:
        self._hovered = None if at is None else self._view.pick(at)
        over_marker = at is not None and self._marker_at(at)
        self._view.setCursor(Qt.CursorShape.SizeAllCursor if over_marker else Qt.CursorShape.CrossCursor)
        self.focus_changed.emit()

    def forget_pointer(self) -> None:
        """What was under it belongs to another scan."""
        self._hovered = self._dragged = None

    def nudge(self, right: float, up: float) -> None:
        """By so many mm across the screen, along the surface."""
        name, display = self._annotation.current, self._view.display
        if name and display and (place := self.place_of(name)) is not None:
            wanted = place + np.array([right, up, 0]) @ self._view.camera.axes
            found = self._view.pick(self._view.project(wanted))
            near = found is not None and np.linalg.norm(found - wanted) < 3  # else it would fall off an edge
            self._hovered = None
            self._annotation.move(name, found if near and found is not None else display.closest(wanted))

    def _places(self) -> dict[str, Array]:
        places = {name: self._annotation.in_world(point) for name, point in self._annotation.points.items()}
        found = {name: place for name, place in places.items() if place is not None}
        return found | dict([self._dragged] if self._dragged else [])

    def _visible(self, place: Array) -> bool:
        return self._view.display is not None and self._view.display.visible(place, self._view.camera.axes[2])

    def _marker_at(self, at: QPointF) -> str | None:
        places = self._places()
        gaps = {
            name: float(np.hypot(*(self._view.project(place) - at).toTuple()))
            for name, place in places.items()
        }
        near = sorted((name for name in gaps if gaps[name] <= GRAB_PIXELS), key=gaps.__getitem__)
        return next((name for name in near if self._visible(places[name])), None)

    def _paint(self, painter: QPainter) -> None:
        view, annotation = self._view, self._annotation
        points, flags, places, used = annotation.points, annotation.flags, self._places(), set()
        for theirs in annotation.others.values():
            for name, point in theirs.items():
                place = annotation.in_world(point)
                if name in points and point.confirmed and place is not None and self._visible(place):
                    paint_marker(painter, view.project(place), Marker.OTHER)
                    used.add(Marker.OTHER)
        for name, place in sorted(places.items(), key=lambda entry: points[entry[0]].confirmed):
            point, at = points[name], view.project(place)
            painter.setOpacity(1 if self._visible(place) else 0.3)
            if not point.confirmed and point.uncertainty_mm and point.seen:
                paint_ring(painter, at, point.uncertainty_mm / view.mm_per_pixel, Qt.PenStyle.DotLine)
            used.add(marker := Marker.of(point, name in flags))
            paint_marker(painter, at, marker)
        painter.setOpacity(1)
        if (name := annotation.current or "") in places:
            at = view.project(places[name])
            paint_ring(painter, at, 12)
            text = f"{name}: {flags[name]}" if name in flags else name
            box = QRect(0, round(at.y()) - 44, painter.fontMetrics().horizontalAdvance(text) + 14, 22)
            box.moveLeft(max(4, min(round(at.x()) - box.width() // 2, view.width() - box.width() - 4)))
            plate(painter, box, view.theme.colours)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
        paint_legend(
            painter, view.rect(), view.theme.colours, [marker for marker in Marker if marker in used]
        )
