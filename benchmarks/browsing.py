"""Memory over long browsing: xvfb-run -s "-screen 0 1920x1200x24" python browsing.py [VISITS]

A visit chooses a scan in some workspace, waits for all that it starts, and turns the face. At one visit
every ten seconds, the default of 360 is an hour's worth. It reads the memory from Linux's /proc.
"""

import gc
import os
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject
from window_speed import rest

from facecore.project.options import Options
from facecore.simulate.demo import write_demo
from faceviewer.application import create_window, prepare_process
from faceviewer.shell.graphics import start_qt
from faceviewer.workspaces import ICONS

VISITS_PER_WORKSPACE = 3


def megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def main(visits: int, folder: Path) -> None:
    write_demo(folder, people=4)
    window = create_window(Options())
    prepare_process()
    window.show()
    window.session.set_annotator("A")
    window.session.open([folder])
    rest(window)
    titles, sizes = cycle(np.repeat(list(ICONS), VISITS_PER_WORKSPACE).tolist()), []
    for visit, title in enumerate(islice(titles, visits), 1):
        if title != window.workspace.title:
            window.switch_to(title)
        window.scans.step(1)
        rest(window, 0.02)
        for view in window.workspace.views:
            view.set_camera(view.camera.turned(yaw=5))
        sizes.append(megabytes())
        if visit % (VISITS_PER_WORKSPACE * len(ICONS)) == 0:
            objects = f"{len(gc.get_objects()):,} Python and {len(window.findChildren(QObject)):,} Qt objects"
            print(f"After {visit} visits: {sizes[-1]:.0f} MB, {objects}", flush=True)
    _, middle, last = (np.median(part) for part in np.array_split(sizes, 3))
    print(f"From the middle third to the last: {middle:.0f} MB to {last:.0f} MB, ratio {last / middle:.3f}")
    window.close()


if __name__ == "__main__":
    start_qt()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FACEVIEWER_HOME"] = scratch
        main(int(sys.argv[1]) if sys.argv[1:] else 360, Path(scratch, "scans"))
