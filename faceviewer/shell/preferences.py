"""What the window remembers from one run to the next."""

from PySide6.QtCore import QSettings

from facecore.project.folders import data_folder


def read_preferences() -> QSettings:
    return QSettings(str(data_folder() / "preferences.ini"), QSettings.Format.IniFormat)
