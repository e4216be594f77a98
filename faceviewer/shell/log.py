"""The log of unexpected errors. It stays on this computer."""

import logging
from contextlib import closing, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from threading import Lock

from facecore.project.folders import data_folder

MOST_BYTES = 1_000_000
_writing = Lock()


def log_file() -> Path:
    return data_folder() / "errors.log"


def record(error: BaseException) -> None:
    """Once for each error, however many handlers it passes. A log that cannot be written is no new error."""
    if vars(error).setdefault("recorded", mark := object()) is not mark:
        return
    entry = logging.makeLogRecord({"msg": repr(error), "exc_info": (type(error), error, error.__traceback__)})
    with _writing, suppress(OSError):
        data_folder().mkdir(parents=True, exist_ok=True)
        with closing(
            RotatingFileHandler(log_file(), "a", MOST_BYTES, 1, "utf-8", errors="backslashreplace")
        ) as handler:
            handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            handler.handle(entry)
