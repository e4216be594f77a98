"""On a ball that touches the origin from behind, whose curves are arcs of known circles."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from facecore import Scan
from facecore.features.radial.curves import STATIONS, cut
from facecore.features.radial.preprocessing import preprocess
from facecore.features.radial.quality import Flag, Thresholds, kept, qualities
from facecore.geometry.normals import vertex_normals
from facecore.geometry.transforms import translation
from facecore.geometry.triangles import grid_mesh

RADIUS = 90.0
X, Y = np.meshgrid(np.arange(-84.0, 85), np.arange(84.0, -85, -1))
UP, RIGHT, DOWN, LEFT = range(4)


def ball(missing=False, bumps=0.0):
    z = np.sqrt(np.maximum(RADIUS**2 - X**2 - Y**2, 0)) - RADIUS + bumps
    return grid_mesh(np.where((missing | (np.hypot(X, Y) > 84))[..., None], np.nan, np.dstack([X, Y, z])))


def prepared(scan):
    return preprocess(scan, np.eye(4), 1.5)


def curves_of(scan, count=4):
    return cut(prepared(scan).face, count)


def off_the_ball(points):
    return np.abs(np.linalg.norm(points - [0, 0, -RADIUS], axis=-1) - RADIUS)


def with_part(scan, vertices, triangles):
    return Scan(
        np.vstack([scan.vertices, vertices]), np.vstack([scan.triangles, triangles + len(scan.vertices)])
    )


def sparse(scan):
    return np.random.default_rng(0).permutation(scan.vertices)[::7]


def soup(scan):
    corners = scan.triangles.copy()
    corners[::2] = corners[::2, ::-1]
    return Scan(scan.vertices[corners].reshape(-1, 3), np.arange(corners.size).reshape(-1, 3))


def with_fins(scan):
    """Third triangles on edges, hanging inwards, and triangles with no area."""
    edges = scan.triangles[::97, :2]
    tips = len(scan.vertices) + np.arange(len(edges))
    triangles = np.vstack([scan.triangles, np.column_stack([edges, tips]), edges[:, [0, 1, 1]]])
    return Scan(np.vstack([scan.vertices, scan.vertices[edges[:, 0]] * 0.9 - [0, 0, 9]]), triangles)


def with_loose_parts(scan):
    inner = with_part(scan, scan.vertices - [0, 0, 12], scan.triangles)
    crumb = np.array([[37, -3, 8], [43, -3, 8], [40, 4, 8], [500, 0, 0], [0, 500, 0], [0, 0, -100]])
    return with_part(inner, crumb, np.array([[0, 1, 2], [3, 4, 5]]))


UNTIDY = {
    "mesh": lambda scan: scan,
    "cloud": lambda scan: Scan(scan.vertices),
    "sparse cloud": lambda scan: Scan(sparse(scan)),
    "cloud of two layers": lambda scan: Scan(np.vstack([sparse(scan), scan.vertices - [0, 0, 12]])),
    "soup": soup,
    "fins": with_fins,
    "loose parts": with_loose_parts,
}


@pytest.mark.parametrize("kind", UNTIDY)
def test_a_ball_gives_circles_in_their_half_planes(kind):
    curves = curves_of(UNTIDY[kind](ball()), 12)
    points, angles = curves.points[:, :-1], np.radians(curves.degrees)[:, None]
    across, depth = (
        STATIONS[:-1] * np.sqrt(1 - (STATIONS[:-1] / RADIUS / 2) ** 2),
        -(STATIONS[:-1] ** 2) / RADIUS / 2,
    )
    expected = np.dstack(np.broadcast_arrays(across * np.sin(angles), across * np.cos(angles), depth))
    assert_allclose(points, expected, atol=0.15)
    assert_allclose(curves.profile(5)[:-1], np.column_stack([across, depth]), atol=0.15)
    assert_allclose(curves.length_mm, 2 * RADIUS * np.arcsin(75 / RADIUS / 2), atol=2.5)
    assert kept(curves, Thresholds()).all()


@pytest.mark.parametrize("as_cloud", [False, True])
def test_each_fault_gets_its_flag_and_its_measurement(as_cloud):
    slot, cut_off, hole = (abs(Y - 35) < 9) & (X < 10), Y < -20, np.hypot(X - 30, Y) < 6
    scan = ball(slot | cut_off | hole)
    curves = curves_of(Scan(scan.vertices) if as_cloud else scan)
    found = qualities(curves, Thresholds())
    assert [q.flag for q in found] == [Flag.BROKEN, Flag.FILLED, Flag.SHORT, Flag.GOOD]
    assert [q.kept for q in found] == kept(curves, Thresholds()).tolist() == [False, True, False, True]
    assert_allclose([q.value_mm for q in found], [20, 13, 20, 76], atol=3)
    assert all(f"{q.value_mm:.1f} mm" in q.reason for q in found)
    assert curves.bridged.any(axis=1).tolist() == [True, False, False, False]
    assert curves.filled.any(axis=1).tolist() == [False, True, False, False]
    assert off_the_ball(curves.points[RIGHT, :-1]).max() < 0.1

    other = Thresholds(longest_gap_mm=30, shortest_mm=10, most_filled_mm=5)
    assert [q.kept for q in qualities(curves, other)] == [True, False, True, True]


def test_a_noisy_side_is_flagged():
    curves = curves_of(ball(bumps=np.random.default_rng(0).normal(0, 3, X.shape) * (X > 10)))
    assert [q.flag for q in qualities(curves, Thresholds())] == [Flag.GOOD, Flag.NOISY, Flag.GOOD, Flag.GOOD]
    assert kept(curves, Thresholds(roughest_mm=5)).all()


def test_a_curve_may_start_past_a_missing_nose_tip():
    curves = curves_of(ball(X < 8))
    assert kept(curves, Thresholds()).tolist() == [False, True, False, False]
    assert STATIONS[np.isfinite(curves.points[RIGHT, :, 0])][0] == 10
    assert np.isnan(curves.points[LEFT]).all()


def test_every_step_shows_what_it_did():
    rng = np.random.default_rng(0)
    spikes = 8.0 * (rng.random(X.shape) < 0.004)
    scan = ball(np.hypot(X - 30, Y) < 6, rng.normal(0, 0.3, X.shape) + spikes)
    _, smoothing, filling, crop = prepared(scan).steps
    assert off_the_ball(smoothing.before.vertices).max() > 4
    assert np.percentile(off_the_ball(smoothing.after.vertices), 99) < 0.3
    assert smoothing.touched.shape == (len(smoothing.after.vertices),)
    assert 0.002 < smoothing.touched.mean() < 0.02
    assert filling.touched.sum() == len(filling.after.vertices) - len(filling.before.vertices) > 0
    assert_allclose(filling.after.vertices[filling.touched, :2].mean(axis=0), [30, 0], atol=1)
    assert [np.linalg.norm(s.vertices, axis=1).max() > 75 for s in (crop.before, crop.after)] == [True, False]
    assert (vertex_normals(crop.after.vertices, crop.after.triangles)[:, 2] >= 0).all()


@pytest.mark.parametrize(
    "scan",
    [ball().moved(translation([0, 900, 0])), Scan(np.zeros((9, 3))), Scan(np.arange(9)[:, None] * [3, 0, 0])],
    ids=["elsewhere", "one place", "a line"],
)
def test_no_surface_gives_no_curves(scan):
    assert {q.flag for q in qualities(curves_of(scan), Thresholds())} == {Flag.SHORT}
    assert prepared(scan).steps[-1].after is None
