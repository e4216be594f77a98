"""The list of keys, and the About box."""

from collections.abc import Iterator
from importlib import metadata

from PySide6.QtCore import QSize
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLabel, QMainWindow, QMenu, QWidget

from faceviewer.shell import dialogs
from faceviewer.shell.grid import Grid
from faceviewer.shell.log import log_file
from faceviewer.shell.theme import Theme
from faceviewer.shell.view_actions import MOUSE
from faceviewer.shell.widgets import column, label, row

CREDITS = (
    "The built-in face is made from MakeHuman's base mesh and targets and Mika Suominen's face units (CC0)."
    " No scan went into it.",
    "Built on Qt and PySide6 (LGPL 3); VTK, NumPy, SciPy, scikit-learn, Numba, joblib and Jinja (BSD);"
    " PyVista, trimesh, PyQtGraph, QtAwesome, Pillow, Typer and Rich (MIT); and OpenCV (Apache 2.0)."
    " The icons on buttons are Material Design Icons (Apache 2.0).",
)


def show_keys(window: QMainWindow, first: QMenu, theme: Theme) -> None:
    """Read off the menus that show, so that it cannot go out of date."""
    shown = (menu for menu in window.menuBar().findChildren(QMenu) if menu.parent() is window.menuBar())
    menus = dict.fromkeys([first, *(menu for menu in shown if menu.menuAction().isVisible())])
    table = Grid(theme)
    mouse = ((action, "", gesture) for action, gesture in MOUSE)
    keys = (line for menu in menus for line in _keys(menu, menu.title().lstrip("&")))
    table.set_rows(("Action", "Menu", "Keys"), [*mouse, *keys])
    dialogs.present(window, "Keys and mouse", table, QSize(620, 600))


def show_about(window: QWidget) -> None:
    icon = QLabel()
    icon.setPixmap(window.windowIcon().pixmap(QSize(64, 64), window.devicePixelRatioF()))
    name = column(
        label(f"faceviewer {metadata.version('faceviewer')}", "headline"),
        label("Scans and your work never leave this computer."),
        margin=0,
        spacing=2,
    )
    notes = (label(text, "muted") for text in (*CREDITS, f"Unexpected errors are logged in {log_file()}"))
    content = column(row(icon, name, spacing=14, stretch=name), *notes, None, spacing=12)
    dialogs.present(window, "About faceviewer", content, QSize(520, 250))


def _keys(menu: QMenu, title: str) -> Iterator[tuple[str, str, str]]:
    for each in menu, *menu.findChildren(QMenu):
        for action in each.actions():
            if keys := [key.toString(QKeySequence.SequenceFormat.NativeText) for key in action.shortcuts()]:
                yield action.text(), title, " or ".join(keys)
