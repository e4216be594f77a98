"""A scan's pose, and how far to trust it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from facecore.arrays import Array
from facecore.geometry.transforms import degrees_between, scale_of, scaling, translation
from facecore.landmarks import NOSE_TIP
from facecore.model.shape import ShapeModel
from facecore.pose.hypothesis import MOST_STEPS, Hypothesis
from facecore.pose.sizes import unit_of
from facecore.units import ARBITRARY, MM_PER_UNIT

# At each of these, the confidence is one half. Above that a pose is `ok`.
ENOUGH_LIKENESS, ENOUGH_MARGIN, ENOUGH_NOSE, RESTLESS_MM = 0.24, 0.1, 0.08, 1.5
NO_FACE_LIKENESS = 0.17
RIVAL_DEGREES = 20.0
BY_HAND = "set by hand"


class Status(StrEnum):
    OK = "ok"
    DOUBTFUL = "doubtful"
    FAILED = "failed"


@dataclass(frozen=True)
class Verdict:
    status: Status
    confidence: float  # from 0 to 1; it orders scans, and is not a probability
    reason: str = ""  # why the status is not `ok`, or that a person set the pose

    @property
    def cause(self) -> str:
        """The reason without its measurements, such as "too little face"."""
        return self.reason.partition(":")[0]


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

    def in_unit(self, unit: str | None) -> "Pose":
        """The same turn and nose tip, once a person has said what the file's unit is."""
        if unit in (None, self.unit) or self.matrix is None:
            return self
        average_mm_per_unit = scale_of(self.matrix) / self.size
        size = MM_PER_UNIT.get(unit or "", average_mm_per_unit) / average_mm_per_unit
        return Pose(self.verdict, scaling(size / self.size) @ self.matrix, unit, size)


def upright_pose(verdict: Verdict, best: Hypothesis, unit: str | None, model: ShapeModel) -> Pose:
    """A known unit is kept exactly, however large or small that makes the face."""
    estimate = best.fit.estimate
    nose_tip = model.place(model.anchors([NOSE_TIP]), estimate.identity, estimate.expression)[0]
    of_average_size = Pose(verdict, translation(-nose_tip) @ best.matrix, ARBITRARY)
    return of_average_size.in_unit(unit or unit_of(best.average_mm_per_unit))


def judge(hypotheses: Sequence[Hypothesis]) -> Verdict:
    """The verdict on the first of some hypotheses. The weakest piece of evidence decides it."""
    if not hypotheses:
        return Verdict(Status.FAILED, 0.0, "not a face: no pose could be proposed for this surface")
    best, evidence = hypotheses[0], hypotheses[0].evidence
    features = f"{min(evidence.likeness, 1):.0%} of a face's eyes, nose and mouth were found"
    if evidence.likeness < NO_FACE_LIKENESS:
        return Verdict(
            Status.FAILED, _rising(evidence.likeness / ENOUGH_LIKENESS), f"not a face: only {features}"
        )
    doubts = {
        f"too little face: only {features}": evidence.likeness / ENOUGH_LIKENESS,
        f"nose not scanned: only {evidence.nose_seen:.0%} of it has scan points": evidence.nose_seen
        / ENOUGH_NOSE,
    }
    for other in hypotheses[1:]:
        angle = degrees_between(other.matrix, best.matrix)
        if angle > RIVAL_DEGREES and other.evidence.likeness > evidence.likeness / 2:
            share = other.evidence.score / max(evidence.score, 1)
            reason = (
                f"two poses fit equally well: another, {angle:.0f} degrees away, has {share:.0%} of the score"
            )
            doubts[reason] = (1 - share) / ENOUGH_MARGIN
    if len(best.fit.trace) >= MOST_STEPS:
        moved = best.last_move_mm
        doubts[f"ICP did not settle: the last step still moved the face by {moved:.1f} mm"] = (
            RESTLESS_MM / moved
        )
    reason = min(doubts, key=doubts.__getitem__)
    confidence = _rising(doubts[reason])
    return (
        Verdict(Status.OK, confidence) if confidence >= 0.5 else Verdict(Status.DOUBTFUL, confidence, reason)
    )


def _rising(ratio: float) -> float:
    return float(1 - 1 / (1 + np.power(max(ratio, 0), 4)))
