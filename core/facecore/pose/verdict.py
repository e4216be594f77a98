"""A scan's pose, and how far to trust it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from facecore.arrays import Array
from facecore.geometry.transforms import degrees_between, scale_of, scaling, translation
from facecore.landmarks import NOSE_TIP
from facecore.model.fit import Estimate
from facecore.model.shape import ShapeModel
from facecore.pose.hypothesis import Hypothesis
from facecore.pose.sizes import unit_of
from facecore.units import MM_PER_UNIT

# At each of these, the confidence is one half. Above that a pose is `ok`.
ENOUGH_LIKENESS, ENOUGH_MARGIN = 0.26, 0.1
NO_FACE_LIKENESS = 0.17
RIVAL_DEGREES = 20.0


class Status(StrEnum):
    OK = "ok"
    DOUBTFUL = "doubtful"
    FAILED = "failed"


@dataclass(frozen=True)
class Verdict:
    status: Status
    confidence: float  # from 0 to 1; it orders scans, and is not a probability
    reason: str = ""  # why the status is not `ok`, or that a person set the pose


@dataclass(frozen=True, eq=False)
class Pose:
    verdict: Verdict
    matrix: Array | None = None  # 4×4, from the file's coordinates to the upright frame in mm
    unit: str | None = None  # one of `UNITS`
    size: float = 1.0  # of the upright face, against an average adult's

    @property
    def size_known(self) -> bool:
        return self.unit in MM_PER_UNIT

    @property
    def mm_per_unit(self) -> float | None:
        """Exact where the size is known, and otherwise what makes the face of average size."""
        guess = None if self.matrix is None else scale_of(self.matrix)
        return MM_PER_UNIT.get(self.unit or "", guess)


def upright_pose(
    verdict: Verdict, estimate: Estimate, mm_per_unit: float, unit: str | None, model: ShapeModel
) -> Pose:
    """From a fit of the scan's coordinates times `mm_per_unit`. A known unit is kept exactly."""
    average_mm_per_unit = mm_per_unit / estimate.size
    unit = unit or unit_of(average_mm_per_unit)
    size = MM_PER_UNIT.get(unit, average_mm_per_unit) / average_mm_per_unit
    nose_tip = model.place(model.anchors([NOSE_TIP]), estimate.identity, estimate.expression)[0]
    return Pose(
        verdict, scaling(size) @ translation(-nose_tip) @ estimate.pose @ scaling(mm_per_unit), unit, size
    )


def judge(hypotheses: Sequence[Hypothesis]) -> Verdict:
    """The verdict on the first of some hypotheses, which come best first."""
    if not hypotheses:
        return Verdict(Status.FAILED, 0.0, "not a face: there is too little surface")
    best = hypotheses[0]
    likeness, pose = best.evidence.likeness, best.fit.estimate.pose
    rivals = [
        other.evidence.score
        for other in hypotheses
        if degrees_between(other.fit.estimate.pose, pose) > RIVAL_DEGREES
        and other.evidence.likeness > likeness / 2
    ]
    margin = 1 - max([0, *rivals]) / max(best.evidence.score, 1)
    face, lead = face_confidence(likeness), _rising(margin / ENOUGH_MARGIN)
    confidence = min(face, lead)
    if likeness < NO_FACE_LIKENESS:
        return Verdict(Status.FAILED, confidence, "not a face: no eyes, nose or mouth were found")
    if face < 0.5:
        return Verdict(
            Status.DOUBTFUL, confidence, f"too little face: {likeness:.0%} of the features were found"
        )
    if lead < 0.5:
        return Verdict(Status.DOUBTFUL, confidence, "two poses fit about equally well")
    return Verdict(Status.OK, confidence)


def face_confidence(likeness: float) -> float:
    return _rising(likeness / ENOUGH_LIKENESS)


def _rising(ratio: float) -> float:
    return float(1 - 1 / (1 + np.power(max(ratio, 0), 4)))
