"""Words and legends over the view."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from faceviewer.shell.theme import Colours
from faceviewer.viewport.fields import ColourScale

LOW_PIXELS = 470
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
    """In a low view it is in small print, with the numbers beside the bar, to keep clear of the chin."""
    low, font = area.height() < LOW_PIXELS, painter.font()
    if low:
        font.setPixelSize(11)
    painter.save()
    painter.setFont(font)
    metrics, values = painter.fontMetrics(), (scale.low, scale.high)
    ends = [f"{value:.3g} {word}".strip().replace("-", "−") for value, word in zip(values, scale.ends)]
    left, right = (metrics.horizontalAdvance(text) + 6 for text in ends)
    height, margin, pad = (30, 3, 1) if low else (66, 12, 6)
    wanted = max(184, metrics.horizontalAdvance(scale.title) + 1, left + right + 60) + 16
    width = min(wanted, area.width() - 2 * margin)
    box = QRect(area.right() - width - margin, area.bottom() - height - margin, width, height)
    plate(painter, box, colours)
    inner = box.adjusted(8, pad, -8, -pad)
    bar = QRect(inner.left(), inner.center().y() - 4, inner.width(), 10)
    if low:
        bar.adjust(left, 8, -right, 6)
    ramp = QLinearGradient(bar.topLeft(), bar.topRight())
    for index, colour in enumerate(scale.colours):
        ramp.setColorAt(index / (len(scale.colours) - 1), QColor(colour))
    painter.fillRect(bar, ramp)
    title = metrics.elidedText(scale.title, Qt.TextElideMode.ElideMiddle, inner.width())
    painter.drawText(inner, _ALIGN.AlignHCenter | _ALIGN.AlignTop, title)
    for side, text in zip((_ALIGN.AlignLeft, _ALIGN.AlignRight), ends):
        painter.drawText(inner, side | _ALIGN.AlignBottom, text)
    painter.restore()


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
