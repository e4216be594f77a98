"""What a result may replace: an earlier one of its own kind, and never a scan or a person's work."""

from collections.abc import Sequence
from pathlib import Path

from facecore.errors import BadFileError
from facecore.io import read_landmarks
from facecore.io.causes import unreadable
from facecore.io.ply import has_comment
from facecore.landmarks import Landmarks, Point


def table_header(path: Path) -> str:
    """The first line, by which a table is known. Empty where there is no file, or nothing in it."""
    if not path.is_file():
        return ""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(100_000).lstrip().partition("\n")[0].strip()
    except OSError as error:
        raise unreadable(path, error) from error


def check_mesh_replaceable(path: Path, comment: str, kind: str) -> None:
    """A mesh replaces only one with the same comment in its header: any other file may be a scan."""
    if path.exists() and not has_comment(path, comment):
        raise BadFileError(
            path, f"is not an earlier {kind}, and may be a scan: delete it to have it replaced"
        )


def check_points_replaceable(path: Path, new: Sequence[Landmarks]) -> None:
    """A file's point may go if it is only proposed, is written again, or its author has since moved it."""
    places = {point.position for landmarks in new for point in landmarks.values()}

    def may_go(name: str, old: Point) -> bool:
        if old.position is None or not old.confirmed or old.position in places:
            return True
        later = (landmarks[name] for landmarks in new if name in landmarks)
        return bool(old.author) and any(p.author == old.author and p.time > old.time for p in later)

    try:
        held = read_landmarks(path, allow_flat=True) if path.exists() else []
        replaceable = all(may_go(*named) for old in held for named in old.landmarks.items())
    except BadFileError as error:
        replaceable = error.cause in ("is empty", "holds no landmarks")
    if not replaceable:
        raise BadFileError(path, "may hold points that a person placed: delete it to have it replaced")
