import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from facecore.features.matching import match_by_angle
from facecore.features.meshsift import meshsift_features
from facecore.features.scale_space import SPACING_MM, ScaleSpace
from facecore.geometry.cloud import Cloud
from facecore.geometry.normals import unit_vectors

FLAT = np.mgrid[-20:21, -20:21].reshape(2, -1).T * SPACING_MM


def terrain(*bumps):
    """Gaussian bumps, each given by x, y, width and height."""
    heights = sum(h * np.exp(-np.sum((FLAT - [x, y]) ** 2, axis=1) / (2 * w**2)) for x, y, w, h in bumps)
    return Cloud(np.column_stack([FLAT, heights]), np.tile([0.0, 0, 1], (len(FLAT), 1)))


def key_points(samples, most):
    space = ScaleSpace.of(samples)
    keys = space.extrema(space.contrast([level.mean for level in space.levels]))[:most]
    return space.points[keys.samples], space.scales[keys.levels]


def test_key_points_find_a_bump_and_a_dent():
    points, _ = key_points(terrain((-20, 0, 4, 3), (20, 10, 4, -2)), 2)
    assert_allclose(points[:, :2], [[-20, 0], [20, 10]], atol=0.1)


def test_a_wider_bump_is_found_at_a_larger_scale():
    narrow, wide = (key_points(terrain((0, 0, width, 3)), 1)[1][0] for width in (3, 8))
    assert wide > 1.5 * narrow


def test_a_plane_has_no_features():
    assert meshsift_features(terrain((0, 0, 1, 0))).descriptors.shape == (0, 144)


@settings(max_examples=5)
@given(st.integers(0, 2**32))
def test_descriptors_ignore_rigid_motion_and_frames_follow_it(seed):
    rng = np.random.default_rng(seed)
    still = terrain(*rng.uniform([-40, -40, 4, -6], [40, 40, 9, 6], (25, 4)))
    turn, shift = Rotation.random(rng=rng).as_matrix(), rng.uniform(-200, 200, 3)
    before = meshsift_features(still)
    after = meshsift_features(Cloud(still.points @ turn.T + shift, still.normals @ turn.T))
    matches = match_by_angle(before.descriptors, after.descriptors, 0.7)
    assert len(matches) > 0.4 * len(before) > 10
    slips = before.points[matches.first] @ turn.T + shift - after.points[matches.second]
    assert np.mean(np.linalg.norm(slips, axis=1) < 1.5 * SPACING_MM) > 0.9
    assert np.median(np.abs(before.frames[matches.first] @ turn.T - after.frames[matches.second])) < 0.02
    # Each level is fitted to the means of a grid of cubes, so a turn moves some key points by a sample.
    same = (np.linalg.norm(slips, axis=1) < 1e-6) & (
        before.scales[matches.first] == after.scales[matches.second]
    )
    assert np.median(matches.angles[same]) < 0.1


def test_the_ratio_test_drops_a_descriptor_between_two_others():
    first = unit_vectors(np.array([[1, 0.9, 0], [0, np.tan(0.1), 1]]))
    matches = match_by_angle(first, np.eye(3), 0.8)
    assert (list(matches.first), list(matches.second)) == ([1], [2])
    assert matches.angles == pytest.approx([0.1])
    assert len(match_by_angle(first, np.eye(3), 0.95)) == 2
    assert len(match_by_angle(first, np.eye(3)[:1], 0.95)) == 0
