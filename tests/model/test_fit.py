import numpy as np
import pytest

from facecore import BadFileError, Scan
from facecore.geometry.transforms import transform, translation
from facecore.io.sections import write_sections
from facecore.landmarks import SCHEMES, STANDARD, positions
from facecore.model.face import fit_face
from facecore.model.files import BUILTIN_PATH, builtin_face, read_model
from facecore.simulate.scanner import Scanner
from faces import planted

NAMES = SCHEMES["26"]


def upright(face):
    """The scan and its true landmarks, with the nose tip at the origin."""
    to_head = np.linalg.inv(face.to_file)
    matrix = translation(-transform(to_head, face.landmarks["pronasale"])) @ to_head
    return face.scan.moved(matrix), transform(matrix, np.array(list(face.landmarks.values())))


def proposed(fit):
    return dict(zip(NAMES, fit.landmarks(fit.model.anchors(NAMES), np.eye(4))))


def errors(fit, truth):
    return np.linalg.norm(positions(proposed(fit)) - truth, axis=1)


def test_the_built_in_face_is_small_and_has_its_landmarks_in_place():
    model = builtin_face()
    assert BUILTIN_PATH.stat().st_size < 10e6
    gaps = np.linalg.norm(model.anchors(NAMES).on(model.mean) - [p.typical for p in STANDARD], axis=1)
    assert gaps.mean() < 5
    ibug = model.anchors(SCHEMES["68"]).on(model.mean)
    assert np.linalg.norm(ibug[30]) < 5  # the nose tip
    assert (np.diff(ibug[:17, 0]) > 0).all()  # the jaw runs from the subject's right


@pytest.mark.parametrize(("version", "cause"), [(2, "later version"), (1, "damaged"), ("text", "damaged")])
def test_unusable_model_files_are_named(tmp_path, version, cause):
    write_sections(tmp_path / "model.npz", {"shape": {"version": np.array(version)}})
    with pytest.raises(BadFileError, match=cause):
        read_model(tmp_path / "model.npz")


@pytest.mark.parametrize("person", range(3))
def test_landmarks_are_found_despite_spikes_and_a_hand(person):
    scan, truth = upright(planted(person, scanner=Scanner(spikes=0.01, holes=2)))
    hand = np.linalg.norm(scan.vertices[:, :2] - [40, -15], axis=1) < 20
    fit = fit_face(Scan(scan.vertices + np.outer(hand, [0, 0, 15]), scan.triangles), builtin_face())
    assert errors(fit, truth)[:12].mean() < 2.5


def test_the_unscanned_side_is_less_certain_until_it_is_pinned():
    scan, truth = upright(planted())
    fit = fit_face(Scan(scan.vertices[scan.vertices[:, 0] < 5]), builtin_face())
    right, left = (proposed(fit)[name] for name in ("cheek_r", "cheek_l"))
    assert left.uncertainty_mm > right.uncertainty_mm
    assert not left.seen
    hidden = [NAMES.index("cheek_l")]
    pinned = fit.pinned(fit.model.anchors(["cheek_l"]), truth[hidden])
    assert errors(pinned, truth)[hidden] < errors(fit, truth)[hidden] / 2


def test_a_landmark_on_scanned_skin_is_seen_although_a_second_layer_lies_near():
    scan, truth = upright(planted())
    corner = truth[NAMES.index("exocanthion_l")]
    lashes = scan.vertices[np.linalg.norm(scan.vertices - corner, axis=1) < 12] + [0, 0, 6]
    fit = fit_face(Scan(np.vstack([scan.vertices, lashes])), builtin_face())
    assert proposed(fit)["exocanthion_l"].seen


def test_a_lining_under_the_skin_does_not_make_outliers_of_it():
    scan, _ = upright(planted())
    lining = scan.vertices[scan.vertices[:, 1] < -15] - [0, 0, 14]
    plain, lined = (
        fit_face(Scan(points), builtin_face()).fine.contact.inliers.sum()
        for points in (scan.vertices, np.vstack([scan.vertices, lining]))
    )
    assert lined > 0.95 * plain
