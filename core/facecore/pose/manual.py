"""The pose that three or more landmarks give."""

import numpy as np

from facecore.arrays import Array
from facecore.geometry.cloud import thin
from facecore.geometry.transforms import procrustes, scale_of, scaling, transform
from facecore.model.fit import Estimate, Pins, fit_skin
from facecore.model.shape import Anchors, ShapeModel
from facecore.pose.evidence import weigh
from facecore.pose.hypothesis import FIT_STEPS
from facecore.pose.template import SPACING_MM, template_of
from facecore.pose.verdict import Pose, Status, Verdict, face_confidence, upright_pose
from facecore.scan import Scan

NEARLY_A_LINE_MM = 1.5  # points that stray less than this from a line leave the turn about it open
AGREEING_MM = 15.0
SIZE_SPREAD = 0.15  # a few clicks give the size only roughly


def fixes_a_pose(anchors: Anchors, model: ShapeModel) -> bool:
    places = anchors.on(model.mean)
    return len(places) >= 3 and bool(np.linalg.svd(places - places.mean(axis=0))[1][1] > NEARLY_A_LINE_MM)


def agrees(pose: Pose, anchors: Anchors, points: Array, model: ShapeModel) -> bool:
    """Whether a pose puts most of these points, given in the file's frame, about where they belong."""
    if pose.matrix is None:
        return False
    gaps = np.linalg.norm(transform(pose.matrix, points) / pose.size - anchors.on(model.mean), axis=1)
    return bool(np.median(gaps) < AGREEING_MM)


def pose_from_landmarks(
    scan: Scan, anchors: Anchors, points: Array, model: ShapeModel, unit: str | None
) -> Pose:
    """Start from the points, and let the surface finish the job. The confidence is the surface's."""
    if not np.ptp(points, axis=0).any():
        return Pose(Verdict(Status.FAILED, 0.0, "the landmarks all lie on one spot"), unit=unit)
    matrix = np.linalg.inv(procrustes(anchors.on(model.mean), points, scale=True))
    mm_per_unit = scale_of(matrix)
    start = Estimate(matrix @ scaling(1 / mm_per_unit), np.zeros(0), np.zeros(0))
    cloud, pins = thin(scan, SPACING_MM, mm_per_unit), Pins(anchors, points * mm_per_unit, model)
    template = template_of(model)
    fit = fit_skin(template.skin, cloud.points, start, FIT_STEPS * 2, SIZE_SPREAD, pins)
    verdict = Verdict(Status.OK, face_confidence(weigh(template, cloud, fit).likeness), "set by landmarks")
    return upright_pose(verdict, fit.estimate, mm_per_unit, unit, model)
