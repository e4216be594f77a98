"""The program as a process of its own: started, killed, and on a machine that lacks something."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import facecore
import faceviewer
from facecore.io import find_scans, read_scan
from facecore.io.sections import read_sections, write_sections
from facecore.project.cache import Cache

PROGRAM = sys.executable, "-m", "faceviewer"
ON_X11 = pytest.mark.skipif(sys.platform != "linux", reason="only Qt on X11 can be denied OpenGL")
FAULTY_START = """
import signal, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox
from faceviewer.cli import main
from faceviewer.shell.window import MainWindow

def showing(window, _):
    print("shown before the library:", "numpy" not in sys.modules)
    window.windowTitleChanged.connect(lambda: QTimer.singleShot(0, lambda: fail(window)))

def fail(window):
    QTimer.singleShot(0, lambda: print(window.findChild(QMessageBox).text()))
    QTimer.singleShot(0, lambda: signal.raise_signal(signal.SIGINT))
    print("usable before the 3D view:", "pyvistaqt" not in sys.modules)
    {}["planted"]

MainWindow.showEvent = showing
main([])
"""


def package_files():
    files = (path for package in (facecore, faceviewer) for path in Path(package.__file__).parent.rglob("*"))
    return {
        path: path.stat().st_mtime for path in files if path.is_file() and "__pycache__" not in path.parts
    }


def test_the_window_shows_first_survives_an_error_and_closes_on_ctrl_c(home):
    before = package_files()
    result = subprocess.run([sys.executable, "-c", FAULTY_START], capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    assert "shown before the library: True" in result.stdout
    assert "usable before the 3D view: True" in result.stdout
    assert "Something went wrong: KeyError('planted')" in result.stdout
    assert "in fail" in (home / "data" / "errors.log").read_text("utf-8")
    assert package_files() == before


@ON_X11
def test_without_opengl_it_says_what_is_missing():
    variables = os.environ | {"QT_QPA_PLATFORM": "xcb", "QT_XCB_GL_INTEGRATION": "none"}
    with subprocess.Popen(PROGRAM, env=variables, stderr=subprocess.PIPE, text=True) as process:
        said = next(line for line in process.stderr if line.startswith("faceviewer:"))
        process.kill()  # it waits for its dialog to be read
    assert "needs OpenGL 3.2, and this display offers none. Install Mesa" in said


def test_where_qt_cannot_start_it_says_so_and_does_not_abort():
    variables = os.environ | {"QT_QPA_PLATFORM": "absent"}
    result = subprocess.run(PROGRAM, env=variables, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert "no window can be opened" in result.stderr


def test_a_killed_batch_leaves_only_whole_files_and_can_be_run_again(demo, tmp_path):
    table, meshes = tmp_path / "poses.csv", tmp_path / "upright"
    table.write_text(old := "file,status,confidence\n")
    command = [*PROGRAM, "align", demo, "--out", table, "--meshes", meshes, "--jobs", "1"]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not any(meshes.rglob("*.ply")):
            time.sleep(0.001)
        process.kill()
    assert table.read_text() == old
    assert len([read_scan(path) for path in find_scans(meshes).values()]) < len(find_scans(demo))

    subprocess.run(command, check=True)
    assert find_scans(meshes).keys() == find_scans(demo).keys()
    assert table.read_text().count("\n") == len(find_scans(demo)) + 1


def test_damaged_compiled_code_is_compiled_again(tmp_path):
    script = tmp_path / "doubling.py"
    script.write_text(
        "from facecore.arrays import kernel\n@kernel\ndef double(x): return 2 * x\nprint(double(21))"
    )
    assert subprocess.check_output([sys.executable, script]).strip() == b"42"
    compiled = list(tmp_path.rglob("*.nb?"))
    assert compiled
    for file in compiled:
        file.write_bytes(file.read_bytes()[:40])
    assert subprocess.check_output([sys.executable, script]).strip() == b"42"


def test_a_cached_result_that_lost_an_array_is_worked_out_again(tmp_path):
    cache, result = Cache(tmp_path), {"a": np.ones(2), "b": np.ones(3)}
    cache.get("content", "recipe", lambda: result)
    (file,) = tmp_path.iterdir()
    write_sections(file, read_sections(file) | {"result": {"a": result["a"]}})
    assert set(cache.get("content", "recipe", lambda: result)) == {"a", "b"}
