"""Bringing landmark files onto their scans."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from facecore.annotation.importing import Placement, place_on_scan
from facecore.annotation.naming import renamed
from facecore.errors import BadFileError, FaceError
from facecore.io import Specimen, landmark_format, read_landmarks, scan_space
from facecore.project.analysis import Analysis
from facecore.project.entry import Entry, absolute
from facecore.retrieval.names import ByFileName


@dataclass(frozen=True, eq=False)
class Incoming:
    """One scan's points in a landmark file."""

    file: Path
    specimen: Specimen

    def placed(self, analysis: Analysis, mapping: Mapping[str, str | None]) -> Placement:
        """Renamed and in the scan's frame; refused, with the likely cause, if they lie off it."""
        try:
            mm_per_unit = analysis.pose.mm_per_unit
            if mm_per_unit is None:
                raise FaceError("no face was found in the scan, so set its unit before importing points")
            specimen = replace(self.specimen, landmarks=renamed(self.specimen.landmarks, mapping))
            return place_on_scan(specimen, analysis.scan, mm_per_unit, scan_space(analysis.entry.path))
        except BadFileError:
            raise
        except FaceError as error:
            raise BadFileError(self.file, f"on {analysis.entry.name}, {error}") from error


def landmark_stem(file: Path) -> str:
    kind = landmark_format(file)
    return file.name[: -len(kind.suffix)].removesuffix("_picked_points") if kind else file.stem


def pair_with_scans(
    files: Iterable[Path], entries: Sequence[Entry], fallback: Entry | None = None
) -> tuple[dict[Entry, Incoming], list[BadFileError]]:
    """Pair by name. Points that name no scan go to `fallback` if they are the only set."""
    incoming: list[tuple[Incoming, list[str]]] = []
    problems = []
    for file in files:
        try:
            specimens = read_landmarks(file)
        except BadFileError as error:
            problems.append(error)
            continue
        by_file = [str(absolute(file).with_name(landmark_stem(file)))] if len(specimens) == 1 else []
        incoming += [(Incoming(file, specimen), [*by_file, specimen.name]) for specimen in specimens]

    scans = ByFileName((str(absolute(entry.path)), entry) for entry in entries)
    paired: dict[Entry, Incoming] = {}
    for points, names in incoming:
        found = [scans.nearest(name) for name in names if name]
        entry_found = next((matches[0] for matches in found if len(matches) == 1), None)
        if entry_found is None and len(incoming) == 1:
            entry_found = fallback
        who = points.specimen.name or landmark_stem(points.file)
        if entry_found is None:
            count = "several open scans are" if any(found) else "no open scan is"
            problems.append(BadFileError(points.file, f"{count} named {who}"))
        elif paired.setdefault(entry_found, points) is not points:
            cause = f"{entry_found.name} already gets its points from {paired[entry_found].file.name}"
            problems.append(BadFileError(points.file, cause))
    return paired, problems
