"""Light and dark looks, with one accent colour."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from faceviewer.shell.icons import icon_picture

ICON_SIDES = 16, 22, 32, 44, 64, 128  # in device pixels


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    stage: str  # behind the scans
    line: str
    text: str
    muted: str
    accent: str
    selected: str
    good: str
    warning: str
    bad: str


DARK = Colours(
    "#1b1e24",
    "#23272f",
    "#14161b",
    "#363c47",
    "#e6e8ec",
    "#9aa3b2",
    "#4c9aff",
    "#28405f",
    "#58c98b",
    "#f0b429",
    "#ff7a70",
)
LIGHT = Colours(
    "#f3f4f6",
    "#ffffff",
    "#d5dae2",
    "#d0d5dd",
    "#1c2129",
    "#5b6472",
    "#1667d9",
    "#d8e7fc",
    "#157a45",
    "#9a6200",
    "#c42b1f",
)

_STYLE = """
QToolBar#rail {{ background: {c.panel}; border: none; border-right: 1px solid {c.line};
    padding: 4px; spacing: 2px; }}
QToolBar#rail QToolButton {{ border: none; border-radius: 8px; padding: 5px 2px; min-width: 74px; }}
QToolBar#rail QToolButton:hover {{ background: {c.window}; }}
QToolBar#rail QToolButton:checked {{ background: {c.selected}; }}
QSplitter::handle {{ background: {c.line}; }}
QListView, QTableView, QScrollArea {{ border: none; background: {c.window}; outline: none; }}
QHeaderView::section {{ background: {c.window}; color: {c.muted}; border: none; padding: 4px; }}
QLabel[role="heading"] {{ font-size: 15px; font-weight: 600; }}
QLabel[role="headline"] {{ font-size: 26px; font-weight: 600; }}
QLabel[role="muted"] {{ color: {c.muted}; }}
QLabel[role="banner"] {{ background: {c.selected}; padding: 6px 12px; }}
QPushButton {{ padding: 6px 12px; border: 1px solid {c.line}; border-radius: 6px; background: {c.panel}; }}
QPushButton:hover {{ border-color: {c.accent}; }}
QPushButton[role="primary"]:enabled {{ background: {c.accent}; border-color: {c.accent};
    color: {c.panel}; font-weight: 600; }}
QLineEdit {{ padding: 5px; border: 1px solid {c.line}; border-radius: 6px; background: {c.panel}; }}
QLineEdit:focus {{ border-color: {c.accent}; }}
QCheckBox::indicator, QAbstractItemView::indicator {{ width: 12px; height: 12px;
    border: 1px solid {c.muted}; border-radius: 3px; }}
QCheckBox::indicator:checked, QAbstractItemView::indicator:checked {{ image: url("{tick}");
    background: {ticked}; border-color: {ticked}; }}
QCheckBox::indicator:checked:disabled, QAbstractItemView::indicator:checked:disabled {{
    background: {c.muted}; border-color: {c.muted}; }}
QScrollBar {{ background: {c.window}; border: none; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{ background: {c.line}; border-radius: 3px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 30px; }}
QScrollBar::handle:horizontal {{ min-width: 30px; }}
QScrollBar::handle:hover {{ background: {c.muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QComboBox {{ padding: 4px 8px; }}
QStatusBar {{ border-top: 1px solid {c.line}; }}
QStatusBar::item {{ border: none; }}
QProgressBar {{ border: none; border-radius: 3px; background: {c.line}; max-height: 6px; }}
QProgressBar::chunk {{ border-radius: 3px; background: {c.accent}; }}
"""


class Theme(QObject):
    changed = Signal()

    def __init__(self, dark: bool = True) -> None:
        super().__init__()
        self.set_dark(dark)

    def set_dark(self, dark: bool) -> None:
        self.colours = c = DARK if dark else LIGHT
        role, palette = QPalette.ColorRole, QPalette(QColor(c.panel), QColor(c.window))
        for colour, roles in (
            (c.panel, [role.Base, role.ToolTipBase]),
            (c.window, [role.AlternateBase]),
            (c.text, [role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText]),
            (c.muted, [role.PlaceholderText]),
            (c.selected, [role.Highlight]),
            (c.accent, [role.Accent, role.Link]),
        ):
            for each in roles:
                palette.setColor(each, QColor(colour))
        for each in role.WindowText, role.Text, role.ButtonText:
            palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(c.muted))
        QApplication.setPalette(palette)
        tick = Path(__file__).with_name("tick.svg").as_posix()
        self.style_sheet = _STYLE.format(c=c, tick=tick, ticked=LIGHT.accent)
        self.changed.emit()

    def icon(self, name: str) -> QIcon:
        return _icon(name, self.colours.text)

    @staticmethod
    def glyph(name: str, colour: str, pixel_ratio: float) -> QPixmap:
        """A small icon for painting in lists."""
        return icon_picture(name, colour, 14, pixel_ratio)


@cache
def _icon(name: str, colour: str) -> QIcon:
    icon = QIcon()
    for side in ICON_SIDES:
        icon.addPixmap(icon_picture(name, colour, side, 1))
    return icon
