"""Landmark files that lie beside their scans."""

from contextlib import suppress
from pathlib import Path

from facecore.annotation.naming import renamed, suggest_mapping
from facecore.errors import FaceError
from facecore.io import LANDMARK_FORMATS, read_landmarks, scan_space
from facecore.landmarks import SCHEMES, Landmarks


def landmarks_beside(scan: Path) -> Landmarks:
    """From the first file of the scan's stem whose points bear standard names. Others are none of ours."""
    for kind in LANDMARK_FORMATS.values():
        for file in scan.with_suffix(kind.suffix), scan.with_suffix(kind.suffix.upper()):
            with suppress(FaceError, OSError):
                if file.is_file() and len(specimens := read_landmarks(file)) == 1:
                    specimen = specimens[0].in_space(scan_space(scan))
                    if (names := suggest_mapping(specimen, SCHEMES["26"])).certain:
                        return renamed(specimen.landmarks, names)
    return {}
