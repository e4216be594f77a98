"""Words and legends over the view."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from faceviewer.shell.theme import Colours
from faceviewer.viewport.fields import ColourScale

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
    painter.save()
    font = painter.font()
    font.setPixelSize(15)
    painter.setFont(font)
    painter.setPen(QColor(colours.muted))
    painter.drawText(area.adjusted(40, 0, -40, 0), _ALIGN.AlignCenter | Qt.TextFlag.TextWordWrap, message)
    painter.restore()


def paint_scale(painter: QPainter, area: QRect, colours: Colours, scale: ColourScale) -> None:
    width = max(184, painter.fontMetrics().horizontalAdvance(scale.title)) + 20
    box = QRect(area.right() - width - 12, area.bottom() - 78, width, 66)
    plate(painter, box, colours)
    inner = box.adjusted(10, 6, -10, -6)
    bar = QRect(inner.left(), inner.center().y() - 4, inner.width(), 10)
    ramp = QLinearGradient(bar.topLeft(), bar.topRight())
    for index, colour in enumerate(scale.colours):
        ramp.setColorAt(index / (len(scale.colours) - 1), QColor(colour))
    painter.fillRect(bar, ramp)
    painter.drawText(inner, _ALIGN.AlignHCenter | _ALIGN.AlignTop, scale.title)
    for side, value, word in zip((_ALIGN.AlignLeft, _ALIGN.AlignRight), (scale.low, scale.high), scale.ends):
        painter.drawText(inner, side | _ALIGN.AlignBottom, f"{value:.3g} {word}".strip().replace("-", "−"))


def paint_key(
    painter: QPainter, area: QRect, colours: Colours, rows: Mapping[str, Callable[[QPointF], None]]
) -> None:
    """A legend of marks: each row's words, and the function that paints its mark at a position."""
    if not rows:
        return
    width = max(map(painter.fontMetrics().horizontalAdvance, rows)) + 42
    box = QRect(12, area.bottom() - 20 - 20 * len(rows), width, 20 * len(rows) + 8)
    plate(painter, box, colours)
    for number, (text, paint_mark) in enumerate(rows.items()):
        line = QRectF(box.left() + 30, box.top() + 4 + 20 * number, width, 20)
        painter.setPen(QColor(colours.text))
        painter.drawText(line, _ALIGN.AlignVCenter, text)
        paint_mark(QPointF(box.left() + 16, line.center().y()))
