"""Telling a right pose from a wrong one, and marking poses as such."""

from dataclasses import replace

import numpy as np

from facecore.geometry.transforms import degrees_between
from facecore.pose.verdict import Pose, Status, Verdict

RIGHT_DEGREES, RIGHT_MM = 10.0, 10.0
MARKED_RIGHT, MARKED_WRONG = "marked as right", "marked as wrong"


def is_right(error: tuple[float, float]) -> bool:
    """An error is in degrees, and in mm at the nose tip."""
    return error[0] < RIGHT_DEGREES and error[1] < RIGHT_MM


def difference(first: Pose, second: Pose) -> tuple[float, float] | None:
    """In degrees, and in mm at the nose tip; None unless both have a matrix."""
    if first.matrix is None or second.matrix is None:
        return None
    nose = (first.matrix @ np.linalg.inv(second.matrix))[:3, 3]
    return degrees_between(first.matrix, second.matrix), float(np.linalg.norm(nose))


def disagree(first: Pose, second: Pose) -> bool:
    apart = difference(first, second)
    return not is_right(apart) if apart else (first.matrix is None) != (second.matrix is None)


def marked(pose: Pose, *, right: bool) -> Pose:
    """A person's verdict on a pose, in place of the machine's."""
    if pose.matrix is None:
        return pose
    verdict = Verdict(Status.OK, 1.0, MARKED_RIGHT) if right else Verdict(Status.DOUBTFUL, 0.0, MARKED_WRONG)
    return replace(pose, verdict=verdict)
