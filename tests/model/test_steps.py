"""What the Model workspace draws: a fit's steps, a model's variety, and the stages of correspondence."""

import numpy as np
import pytest
from scipy.spatial import KDTree

from facecore import Scan
from facecore.geometry.transforms import scaling, transform, translation
from facecore.model.face import fit_face
from facecore.model.files import builtin_face
from facecore.model.steps import steps_of
from facecore.model.variety import random_identity, spread
from facecore.project.analysis import Analysis, Settings
from facecore.project.correspondence import correspondence_of
from facecore.project.entry import Entry
from facecore.training.parts import PARTS
from faces import planted

FACE, MORPHABLE, ROBUST_PCA = PARTS


def test_a_hole_and_a_lump_are_the_two_kinds_of_outlier_and_both_are_completed():
    face = planted(0)
    skin = transform(np.linalg.inv(face.to_file), face.scan.vertices)
    hole, lump = (skin[KDTree(skin).query([x, -10, -25])[1]] for x in (40, -40))
    raised = skin + np.outer(np.linalg.norm(skin - lump, axis=1) < 15, [-3, 0, 7])
    fit = fit_face(Scan(raised[np.linalg.norm(skin - hole, axis=1) > 15]), builtin_face())
    frame = translation(np.array([5.0, 6, 7])) @ scaling(1.02)
    first, *_, last = steps_of(fit, frame)

    def near(places, place):
        return np.linalg.norm(places - transform(frame, place), axis=1) < 7

    assert last.border_outliers[near(last.places, hole)].all()
    assert last.stochastic_outliers[near(last.places, lump)].mean() > 0.6
    assert last.inliers[near(last.places, np.zeros(3))].mean() > 0.8
    assert (last.inliers.astype(int) + last.stochastic_outliers + last.border_outliers == 1).all()
    shares = [last.completed()[near(last.face.vertices, at)].mean() for at in (hole, lump, np.zeros(3))]
    assert shares == pytest.approx([1, 1, 0], abs=0.05)
    assert first.residual_mm > 2 * last.residual_mm == pytest.approx(2 * fit.residual_mm)


def test_the_map_of_variance_is_that_of_random_faces():
    model = builtin_face()
    moves = model.identity[::50] @ np.transpose([random_identity(model, seed) for seed in range(1000)])
    assert np.sqrt((moves**2).sum(axis=1).mean(axis=1)) == pytest.approx(
        spread(model.identity)[::50], rel=0.1
    )


@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.method)
def test_the_stages_close_in_on_the_scan_in_its_own_frame(part):
    face = planted(1)
    found = correspondence_of(Analysis(face.entry("one"), Settings(cache=None)), part)
    assert found.landmarks["pronasale"] == pytest.approx(face.landmarks["pronasale"])
    assert len(found.landmarks) == (12 if part is ROBUST_PCA else 26)
    assert found.stages[-1].gap_mm < min(found.stages[0].gap_mm, 0.5)
    assert np.median(KDTree(face.scan.vertices).query(found.stages[-1].mesh.vertices)[0]) < 2


def test_suspect_points_are_left_out_as_in_training_and_no_points_give_nothing():
    face, settings = planted(1), Settings(cache=None)
    points = face.landmarks | {"cheek_l": face.landmarks["cheek_r"], "cheek_r": face.landmarks["cheek_l"]}
    found = correspondence_of(Analysis(face.entry("one", points), settings), MORPHABLE)
    assert (set(found.suspects), found.stages) == ({"cheek_l", "cheek_r"}, [])
    assert "cheek_l" in found.refusal
    assert correspondence_of(Analysis(Entry("bare", face.scan), settings), FACE) is None
