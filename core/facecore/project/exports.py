"""Writing a file for each of many scans."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from facecore.errors import BadFileError, FaceError
from facecore.io import (
    LANDMARK_FORMATS,
    LandmarkFormat,
    Specimen,
    read_landmarks,
    scan_space,
    write_landmarks,
)
from facecore.landmarks import Landmarks, Point, Source
from facecore.project.entry import Entry, absolute


def format_named(name: str) -> LandmarkFormat:
    if kind := LANDMARK_FORMATS.get(name.lower().lstrip(".")):
        return kind
    raise FaceError(f"there is no landmark format '{name}': choose from {', '.join(LANDMARK_FORMATS)}")


def mirrored_paths(entries: Iterable[Entry], folder: Path, suffix: str) -> dict[Entry, Path]:
    """The folder mirrors the scans' folders. Scans that share a stem keep their extensions."""
    stems = {entry: str(PurePosixPath(entry.name).with_suffix("")) for entry in entries}
    uses = Counter(stem.casefold() for stem in stems.values())
    return {
        entry: folder / f"{stem if uses[stem.casefold()] == 1 else entry.name}{suffix}"
        for entry, stem in stems.items()
    }


def specimen(entry: Entry, landmarks: Landmarks) -> Specimen:
    return Specimen(entry.name, landmarks, space=scan_space(entry.path))


def write_for_scan(path: Path, entry: Entry, landmarks: Landmarks, *, keep_confirmed: bool = False) -> None:
    """With `keep_confirmed`, proposals never replace a file that may hold a person's own points."""
    if keep_confirmed and path.exists() and _would_lose_work(path, entry, landmarks):
        raise BadFileError(path, "may hold points that a person placed, so it was left as it is")
    write_landmarks(path, [alone(specimen(entry, landmarks), path)])


def alone(points: Specimen, path: Path) -> Specimen:
    """For a file of its own. A name would turn a CSV file into a study's table."""
    return replace(points, name="" if path.suffix.lower() == ".csv" else PurePosixPath(points.name).name)


def _would_lose_work(path: Path, entry: Entry, landmarks: Landmarks) -> bool:
    """Files beside the scans are people's unless they say otherwise; elsewhere, only if they say so."""
    beside = absolute(path).parent == absolute(entry.path).parent
    with suppress(BadFileError):
        return any(
            point.position and not landmarks.get(name, Point(None, Source.PROPOSED)).confirmed
            for old in read_landmarks(path)
            for name, point in old.landmarks.items()
            if point.confirmed and (beside or point.source is not Source.IMPORTED)
        )
    return beside


def without_proposals(landmarks: Landmarks) -> dict[str, Point]:
    """For formats that cannot say that nobody confirmed a point."""
    return {name: p if p.confirmed else Point(None, Source.PROPOSED) for name, p in landmarks.items()}
