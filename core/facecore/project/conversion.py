"""Converting scans and landmark files, and joining or splitting a study."""

import filecmp
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from facecore.annotation.naming import renamed, suggest_mapping
from facecore.errors import BadFileError
from facecore.io import (
    SCAN_SUFFIXES,
    LandmarkFormat,
    Specimen,
    landmark_format,
    read_landmarks,
    read_scan,
    scan_space,
    split_suffix,
    write_scan,
)
from facecore.io.atomic import replacing
from facecore.io.folders import walk
from facecore.landmarks import Point
from facecore.project.analysis import Analysis
from facecore.project.imports import Incoming, landmark_stem


@dataclass(frozen=True)
class Converter:
    kind: LandmarkFormat
    mapping: Mapping[str, str]
    names: Sequence[str] | None  # of the scheme to keep
    scan: Analysis | None
    remark: Callable[[str], None]

    def convert(self, file: Path, specimen: Specimen) -> Specimen:
        remarks = ["the points are 2D, and get z = 0"] * specimen.flat
        if self.scan:
            placed = Incoming(file, specimen).placed(self.scan, self.mapping)
            remarks += [placed.note, *(f"{name} is off the surface" for name in placed.strays)]
            specimen = replace(specimen, landmarks=placed.landmarks, space=scan_space(self.scan.entry.path))
        else:
            specimen = replace(specimen, landmarks=renamed(specimen.landmarks, self.mapping))
            if specimen.space == "RAS" and not self.kind.names_space:
                remarks.append(
                    "the points are RAS, and are written as LPS; --scan finds the scan's own system"
                )
                specimen = specimen.in_space(None)
        if not self.kind.marks_proposals and any(
            p.position and not p.confirmed for p in specimen.landmarks.values()
        ):
            remarks.append(f"a {self.kind.suffix} file cannot say that some of the points are only proposed")
        for remark in filter(None, remarks):
            self.remark(f"{file}: {remark}")
        return self._in_scheme(file, specimen, self.names) if self.names else specimen

    def _in_scheme(self, file: Path, specimen: Specimen, names: Sequence[str]) -> Specimen:
        suggestion = suggest_mapping(specimen, names)
        if not suggestion.certain:
            strange = [old for old, new in suggestion.items() if old != new]
            raise BadFileError(
                file, f"the scheme has no point named {', '.join(strange[:5])}: give a --mapping"
            )
        return in_one_order([replace(specimen, landmarks=renamed(specimen.landmarks, suggestion))], names)[0]


def convert_scan(source: Path, out: Path) -> None:
    """With its own numbers and Slicer's tag. Any file in the way may be someone's only copy, and stays."""
    scan, space = read_scan(source, appearance=out.suffix.lower() in (".obj", ".glb")), scan_space(source)
    with TemporaryDirectory() as folder:
        try:
            write_scan(Path(folder, out.name), scan, f"SPACE={space}" if space else "")
        except BadFileError as error:
            raise BadFileError(out, error.cause) from error
        # The mesh comes last, so that it never refers to a file that is not yet there.
        made = sorted(Path(folder).iterdir(), key=lambda file: file.name == out.name)
        targets = {file: out.with_name(file.name) for file in made}
        for file, target in targets.items():
            if target.exists() and not filecmp.cmp(file, target, shallow=False):
                raise BadFileError(target, "holds something else: delete it to have it replaced")
        for file, target in targets.items():
            with replacing(target) as scratch:
                shutil.copyfile(file, scratch)


def landmark_files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    files = sorted(file for _, listed in walk(source) for file in listed if landmark_format(file))
    if not files:
        raise BadFileError(source, "holds no landmark files")
    return files


def read_named(file: Path, source: Path) -> list[Specimen]:
    """The specimens of a file at or below `source`. A lone one in a folder is named after its file."""
    specimens = read_landmarks(file, allow_flat=True)
    if len(specimens) > 1:
        return specimens
    if file == source:
        return [replace(specimens[0], name=specimens[0].name or landmark_stem(file))]
    return [replace(specimens[0], name=file.relative_to(source).with_name(landmark_stem(file)).as_posix())]


def in_one_order(specimens: Sequence[Specimen], names: Sequence[str] | None = None) -> list[Specimen]:
    """Every specimen with the same points in the same order, since some formats keep nothing else."""
    names = names or list(dict.fromkeys(name for specimen in specimens for name in specimen.landmarks))
    return [
        replace(s, landmarks={name: s.landmarks.get(name, Point(None)) for name in names}) for s in specimens
    ]


def split_paths(specimens: Sequence[Specimen], folder: Path, kind: LandmarkFormat) -> list[Path]:
    """A file of its own for each specimen, inside the folder whatever its name says."""
    paths: dict[str, Path] = {}
    for number, specimen in enumerate(specimens, 1):
        plain = re.sub(r'[<>:"|?*\x00-\x1f]', "_", specimen.name)  # what Windows allows in no name
        parts = [part for part in re.split(r"[/\\]", plain) if part.strip(".")]
        name = "/".join(parts) or str(number)
        stem, suffix = split_suffix(name)
        stem = stem if suffix in SCAN_SUFFIXES else name
        while stem.casefold() in paths:
            stem += f"-{number}"
        paths[stem.casefold()] = folder / f"{stem}{kind.suffix}"
    return list(paths.values())
