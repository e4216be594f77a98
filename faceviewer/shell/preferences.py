"""What the window remembers from one run to the next."""

import os
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings


def own_folder() -> Path:
    """The library's `data_folder`, found without importing the library, which takes a second."""
    home = os.environ.get("FACEVIEWER_HOME")
    return Path(home, "data") if home else platformdirs.user_data_path("faceviewer", appauthor=False)


def read_preferences() -> QSettings:
    return QSettings(str(own_folder() / "preferences.ini"), QSettings.Format.IniFormat)
