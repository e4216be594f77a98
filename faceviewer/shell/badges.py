"""Status marks. They differ in shape and in words, not only in colour."""

from collections.abc import Iterable

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from faceviewer.shell.eliding import elide
from faceviewer.shell.theme import Theme
from faceviewer.viewport.images import expand

_LOOKS = {  # icon and colour
    "ok": ("check-circle", "good"),
    "doubtful": ("alert", "warning"),
    "failed": ("close-octagon", "bad"),
    "unreadable": ("file-alert", "bad"),
    "waiting": ("clock-outline", "muted"),
    "right": ("thumb-up", "good"),
    "wrong": ("thumb-down", "bad"),
    "to do": ("circle-outline", "muted"),
    "done": ("check-circle", "good"),
    "flagged": ("flag", "warning"),
}


def paint_badge(painter: QPainter, line: QRect, theme: Theme, status: str, detail: str = "") -> None:
    icon, colour = _LOOKS[status][0], colour_of(theme, status)
    painter.drawPixmap(
        line.left(), line.center().y() - 6, theme.glyph(icon, colour, painter.device().devicePixelRatio())
    )
    painter.setPen(QColor(theme.colours.muted))
    paint_line(painter, line.adjusted(18, 0, 0, 0), _words(status, detail))


def badge_width(painter: QPainter, status: str, detail: str = "") -> int:
    return 18 + painter.fontMetrics().horizontalAdvance(_words(status, detail))


def colour_of(theme: Theme, status: str) -> str:
    return str(getattr(theme.colours, _LOOKS[status][1]))


def _words(status: str, detail: str) -> str:
    return f"{status} · {detail}" if detail else status


def paint_line(painter: QPainter, line: QRect, text: str, neighbours: Iterable[str] = ()) -> None:
    painter.drawText(
        line, Qt.AlignmentFlag.AlignVCenter, elide(painter.fontMetrics(), text, line.width(), neighbours)
    )


def paint_thumbnail(painter: QPainter, area: QRect, theme: Theme, picture: QImage | bytes | None) -> None:
    paint_ground(painter, area, theme.colours.stage)
    if picture:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, expand(picture) if isinstance(picture, bytes) else picture)


def paint_ground(painter: QPainter, area: QRect, colour: str) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(area, 6, 6)
