"""Kill the window at random moments while it edits, and look for every edit that it had shown.

python benchmarks/kill_while_editing.py [KILLS]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from facecore.project.entry import find_entries
from facecore.project.project import Project
from facecore.simulate.demo import write_demo


def edit_for_ever(folder: Path) -> None:
    """Click without a pause, and print each new point as soon as the window's state holds it."""
    from PySide6.QtCore import QPoint, Qt, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from facecore.project.options import Options
    from faceviewer.application import create_window

    application = QApplication([])
    window = create_window(Options(project=folder / "project"))
    window.show()
    window.session.set_annotator("A")
    window.switch_to("Landmark")
    window.session.open([folder / "queries"])
    view, annotation = window.workspace.view, window.workspace.annotation

    def announce(item) -> None:
        name = annotation.current
        if point := item.work.by("A").get(name):
            print(json.dumps([name, point.time, point.position]), flush=True)

    def click() -> None:
        if annotation.loaded:
            annotation.select(random.choice(annotation.names))
            offset = QPoint(random.randint(-60, 60), random.randint(-60, 60))
            QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=view.rect().center() + offset)

    window.session.work_changed.connect(announce)
    timer = QTimer(interval=0, timeout=click)
    timer.start()
    application.exec()


def main(kills: int) -> int:
    shown = lost = 0
    with tempfile.TemporaryDirectory() as name:
        folder, rng = Path(name), random.Random(0)
        write_demo(folder, people=1)
        for _ in range(kills):
            command, environment = (
                [sys.executable, __file__, "--edit", name],
                os.environ | {"FACEVIEWER_HOME": name},
            )
            with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as window:
                lines = [window.stdout.readline()]
                time.sleep(rng.uniform(0, 0.6))
                window.kill()
                lines += [line for line in window.stdout if line.endswith("\n")]
            project = Project(folder / "project", create=False)
            (work,) = project.attach(find_entries([folder / "queries"])[0]).values()
            kept = {(key.name, json.loads(old)["time"]) for key, old in project.store.superseded() if old}
            kept |= {(point_name, point.time) for point_name, point in work.by("A").items()}
            shown += len(lines)
            lost += sum(tuple(json.loads(line)[:2]) not in kept for line in lines)
    print(f"{kills} kills: {shown} edits shown, {lost} lost")
    return int(lost > 0)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--edit"]:
        edit_for_ever(Path(sys.argv[2]))
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 100))
