import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from facecore import Scan
from facecore.geometry.normals import vertex_normals
from facecore.geometry.surface import Surface
from facecore.geometry.transforms import transform
from facecore.landmarks import SCHEMES
from facecore.model.face import fit_face
from facecore.model.files import builtin_face
from facecore.model.warp import register
from facecore.training.learners import MORPHABLE, ROBUST_PCA
from facecore.training.pca import mirrored, principal_components, superimposed
from facecore.training.subdivision import layout
from faces import planted


def upright(person):
    face = planted(person)
    back = np.linalg.inv(face.to_file)
    return face.scan.moved(back), {name: transform(back, at) for name, at in face.landmarks.items()}


def gaps(scan, points):
    return np.linalg.norm(Surface(scan).closest(points) - points, axis=1)


def test_the_coarse_mesh_is_one_symmetric_sheet_that_faces_forward():
    mesh = layout()
    assert len(mesh.triangles) == 42 * 4**4
    assert np.allclose(mirrored(mesh.vertices[None], mesh.vertices)[0], mesh.vertices)
    edges = np.dstack([mesh.triangles, np.roll(mesh.triangles, 1, axis=1)]).reshape(-1, 2)
    assert len(np.unique(edges, axis=0)) == len(edges)  # no two triangles run the same way along an edge
    assert len(mesh.vertices) - len(np.unique(np.sort(edges), axis=0)) + len(mesh.triangles) == 1
    assert vertex_normals(mesh.vertices, mesh.triangles)[:, 2].mean() > 0.5


@pytest.mark.parametrize("learner", [MORPHABLE, ROBUST_PCA], ids=lambda learner: learner.section)
def test_the_stages_close_in_on_the_scan_and_keep_the_landmarks(learner):
    scan, landmarks = upright(3)
    stages = learner.stages(scan, landmarks)
    assert np.median(gaps(scan, stages[-1].vertices[::40])) < 0.15
    first = stages[0].vertices[stages[0].triangles[:: len(stages[0].triangles) // 40]].mean(axis=1)
    assert np.median(gaps(scan, first)) > 0.8
    carried = learner.reference()[1].at(stages[-1].vertices)
    assert np.linalg.norm(carried - [landmarks[name] for name in learner.landmarks], axis=1).mean() < 1


def test_registration_recovers_relief_that_the_model_lacks():
    face = builtin_face()
    cheek = face.anchors(["cheek_l"]).at(face.mean)[0] + [-20, 0, 20]
    centre = np.linalg.norm(face.mean - cheek, axis=1).argmin()
    bump = 1.5 * np.exp(-np.sum((face.mean - face.mean[centre]) ** 2, axis=1) / (2 * 5**2))
    head = Scan(face.mean + bump[:, None] * vertex_normals(face.mean, face.triangles), face.triangles)
    fit = fit_face(head, face)
    warp = register(fit)
    assert gaps(head, warp.vertices[[centre]]) < 0.3 < gaps(head, fit.vertices()[[centre]])
    assert warp.seen[centre]
    assert not warp.seen[face.mean[:, 2].argmin()]
    marks = face.anchors(SCHEMES["26"])
    assert np.linalg.norm(marks.at(warp.vertices) - marks.at(head.vertices), axis=1).mean() < 0.6


@given(st.integers(0, 10**6), st.integers(4, 12))
@settings(max_examples=10)
def test_the_modes_hold_the_sample_covariance(seed, scans):
    rows = np.random.default_rng(seed).normal(size=(scans, 30))
    rows -= rows.mean(axis=0)
    found = principal_components(rows, np.arange(scans), most=99)
    modes = found.mixture @ rows
    assert len(modes) == scans - 1
    assert np.allclose(modes.T @ modes, np.cov(rows.T))
    assert np.allclose(found.quality.scores[:, 0].std(ddof=1), 1)
    assert found.quality.compactness[-1] == pytest.approx(1)


def test_quality_shows_the_true_rank_and_the_odd_one_out():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(40, 3)) * [9, 6, 3] @ np.eye(3, 200) + rng.normal(0, 0.005, (40, 200))
    rows[7, 100] += 1
    found = principal_components(rows - rows.mean(axis=0), np.arange(40), most=99, variance=0.99)
    assert len(found.mixture) == 3
    assert np.flatnonzero(found.quality.outliers).tolist() == [7]
    assert found.quality.generalisation[-1] < 0.15 < 2 < found.quality.generalisation[1]


def test_procrustes_takes_out_the_pose_and_leaves_the_size():
    shape = np.random.default_rng(0).normal(0, 30, (50, 3))
    shape -= shape.mean(axis=0)
    sizes, turns = np.array([0.9, 1, 1.2]), Rotation.random(3, rng=1)
    moved = np.array([turn.apply(size * shape) + 40 for turn, size in zip(turns, sizes)])
    assert np.allclose(superimposed(moved, shape), sizes[:, None, None] * shape, atol=1e-3)
