"""A clip's few points, drawn as a net."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from facecore.arrays import Array
from facecore.geometry.clay import CLAY, LIGHT
from facecore.geometry.normals import unit_vectors
from facecore.reconstruct.aam import AppearanceModel
from faceviewer.shell.theme import DARK, Colours
from faceviewer.viewport.dots import DOT, paint_dot
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.reconstruct.picture_view import Picture

SIDE = 640


def paint_surface(painter: QPainter, view: Viewport, shape: Array, triangles: Array) -> None:
    """Shaded facets, from the back to the front."""
    corners, screen = (shape @ view.camera.axes.T)[triangles], view.project_all(shape)
    normals = unit_vectors(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    shades = 0.35 + 0.65 * (normals * np.sign(normals[:, 2:]) @ LIGHT).clip(0)
    painter.setPen(QPen(QColor(40, 44, 52, 110), 0.8))
    for index in np.argsort(corners[..., 2].mean(axis=1)):
        if np.isfinite(shades[index]):
            painter.setBrush(QColor(*(CLAY * shades[index]).astype(int).tolist()))
            painter.drawPolygon(_polygon(screen[triangles[index]]))
    for place in screen[np.isfinite(screen[:, 0])]:
        paint_dot(painter, QColor(DARK.accent), DOT, QPointF(*place))


def shape_picture(model: AppearanceModel, mode: int, deviations: float, colours: Colours) -> Picture:
    """The shape moved along a mode, over the mean shape, which is dashed."""
    image = QImage(SIDE, SIDE, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    mean = model.shape_mode(mode, 0)
    zoom = 0.33 * SIDE / np.abs(mean).max()
    pens = QPen(QColor(colours.muted), 1.2, Qt.PenStyle.DashLine), QPen(QColor(colours.accent), 2.6)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for shape, pen in zip((mean, model.shape_mode(mode, deviations)), pens):
            painter.setPen(pen)
            for corners in (SIDE / 2 + zoom * shape)[model.triangles]:
                painter.drawPolygon(_polygon(corners))
    return Picture(image, QRectF(image.rect()))


def _polygon(corners: Array) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in corners.tolist()])
