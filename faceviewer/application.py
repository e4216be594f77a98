"""Putting the window together, and running it."""

import gc
import signal
import sys
import traceback
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

from facecore import FaceError
from facecore.project.folders import cache_folder, data_folder
from facecore.project.options import Options
from facecore.project.project import Project
from facecore.retrieval.labels import PERSON, read_labels
from facecore.retrieval.splits import SPLIT, role_from_folders
from facecore.simulate.demo import write_demo
from faceviewer.shell.labelling import relabel
from faceviewer.shell.project_actions import usual_project
from faceviewer.shell.session import Session
from faceviewer.shell.window import MainWindow
from faceviewer.workspaces import WORKSPACES


def create_window(options: Options) -> MainWindow:
    preferences = QSettings(str(data_folder() / "preferences.ini"), QSettings.Format.IniFormat)
    project, remark = (Project(options.project), "") if options.project else usual_project(preferences)
    window = MainWindow(
        Session(options, project, str(preferences.value("annotator", ""))), preferences, WORKSPACES
    )
    window.show_banner(remark)
    return window


def show_demo(window: MainWindow) -> None:
    folder = cache_folder() / "demo"
    window.show_banner(
        "Demo: these people and their scanner are simulated. File ▸ Open Folder opens your own scans."
    )
    window.project_actions.in_demo = True
    window.switch_to("Retrieve")

    def opened(_: object) -> None:
        if window.project_actions.in_demo:
            window.session.open([folder / "queries", folder / "gallery"], then=label)

    def label() -> None:
        labels = read_labels(folder / "labels.csv")
        cells = {
            item: {PERSON: labels.person(item.name), SPLIT: role_from_folders(item.entry.path.as_posix())}
            for item in window.session.items
        }
        relabel(window.session, "Label the demo", cells)

    window.session.jobs.start(lambda _: write_demo(folder), opened, title="Simulating people")


def prepare_process() -> None:
    """Keep workers from holding up the window."""
    sys.setswitchinterval(0.0005)  # each call from Qt into Python waits this long for a busy worker
    threadpool_limits(1, user_api="blas")
    gc.collect()
    gc.freeze()  # a full collection over all that was imported would stall every thread


def run(options: Options, paths: Sequence[Path], *, demo: bool = False) -> int:
    application = QApplication.instance() or QApplication(["faceviewer"])
    QApplication.setStyle("fusion")
    window = create_window(replace(options, project=data_folder() / "demo-project") if demo else options)

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if not isinstance(error, FaceError):
            traceback.print_exception(error)
        window.report(error)

    def begin() -> None:
        window.project_actions.check_writable()
        if demo:
            show_demo(window)
        elif paths:
            window.project_actions.open(paths)
        else:
            window.session.resume()

    hooks = sys.excepthook, signal.getsignal(signal.SIGINT)
    sys.excepthook = report
    signal.signal(signal.SIGINT, lambda *_: window.close() and application.quit())
    prepare_process()
    window.show()
    QTimer.singleShot(0, begin)
    try:
        return application.exec()
    finally:
        sys.excepthook = hooks[0]
        signal.signal(signal.SIGINT, hooks[1])
        window.deleteLater()


def show(*paths: str | Path) -> None:
    """Open the window from a script or a notebook, with the methods and initialisers registered there."""
    run(Options(), [Path(path) for path in paths])
