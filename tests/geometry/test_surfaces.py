"""Thinning, rays, closest points, sections and pictures, on a ball."""

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist
from scipy.spatial.transform import Rotation

from facecore import Scan
from facecore.geometry.cloud import thin
from facecore.geometry.normals import unit_vectors
from facecore.geometry.raster import Window, rasterise
from facecore.geometry.sampling import spaced_out
from facecore.geometry.solving import solve_damped
from facecore.geometry.surface import Surface
from facecore.geometry.transforms import (
    procrustes,
    scaling,
    small_similarity,
    transform,
    translation,
    turning,
)
from facecore.geometry.voxels import Voxels

MESH = trimesh.creation.icosphere(5, 60)
BALL = Scan(MESH.vertices, MESH.faces)
KINDS = {"mesh": BALL, "inside out": Scan(MESH.vertices, MESH.faces[:, ::-1]), "cloud": Scan(MESH.vertices)}
seeds = st.integers(0, 10_000)


@pytest.mark.parametrize("kind", KINDS)
def test_normals_point_outward_whatever_the_winding(kind):
    cloud = thin(KINDS[kind], 5.0)
    assert np.sum(cloud.normals * unit_vectors(cloud.points), axis=1).min() > 0.99
    assert cloud.borders.mean() < 0.02


def test_large_triangles_are_filled_and_their_border_is_found():
    square = Scan([[0, 0, 0], [100, 0, 0], [100, 100, 0], [0, 100, 0]], [[0, 1, 2], [0, 2, 3]])
    cloud = thin(square, 5.0)
    inside = np.minimum(cloud.points[:, :2], 100 - cloud.points[:, :2]).min(axis=1)
    assert 380 < len(cloud) < 460
    assert cloud.borders[inside < 2].mean() > 0.6
    assert not cloud.borders[inside > 8].any()


@given(seeds, st.floats(0.05, 3))
def test_voxels_hold_every_point_and_know_each_other(seed, size):
    points = np.random.default_rng(seed).normal(size=(200, 3))
    cubes = Voxels(points, size)
    assert np.abs(points - cubes.means[cubes.of_point]).max() < size
    assert cubes.counts @ cubes.means == pytest.approx(points.sum(axis=0))
    gaps = np.abs(cubes.means[:, None] - cubes.means).max(axis=2)
    for cube, near in enumerate(cubes.neighbours):
        assert (
            set(np.flatnonzero(gaps[cube] < size))
            <= set(near[near >= 0])
            <= set(np.flatnonzero(gaps[cube] < 2 * size))
        )


@pytest.mark.parametrize("kind", ["mesh", "cloud"])
@settings(max_examples=20)
@given(seeds, st.sampled_from([0.001, 1.0]))
def test_rays_and_closest_points_meet_the_ball(kind, seed, unit):
    rng, surface = np.random.default_rng(seed), Surface(KINDS[kind].moved(scaling(unit)))
    outward = unit_vectors(rng.normal(size=3))
    towards = unit_vectors(outward + rng.uniform(-0.4, 0.4, 3))
    assert surface.hit(unit * (60 * outward + 200 * towards), -towards) / unit == pytest.approx(
        60 * outward, abs=0.2
    )
    assert surface.hit(unit * 100 * outward, outward) is None
    assert surface.closest(unit * 63 * outward[None])[0] / unit == pytest.approx(60 * outward, abs=0.2)


def test_a_section_is_a_circle():
    segments = Surface(BALL).cut(np.array([36.0, 0, 0]), np.array([1.0, 0, 0]), 100)
    assert np.linalg.norm(segments[..., 1:], axis=2) == pytest.approx(48, abs=0.05)
    assert np.linalg.norm(np.diff(segments, axis=1), axis=2).sum() == pytest.approx(2 * np.pi * 48, rel=0.001)


def test_the_depth_map_is_the_near_side():
    window = Window((10, -5), 100, 50)
    radii, depth = (
        np.linalg.norm(window.centres(), axis=2),
        rasterise(BALL.vertices, BALL.triangles, window).depth,
    )
    assert depth[radii < 55] == pytest.approx(np.sqrt(60**2 - radii[radii < 55] ** 2), abs=0.05)
    assert np.isneginf(depth[radii > 60]).all()


@given(seeds, st.floats(0.001, 1000))
def test_procrustes_recovers_a_similarity_from_three_points(seed, scale):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(3, 3))
    true = translation(rng.normal(size=3)) @ turning(Rotation.random(rng=rng).as_matrix()) @ scaling(scale)
    assert procrustes(points, transform(true, points), scale=True) == pytest.approx(
        true, abs=1e-7 * max(scale, 1)
    )


@given(seeds, st.sampled_from([0, 1e-9, 0.1, 2]))
@settings(max_examples=20, deadline=None, derandomize=True)
def test_a_small_similarity_turns_as_scipy_does(seed, size):
    step = size * np.random.default_rng(seed).standard_normal(7)
    turn = turning(Rotation.from_rotvec(step[:3]).as_matrix())
    assert np.allclose(small_similarity(step), translation(step[3:6]) @ turn @ scaling(np.exp(step[6])))


@given(seeds, st.floats(0.1, 3))
@settings(max_examples=20, deadline=None, derandomize=True)
def test_spaced_points_keep_apart_and_leave_no_gap(seed, distance):
    points = np.random.default_rng(seed).standard_normal((300, 3))
    chosen = points[spaced_out(points, distance)]
    assert (pdist(chosen) > distance).all()
    assert cdist(points, chosen).min(axis=1).max() <= distance


def test_vertices_whose_triangles_were_deleted_are_no_surface():
    upper = BALL.triangles[BALL.vertices[BALL.triangles, 2].min(axis=1) > 0]
    assert thin(Scan(BALL.vertices, upper), 5).points[:, 2].min() > 0


@given(seeds, st.integers(1, 40))
@settings(max_examples=20, deadline=None, derandomize=True)
def test_a_damped_system_gives_back_its_planted_solution(seed, size):
    rng = np.random.default_rng(seed)
    rows, damping, x = rng.normal(size=(size // 2, size)), rng.uniform(0.01, 2, size), rng.normal(size=size)
    assert solve_damped(rows.T @ rows, damping, rows.T @ rows @ x + damping * x) == pytest.approx(x)
