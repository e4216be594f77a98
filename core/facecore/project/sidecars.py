"""Landmark files that lie beside their scans."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from facecore.annotation.importing import place_on_scan
from facecore.annotation.naming import renamed, suggest_mapping
from facecore.errors import BadFileError, FaceError
from facecore.io import LANDMARK_SUFFIXES, Specimen, read_landmarks, scan_space, split_suffix
from facecore.landmarks import SCHEMES, Landmarks
from facecore.scan import Scan

_PARTLY_STANDARD = (".lm3", ".bnd")  # their readers name the points that have a standard name


def landmarks_beside(scan: Path) -> Landmarks:
    """From the first file of the scan's stem whose points bear standard names. Others are none of ours."""
    with suppress(OSError):
        for file in files_beside(scan):
            with suppress(FaceError):
                specimen = _only_specimen(file).in_space(scan_space(scan))
                if (names := suggest_mapping(specimen, SCHEMES["26"])).certain:
                    return renamed(specimen.landmarks, names)
                if file.suffix.lower() in _PARTLY_STANDARD:
                    return {
                        name: point for name, point in specimen.landmarks.items() if name in SCHEMES["26"]
                    }
    return {}


def annotation_in(file: Path, path: Path, scan: Scan, mm_per_unit: float) -> Landmarks:
    """The points of any scheme that belong to the scan at `path`. Standard ones get their standard names."""
    specimen = _only_specimen(file)
    try:
        points = place_on_scan(specimen, scan, mm_per_unit, scan_space(path)).landmarks
    except FaceError as error:
        raise BadFileError(file, str(error)) from error
    names = suggest_mapping(specimen, SCHEMES["12" if len(points) == len(SCHEMES["12"]) else "26"])
    return renamed(points, names) if all(names.values()) else points


def files_beside(scan: Path) -> Iterator[Path]:
    stem = split_suffix(scan.name)[0]
    names = (stem + case(suffix) for suffix in LANDMARK_SUFFIXES for case in (str.lower, str.upper))
    return filter(Path.is_file, map(scan.with_name, names))


def _only_specimen(file: Path) -> Specimen:
    specimens = read_landmarks(file)
    if len(specimens) != 1:
        raise BadFileError(
            file, f"holds the points of {len(specimens)} scans: import it into a project first"
        )
    return specimens[0]
