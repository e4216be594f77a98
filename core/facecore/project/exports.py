"""Writing a file for each of many scans."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath

from facecore.errors import FaceError
from facecore.io import (
    LANDMARK_FORMATS,
    LandmarkFormat,
    Specimen,
    scan_space,
    split_suffix,
    write_landmarks,
    write_scan,
)
from facecore.landmarks import Landmarks, Point, Source
from facecore.pose.verdict import Pose
from facecore.project.entry import Entry
from facecore.project.overwriting import check_mesh_replaceable, check_points_replaceable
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


def write_upright(path: Path, upright: Scan, pose: Pose) -> None:
    check_mesh_replaceable(path, UPRIGHT_COPY, "upright copy")
    write_scan(path, replace(upright, sizeless=pose.unit == ARBITRARY), UPRIGHT_COPY)


def specimen(entry: Entry, landmarks: Landmarks) -> Specimen:
    return Specimen(entry.name, landmarks, space=scan_space(entry.path))


def write_for_scan(path: Path, entry: Entry, landmarks: Landmarks, *, keep_confirmed: bool = False) -> None:
    """With `keep_confirmed`, proposals never replace a file that may hold a person's own points."""
    if keep_confirmed:
        check_points_replaceable(path, [landmarks])
    write_landmarks(path, [alone(specimen(entry, landmarks), path)])


def alone(points: Specimen, path: Path) -> Specimen:
    """For a file of its own. A name would turn a CSV file into a study's table."""
    return replace(points, name="" if path.suffix.lower() == ".csv" else PurePosixPath(points.name).name)


def without_proposals(landmarks: Landmarks) -> dict[str, Point]:
    """For formats that cannot say that nobody confirmed a point."""
    return {name: p if p.confirmed else Point(None, Source.PROPOSED) for name, p in landmarks.items()}
