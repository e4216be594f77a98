"""The window's stalls and response times: xvfb-run -s "-screen 0 1920x1200x24" python window_speed.py SET"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from facecore.io import write_scan
from facecore.model.files import builtin_face
from facecore.project.options import Options
from facecore.simulate.people import Person
from facecore.simulate.scanner import Scanner
from faceviewer.application import create_window, prepare_process
from faceviewer.shell.window import MainWindow


def wait(condition: Callable[[], object]) -> float:
    """Run the window until something holds. Gives the longest time in ms for which it did not answer."""
    loop, ticks = QEventLoop(), [time.perf_counter()]
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()) or (condition() and loop.quit()))
    timer.start()
    loop.exec()
    timer.stop()
    return 1e3 * np.diff(ticks).max()


def rest(window: MainWindow, seconds: float = 0.7) -> float:
    until = time.perf_counter() + seconds
    return wait(lambda: time.perf_counter() > until and not window.session.jobs.active)


def response(window: MainWindow, act: Callable[[], object], shown: Callable[[], object]) -> float:
    """Milliseconds from an input until its result has been painted."""
    rest(window)
    began = time.perf_counter()
    act()
    wait(shown)
    QApplication.processEvents()
    return 1e3 * (time.perf_counter() - began)


def report(title: str, times: Sequence[float]) -> None:
    print(f"{title}: median {np.median(times):.1f} ms, worst {max(times):.1f} ms")


def correct_and_accept(window: MainWindow) -> tuple[float, float]:
    """Milliseconds until the refit shows, and until the next scan does."""
    rest(window)
    workspace = window.workspace
    view, annotation = workspace.view, workspace.annotation
    seen = [name for name, point in annotation.points.items() if point.position and point.seen]
    places = {name: view.project(workspace.tool.place_of(name)).toPoint() + QPoint(4, 0) for name in seen}
    name = next(name for name in seen if view.pick(QPointF(places[name])) is not None)
    annotation.select(name)
    before, item = annotation.points["gnathion"], annotation.loaded.item
    click = partial(QTest.mouseClick, view, Qt.MouseButton.LeftButton, pos=places[name])
    accept = partial(QTest.keyClick, view, Qt.Key.Key_Return)
    return (
        response(window, click, lambda: annotation.points["gnathion"] != before),
        response(window, accept, lambda: annotation.loaded and annotation.loaded.item is not item),
    )


def pick_on_a_large_mesh(window: MainWindow, folder: Path) -> None:
    rng, view = np.random.default_rng(0), window.workspace.view
    scan, _ = Scanner(pitch_mm=0.18, noise_mm=0.02).scan(Person.draw(builtin_face(), rng).head(), rng)
    write_scan(folder / "large.ply", scan)
    window.session.open([folder / "large.ply"])
    rest(window)
    times = []
    for x, y in rng.uniform(-120, 120, (300, 2)):
        began = time.perf_counter()
        view.pick(QPointF(view.width() / 2 + x, view.height() / 2 + y))
        times.append(1e3 * (time.perf_counter() - began))
    report(f"A pick on {len(scan.triangles):,} triangles", times)


def main(folder: Path, home: Path) -> None:
    window = create_window(Options())
    prepare_process()
    window.resize(1366, 740)
    window.show()
    window.activateWindow()
    rest(window)
    began = time.perf_counter()
    window.session.open([folder])
    stall = rest(window)
    seconds = time.perf_counter() - began
    print(f"Opening {len(window.session.items)} scans: {seconds:.0f} s, longest stall {stall:.0f} ms")
    window.session.set_annotator("A")
    window.switch_to("Landmark")
    refits, switches = zip(*(correct_and_accept(window) for _ in range(20)))
    report("A correction until its refit shows", refits)
    report("Enter until the next scan shows", switches)
    pick_on_a_large_mesh(window, home)
    window.close()


if __name__ == "__main__":
    application = QApplication(["faceviewer", "-style", "fusion"])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FACEVIEWER_HOME"] = scratch
        main(Path(sys.argv[1]), Path(scratch))
