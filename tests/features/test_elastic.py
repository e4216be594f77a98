import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.interpolate import make_interp_spline

from facecore import FaceError
from facecore.features.radial.elastic import (
    elastic_distances,
    geodesic,
    reparametrised,
    shape_distances,
    srvf,
)
from facecore.features.radial.pairing import Morph, closest_share, curve_distances, mean_distance

T = np.linspace(0, 1, 50)
LINE = np.column_stack([T, 0 * T, 0 * T])[None]
seeds = st.integers(0, 10**6)


def splines(seed, count, times=T):
    knots = np.random.default_rng(seed).normal([1, 0, 0], 0.5, (6, count, 3)).cumsum(axis=0)
    return make_interp_spline(np.linspace(0, 1, 6), knots)(times).swapaxes(0, 1)


def arc(angle, times=T):
    """It sets out along x."""
    return np.column_stack([np.sin(angle * times), 1 - np.cos(angle * times), 0 * times])[None]


def test_the_root_velocity_of_a_parabola_in_time_is_known():
    root = srvf(LINE**2)[0, 1:-1, 0] * np.sqrt(len(T))
    assert_allclose(root, np.sqrt(2 * T[1:-1]), rtol=1e-3)


@pytest.mark.parametrize("distances", [shape_distances, elastic_distances])
@pytest.mark.parametrize("angle", [0.001, 0.4, 1.5])
def test_straight_lines_lie_their_angle_apart(distances, angle):
    turned = 7 * T[None, :, None] * [np.cos(angle), 0, np.sin(angle)] + 3
    assert distances(LINE, turned) == pytest.approx([angle], rel=0.01)


def test_opposite_and_equal_curves_stay_within_the_arccosine():
    assert shape_distances(arc(1), -arc(1)) == pytest.approx([np.pi], abs=1e-3)
    assert shape_distances(arc(1), arc(1)) == elastic_distances(arc(1), arc(1)) == 0


@pytest.mark.parametrize("angle", [0.3, 0.7, 1.0])
def test_a_line_and_an_arc_have_known_distances(angle):
    """The inner product is the mean of the tangent's cosine; re-parametrised, its root mean square."""
    assert shape_distances(LINE, arc(angle)) == pytest.approx([np.arccos(np.sin(angle) / angle)], rel=0.01)
    best = np.sqrt(0.5 + np.sin(2 * angle) / (4 * angle))
    assert elastic_distances(LINE, arc(angle)) == pytest.approx([np.arccos(best)], rel=0.015)


def test_a_planted_parametrisation_is_undone():
    curves, warped = splines(0, 20), splines(0, 20, T + 0.12 * np.sin(2 * np.pi * T))
    assert shape_distances(curves, warped).min() > 0.2
    assert elastic_distances(curves, warped).max() < 0.06
    assert_allclose(reparametrised(curves, warped), [warped, curves], atol=0.2)
    assert_allclose(reparametrised(curves, warped, band=0), [curves, warped], atol=1e-5)


@given(seeds)
@settings(max_examples=20)
def test_the_axioms_of_a_metric(seed):
    a, b, c = splines(seed, 3)[:, None]
    for distance, slack in (shape_distances, 1e-5), (elastic_distances, 0.02):
        assert distance(a, 3 * a + 5) < 1e-4 < distance(a, b)
        assert distance(a, b) == pytest.approx(distance(b, a), abs=1e-3)
        assert distance(a, c) <= distance(a, b) + distance(b, c) + slack
    assert elastic_distances(a, b) < shape_distances(a, b)


def test_a_pair_has_one_distance_in_any_batch():
    first, second = splines(1, 37), splines(2, 37)
    alone = [elastic_distances(a[None], b[None], 5)[0] for a, b in zip(first, second)]
    assert_allclose(elastic_distances(first, second, 5), alone, rtol=1e-5)


def test_curves_of_unlike_shapes_are_refused():
    with pytest.raises(FaceError, match="share a shape"):
        elastic_distances(LINE, LINE[:, 1:])


def test_the_elastic_distance_is_that_of_fdasrsf():
    peer = pytest.importorskip("fdasrsf.curve_functions").elastic_distance_curve
    first, second = splines(3, 20), splines(4, 20)
    expected = [peer(a.T.copy(), b.T.copy(), rotation=False)[0] for a, b in zip(first, second)]
    assert np.median(np.abs(elastic_distances(first, second) / expected - 1)) < 0.02


@given(seeds, st.floats(0, 1))
@settings(max_examples=20)
def test_a_geodesic_joins_its_ends_at_an_even_pace(seed, share):
    a, b = splines(seed, 2)[:, None]
    assert_allclose([geodesic(a, b, 0), geodesic(a, b, 1), geodesic(a, a, share)], [a, b, a], atol=1e-6)
    between, whole = geodesic(a, b, share), shape_distances(a, b)
    assert shape_distances(a, between) == pytest.approx(share * whole, abs=0.005)
    assert shape_distances(between, b) == pytest.approx((1 - share) * whole, abs=0.005)


def test_curves_are_paired_over_the_stretch_that_both_have():
    first, second = np.repeat([arc(1), arc(1)], 3, axis=1)
    second[:, :10] += 9  # where the first has nothing, so it cannot matter
    first[:, :10] = second[0, 40:] = second[1, 14:] = np.nan
    found = curve_distances(first, second, np.array([True, True, False]), elastic=True)
    assert_allclose(found, [0, np.nan, np.nan])
    halfway = Morph.between(first, second, elastic=True).curves(0.5)
    assert np.isfinite(halfway[..., 0]).sum(axis=1).tolist() == [30, 0, 40]


def test_fusion_takes_the_mean_of_the_pairs_that_count():
    distances = np.array([[5, np.nan, 1, 3], [np.nan] * 4])
    assert mean_distance(distances).tolist() == [3, np.inf]
    assert mean_distance(closest_share(distances, 0.5)).tolist() == [2, np.inf]
