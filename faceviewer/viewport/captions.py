"""Words and legends over the view."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from faceviewer.shell.theme import Colours
from faceviewer.viewport.canvas import CURVATURE_COLOURS, CURVATURE_LIMIT

_ALIGN = Qt.AlignmentFlag


def plate(painter: QPainter, area: QRect, colours: Colours) -> None:
    """A ground that keeps text readable over any scan."""
    ground = QColor(colours.panel)
    ground.setAlpha(215)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ground)
    painter.drawRoundedRect(area, 6, 6)
    painter.setPen(QColor(colours.text))


def paint_text(painter: QPainter, area: QRect, colours: Colours, caption: str, message: str) -> None:
    if caption:
        text = painter.fontMetrics().elidedText(caption, Qt.TextElideMode.ElideMiddle, area.width() - 44)
        box = QRect(12, 12, painter.fontMetrics().horizontalAdvance(text) + 20, 28)
        plate(painter, box, colours)
        painter.drawText(box, _ALIGN.AlignCenter, text)
    font = painter.font()
    font.setPixelSize(15)
    painter.setFont(font)
    painter.setPen(QColor(colours.muted))
    painter.drawText(area.adjusted(40, 0, -40, 0), _ALIGN.AlignCenter | Qt.TextFlag.TextWordWrap, message)


def paint_curvature_legend(painter: QPainter, area: QRect, colours: Colours) -> None:
    box = QRect(area.right() - 216, area.bottom() - 78, 204, 66)
    plate(painter, box, colours)
    inner = box.adjusted(10, 6, -10, -6)
    bar = QRect(inner.left(), inner.center().y() - 4, inner.width(), 10)
    ramp = QLinearGradient(bar.topLeft(), bar.topRight())
    for stop, colour in zip((0, 0.5, 1), CURVATURE_COLOURS):
        ramp.setColorAt(stop, QColor(colour))
    painter.fillRect(bar, ramp)
    painter.drawText(inner, _ALIGN.AlignHCenter | _ALIGN.AlignTop, "Mean curvature, 1/mm")
    painter.drawText(inner, _ALIGN.AlignLeft | _ALIGN.AlignBottom, f"−{CURVATURE_LIMIT} hollow")
    painter.drawText(inner, _ALIGN.AlignRight | _ALIGN.AlignBottom, f"+{CURVATURE_LIMIT} ridge")
