"""The refusals that every reader shares, so that all word them alike."""

from pathlib import Path

from facecore.errors import BadFileError, FaceError

MAX_COUNT = 30_000_000  # of points, and of triangles
MAX_BYTES = 4_000_000_000


def check_count(*, points: int = 0, triangles: int = 0) -> None:
    for count, things in (points, "points"), (triangles, "triangles"):
        if count > MAX_COUNT:
            raise FaceError(f"has {count:,} {things}, but the limit is {MAX_COUNT:,}: simplify it first")


def check_file_size(size: int) -> None:
    if size > MAX_BYTES:
        raise FaceError(
            f"takes {size / 1e9:.1f} GB, but the limit is {MAX_BYTES / 1e9:g} GB: simplify it first"
        )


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
