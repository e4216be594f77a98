"""The limits and refusals that every reader shares, so that all word them alike."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from facecore.errors import BadFileError, FaceError

MAX_COUNT = 30_000_000  # of points, and of triangles
MAX_BYTES = 4_000_000_000


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong in the block into a refusal that names the file."""
    try:
        yield
    except BadFileError:
        raise
    except FaceError as error:
        raise BadFileError(path, str(error)) from error
    except OSError as error:
        raise unreadable(path, error) from error
    except UnicodeDecodeError as error:
        raise BadFileError(path, "is not UTF-8 text: save it as UTF-8") from error
    except RecursionError as error:
        raise BadFileError(path, "is nested too deeply") from error
    except MemoryError as error:
        raise BadFileError(path, "there is not enough memory to read it") from error
    except Exception as error:  # no damage, however strange, may end a batch
        raise BadFileError(path, f"is damaged ({type(error).__name__}: {error})") from error


def check_file(path: Path, limit: int | None = None) -> os.stat_result:
    """Refuse what is too large or is no ordinary file, without reading it."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise FaceError("is a folder" if stat.S_ISDIR(status.st_mode) else "is not an ordinary file")
    check_size(status.st_size, limit)
    return status


def check_size(size: int, limit: int | None = None, verb: str = "takes") -> None:
    unit, name = (1e6, "MB") if limit and limit < 1e9 else (1e9, "GB")
    if size > (limit := limit or MAX_BYTES):
        raise FaceError(f"{verb} {size / unit:,.1f} {name}, but the limit is {limit / unit:g} {name}")


def check_count(*, points: int = 0, triangles: int = 0, verb: str = "has") -> None:
    for count, things in (points, "points"), (triangles, "triangles"):
        if count > MAX_COUNT:
            raise FaceError(f"{verb} {count:,} {things}, but the limit is {MAX_COUNT:,}: simplify it first")


def check_text(data: bytes) -> None:
    if b"\0" in data:
        raise FaceError("is not plain text: it is damaged, or saved as UTF-16 instead of UTF-8")


def check_promise(promised: int, held: int, things: str) -> None:
    """Refuse a file that holds more or less than its header says."""
    if held < promised:
        raise cut_off(f"its header promises {promised:,} {things}, but it holds {held:,}")
    if held > promised:
        raise FaceError(f"holds {held:,} {things}, but its header declares only {promised:,}")


def cut_off(evidence: str) -> FaceError:
    return FaceError(f"is cut off: {evidence}")


def unreadable(path: str | Path, error: OSError) -> BadFileError:
    if isinstance(error, FileNotFoundError):
        return BadFileError(path, "does not exist")
    return BadFileError(path, f"cannot be read ({error.strerror or error})")
