from dataclasses import replace
from importlib.metadata import EntryPoint
from pathlib import Path

import numpy as np
import pytest

from facecore import METHODS, BadFileError, FaceError, Scan
from facecore.annotation.schemes import Scheme, SchemePoint
from facecore.geometry.transforms import transform
from facecore.io import Specimen, write_landmarks, write_scan
from facecore.io.sections import read_sections, write_sections
from facecore.landmarks import SCHEMES, Source, positions
from facecore.methods.coefficients import minkowski_weights
from facecore.model.files import builtin_face, read_model, write_model
from facecore.model.robust_fit import fit_robustly
from facecore.project.analysis import Analysis, Settings
from facecore.project.batch import Batch, Observer
from facecore.project.entry import Entry
from facecore.project.examples import annotated
from facecore.project.training import every_learner, train
from facecore.training.learners import MORPHABLE, ROBUST_PCA
from facecore.training.pca import principal_axes, principal_components
from faces import planted, trained


class Listener(Observer):
    def __init__(self):
        self.heard = {}

    def bad_file(self, error):
        self.heard[error.path.name] = error.cause


def training(entries, learners=()):
    listener = Listener()
    return train(entries, Batch(Settings(cache=None), observer=listener), learners), listener.heard


def own_way(person):
    """The chin's point 4 mm higher than the standard has it, and one more point between two others."""
    face = planted(person)
    points = face.landmarks
    return points | {
        "pogonion": points["pogonion"] + 4 * face.to_file[:3, 1],
        "my bridge": (points["sellion"] + points["pronasale"]) / 2,
    }


def test_five_scans_teach_the_proposals_a_way_of_placing_points_and_a_new_point():
    result, heard = training([planted(p).entry(str(p), own_way(p)) for p in range(100, 105)])
    assert not heard
    names = "pogonion", "my bridge"
    scheme = Scheme("mine", tuple(map(SchemePoint, names)))

    def errors(model):
        found = Analysis(Entry("new", planted(1).scan), Settings(model, cache=None)).landmarks(scheme)
        return np.linalg.norm(positions(found) - [own_way(1)[name] for name in names], axis=1)

    before, after = errors(builtin_face()), errors(result.model)
    assert before[0] > 3
    assert np.isnan(before[1])
    assert after.max() < 1.5


def test_slips_are_named_and_left_out_and_short_sets_train_what_they_can():
    points = {person: dict(planted(person).landmarks) for person in range(100, 107)}
    points[100]["alare_l"], points[100]["alare_r"] = points[100]["alare_r"], points[100]["alare_l"]
    points[101]["metopion"] = points[101]["metopion"] + 14 * planted(101).to_file[:3, 0]
    for person in 102, 103, 104:
        points[person] = {name: points[person][name] for name in SCHEMES["12"]}
    entries = [planted(person).entry(str(person), marks) for person, marks in points.items()]
    result, heard = training([*entries, Entry("bare", planted(1).scan)], [MORPHABLE, ROBUST_PCA])
    assert set(heard) == {"100", "101"}
    assert "alare_l: left and right are swapped" in heard["100"]
    assert "metopion: misplaced: 1" in heard["101"]
    assert result.remarks[1:] == [
        "Passed over, for want of confirmed landmarks: 1 of 8 scans",
        "morphable: not trained (it needs 3 scans with the 26 standard points)",
        "robust-pca: 6 scans",
        "robust-pca: left out 100 (it needs the 12 standard points, and lacks alare_r, alare_l)",
    ]
    wings = [model.anchors(["alare_l"]).at(model.mean) for model in (result.model, builtin_face())]
    assert np.linalg.norm(wings[0] - wings[1]) < 2
    with pytest.raises(FaceError, match="has no morphable section: retrain"):
        Settings(result.model).for_method(METHODS["morphable-1"])


def test_principal_axes_are_those_of_the_singular_value_decomposition():
    rows = np.random.default_rng(0).normal(size=(6, 40))
    rows -= rows.mean(axis=0)
    (mixture, lengths), (_, expected, directions) = principal_axes(rows), np.linalg.svd(rows)
    assert lengths == pytest.approx(expected[:5])
    assert np.abs(mixture @ rows @ directions[:5].T) == pytest.approx(np.diag(lengths))


def test_a_scan_is_as_novel_as_it_is_far_from_two_copies_of_another():
    rows = np.array([[1.0, 0], [1, 0], [-2, 0]])
    quality = principal_components(rows, np.array(list("abc")), most=5).quality
    assert quality.novelty == pytest.approx([0, 0, 3], abs=1e-6)


def test_too_few_scans_are_refused():
    with pytest.raises(FaceError, match=r"at least 3 usable scans .* found 1 among 2"):
        training([planted(100).entry("one"), Entry("bare", planted(1).scan)])


def test_a_model_comes_back_from_its_file_unchanged(tmp_path):
    write_model(tmp_path / "model.npz", trained())
    again = read_model(tmp_path / "model.npz")
    assert again.fingerprint == trained().fingerprint != builtin_face().fingerprint
    assert list(again.trained_on) == [f"person-{person}" for person in range(100, 108)]
    assert MORPHABLE.shape(again).identity.shape[2] == 15  # eight scans and their mirror images
    assert set(SCHEMES["68"]) < set(again.landmark_names)


def test_damaged_and_later_models_are_refused(tmp_path):
    path = tmp_path / "model.npz"
    write_model(path, trained())
    sections = read_sections(path)
    write_sections(path, sections | {"morphable": sections["morphable"] | {"version": np.array(2)}})
    assert ROBUST_PCA.shape(read_model(path))
    with pytest.raises(BadFileError, match="later version"):
        MORPHABLE.shape(read_model(path))
    path.write_bytes(path.read_bytes()[:-999])
    with pytest.raises(BadFileError, match="damaged"):
        read_model(path)


def test_a_failed_write_leaves_the_old_model_and_nothing_else_is_replaced(tmp_path):
    path, other = tmp_path / "model.npz", tmp_path / "points.csv"
    write_model(path, trained())
    before = path.read_bytes()
    with pytest.raises(ValueError, match="pickle"):
        write_model(path, replace(trained(), sections={"late": {"bad": np.array([Path()])}}))
    assert path.read_bytes() == before
    other.write_text("name,x,y,z\n")
    with pytest.raises(BadFileError, match="is not a model"):
        write_model(other, trained())
    assert sorted(tmp_path.iterdir()) == [path, other]


def test_em_tells_a_lump_from_a_hole_and_neither_moves_the_fit():
    model = ROBUST_PCA.shape(trained())
    weights = np.array([1.0, -1, 0.5])
    vertices, hole, lump = model.vertices(weights, np.zeros(0)), [40, -10], [-35, 65]
    from_hole, from_lump = (np.linalg.norm(vertices[:, :2] - place, axis=1) for place in (hole, lump))
    lumpy = vertices + np.outer(from_lump < 16, [0, 0, 7])
    used, triangles = np.unique(
        model.triangles[(from_hole[model.triangles] > 14).all(axis=1)], return_inverse=True
    )
    fit = fit_robustly(Scan(lumpy[used], triangles.reshape(-1, 3)), model)
    assert fit.fine.estimate.identity[:3] == pytest.approx(weights, abs=0.15)
    contact = fit.fine.contact
    places = transform(np.linalg.inv(fit.fine.estimate.pose), contact.points)[:, :2]
    in_hole, in_lump = (np.linalg.norm(places - place, axis=1) < 7 for place in (hole, lump))
    assert contact.seen[in_hole].mean() < 0.3
    assert contact.seen[in_lump].mean() > 0.7
    assert contact.inlying[in_lump].max() < 0.01


def test_the_minkowski_weights_are_the_papers():
    assert minkowski_weights(99) == pytest.approx(
        [sum(1 / (99 - j) for j in range(1, 100 - i)) for i in range(1, 100)]
    )


def test_a_broken_package_does_not_stop_training(monkeypatch):
    learners = every_learner()
    monkeypatch.setitem(METHODS._parts, "broken", EntryPoint("broken", "no_such_package:run", "group"))
    assert every_learner() == learners


def test_a_learner_that_breaks_costs_only_its_own_section():
    class Breaks:
        section, version = "mine", 1

        def study(self, example):
            return {}

        def learn(self, studies, face):
            raise KeyError("typo")

    result, _ = training([planted(person).entry(str(person)) for person in range(100, 103)], [Breaks()])
    assert result.remarks[1:] == ["mine: not trained (KeyError('typo'))"]
    assert len(result.model.trained_on) == 3


def test_proposals_beside_a_scan_do_not_hide_a_persons_file(tmp_path):
    write_scan(tmp_path / "a.ply", planted().scan)
    points = planted().entry("a").landmarks
    proposed = {name: replace(point, source=Source.PROPOSED) for name, point in points.items()}
    write_landmarks(tmp_path / "a.csv", [Specimen("", proposed)])
    write_landmarks(tmp_path / "a.pp", [Specimen("", points)])
    assert list(annotated(Analysis(Entry("a", tmp_path / "a.ply"), Settings())).upright) == list(points)


def test_copies_of_one_scan_make_no_model():
    study = {"name": np.array("a"), "vertices": np.ones((4, 3))}
    with pytest.raises(FaceError, match="copies of one"):
        ROBUST_PCA.learn([study] * 3, builtin_face())


def test_a_point_mended_in_the_project_joins_the_rest_of_its_file(tmp_path):
    face = planted(100)
    face.write(tmp_path / "scan.ply", face.landmarks | {"metopion": face.landmarks["glabella"]})
    mended = face.entry("scan", {"metopion": face.landmarks["metopion"]})
    found = annotated(Analysis(replace(mended, source=tmp_path / "scan.ply"), Settings(cache=None)))
    assert len(found.upright) == 26
    assert np.linalg.norm(found.upright["metopion"] - found.upright["glabella"]) > 20
