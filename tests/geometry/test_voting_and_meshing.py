import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from facecore.geometry.cloud import Cloud
from facecore.geometry.meshing import mesh_through
from facecore.geometry.normals import unit_vectors
from facecore.geometry.tensor_voting import surface_saliency
from facecore.reconstruct.stereo import THRESHOLD

RADIUS = 20
NORMALS = unit_vectors(np.random.default_rng(0).normal(size=(12_000, 3)))


@settings(max_examples=5)
@given(st.integers(0, 1000), st.floats(-4, 4))
def test_voting_tells_a_noisy_sphere_from_as_many_outliers_in_any_unit(seed, power):
    rng, unit = np.random.default_rng(seed), 10**power
    sphere = NORMALS * rng.normal(RADIUS, 0.15, (len(NORMALS), 1))
    outliers = rng.uniform(-50, 50, sphere.shape)
    kept = surface_saliency(unit * (np.vstack([sphere, outliers]) + 1e4), unit * 3) >= THRESHOLD
    assert kept[: len(sphere)].mean() > 0.99
    assert kept[len(sphere) :].mean() < 0.05


def test_a_line_and_a_clump_are_no_surface_however_dense():
    line = np.linspace([-15, 0, 0], [15, 0, 0], 100)
    clump = np.random.default_rng(0).normal([40, 0, 0], 1, (40, 3))
    saliency = surface_saliency(np.vstack([RADIUS * NORMALS, line, clump]), 3)
    assert np.median(saliency[: len(NORMALS)]) == pytest.approx(1, abs=0.1)
    assert saliency[len(NORMALS) :].max() < THRESHOLD


def test_a_lone_point_has_no_saliency():
    assert surface_saliency(np.ones((1, 3)), 1).tolist() == [0]


def test_a_sphere_is_meshed_closed_outward_and_coloured_without_its_crumb():
    normals = np.vstack([NORMALS, [0, 0, 1]])
    points = np.vstack([RADIUS * NORMALS, [0, 0, 40]])
    mesh = mesh_through(
        Cloud(points, normals), np.ones(len(points)), (128 + 100 * normals).astype(np.uint8), 1
    )
    assert np.abs(np.linalg.norm(mesh.vertices, axis=1) - RADIUS).max() < 0.1
    assert np.abs(mesh.colours - (128 + 100 * mesh.vertices / RADIUS)).max() < 10
    solid = trimesh.Trimesh(mesh.vertices, mesh.triangles, process=False)
    assert solid.is_watertight
    assert solid.volume == pytest.approx(4 / 3 * np.pi * RADIUS**3, rel=0.01)
