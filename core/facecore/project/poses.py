"""The `poses.csv` file."""

from collections.abc import Iterable
from pathlib import Path

from facecore.errors import BadFileError
from facecore.io import write_table
from facecore.io.tables import Cell
from facecore.pose.verdict import Pose, Status, Verdict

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
