"""Salient points, descriptors, curves and their flags, as tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from facecore.errors import BadFileError, FaceError
from facecore.features import point_evidence
from facecore.features.point_flags import flag_points
from facecore.features.radial import inspection
from facecore.features.salient import SalientFeatures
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
        tables = salient_tables(features_of(analysis.subject), runs.salient)
        if analysis.pose.matrix is None:
            batch.observer.no_face(
                analysis.entry, f"has points but no curves ({analysis.pose.verdict.reason})"
            )
        else:
            seen = runs.radial.inspect(runs.radial.preprocess(analysis.subject))
            tables |= {"curves": seen.curve_rows(), "curve-points": seen.point_rows()}
        for name, file in files.items():  # an empty table too, or an earlier export's would stay
            write_table(file, TABLES[name], tables.get(name, ()))

    return len(batch.successes("Finding features", write, entries))


def salient_tables(features: SalientFeatures, run: SalientMatching) -> dict[str, Rows]:
    """Of the curvatures that the run uses."""
    used = {number for number, field in enumerate(features.points.fields, 1) if field in run.fields}

    def of_used(rows: Rows) -> Iterator[Sequence[Cell]]:
        return (row for row in rows if row[0] in used)

    return {
        "points": of_used(point_evidence.point_rows(features, flag_points(features.points, run))),
        "descriptors": of_used(point_evidence.descriptor_rows(features)),
    }


def _check_replaceable(path: Path, columns: Sequence[str]) -> None:
    """A table replaces only one with the same columns: not one to which a person has added their own."""
    if table_header(path) not in ("", ",".join(columns)):
        raise BadFileError(path, "holds something else, and would be overwritten")
