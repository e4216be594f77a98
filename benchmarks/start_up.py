"""How soon it answers: xvfb-run -s "-screen 0 1920x1200x24" python start_up.py [--first-run]

With --first-run, one more start has none of numba's compiled loops, as after installing.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

REPEATS = 3


def watched_start(scan: str, began: float) -> None:
    """Start as the command does, and print when each step was reached."""
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication, QMainWindow

    from faceviewer import application
    from faceviewer.cli import main

    steps, ticks, start_qt = {}, [], application.start_qt

    def look() -> None:
        window = next((w for w in QApplication.topLevelWidgets() if isinstance(w, QMainWindow)), None)
        if window and window.windowHandle().isExposed():
            steps.setdefault("the window shows", time.time() - began)
        if hasattr(window, "session"):
            steps.setdefault("it can be used", time.time() - began)
            ticks.append(time.time())
            if window.workspace.views[0].display and not window.session.jobs.active:
                steps["the first scan shows"] = time.time() - began
                steps["longest stall meanwhile"] = max(b - a for a, b in pairwise(ticks))
                print(json.dumps(steps))
                window.close()

    def start_and_watch() -> None:
        start_qt()
        timer = QTimer(QApplication.instance(), interval=5)
        timer.timeout.connect(look)
        timer.start()

    application.start_qt = start_and_watch
    main([scan, "--no-cache"])


def seconds_for(*arguments: str) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - began


def start(scan: Path, **variables: str) -> dict[str, float]:
    command = [sys.executable, __file__, str(scan), str(time.time())]
    return json.loads(subprocess.check_output(command, env=os.environ | variables).splitlines()[0])


def report(title: str, starts: list[dict[str, float]]) -> None:
    print(title, *(f"{step}: {median(s[step] for s in starts):.2f} s" for step in starts[0]), sep="\n  ")


def main(home: Path) -> None:
    import numpy as np

    from facecore.io import write_scan
    from facecore.model.files import builtin_face
    from facecore.simulate.people import Person
    from facecore.simulate.scanner import Scanner

    rng, scan = np.random.default_rng(0), home / "scan.ply"
    write_scan(scan, Scanner().scan(Person.draw(builtin_face(), rng).head(), rng)[0])
    helping, bare = (
        median(seconds_for(*arguments) for _ in range(5))
        for arguments in (("-m", "faceviewer", "--help"), ("-c", "pass"))
    )
    print(f"faceviewer --help: {helping:.2f} s, of which Python's own start is {bare:.2f} s")
    report("A usual start", [start(scan) for _ in range(REPEATS)])
    if "--first-run" in sys.argv:
        report("The first run", [start(scan, NUMBA_CACHE_DIR=str(home / "compiled"))])


if __name__ == "__main__":
    if len(sys.argv) == 3:
        watched_start(sys.argv[1], float(sys.argv[2]))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FACEVIEWER_HOME"] = scratch
        main(Path(scratch))
