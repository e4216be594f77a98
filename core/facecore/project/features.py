"""Salient points, descriptors, curves and their flags, as tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from facecore.errors import BadFileError, FaceError
from facecore.features import point_evidence
from facecore.features.point_flags import flag_points
from facecore.features.radial import inspection
from facecore.features.salient import SalientFeatures
from facecore.io.atomic import replacing
from facecore.io.tables import Cell, write_table
from facecore.methods import METHODS
from facecore.methods.files import load_method
from facecore.methods.radial.method import Radial
from facecore.methods.salient import SalientMatching, features_of
from facecore.project.analysis import Analysis
from facecore.project.batch import Batch
from facecore.project.entry import Entry
from facecore.project.exports import mirrored_paths
from facecore.project.overwriting import table_header

SALIENT_RUN, RADIAL_RUN = "salient-3", "radial-2"  # unless others are named
TABLES = {
    "points": point_evidence.POINT_COLUMNS,
    "descriptors": point_evidence.DESCRIPTOR_COLUMNS,
    "curves": inspection.CURVE_COLUMNS,
    "curve-points": inspection.POINT_COLUMNS,
}
Rows = Iterable[Sequence[Cell]]


@dataclass(frozen=True)
class Runs:
    salient: SalientMatching
    radial: Radial

    @classmethod
    def named(cls, sources: Iterable[str | Path] = ()) -> "Runs":
        """By names or files: at most one salient run and one radial, in any order."""
        given = {}
        for source in sources:
            method = load_method(source)
            if not isinstance(method, SalientMatching | Radial):
                raise FaceError(f"{source} has no points or curves: name a salient or a radial run")
            family = "radial" if isinstance(method, Radial) else "salient"
            if family in given:
                raise FaceError(f"{source} is a second {family} run: name at most one")
            given[family] = method
        return cls(**{"salient": METHODS[SALIENT_RUN], "radial": METHODS[RADIAL_RUN], **given})  # type: ignore[arg-type]


def write_features(entries: Sequence[Entry], runs: Runs, batch: Batch, folder: Path) -> int:
    """Write `<stem>.points.csv` and the other `TABLES` for each scan, and count the scans."""
    paths = {name: mirrored_paths(entries, folder, f".{name}.csv") for name in TABLES}

    def write(analysis: Analysis) -> None:
        files = {name: paths[name][analysis.entry] for name in TABLES}
        for name, file in files.items():
            _check_replaceable(file, TABLES[name])
        features = features_of(analysis.subject)
        tables = {"points": used_point_rows(features, runs.salient), "curves": (), "curve-points": ()}
        if analysis.pose.matrix is None:
            batch.observer.no_face(
                analysis.entry, f"has points but no curves ({analysis.pose.verdict.reason})"
            )
        else:
            seen = runs.radial.inspect(runs.radial.preprocess(analysis.subject))
            tables |= {"curves": seen.curve_rows(), "curve-points": seen.point_rows()}
        for name, rows in tables.items():  # an empty table too, or an earlier export's would stay
            write_table(files[name], TABLES[name], rows)
        _write_descriptors(files["descriptors"], features, runs.salient)

    return len(batch.successes("Finding features", write, entries))


def used_point_rows(features: SalientFeatures, run: SalientMatching) -> Rows:
    """Of the curvatures that the run uses."""
    rows = point_evidence.point_rows(features, flag_points(features.points, run))
    return compress(rows, np.isin(features.points.fields, run.fields))


def _write_descriptors(path: Path, features: SalientFeatures, run: SalientMatching) -> None:
    """Some 200,000 numbers, which `write_table` would take longer to write than they took to find."""
    rows = point_evidence.descriptor_rows(features)
    used = np.isin(features.points.fields, run.fields)[rows[:, 0].astype(int) - 1]
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savetxt(file, rows[used], "%g", ",", "\r\n", ",".join(TABLES["descriptors"]), comments="")


def _check_replaceable(path: Path, columns: Sequence[str]) -> None:
    """A table replaces only one with the same columns: not one to which a person has added their own."""
    if table_header(path) not in ("", ",".join(columns)):
        raise BadFileError(path, "holds something else, and would be overwritten")
