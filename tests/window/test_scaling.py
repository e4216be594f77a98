import os
import subprocess
import sys
from pathlib import Path


def test_clicks_and_keys_work_at_200_percent():
    """Qt reads its scale once, so this takes a process of its own."""
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        Path(__file__).with_name("test_placing.py"),
    ]
    result = subprocess.run(
        command, env=os.environ | {"QT_SCALE_FACTOR": "2"}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout
