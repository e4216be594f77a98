"""The import contracts can fail."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_a_stray_import_breaks_each_contract(tmp_path):
    for package in "core/facecore", "faceviewer":
        shutil.copytree(
            ROOT / package,
            tmp_path / Path(package).name,
            ignore=shutil.ignore_patterns("*.npz", "__pycache__"),
        )
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "facecore/geometry/stray.py").write_text("import PySide6\nimport facecore.pose.align\n")
    (tmp_path / "faceviewer/workspaces/model/stray.py").write_text("import faceviewer.workspaces.align\n")
    command = [sys.executable, "-c", "from importlinter.cli import lint_imports_command as run; run()"]
    result = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONUTF8": "1"}, capture_output=True, encoding="utf-8"
    )
    assert "0 kept, 3 broken" in result.stdout
