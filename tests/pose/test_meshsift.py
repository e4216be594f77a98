import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from facecore.geometry.cloud import Cloud
from facecore.geometry.orientation import one_sided
from facecore.geometry.ransac import Frames, ransac
from facecore.geometry.transforms import transform
from facecore.model.files import builtin_face
from facecore.pose.meshsift import meshsift
from facecore.pose.protocol import Probe
from facecore.pose.template import template_of
from faces import planted


def propose(scan):
    return meshsift(Probe(scan, 1.0), template_of(builtin_face()))


def test_the_kept_matches_are_the_true_ones_and_a_rerun_agrees():
    face = planted(2, yaw=30)
    proposal = propose(face.scan)
    keys, matches = proposal.clues
    misses = np.linalg.norm(transform(np.linalg.inv(face.to_file), matches.points) - matches.partners, axis=1)
    assert np.median(misses[matches.kept]) < 8 < np.median(misses[~matches.kept])
    assert len(keys.values) == len(keys.points) >= len(matches.points)
    assert proposal.commits
    assert np.array_equal(proposal.starts, propose(face.scan).starts)


def test_ransac_finds_a_motion_among_many_wrong_matches():
    rng = np.random.default_rng(0)
    source, target = (
        Frames(rng.uniform(-80, 80, (100, 3)), Rotation.random(100, rng=rng).as_matrix()) for _ in range(2)
    )
    motion = planted().to_file
    target.origins[:10] = transform(motion, source.origins[:10])
    target.axes[:10] = source.axes[:10] @ motion[:3, :3].T
    best = ransac(source, target, rng)[0]
    assert best.pose == pytest.approx(motion)
    assert list(np.flatnonzero(best.inliers)) == list(range(10))


def test_a_patch_of_inward_normals_is_turned_out():
    outward = np.array(trimesh.creation.icosphere(3).vertices)
    mended = one_sided(Cloud(40 * outward, np.where(outward[:, :1] > 0.5, -outward, outward)))
    assert np.array_equal(mended.normals, outward)
