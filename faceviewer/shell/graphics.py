"""Starting Qt with the OpenGL that the 3D view needs, or saying what is missing."""

import os
import sys

from PySide6.QtCore import QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QOpenGLContext, QSurfaceFormat
from PySide6.QtWidgets import QApplication

from faceviewer.cli.terminal import complain

NEEDED = 3, 2
_REMEDY = {
    "linux": "Install Mesa, which needs no graphics card (on Debian or Ubuntu: libgl1 and libgl1-mesa-dri).",
    "win32": "Install the graphics card's own driver. A remote desktop may withhold OpenGL.",
}.get(sys.platform, "A virtual machine may need its 3D acceleration turned on.")
_NO_SCREEN = (
    "no window can be opened: the display does not answer, or Qt lacks a system library"
    " (on Debian or Ubuntu often libxcb-cursor0, libxcb-icccm4 or libxcb-keysyms1)"
)


def start_qt() -> None:
    def hear(kind: QtMsgType, _: object, text: str) -> None:
        if kind is QtMsgType.QtFatalMsg:
            complain(_NO_SCREEN)
            os._exit(1)  # or else Qt aborts
        print(text, file=sys.stderr)

    wanted = QSurfaceFormat()
    wanted.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    wanted.setVersion(*NEEDED)
    wanted.setDepthBufferSize(8)
    wanted.setAlphaBufferSize(8)
    QSurfaceFormat.setDefaultFormat(wanted)  # pyvistaqt would, but too late for a window that already shows
    if not QApplication.instance():
        qInstallMessageHandler(hear)
        QApplication(["faceviewer"])
        qInstallMessageHandler(None)
    QApplication.setStyle("fusion")


def missing_opengl() -> str:
    """Nothing, if all is well."""
    context = QOpenGLContext()
    made, version = context.create(), (context.format().majorVersion(), context.format().minorVersion())
    if made and version >= NEEDED:
        return ""
    found = "only {}.{}".format(*version) if made else "none"
    return (
        "The window needs OpenGL {}.{}".format(*NEEDED)
        + f", and this display offers {found}. {_REMEDY} The commands in faceviewer --help need no OpenGL."
    )
