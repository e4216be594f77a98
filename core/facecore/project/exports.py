"""Writing a file for each of many scans."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from facecore.errors import BadFileError, FaceError
from facecore.io import (
    LANDMARK_FORMATS,
    LandmarkFormat,
    Specimen,
    read_landmarks,
    scan_space,
    split_suffix,
    write_landmarks,
    write_scan,
)
from facecore.io.ply import has_comment
from facecore.landmarks import Landmarks, Point, Source
from facecore.pose.verdict import Pose
from facecore.project.entry import Entry
from facecore.scan import Scan
from facecore.units import ARBITRARY

UPRIGHT_COPY = "an upright copy made by faceviewer"


def format_named(name: str) -> LandmarkFormat:
    if kind := LANDMARK_FORMATS.get(name.lower().lstrip(".")):
        return kind
    raise FaceError(f"there is no landmark format '{name}': choose from {', '.join(LANDMARK_FORMATS)}")


def mirrored_paths(entries: Iterable[Entry], folder: Path, suffix: str) -> dict[Entry, Path]:
    """The folder mirrors the scans' folders. Scans that share a stem keep their extensions."""
    stems = {entry: split_suffix(entry.name)[0] for entry in entries}
    uses = Counter(stem.casefold() for stem in stems.values())
    return {
        entry: folder / f"{stem if uses[stem.casefold()] == 1 else entry.name}{suffix}"
        for entry, stem in stems.items()
    }


def check_mesh_replaceable(path: Path, comment: str, kind: str) -> None:
    """A mesh replaces only one with the same comment in its header: any other file may be a scan."""
    if path.exists() and not has_comment(path, comment):
        raise BadFileError(
            path, f"is not an earlier {kind}, and may be a scan: delete it to have it replaced"
        )


def write_upright(path: Path, upright: Scan, pose: Pose) -> None:
    check_mesh_replaceable(path, UPRIGHT_COPY, "upright copy")
    write_scan(path, replace(upright, sizeless=pose.unit == ARBITRARY), UPRIGHT_COPY)


def specimen(entry: Entry, landmarks: Landmarks) -> Specimen:
    return Specimen(entry.name, landmarks, space=scan_space(entry.path))


def write_for_scan(path: Path, entry: Entry, landmarks: Landmarks, *, keep_confirmed: bool = False) -> None:
    """With `keep_confirmed`, proposals never replace a file that may hold a person's own points."""
    if keep_confirmed:
        check_replaceable(path, [landmarks])
    write_landmarks(path, [alone(specimen(entry, landmarks), path)])


def alone(points: Specimen, path: Path) -> Specimen:
    """For a file of its own. A name would turn a CSV file into a study's table."""
    return replace(points, name="" if path.suffix.lower() == ".csv" else PurePosixPath(points.name).name)


def check_replaceable(path: Path, new: Sequence[Landmarks]) -> None:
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


def without_proposals(landmarks: Landmarks) -> dict[str, Point]:
    """For formats that cannot say that nobody confirmed a point."""
    return {name: p if p.confirmed else Point(None, Source.PROPOSED) for name, p in landmarks.items()}
