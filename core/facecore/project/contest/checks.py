"""What can be told of a scan without knowing the truth: whether its pose is right, and how it was turned."""

import numpy as np

from facecore.geometry.cloud import thin
from facecore.pose.comparison import is_right
from facecore.pose.verdict import BY_HAND, Status
from facecore.project.analysis import Analysis
from facecore.retrieval.results import PoseCheck

HEAD_CENTRE, HEAD_MM, SPACING_MM = np.array([0, 0, -70]), 130.0, 4.0


def check_pose(analysis: Analysis) -> PoseCheck:
    """By people's landmarks where there are any, and otherwise by the pose's status."""
    pose, settings = analysis.pose, analysis.settings
    mended = analysis.entry.pose is not None and settings.init in (None, "manual")
    corrected = mended or pose.verdict.reason == BY_HAND
    error = None if corrected else analysis.pointers.error_of(pose, settings.model)
    return PoseCheck(is_right(error) if error else pose.verdict.status is Status.OK, bool(error), corrected)


def estimate_yaw(analysis: Analysis) -> float | None:
    """Degrees towards the subject's left: on the whole, a scanned surface faces its scanner."""
    pose = analysis.pose
    if pose.verdict.status is not Status.OK:
        return None
    cloud = thin(analysis.subject.upright, SPACING_MM * pose.size)
    x, _, z = cloud.normals[np.linalg.norm(cloud.points / pose.size - HEAD_CENTRE, axis=1) < HEAD_MM].sum(0)
    return float(np.degrees(np.arctan2(x, z)))
