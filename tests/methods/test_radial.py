import json
from dataclasses import asdict, replace
from functools import cache

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import facecore
from facecore import FaceError, Scan
from facecore.features.radial.inspection import CURVE_COLUMNS, POINT_COLUMNS
from facecore.geometry.transforms import scaling, transform, translation, turning
from facecore.methods import Subject
from facecore.methods.radial import RUNS
from facecore.methods.radial.method import Radial
from facecore.model.files import builtin_face
from facecore.pose.align import align
from facecore.pose.verdict import Pose, Status, Verdict
from facecore.simulate.scanner import Scanner
from faces import planted

TURN = turning(Rotation.from_euler("xyz", [3, -3, 2], degrees=True).as_matrix()) @ translation([1, 1, 0])


def posed(scan, matrix, unit="mm", size=1.0):
    return Subject(scan, Pose(Verdict(Status.OK, 1), matrix, unit, size), builtin_face())


def found(scan):
    return Subject(scan, align(scan).pose, builtin_face())


@cache
def subject(person, **how):
    """With its true pose."""
    face = planted(person, **how)
    matrix = np.linalg.inv(face.to_file)
    return posed(face.scan, translation(-transform(matrix, face.landmarks["pronasale"])) @ matrix)


def distances(run, query, *gallery):
    return run.prepare([run.describe(other) for other in gallery], adapt=False).distances(run.describe(query))


def inspected(face):
    return Radial().inspect(Radial().preprocess(face))


def apart(first, second):
    """The median distance in mm between the same points of the same curves."""
    return np.nanmedian(
        np.linalg.norm(inspected(first).curves.points - inspected(second).curves.points, axis=2)
    )


def test_moving_or_resampling_a_scan_keeps_its_curves():
    scan = planted(0).scan
    original = found(scan)
    assert apart(original, found(scan.moved(scaling(0.001) @ TURN @ planted(1).to_file))) < 0.4
    assert apart(original, found(Scan(scan.vertices[::2]))) < 0.4
    assert apart(subject(0), subject(0, scanner=Scanner(pitch_mm=2.2))) < 0.15
    assert apart(subject(0), subject(1)) > 1


@pytest.mark.parametrize("name", RUNS)
def test_an_explanation_tells_what_was_ranked(name):
    run, query, other = RUNS[name], subject(0, yaw=40), subject(0)
    curves = run.explain(query, other).curves
    assert np.nanmean(curves.distances) == pytest.approx(distances(run, query, other)[0])
    for lines, face in (curves.on_query, query), (curves.on_other, other):
        assert len(lines) == len(curves.distances)
        assert np.median(KDTree(face.scan.vertices).query(np.vstack(lines))[0]) < 1


def test_the_runs_differ_as_they_should():
    query, other = (Radial().describe(face) for face in (subject(0, yaw=50), subject(1)))
    plain, elastic, unfiltered, half = (RUNS[f"radial-{n}"].compare(query, other) for n in range(1, 5))
    counts = [np.isfinite(comparison.distances).sum() for comparison in (plain, elastic, unfiltered, half)]
    assert counts[0] == counts[1] < counts[2]
    assert counts[3] == np.ceil(counts[1] / 2)
    assert half.distance < elastic.distance < plain.distance


def test_icp_mends_a_pose_and_the_rest_follow_the_short_list():
    askew = posed(subject(0).scan, TURN @ subject(0).pose.matrix)
    gallery = subject(1), subject(0, view=1), subject(2)
    before, short, every = (distances(Radial(short_list=n), askew, *gallery) for n in (0, 1, 50))
    assert every[1] == short[1] < before[1] / 2
    assert_allclose(short[[0, 2]], before[[0, 2]] + np.pi)
    assert every.max() < 1


def test_opposite_halves_are_comparable_only_by_a_mirror():
    def half(person, side):
        points = subject(person).upright.vertices
        return posed(Scan(points[side * points[:, 0] > 4]), np.eye(4))

    query, gallery = half(0, 1), (half(1, -1), half(0, -1))
    assert np.isinf(distances(RUNS["radial-5"], query, *gallery)).all()
    assert "not comparable" in RUNS["radial-2"].explain(query, gallery[1]).summary
    assert distances(RUNS["radial-mirror"], query, *gallery).argmin() == 1


@pytest.mark.parametrize("name", RUNS)
def test_a_pose_beside_the_scan_ranks_last(name):
    lost = posed(subject(0).scan, translation([0, 900, 0]))
    assert np.isinf(distances(RUNS[name], subject(0), lost, subject(1))).tolist() == [True, False]
    assert np.isinf(distances(RUNS[name], lost, subject(1))).all()


def test_a_scan_of_unknown_size_is_met_at_the_average_size():
    upright = subject(0).upright
    large, unknown = (
        posed(upright.moved(scaling(1.15)), np.eye(4), size=1.15),
        posed(upright, np.eye(4), None),
    )
    same, other_size = distances(Radial(), large, unknown, subject(0))
    assert same < other_size / 3


def test_the_morph_leads_from_one_face_to_the_other():
    morph = Radial().compare(Radial().describe(subject(0)), Radial().describe(subject(1))).morph
    trees = [KDTree(subject(person).upright.vertices) for person in range(2)]
    gaps = np.array(
        [[tree.query(morph.surface(t).vertices)[0].mean() for tree in trees] for t in (0, 0.5, 1)]
    )
    assert max(gaps[0, 0], gaps[2, 1]) < 0.8
    assert (np.diff(gaps, axis=0) * [1, -1] > 0).all()
    assert np.array_equal(morph.surface(0).triangles, morph.surface(1).triangles)


def test_the_alignment_step_turns_the_scan_about_its_nose_tip():
    step, face = Radial().preprocess(subject(0)).steps[0], planted(0)
    assert_allclose(step.before.vertices, face.scan.vertices - face.landmarks["pronasale"], atol=1e-9)
    assert step.after is subject(0).upright


def test_exported_rows_lie_on_the_file():
    inspection = inspected(subject(0, yaw=70))
    curves = [dict(zip(CURVE_COLUMNS, row, strict=True)) for row in inspection.curve_rows()]
    points = [dict(zip(POINT_COLUMNS, row, strict=True)) for row in inspection.point_rows()]
    assert [curve["degrees"] for curve in curves] == list(range(0, 360, 9))
    assert {curve["kept"] for curve in curves} == {"yes", "no"}
    scanned = [[point[axis] for axis in "xyz"] for point in points if point["surface"] == "scanned"]
    assert KDTree(planted(0, yaw=70).scan.vertices).query(scanned)[0].max() < 4


def test_settings_survive_a_file_and_only_smoothing_changes_a_description():
    run = Radial(curves=16, shortest_mm=20, short_list=3)
    assert replace(Radial(), **json.loads(json.dumps(asdict(run)))) == run
    assert run.traits == Radial().traits != Radial(smoothing_mm=3).traits


@pytest.mark.parametrize(
    "bad", [{"curves": 0}, {"curves": 7.5}, {"share": float("nan")}, {"elastic": "no"}, {"roughest_mm": -1}]
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(FaceError, match=next(iter(bad))):
        Radial(**bad)


def test_real_scans_find_their_resampled_copies(real):
    names = "james/james.obj", "lee-perry-smith/LeePerrySmith.glb", "demosthenes/demosthenes-low-res.obj"
    faces = [found(facecore.read_scan(real / name, appearance=False)) for name in names]
    for number, face in enumerate(faces):
        assert all(quality.kept for quality in inspected(face).qualities)
        mesh = trimesh.Trimesh(face.upright.vertices, face.upright.triangles, process=False)
        copy = posed(Scan(trimesh.sample.sample_surface(mesh, 100_000, seed=0)[0]), TURN, size=face.pose.size)
        ranked = distances(RUNS["radial-5"], copy, *faces)
        assert ranked[number] < np.delete(ranked, number).min() / 2
