"""The table of landmark formats, and reading and writing each by its extension."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType

from facecore.errors import BadFileError, FaceError
from facecore.io.landmarks.databases import read_bnd, read_lm3
from facecore.io.landmarks.fcsv import read_fcsv, write_fcsv
from facecore.io.landmarks.ljson import read_ljson, write_ljson
from facecore.io.landmarks.markups import read_markups, write_markups
from facecore.io.landmarks.meshlab import read_pp, write_pp
from facecore.io.landmarks.pts import read_pts, write_pts
from facecore.io.landmarks.specimen import Specimen
from facecore.io.landmarks.table import read_csv, write_csv
from facecore.io.landmarks.text import reading
from facecore.io.landmarks.tps import read_tps, write_tps


@dataclass(frozen=True)
class LandmarkFormat:
    title: str
    suffix: str
    read: Callable[[Path], list[Specimen]]  # both may raise FaceError with the bare cause
    write: Callable[[Path, Sequence[Specimen]], None] | None = None
    holds_study: bool = False  # one file can hold many scans
    marks_proposals: bool = False  # it can show that a point is only proposed
    names_space: bool = False  # it says whether its numbers are LPS or RAS


_FORMATS = (
    LandmarkFormat("CSV table", ".csv", read_csv, write_csv, holds_study=True, marks_proposals=True),
    LandmarkFormat("MeshLab picked points", ".pp", read_pp, write_pp),
    LandmarkFormat(
        "3D Slicer markups", ".mrk.json", read_markups, write_markups, marks_proposals=True, names_space=True
    ),
    LandmarkFormat(
        "3D Slicer fiducials", ".fcsv", read_fcsv, write_fcsv, marks_proposals=True, names_space=True
    ),
    LandmarkFormat("landmarker.io", ".ljson", read_ljson, write_ljson),
    LandmarkFormat("Landmark Editor", ".pts", read_pts, write_pts),
    LandmarkFormat("TPS", ".tps", read_tps, write_tps, holds_study=True),
    LandmarkFormat("Bosphorus", ".lm3", read_lm3),
    LandmarkFormat("BU-3DFE", ".bnd", read_bnd),
)
LANDMARK_SUFFIXES = tuple(kind.suffix for kind in _FORMATS)  # all that are read
LANDMARK_FORMATS: Mapping[str, LandmarkFormat] = MappingProxyType(  # those that are written too
    {kind.suffix[1:]: kind for kind in _FORMATS if kind.write}
)


def landmark_format(path: str | Path) -> LandmarkFormat | None:
    name = Path(path).name.lower()
    return next((kind for kind in _FORMATS if name.endswith(kind.suffix)), None)


def read_landmarks(path: str | Path, *, allow_flat: bool = False) -> list[Specimen]:
    """The landmarks of each scan in a file, with the file's own numbers.

    A 2D TPS file is refused, unless `allow_flat` asks for its points with z = 0.
    """
    path = Path(path)
    with reading(path):
        specimens = _known_format(path).read(path)
        if not any(specimen.landmarks for specimen in specimens):
            raise FaceError("holds no landmarks")
        if not allow_flat and any(specimen.flat for specimen in specimens):
            raise FaceError("holds 2D points on a picture, not 3D points on a scan")
    return specimens


def write_landmarks(path: str | Path, specimens: Sequence[Specimen]) -> None:
    """Write the positions unchanged and at full precision, whole or not at all."""
    path = Path(path)
    kind = _known_format(path)
    try:
        if kind.write is None:
            raise FaceError(f"{kind.suffix} files are only read; use one of {', '.join(LANDMARK_FORMATS)}")
        _check_writable(specimens, kind)
        kind.write(path, specimens)
    except BadFileError:
        raise
    except FaceError as error:
        raise BadFileError(path, f"cannot be written: {error}") from error


def _known_format(path: Path) -> LandmarkFormat:
    if kind := landmark_format(path):
        return kind
    known = ", ".join(LANDMARK_SUFFIXES)
    raise BadFileError(path, f"unknown extension '{path.suffix}': landmark files end in {known}")


def _check_writable(specimens: Sequence[Specimen], kind: LandmarkFormat) -> None:
    if len(specimens) > 1 and not kind.holds_study:
        studies = " or ".join(other.suffix for other in _FORMATS if other.holds_study)
        raise FaceError(f"a {kind.suffix} file holds one scan, not {len(specimens)}; use {studies}")
    if not any(specimen.landmarks for specimen in specimens):
        raise FaceError("there are no landmarks")
    for specimen in specimens:
        for name, point in specimen.landmarks.items():
            if not all(map(math.isfinite, point.position or ())):
                raise FaceError(f"the position of {name!r} is not finite")
