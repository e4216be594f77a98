"""From moving a threshold until the Features workspace is painted again. The goal is 100 ms.

xvfb-run -s "-screen 0 1920x1200x24" python features_window.py [SCAN SCAN]

Without scans, it simulates two of one person.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication
from window_speed import rest, wait

from facecore.io import write_scan
from facecore.model.files import builtin_face
from facecore.project.options import Options
from facecore.simulate.people import Person
from facecore.simulate.scanner import Scanner
from faceviewer.application import create_window, prepare_process
from faceviewer.shell.window import MainWindow
from faceviewer.workspaces.features.page import Page

GOAL_MS = 100
MOVES = 1, 2, 3, 2, 1, 0, -1, -2, -1, 0  # in ticks from the default


def redraw_times(window: MainWindow, page: Page, setting: str) -> np.ndarray:
    """For each move, milliseconds on the clock and of the processor. Every move must reach the page."""
    slider, times, updates = page.tuning.sliders[setting], [], []
    start, update = slider.value(), page.update
    page.update = lambda: (update(), updates.append(page.tuning.method))
    for move in MOVES:
        rest(window, 0.05)
        began = np.array([time.perf_counter(), time.process_time()])
        updates.clear()
        slider.setValue(start + move)
        wait(lambda: updates and not window.session.jobs.active)
        QApplication.processEvents()  # the update that a job's result asks for
        QApplication.processEvents()  # and its painting
        times.append([time.perf_counter(), time.process_time()] - began)
    del page.update
    return 1e3 * np.array(times)


def simulated(folder: Path) -> list[Path]:
    head = Person.draw(builtin_face(), np.random.default_rng(0)).head(None)
    for yaw in 0, 30:
        write_scan(folder / f"{yaw}.ply", Scanner().scan(head, np.random.default_rng(yaw), yaw=yaw)[0])
    return [folder]


def main(scans: list[Path]) -> None:
    window = create_window(Options())
    prepare_process()
    window.resize(1366, 740)
    window.show()
    window.project_actions.open(scans)
    window.switch_to("Features")
    workspace = window.workspace
    trials = {
        workspace.points: ("border_mm", "coverage", "points"),
        workspace.curves: ("longest_gap_mm", "roughest_mm", "curves"),
        workspace.matches: ("ratio", "border_mm"),
        workspace.pairs: ("shortest_mm", "curves"),
    }
    for page, settings in trials.items():
        workspace.show_page(page)
        wait(lambda page=page: page.table.rows)
        page.step(1)  # a chosen row has details, which are drawn again too
        rest(window)
        for setting in settings:
            clock, processor = redraw_times(window, page, setting).T
            print(
                f"{page.title}, {setting}: median {np.median(clock):.0f} ms, worst {clock.max():.0f} ms,"
                f" {clock.max() / GOAL_MS:.2f} of the goal;"
                f" processor: median {np.median(processor):.0f} ms, worst {processor.max():.0f} ms"
            )
    window.close()


if __name__ == "__main__":
    application = QApplication(["faceviewer", "-style", "fusion"])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FACEVIEWER_HOME"] = scratch
        main([Path(name) for name in sys.argv[1:]] or simulated(Path(scratch) / "scans"))
