"""The `nose-template` initialiser. It commits to one nose, and only then looks at the rest of the face."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.geometry.cloud import Cloud
from facecore.geometry.curvature import principal_curvatures
from facecore.geometry.icp import IcpSettings, icp
from facecore.geometry.orientation import one_sided
from facecore.geometry.placing import Patch, spins_about_z
from facecore.geometry.resampling import resample
from facecore.geometry.sampling import spaced_out
from facecore.geometry.transforms import transform
from facecore.memo import built_once
from facecore.model.shape import Region
from facecore.model.skin import sample_skin
from facecore.pose.hypothesis import RIGID
from facecore.pose.protocol import Clue, Probe, Proposal
from facecore.pose.template import SPACING_MM, Template

NOSE_RADIUS_MM, FACE_RADIUS_MM, HOLD_RADIUS_MM = 30.0, 90.0, 11.0
FINE_MM = 2.5
MOST_SITES, SPINS, REFINED = 500, 12, 60
ROUGH_MM, CLOSE_MM = 4.0, 2.0  # the gap at which a point counts neither for a template nor against it
NOSE_ICP = IcpSettings(first_tolerance_mm=5, last_tolerance_mm=2, steps=8)
STARTS, APART_MM = 5, 15.0
WEAKEST_CM2 = 3.0  # a scan whose likeliest nose scores less has none
FLAT = 0.97  # length of the mean normal, above which a place has no relief: a wall fits the side of a nose
UNIT = "net area that fits, cm²"


@dataclass(frozen=True, eq=False)
class _Templates:
    nose: Patch
    holds: Cloud  # the tip and points around it: a scan from the side may miss the tip itself
    face: Patch


def nose_template(probe: Probe, template: Template) -> Proposal:
    templates, cloud = _templates(template), one_sided(probe.cloud)
    sites = _most_convex(cloud)
    if not len(sites):
        return Proposal([])
    rough, placings = templates.nose.place(cloud, sites, templates.holds, SPINS, ROUGH_MM)
    likely = _best_apart(sites.points, rough, 1.2 * SPACING_MM, REFINED)
    scores, poses = _refine(_fine_surface(probe, cloud), placings[likely], templates.nose)
    tips = _tips(poses)
    best = _best_apart(tips, scores, APART_MM, STARTS)
    found = scores[best[0]] >= WEAKEST_CM2
    return Proposal(
        starts=[_orient(cloud, pose, templates.face) for pose in poses[best]] if found else [],
        clues=[
            Clue("Nose template score", sites.points, rough * SPACING_MM**2 / 100, UNIT),
            Clue("Nose candidates", tips[best], scores[best], UNIT, kept=found & (best == best[0])),
        ],
    )


def _most_convex(cloud: Cloud) -> Cloud:
    bulge = principal_curvatures(cloud, 2.5 * SPACING_MM).mean
    order = np.argsort(-bulge, kind="stable")[:MOST_SITES]
    return cloud[order[bulge[order] > 0]]


def _best_apart(points: Array, scores: Array, apart_mm: float, most: int) -> Array:
    order = np.argsort(-scores, kind="stable")
    return np.asarray(order[spaced_out(points[order], apart_mm)[:most]])


def _fine_surface(probe: Probe, guide: Cloud) -> Cloud:
    samples = resample(probe.original, guide, FINE_MM, probe.mm_per_unit)
    return principal_curvatures(samples, 3 * FINE_MM).surface


def _refine(surface: Cloud, placings: Array, nose: Patch) -> tuple[Array, Array]:
    """Settle the nose template from each placing: its scores in cm², and its poses."""
    scores, poses = [], []
    for placing, members in zip(
        placings, KDTree(surface.points).query_ball_point(_tips(placings), nose.radius + 2 * SPACING_MM)
    ):
        near = surface[np.array(members, int)]
        poses.append(icp(near, nose.target, placing, NOSE_ICP).pose)
        flat = not len(near) or np.linalg.norm(near.normals.mean(axis=0)) > FLAT
        scores.append(0.0 if flat else nose.agreement(near, poses[-1], CLOSE_MM))
    return np.array(scores) * FINE_MM**2 / 100, np.array(poses)


def _orient(cloud: Cloud, nose_pose: Array, face: Patch) -> Array:
    """Spin the face template about the tip and let it settle. It may not wander off to another nose."""
    tip = _tips(nose_pose)
    near = cloud[np.linalg.norm(cloud.points - tip, axis=1) < face.radius].at_most(300)
    settled = [icp(near, face.target, spin @ nose_pose, RIGID).pose for spin in spins_about_z(SPINS)]
    faithful = [pose for pose in settled if np.linalg.norm(transform(pose, tip)) < APART_MM]
    return max([nose_pose, *faithful], key=lambda pose: face.agreement(near, pose, ROUGH_MM))


def _tips(poses: Array) -> Array:
    """Where on the scan the template's origin lies."""
    return np.linalg.inv(poses)[..., :3, 3]


@built_once
def _templates(template: Template) -> _Templates:
    skin = sample_skin(template.model, 2.0, (0, 0), {Region.FACE: 1, Region.EYE: 1})
    face, from_tip = Cloud(skin.points, skin.normals), np.linalg.norm(skin.points, axis=1)
    tip = face[np.argsort(from_tip)[: np.sum(from_tip < HOLD_RADIUS_MM)]]
    coarse = template.target.cloud[template.skin.region != Region.HEAD]  # every point costs a whole grid
    return _Templates(
        nose=Patch.cut_from(face, NOSE_RADIUS_MM, 3.0),
        holds=tip[spaced_out(tip.points, 0.7 * HOLD_RADIUS_MM)],
        face=Patch.cut_from(coarse, FACE_RADIUS_MM, SPACING_MM),
    )
