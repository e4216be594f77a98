"""A head of five million triangles: xvfb-run -s "-screen 0 1920x1200x24" python large_head.py"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh
from PySide6.QtCore import QEvent, QPointF
from PySide6.QtWidgets import QApplication
from window_speed import report, rest, wait

from facecore import Scan
from facecore.geometry.transforms import degrees_between, transform
from facecore.io import write_scan
from facecore.model.files import builtin_face
from facecore.project.options import Options
from facecore.simulate.people import Person
from facecore.simulate.scanner import Scanner
from faceviewer.application import create_window, prepare_process
from faceviewer.shell.graphics import start_qt

TRIANGLES = 5_000_000


def write_head(path: Path) -> np.ndarray:
    """Gives the matrix from the upright head to the file."""
    rng = np.random.default_rng(0)
    scan, to_file = Scanner(pitch_mm=0.45, noise_mm=0.02).scan(Person.draw(builtin_face(), rng).head(), rng)
    vertices, triangles = scan.vertices, scan.triangles
    while len(triangles) < TRIANGLES:
        vertices, triangles = trimesh.remesh.subdivide(vertices, triangles)
    write_scan(path, Scan(vertices, triangles))
    return to_file


def main(path: Path) -> None:
    to_file, window = write_head(path), create_window(Options())
    prepare_process()
    window.resize(1366, 740)
    window.show()
    view, began = window.workspace.views[0], time.perf_counter()
    window.session.open([path])
    stall = wait(lambda: view.display)
    print(f"{view.display.full.n_cells:,} triangles show after {time.perf_counter() - began:.1f} s")
    print(f"Longest stall while opening: {max(stall, rest(window)):.0f} ms")
    pose = window.session.current.pose
    print(f"Pose {pose.verdict.status}, {degrees_between(pose.matrix, np.linalg.inv(to_file)):.1f}° off")

    def frame() -> float:
        began = time.perf_counter()
        view.canvas.stage.update()
        QApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)  # Qt would put off a `repaint`
        return 1e3 * (time.perf_counter() - began)

    at_rest = [frame() for _ in range(3)]
    turning = [view.set_camera(view.camera.turned(yaw=1)) or frame() for _ in range(30)]
    report(f"A frame while turning ({view.display.stand_in.n_cells:,} triangles)", turning)
    report("A frame at rest", at_rest)
    print(f"Turning is {np.median(at_rest) / np.median(turning):.0f} times as fast as with the full surface")
    places = np.random.default_rng(0).uniform(-100, 100, (50, 2)) + view.rect().center().toTuple()
    hits = [hit for place in places if (hit := view.pick(QPointF(*place))) is not None]
    scan = window.session.current.entry.read()
    nearest = max(
        np.linalg.norm(scan.vertices - hit, axis=1).min()
        for hit in transform(view.display.to_file, np.array(hits[:10]))
    )
    print(f"Picks made while turning lie within {nearest:.2f} mm of a vertex of the file")
    print(f"Coming to rest stalls for {rest(window):.0f} ms")
    window.close()


if __name__ == "__main__":
    start_qt()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FACEVIEWER_HOME"] = scratch
        main(Path(scratch, "head.ply"))
