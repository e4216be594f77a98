"""Starts that a person gives: a rough pose, three or more landmarks, or the nose tip alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from facecore.arrays import Array
from facecore.geometry.normals import tangents
from facecore.geometry.transforms import (
    degrees_between,
    procrustes,
    rotation_of,
    transform,
    translation,
    turning,
)
from facecore.landmarks import NOSE_TIP, Landmarks, Position, Source
from facecore.model.fit import Pins
from facecore.model.shape import ShapeModel
from facecore.pose.protocol import Clue, Probe, Proposal
from facecore.pose.template import Template
from facecore.pose.verdict import Pose
from facecore.pose.voting import THOROUGH

NEARLY_A_LINE_MM = 1.5  # points that stray less than this from a line leave the turn about it open
AGREEING_MM = 15.0
# Around a nose tip: its normal need not point straight ahead, and any turn about it may be the right one.
_GUESSES = Rotation.from_euler(
    "zyx",
    [(spin, yaw, pitch) for spin in range(0, 360, 30) for yaw in (0, -40, 40) for pitch in (0, -30, 30)],
    degrees=True,
).as_matrix()


@dataclass(frozen=True, eq=False)
class Manual:
    """The `manual` initialiser. Everything is in the file's own frame and unit."""

    matrix: Array | None = None  # roughly to the upright frame
    points: Mapping[str, Position] = field(default_factory=dict)
    vouched: bool = True  # by a person; another program's pose is judged like any other

    @classmethod
    def of(cls, landmarks: Landmarks, model: ShapeModel) -> "Manual":
        """From the points that the model knows, but not from its own proposals, even if accepted."""
        own = {n: p.position for n, p in landmarks.items() if p.source in (Source.PLACED, Source.IMPORTED)}
        return cls(points={name: at for name, at in own.items() if at and name in model.landmark_names})

    def rough_pose(self, model: ShapeModel) -> Array | None:
        """To the template, if what is given fixes one."""
        if self.matrix is not None or len(self.points) < 3:
            return self.matrix
        places, given = model.anchors(list(self.points)).on(model.mean), np.array(list(self.points.values()))
        if (
            np.linalg.svd(places - places.mean(axis=0))[1][1] < NEARLY_A_LINE_MM
            or not np.ptp(given, axis=0).any()
        ):
            return None
        return np.linalg.inv(procrustes(places, given, scale=True))

    def agrees_with(self, pose: Pose, model: ShapeModel) -> bool:
        """Whether a pose puts most of the points about where they belong."""
        if pose.matrix is None:
            return False
        places = transform(pose.matrix, np.array(list(self.points.values()))) / pose.size
        return bool(
            np.median(np.linalg.norm(places - model.anchors(list(self.points)).on(model.mean), axis=1))
            < AGREEING_MM
        )

    def error_of(self, pose: Pose, model: ShapeModel) -> tuple[float, float] | None:
        """Taking the points for the truth: a pose's degrees from upright, and mm from the nose tip."""
        true = self.rough_pose(model)
        if true is None or pose.matrix is None:
            return None
        nose = np.array(self.points[NOSE_TIP]) if NOSE_TIP in self.points else np.linalg.inv(true)[:3, 3]
        return degrees_between(pose.matrix, true), float(np.linalg.norm(transform(pose.matrix, nose)))

    def __call__(self, probe: Probe, template: Template) -> Proposal:
        model, given = template.model, np.array(list(self.points.values())).reshape(-1, 3) * probe.mm_per_unit
        pins = Pins(model.anchors(list(self.points)), given, model) if self.points else None
        clues = [Clue("Given points", given)] if self.points else []
        if (rough := self.rough_pose(model)) is not None:
            nose = np.linalg.inv(rough)[:3, 3] * probe.mm_per_unit
            return Proposal([_rigid(rotation_of(rough), nose)], clues, pins=pins)
        if NOSE_TIP not in self.points or not len(probe.cloud):
            return Proposal([])
        nose = np.array(self.points[NOSE_TIP]) * probe.mm_per_unit
        near = probe.cloud[np.argsort(np.linalg.norm(probe.cloud.points - nose, axis=1))[:8]]
        outward = np.linalg.svd(near.normals)[2][0]
        outward *= np.sign(outward @ near.normals.sum(axis=0)) or 1
        frame = np.vstack([*tangents(outward[None]), outward])
        voted = [
            start
            for start in THOROUGH(probe, template).starts
            if np.linalg.norm(transform(start, nose)) < 2 * AGREEING_MM
        ]
        return Proposal(
            [*voted, *(_rigid(guess @ frame, nose) for guess in _GUESSES)], clues, commits=False, pins=pins
        )


def _rigid(rotation: Array, nose: Array) -> Array:
    return turning(rotation) @ translation(-nose)
