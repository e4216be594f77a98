from dataclasses import asdict, replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import facecore
from facecore import METHODS, FaceError, Scan
from facecore.features.matching import Matches, match_by_angle
from facecore.features.point_evidence import (
    DESCRIPTOR_COLUMNS,
    POINT_COLUMNS,
    daisies_of,
    descriptor_rows,
    point_rows,
)
from facecore.features.point_flags import PointFlag, PointThresholds, flag_points
from facecore.features.salient import salient_features
from facecore.features.salient_surface import PreparedSurface
from facecore.geometry.normals import unit_vectors
from facecore.geometry.transforms import degrees_between, scaling, transform, translation, turning
from facecore.io import read_scan
from facecore.methods import Subject
from facecore.methods.salient import features_of
from facecore.model.files import builtin_face
from facecore.pose.verdict import Pose, Status, Verdict
from faces import planted

RUN = METHODS["salient-3"]
NO_POSE = Pose(Verdict(Status.FAILED, 0.0, "no face"))
TURN = turning(Rotation.from_rotvec([0.4, -1.1, 2.0]).as_matrix())


def features(scan, mm_per_unit=1.0):
    return salient_features(PreparedSurface.of(scan, mm_per_unit))


@cache
def face():
    return features(planted().scan)


def dome(bump_at=(0, 0), spike=0.0):
    """A cloud on a ball of 150 mm, 90 mm wide, with one bump."""
    flat = np.mgrid[-45:46, -45:46].reshape(2, -1).T.astype(float)
    squared = np.sum((flat - bump_at) ** 2, axis=1)
    heights = np.sqrt(150**2 - np.sum(flat**2, axis=1)) + 3 * np.exp(-squared / 50) + spike * (squared < 0.1)
    return Scan(np.column_stack([flat, heights]))


def point_at(found, place):
    """The strongest within 2 mm."""
    near = np.linalg.norm(found.points.positions[:, :2] - place, axis=1) < 2
    assert near.any()
    return int(np.argmax(found.points.strengths * near))


def test_a_bump_is_the_strongest_point_and_its_daisy_lies_on_the_surface():
    scan = dome((4, -3))
    found = features(scan)
    point = point_at(found, (4, -3))
    assert found.points.strengths.argmax() == point
    assert flag_points(found.points, PointThresholds()).flags[point] is PointFlag.GOOD
    assert found.points.coverages[point] > 0.85
    daisy = daisies_of(found, point)[0]
    assert np.isfinite(daisy.circles).all()
    assert KDTree(scan.vertices).query(daisy.circles)[0].max() < 1
    # From each outer circle the surface rises towards the bump, half a turn from that circle's own bearing.
    assert list(daisy.histograms[1:, 0].argmax(axis=1)) == [4, 5, 6, 7, 0, 1, 2, 3]
    assert daisy.histograms[0, 1, 4:].sum() > daisy.histograms[0, 1, :4].sum()  # convex


def test_a_point_at_the_edge_is_flagged_with_what_was_measured():
    found = features(dome((36, 0)))
    point = point_at(found, (36, 0))
    flags = flag_points(found.points, PointThresholds(border_mm=12))
    assert (flags.flags[point], flags.kept[point]) == (PointFlag.BORDER, False)
    assert flags.values[point] == pytest.approx(9, abs=2)
    assert f"{flags.values[point]:.1f} mm from a border; at least 12 mm" in flags.reason(point)
    flags = flag_points(found.points, PointThresholds(coverage=0.9))
    assert flags.flags[point] is PointFlag.BARE
    assert flags.values[point] == pytest.approx(0.78, abs=0.08)  # a disc of 20 mm, cut 9 mm from its centre
    assert np.isnan(daisies_of(found, point)[0].circles).any()


def test_a_spike_is_taken_out_and_its_point_flagged():
    found = features(dome(spike=7))
    point, flags = point_at(found, (0, 0)), flag_points(found.points, PointThresholds())
    assert flags.flags[point] is PointFlag.SPIKE
    assert flags.values[point] == pytest.approx(7, abs=0.5)
    removed = {step.title: step.removed for step in found.surface.steps}["Spikes removed"]
    assert_allclose(removed, [[0, 0, 160]], atol=1e-9)


@settings(max_examples=25)
@given(st.floats(0, 20), st.floats(0, 3), st.floats(0, 1), st.integers(0, 300))
def test_the_kept_points_are_the_strongest_that_pass(border, spike, coverage, most):
    points = face().points
    kept = flag_points(points, PointThresholds(border, spike, coverage, most)).kept
    sound = (
        (points.border_distances >= border) & (points.spike_heights <= spike) & (points.coverages >= coverage)
    )
    for field in "maximum", "minimum":
        own = points.fields == field
        assert list(points.strengths[kept & own]) == sorted(points.strengths[sound & own])[::-1][:most]


def untidy(scan):
    """A soup of triangles, wound at random, some twice over, with a loose part."""
    rng = np.random.default_rng(0)
    corners = scan.vertices[rng.permuted(np.vstack([scan.triangles, scan.triangles[::50]]), axis=1)]
    corners = np.vstack([corners, corners[:200] + 400])
    return Scan(corners.reshape(-1, 3), np.arange(len(corners) * 3).reshape(-1, 3))


def finer(scan):
    return Scan(np.vstack([scan.vertices, scan.vertices[scan.triangles].mean(axis=1)]))


@settings(max_examples=3)
@given(st.integers(0, 2**32))
def test_moving_a_scan_or_changing_its_unit_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    motion = translation(rng.uniform(-300, 300, 3)) @ turning(Rotation.random(rng=rng).as_matrix())
    before, after = face(), features(planted().scan.moved(scaling(0.001) @ motion), 1000)
    kept = before.points.positions[flag_points(before.points, RUN).kept]
    assert np.mean(KDTree(after.points.positions).query(transform(motion, kept))[0] < 0.1) > 0.95
    assert RUN.match(before, after).agree.sum() > 0.95 * len(kept)


@pytest.mark.parametrize(
    "changed", [lambda scan: Scan(scan.vertices), untidy, finer], ids=["cloud", "untidy", "finer"]
)
def test_a_resampled_scan_gives_much_the_same_features(changed):
    before, after = face(), features(changed(planted().scan).moved(TURN))
    kept = before.points.positions[flag_points(before.points, RUN).kept]
    repeated = np.mean(KDTree(after.points.positions).query(transform(TURN, kept))[0] < 2.5)
    found = RUN.match(before, after)
    assert repeated > 0.7
    assert len(found.first) > 0.5 * len(kept)
    assert found.agree.mean() > 0.9
    assert degrees_between(found.motion, TURN) < 1


def test_the_explanation_needs_no_pose_and_marks_the_true_matches():
    one, other = planted(), planted(yaw=30)
    in_metres = Subject(other.scan.moved(scaling(0.001)), NO_POSE, builtin_face())
    run = replace(RUN, ratio=0.9)
    points = run.explain(Subject(one.scan, NO_POSE, builtin_face()), in_metres).points
    truth = other.to_file @ np.linalg.inv(one.to_file)
    misses = np.linalg.norm(transform(truth, points.on_query) - 1000 * points.on_other, axis=1)
    assert points.agree.sum() > 30
    assert misses[points.agree].max() < 10 < np.median(misses[~points.agree])
    assert int(1 / run.distance(run.description(face()), run.describe(in_metres))) == len(misses)


def test_ties_are_broken_by_angle_and_a_face_without_points_is_not_comparable():
    def described(*rows):
        return {"maximum": unit_vectors(np.reshape(rows, (-1, 3))), "maximum owners": np.arange(len(rows))}

    two, near, far = ([1, 0.3, 0], [0, 1, 0.3]), ([1, 0.01, 0], [0, 0, 1]), ([1, 0.3, 0], [0, 0, 1])
    unclear, worse = ([1, 1, 1], [1, 1, 1.01]), ([1, 1, 5], [1, 1, 5.01])
    gallery = [described(*rows) for rows in (two, near, far, unclear, worse, ())]
    query = described([1.0, 0, 0], [0, 1.0, 0])
    distances = METHODS["salient-4"].prepare(gallery, adapt=False).distances(query)
    assert (np.diff(distances) > 0).all()
    assert distances[-1] == np.inf


@settings(max_examples=20)
@given(st.integers(0, 2**32), st.floats(0.5, 1))
def test_matching_is_the_plain_ratio_test(seed, ratio):
    first, second = np.split(unit_vectors(np.random.default_rng(seed).normal(size=(60, 5))), [37])
    angles = np.arccos(first @ second.T)
    best, next_best = np.sort(angles).T[:2]
    found = match_by_angle(first, second, ratio)
    assert list(found.first) == list(np.flatnonzero(best < ratio * next_best))
    assert list(found.second) == list(angles.argmin(axis=1)[found.first])


def test_no_point_is_matched_twice():
    matches = Matches(np.arange(4), np.array([0, 0, 1, 2]), np.array([0.2, 0.1, 0.3, 0.4]))
    assert list(matches.one_to_one(np.array([0, 1, 1, 2]), np.arange(3)).first) == [1, 3]


def test_runs_share_descriptions_until_a_threshold_changes():
    assert len({METHODS[f"salient-{n}"].traits.describer for n in range(1, 6)}) == 1
    for name, value in asdict(PointThresholds()).items():
        assert replace(RUN, **{name: value // 2}).traits.describer != RUN.traits.describer
    assert replace(METHODS["salient-5"], **asdict(RUN)) == RUN


@pytest.mark.parametrize(
    "setting", [{"ratio": 0}, {"field": "mean"}, {"coverage": 2}, {"points": 2.5}], ids=str
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(FaceError, match=next(iter(setting))):
        replace(RUN, **setting)


def test_a_speck_is_refused_and_a_plane_has_no_points():
    with pytest.raises(FaceError, match="too little surface"):
        features(Scan(np.eye(3)))
    plane = features(Scan(dome().vertices * [1, 1, 0]))
    assert (
        len(plane.points) == len(RUN.match(plane, face()).first) == len(RUN.match(face(), plane).first) == 0
    )
    with pytest.raises(FaceError, match="no salient point"):
        RUN.describe(Subject(Scan(dome().vertices * [1, 1, 0]), NO_POSE, builtin_face()))


def test_tables_are_in_the_unit_of_the_file():
    found = features(dome((4, -3)).moved(scaling(0.1)), 10)
    point = point_at(found, (4, -3))
    rows = list(point_rows(found, flag_points(found.points, RUN)))
    row = dict(zip(POINT_COLUMNS, rows[point], strict=True))
    assert (row["point"], row["flag"]) == (point + 1, "good")
    assert [row["x"], row["y"], row["z"]] == pytest.approx([0.4, -0.3, 15.3], abs=0.1)
    described = next(row for row in descriptor_rows(found) if row[0] == point + 1)
    value = dict(zip(DESCRIPTOR_COLUMNS, described, strict=True))["HoS_2_5"]
    assert value == pytest.approx(daisies_of(found, point)[0].histograms[2, 1, 5] / np.sqrt(27), abs=1e-5)


@pytest.mark.parametrize(
    "name",
    [
        "james/james.obj",
        "lee-perry-smith/LeePerrySmith.glb",
        "demosthenes/demosthenes-low-res.obj",
        "pcl-person/person.ply",
    ],
)
def test_a_real_scan_matches_its_turned_copy(real, name):
    scan, (pose,) = read_scan(real / name), facecore.align(real / name).values()
    turned = Subject(scan.moved(TURN), replace(pose, matrix=pose.matrix @ TURN.T), builtin_face())
    found = RUN.match(features_of(Subject(scan, pose, builtin_face())), features_of(turned))
    assert found.agree.sum() > 150
    assert degrees_between(found.motion, TURN) < 2
