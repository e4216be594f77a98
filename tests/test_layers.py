"""The import contracts can fail."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_an_upward_import_and_a_qt_import_both_break_a_contract(tmp_path):
    for package in "core/facecore", "faceviewer":
        shutil.copytree(
            ROOT / package,
            tmp_path / Path(package).name,
            ignore=shutil.ignore_patterns("*.npz", "__pycache__"),
        )
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "facecore/geometry/stray.py").write_text("import PySide6\nimport facecore.pose.align\n")
    command = [sys.executable, "-c", "from importlinter.cli import lint_imports_command as run; run()"]
    result = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONUTF8": "1"}, capture_output=True, encoding="utf-8"
    )
    assert "0 kept, 2 broken" in result.stdout
