"""The window's stalls and response times: xvfb-run -s "-screen 0 1920x1200x24" python window_speed.py [SET]

Without a set, only the scrolling of a large library is timed.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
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
from faceviewer.application import create_window, prepare_process, warm_up
from faceviewer.shell.window import MainWindow

LIBRARY = 10_000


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


def scroll_a_large_library(window: MainWindow, folder: Path) -> None:
    """While the scans are being analysed, and then with every row given one of the finished results."""
    rng, session, bar = np.random.default_rng(0), window.session, window.scans.view.verticalScrollBar()
    for number in range(LIBRARY):
        path = folder / f"person{number // 10:04d}" / f"scan{number % 10}.ply"
        if number < 10:
            write_scan(path, Scanner(pitch_mm=2).scan(Person.draw(builtin_face(), rng).head(), rng)[0])
        else:
            path.parent.mkdir(exist_ok=True)
            path.hardlink_to(folder / "person0000" / path.name)

    def scroll(title: str) -> None:
        """A page at a time, and jumps as when the handle is dragged, 60 times a second."""
        steps, began, stalls = cycle([bar.pageStep()] * 9 + [LIBRARY // 7]), time.perf_counter(), []
        timer = QTimer(interval=16)
        timer.timeout.connect(lambda: bar.setValue((bar.value() + next(steps)) % bar.maximum()))
        timer.start()
        for second in range(1, 9):
            stalls.append(wait(lambda second=second: time.perf_counter() > began + second))
        timer.stop()
        report(f"Scrolling {len(session.items):,} scans {title}, the longest stall of each second", stalls)

    window.switch_to("Library")
    session.open([folder])
    stall = wait(lambda: len(session.items) == LIBRARY and all(i.analysed for i in session.items[:10]))
    print(f"Opening {LIBRARY:,} scans: longest stall {stall:.0f} ms")
    scroll("during their analysis")
    session.jobs.stop_titled()
    rest(window)
    for item, done in zip(session.items[10:], cycle(session.items[:10])):
        item.pose, item.thumbnail = done.pose, done.thumbnail + item.name.encode()  # each its own
    window.workspace.labeller.from_folders()
    print(f"Labelling them all: longest stall {rest(window):.0f} ms")
    scroll("with thumbnails and labels")


def annotate(window: MainWindow, folder: Path) -> None:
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


def main(folder: Path | None, home: Path) -> None:
    window = create_window(Options())
    prepare_process()
    window.resize(1366, 740)
    window.show()
    window.activateWindow()
    warm_up(window)
    rest(window)
    if folder:
        annotate(window, folder)
        pick_on_a_large_mesh(window, home)
    scroll_a_large_library(window, home / "library")
    window.close()


if __name__ == "__main__":
    application = QApplication(["faceviewer", "-style", "fusion"])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FACEVIEWER_HOME"] = scratch
        main(Path(sys.argv[1]) if sys.argv[1:] else None, Path(scratch))
