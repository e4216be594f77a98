"""Putting the window together, and running it. The window shows first, and the library is imported after."""

import gc
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from facecore.project.folders import data_folder
from faceviewer import collector, workspaces
from faceviewer.cli.terminal import complain
from faceviewer.shell.graphics import missing_opengl, start_qt
from faceviewer.shell.preferences import read_preferences
from faceviewer.shell.window import MainWindow

if TYPE_CHECKING:
    from facecore.project.options import Options

# These make no Qt object, so any thread may import them.
SLOW_IMPORTS = "facecore.project.options", "facecore.project.project", "facecore.project.materials"
SLOW_FOR_3D = "pyvista.plotting"


def create_window(options: "Options", bare: MainWindow | None = None, workspace: str = "") -> MainWindow:
    """By default, with the workspace that was last in front."""
    from facecore.project.project import Project
    from faceviewer.shell.project_actions import sound, usual_project
    from faceviewer.shell.session import Session

    window = bare or MainWindow(read_preferences())
    preferences = window.preferences
    folder = options.project
    project, remark = (sound(Project(folder)), "") if folder else usual_project(preferences)
    session = Session(options, project, str(preferences.value("annotator", "")))
    session.library_changed.connect(lambda: collector.spare_library(len(session.items)))
    window.furnish(session, workspaces.ICONS, workspaces.build)
    window.switch_to(workspace or str(preferences.value("workspace")))
    window.show_banner(remark)
    return window


def prepare_process() -> None:
    """Keep workers from holding up the window."""
    from facecore.threads import one_blas_thread

    sys.setswitchinterval(0.0005)  # each call from Qt into Python waits this long for a busy worker
    one_blas_thread()
    collector.resume()
    gc.freeze()  # all that has been imported


def warm_up(window: MainWindow) -> None:
    """Make the 3D view ready, while someone is still looking for their scans."""
    for view in window.workspace.views[:1]:
        view.canvas.warm_up()
    gc.freeze()  # what has been imported since `prepare_process`


def run(options: Callable[[], "Options"], paths: Sequence[Path], *, demo: bool = False) -> int:
    """The options are asked for once the library has been imported."""
    start_qt()
    if trouble := missing_opengl():
        complain(trouble)
        QMessageBox.critical(None, "faceviewer", trouble)
        return 1
    window = MainWindow(read_preferences())
    window.show()
    with _watched(window):
        _import_meanwhile()
        if not window.isVisible():
            return 0
        if demo:
            create_window(replace(options(), project=data_folder() / "demo-project"), window, "Retrieve")
        else:
            create_window(options(), window)
        prepare_process()
        QTimer.singleShot(0, lambda: _begin(window, paths, demo=demo))
        return QApplication.exec()


def show(*paths: str | Path) -> None:
    """Open the window from a script or a notebook, with the methods and initialisers registered there."""
    from facecore.project.options import Options

    run(Options, [Path(path) for path in paths])


@contextmanager
def _watched(window: MainWindow) -> Iterator[None]:
    """Errors go to a dialog, and Ctrl+C in the terminal closes the window."""
    hook, sys.excepthook = sys.excepthook, lambda _, error, __: window.report(error)
    interrupt = signal.signal(signal.SIGINT, lambda *_: window.close() and QApplication.quit())
    try:
        yield
    finally:
        sys.excepthook = hook
        signal.signal(signal.SIGINT, interrupt)
        window.hide()
        window.deleteLater()


def _import_meanwhile() -> None:
    """The bare window can be moved and closed all the while."""
    QApplication.processEvents()
    loop, timer = QEventLoop(), QTimer(interval=10)
    with ThreadPoolExecutor(1) as pool:
        importing = pool.submit(lambda: list(map(import_module, SLOW_IMPORTS)))
        timer.timeout.connect(lambda: loop.quit() if importing.done() else None)
        timer.start()
        loop.exec()
        timer.stop()
        importing.result()


def _begin(window: MainWindow, paths: Sequence[Path], *, demo: bool) -> None:
    window.project_actions.check_writable()
    window.session.jobs.start(lambda _: import_module(SLOW_FOR_3D), lambda _: warm_up(window))
    if demo:
        from faceviewer.shell.demo import show_demo

        show_demo(window)
    elif paths:
        window.project_actions.open(paths)
    else:
        window.session.resume()
