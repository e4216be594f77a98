"""Material Design Icons, from QtAwesome's font. Importing QtAwesome itself would load a dozen fonts."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPainter, QPixmap


@cache
def icon_picture(name: str, colour: str, side: int, pixel_ratio: float) -> QPixmap:
    family, codes = _font()
    font, picture = QFont(family), QPixmap(round(side * pixel_ratio), round(side * pixel_ratio))
    font.setPixelSize(round(0.875 * side))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    picture.setDevicePixelRatio(pixel_ratio)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(QRect(0, 0, side, side), Qt.AlignmentFlag.AlignCenter, chr(int(codes[name], 16)))
    return picture


@cache
def _font() -> tuple[str, dict[str, str]]:
    """Its family, and each icon's character in hexadecimal."""
    package = find_spec("qtawesome")
    assert package and package.origin
    fonts = Path(package.origin).with_name("fonts")
    font, codes = (next(fonts.glob(f"materialdesignicons6-*.{suffix}")) for suffix in ("ttf", "json"))
    number = QFontDatabase.addApplicationFontFromData(font.read_bytes())
    return QFontDatabase.applicationFontFamilies(number)[0], json.loads(codes.read_bytes())
