"""The `voting` initialiser. It never commits to one nose: many poses are tried, and the fit chooses."""

from dataclasses import dataclass

import numpy as np

from facecore.geometry.cloud import thin
from facecore.geometry.icp import icp
from facecore.geometry.pair_features import PairTable
from facecore.geometry.sampling import spaced_out
from facecore.memo import built_once
from facecore.pose.evidence import rigid_score
from facecore.pose.hypothesis import Hypothesis, distinct, try_out
from facecore.pose.template import SPACING_MM, Template
from facecore.scan import Scan

TABLE_SPACING_MM, TABLE_RADIUS_MM = 6.5, 160.0
ICP_TOLERANCES = np.array([10.0, 8, 6, 5, 4, 4, 4, 4])
HOPELESS = 0.6  # share of the best rigid score, below which a pose is not worth a fit
FEWEST_POINTS = 30


@dataclass(frozen=True)
class Effort:
    voters: int
    partners: int
    registrations: int
    fits: int


QUICK, THOROUGH = Effort(50, 300, 12, 3), Effort(250, 600, 50, 5)


def voting(scan: Scan, mm_per_unit: float, template: Template, thorough: bool) -> list[Hypothesis]:
    effort = THOROUGH if thorough else QUICK
    cloud = thin(scan, SPACING_MM, mm_per_unit)
    if len(cloud) < FEWEST_POINTS:
        return []
    partners = cloud.at_most(effort.partners)
    poses, votes = _pair_table(template).vote(cloud.at_most(effort.voters), partners)
    poses = poses[np.argsort(-votes, kind="stable")]
    starts = poses[distinct(poses, 12, effort.registrations)]
    rigid = [icp(partners, template.target, start, ICP_TOLERANCES) for start in starts]
    scores = np.array([rigid_score(template, registration) for registration in rigid])
    hopeful = [
        rigid[i] for i in np.argsort(-scores) if scores[i] >= min(scores.max(), HOPELESS * scores.max())
    ]
    chosen = distinct([registration.pose for registration in hopeful], 8, effort.fits)
    return [try_out(template, cloud, mm_per_unit, hopeful[i]) for i in chosen]


@built_once
def _pair_table(template: Template) -> PairTable:
    head = template.target.cloud
    near = head[np.linalg.norm(head.points - [0, 0, -20], axis=1) < TABLE_RADIUS_MM]
    return PairTable.of(near[spaced_out(near.points, TABLE_SPACING_MM)])
