from itertools import combinations

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from facecore.geometry.cloud import Cloud
from facecore.geometry.sample_graph import SampleGraph

GRID = np.column_stack([np.mgrid[-20:21, -20:21].reshape(2, -1).T * 2.0, np.zeros(41 * 41)])


def flat(points):
    return SampleGraph(Cloud(points, np.tile([0.0, 0, 1], (len(points), 1))), 4.5)


def test_discs_and_areas_on_a_ball():
    outward = np.array(trimesh.creation.icosphere(4).vertices)
    graph = SampleGraph(Cloud(28 * outward, outward), 4.5)
    arcs = 28 * np.arccos((outward @ outward[100]).clip(-1, 1))
    inside = np.isin(np.arange(len(outward)), graph.discs(np.array([7, 100]), 50).of(1))
    assert inside[arcs < 47].all()
    assert not inside[arcs > 50.2].any()  # a straight 50 mm would reach 62 mm along the surface
    assert graph.areas.sum() == pytest.approx(4 * np.pi * 28**2, rel=0.1)
    assert not graph.borders.any()


def test_a_disc_does_not_cross_a_gap():
    points = GRID[np.abs(GRID[:, 0] - 6) > 3]
    disc = flat(points).discs(np.flatnonzero(~points.any(axis=1)), 20).of(0)
    assert (points[disc, 0].min(), points[disc, 0].max()) == (-18, 2)


def test_borders_are_the_edge_and_the_rim_of_a_hole():
    points = GRID[np.linalg.norm(GRID, axis=1) > 10]
    depth = np.minimum(40 - np.abs(points).max(axis=1), np.linalg.norm(points, axis=1) - 10)
    borders = flat(points).borders
    assert borders[depth < 0.3].all()
    assert not borders[depth > 2.5].any()


def test_the_gradient_is_the_weighted_mean_over_linear_elements():
    rng = np.random.default_rng(0)
    points = GRID + rng.uniform(-0.6, 0.6, GRID.shape) * [1, 1, 0]
    graph, values, middle = flat(points), rng.normal(size=len(points)), len(points) // 2
    assert_allclose(graph.gradient(points @ [3, -2, 0]), np.tile([3, -2, 0], (len(points), 1)), atol=1e-9)
    pairs = np.array(list(combinations(set(graph.rings.of(middle)) - {middle}, 2)))
    sides = (points[pairs] - points[middle])[..., :2]
    slopes = np.linalg.solve(sides, (values[pairs] - values[middle])[..., None])[..., 0]
    assert_allclose(graph.gradient(values)[middle, :2], np.average(slopes, 0, np.linalg.det(sides) ** 2))
