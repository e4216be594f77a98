"""Where the product keeps things. The variable FACEVIEWER_HOME puts them all in one folder."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    home = os.environ.get("FACEVIEWER_HOME")
    return Path(home, "cache") if home else platformdirs.user_cache_path("faceviewer", appauthor=False)


def data_folder() -> Path:
    home = os.environ.get("FACEVIEWER_HOME")
    return Path(home, "data") if home else platformdirs.user_data_path("faceviewer", appauthor=False)
