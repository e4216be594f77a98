"""Poses in `poses.csv`, and as JSON for the project and the cache."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from facecore.arrays import Array
from facecore.errors import BadFileError
from facecore.io import read_table, write_table
from facecore.io.tables import Cell
from facecore.pose.verdict import Pose, Status, Verdict
from facecore.project.entry import Entry, absolute
from facecore.retrieval.names import ByFileName

MATRIX = [f"m{row}{column}" for row in range(3) for column in range(4)]
COLUMNS = "file", "status", "confidence", *MATRIX, "unit", "mm_per_unit", "reason"


def pose_or_failure(result: Pose | BadFileError) -> Pose:
    return Pose(Verdict(Status.FAILED, 0.0, result.cause)) if isinstance(result, BadFileError) else result


def write_poses(path: Path, poses: Iterable[tuple[str, Pose]]) -> None:
    write_table(path, COLUMNS, (_row(name, pose) for name, pose in poses))


def _row(name: str, pose: Pose) -> list[Cell]:
    matrix = [None] * len(MATRIX) if pose.matrix is None else pose.matrix[:3].ravel().tolist()
    verdict = pose.verdict
    return [
        name,
        verdict.status,
        round(verdict.confidence, 3),
        *matrix,
        pose.unit,
        pose.mm_per_unit,
        verdict.reason,
    ]


def starts_for(entries: Sequence[Entry], path: Path) -> dict[Entry, Array]:
    """A row may name its file with more folders, or fewer, than its entry does."""
    starts = _read_starts(path)
    rows = ByFileName((name, name) for name in starts)
    takers: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        names = rows.matching(absolute(entry.path).as_posix())
        if len(names) != 1 and entry.name in starts:
            names = [entry.name]
        if len(names) > 1:
            raise BadFileError(path, f"{names[0]} and {names[1]} could both be the row of {entry.name}")
        if names:
            takers[names[0]].append(entry)
    return {_only(path, name, found): starts[name] for name, found in takers.items()}


def _only(path: Path, row: str, entries: list[Entry]) -> Entry:
    """The one scan that a row is for."""
    first, *others = [entry for entry in entries if entry.name == row] or entries
    if others:
        raise BadFileError(path, f"{row} could be {first.name} or {others[0].name}: give its folder too")
    return first


def _read_starts(path: Path) -> dict[str, Array]:
    """The 4×4 matrices in a table of poses, by file name. Rows with no matrix are passed over."""
    starts: dict[str, Array] = {}
    for row in read_table(path, ["file", *MATRIX]):
        numbers = [row.number(column) for column in MATRIX]
        if all(number is None for number in numbers):
            continue
        if None in numbers:
            raise row.error("the matrix has gaps")
        matrix = np.vstack([np.array(numbers, float).reshape(3, 4), [0, 0, 0, 1]])
        strengths = np.linalg.svd(matrix[:3, :3])[1]
        if np.linalg.det(matrix) <= 0 or strengths[2] < 0.95 * strengths[0]:
            raise row.error("the matrix is not a turn, a shift and a scale: it mirrors, shears or flattens")
        if row["file"] in starts:
            raise row.error(f"{row['file']} has a pose already")
        starts[row["file"]] = matrix
    if not starts:
        raise BadFileError(path, "holds no pose")
    return starts


def pose_to_json(pose: Pose) -> str:
    matrix = None if pose.matrix is None else pose.matrix.tolist()
    return json.dumps({**vars(pose.verdict), "matrix": matrix, "unit": pose.unit, "size": pose.size})


def pose_from_json(text: str) -> Pose:
    stored = json.loads(text)
    verdict = Verdict(Status(stored["status"]), stored["confidence"], stored["reason"])
    return Pose(verdict, stored["matrix"] and np.array(stored["matrix"]), stored["unit"], stored["size"])
