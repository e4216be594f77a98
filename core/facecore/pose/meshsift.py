"""The `meshsift` initialiser: match local features with the mean face, and let RANSAC find the pose."""

import numpy as np

from facecore.features.matching import match_by_angle
from facecore.features.meshsift import Features, meshsift_features
from facecore.features.scale_space import SPACING_MM
from facecore.geometry.cloud import Cloud
from facecore.geometry.orientation import one_sided
from facecore.geometry.ransac import Frames, ransac
from facecore.geometry.resampling import resample
from facecore.memo import built_once
from facecore.model.shape import Region
from facecore.model.skin import sample_skin
from facecore.pose.hypothesis import distinct
from facecore.pose.protocol import Clue, Probe, Proposal
from facecore.pose.template import Template

RATIO = 0.95  # lenient: a feature matches the mean face far less clearly than a rescan of its own
FEWEST_INLIERS = 7  # up to five agree by chance on a rough ball
STARTS, APART_MM = 5, 15.0


def meshsift(probe: Probe, template: Template) -> Proposal:
    samples = resample(probe.original, one_sided(probe.cloud), SPACING_MM, probe.mm_per_unit)
    seen = meshsift_features(samples)
    known = _mean_face_features(template)
    matches = match_by_angle(seen.descriptors, known.descriptors, RATIO)
    source = Frames(seen.points[matches.first], seen.frames[matches.first])
    target = Frames(known.points[matches.second], known.frames[matches.second])
    found = [
        each
        for each in ransac(source, target, np.random.default_rng(0))
        if each.inliers.sum() >= FEWEST_INLIERS
    ]
    inliers = found[0].inliers if found else np.zeros(len(matches), bool)
    poses = [each.pose for each in found]
    return Proposal(
        starts=[poses[i] for i in distinct(poses, APART_MM, STARTS)] if found else [],
        clues=[
            Clue("Key points", seen.points, seen.scales, "scale, mm"),
            Clue("Matches", source.origins, partners=target.origins, kept=inliers),
        ],
    )


@built_once
def _mean_face_features(template: Template) -> Features:
    skin = sample_skin(template.model, 0.9 * SPACING_MM, (0, 0), {Region.FACE: 1, Region.EYE: 1})
    return meshsift_features(Cloud(skin.points, skin.normals))
