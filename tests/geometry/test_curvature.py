import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from facecore import Scan
from facecore.geometry.cloud import Cloud
from facecore.geometry.curvature import mean_curvature, principal_curvatures
from facecore.geometry.neighbourhoods import Neighbourhoods
from facecore.geometry.normals import unit_vectors

U, V = np.mgrid[-20:21, -20:21].reshape(2, -1) * 0.5
INNER = np.hypot(U, V) < 6
CENTRE = len(U) // 2


def torus(ring, tube, around=0.0):
    """A patch of it. With no ring it is a sphere."""
    a, b = U / (ring + tube), around + V / tube
    normals = np.column_stack([np.cos(a) * np.cos(b), np.sin(a) * np.cos(b), np.sin(b)])
    return Cloud(ring * np.column_stack([np.cos(a), np.sin(a), 0 * a]) + tube * normals, normals)


def test_a_sphere_is_a_cap_from_outside_and_a_cup_from_inside():
    sphere = torus(0, 25)
    outside = principal_curvatures(sphere, 3)
    inside = principal_curvatures(Cloud(sphere.points, -sphere.normals), 3)
    assert_allclose([outside.maximum, outside.minimum, -inside.mean], 1 / 25, rtol=0.02)
    assert_allclose([outside.shape_index, -inside.shape_index], 1, atol=0.01)


def test_a_cylinder_is_a_ridge_along_its_axis():
    normals = np.column_stack([np.sin(U / 15), 0 * U, np.cos(U / 15)])
    found = principal_curvatures(Cloud(15 * normals + V[:, None] * [0, 1, 0], normals), 3)
    assert_allclose(found.maximum, 1 / 15, rtol=0.02)
    assert_allclose(found.shape_index, 0.5, atol=0.01)
    assert_allclose(found.maximum_direction[:, 1], 0, atol=0.04)


@pytest.mark.parametrize("around", [0, np.pi / 2, np.pi])
def test_a_torus_outside_on_top_and_inside(around):
    found = principal_curvatures(torus(30, 12, around), 2.5)
    cosine = np.cos(around + V / 12)
    assert_allclose(found.maximum[INNER], 1 / 12, atol=1e-3)
    assert_allclose(found.minimum[INNER], (cosine / (30 + 12 * cosine))[INNER], atol=1e-3)


def test_a_saddle_comes_out_right_from_rough_normals():
    slopes = np.column_stack([-V / 20, -U / 20, np.ones_like(U)])
    rough = unit_vectors(slopes + np.random.default_rng(0).normal(0, 0.1, slopes.shape))
    found = principal_curvatures(Cloud(np.column_stack([U, V, U * V / 20]), rough), 3)
    gaussian = -1 / (20 * np.sum(slopes**2, axis=1)) ** 2
    assert_allclose((found.maximum * found.minimum)[INNER], gaussian[INNER], rtol=0.03)
    assert_allclose(found.surface.normals[INNER], unit_vectors(slopes)[INNER], atol=3e-3)
    assert found.shape_index[CENTRE] == pytest.approx(0, abs=0.01)
    assert abs(found.maximum_direction[CENTRE] @ [1, -1, 0]) == pytest.approx(np.sqrt(2), abs=1e-3)


def test_too_few_points_have_no_curvature_and_stay_put():
    few = torus(0, 25)[:5]
    found = principal_curvatures(few, 3)
    assert not np.any([found.maximum, found.minimum])
    assert_allclose(found.surface.points, few.points)


@settings(max_examples=10)
@given(st.integers(0, 2**32), st.floats(0.1, 100))
def test_curvature_ignores_motion_and_falls_with_size(seed, size):
    patch, turn = torus(30, 12, 2), Rotation.random(rng=seed).as_matrix()
    moved = Cloud(size * patch.points @ turn.T + 100, patch.normals @ turn.T)
    before, after = principal_curvatures(patch, 3), principal_curvatures(moved, 3 * size)
    assert_allclose(size * after.maximum[INNER], before.maximum[INNER], atol=1e-4)
    assert_allclose(size * after.minimum[INNER], before.minimum[INNER], atol=1e-4)


@settings(max_examples=20)
@given(st.integers(0, 2**32), st.integers(0, 60), st.floats(0.05, 3))
def test_neighbourhoods_are_those_of_a_full_search(seed, count, radius):
    places, points = np.split(np.random.default_rng(seed).normal(size=(10 + count, 3)), [10])
    found = Neighbourhoods.within(radius, places, points)
    for i, place in enumerate(places):
        assert sorted(found.of(i)) == list(np.flatnonzero(np.linalg.norm(points - place, axis=1) < radius))


def test_a_dent_in_a_ball_is_hollow_whatever_the_winding():
    ball = trimesh.creation.icosphere(6, 60)
    offset = np.linalg.norm(ball.vertices - [0, 0, 60], axis=1)
    dented = ball.vertices * (1 - 0.15 * np.exp(-((offset / 14) ** 2)))[:, None]
    values = mean_curvature(Scan(dented, ball.faces[:, ::-1]), 7)
    assert_allclose(values[offset > 55], 1 / 60, rtol=0.1)
    assert values[offset < 3].max() < -0.05
