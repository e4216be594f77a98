from dataclasses import replace

import numpy as np
import pytest

import facecore
from facecore.io import write_scan
from facecore.landmarks import Point, Source
from facecore.methods.fused import Fused
from facecore.project.analysis import Analysis, Settings
from facecore.project.batch import Batch
from facecore.project.cache import Cache
from facecore.project.entry import Entry
from facecore.project.imports import pair_with_scans
from facecore.project.project import Project
from facecore.project.shelf import Shelf
from faces import planted


def test_the_cache_follows_content_and_unit(tmp_path):
    file = tmp_path / "a.ply"
    for face, units, results in (
        (planted(), None, 1),
        (planted(), None, 1),
        (planted(), "mm", 2),
        (planted(1), "mm", 3),
    ):
        write_scan(file, face.scan)
        assert max(face.errors(facecore.align(file, units=units)["a.ply"].matrix)) < 10
        assert Cache().usage()[0] == results


def test_a_damaged_result_is_replaced_and_the_cap_is_kept(tmp_path):
    cache = Cache(tmp_path, cap_bytes=12_000)
    cache.get("a", 0, lambda: {"x": np.zeros(1000)})
    next(tmp_path.iterdir()).write_text("damage")
    assert cache.get("a", 0, lambda: {"x": np.ones(1000)})["x"].all()
    assert cache.get("a", 0, dict)["x"].all()
    cache.get("b", 0, lambda: {"x": np.ones(1000)})
    cache.trim()
    assert cache.usage()[0] == 1


def test_a_shelf_gives_back_what_overflowed():
    shelf = Shelf(budget_bytes=100)
    for number in range(5):
        shelf.append({"x": np.full(10, number)})
    assert [item["x"].sum() for item in shelf] == [0, 10, 20, 30, 40]


def test_a_shelf_with_nowhere_to_overflow_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    with pytest.raises(facecore.FaceError, match="needs a temporary file"):
        Shelf(budget_bytes=0).append({"x": np.zeros(1)})


def test_a_batch_keeps_its_order_past_a_failure(tmp_path):
    entries = [Entry(name, tmp_path / name) for name in "1x3"]
    first, bad, last = (r for _, r in Batch(jobs=2).run("Test", lambda a: int(a.entry.name), entries))
    assert (first, bad.path.name, last) == (1, "x", 3)


def test_three_landmarks_rescue_a_failed_pose_unless_an_initialiser_is_named(tmp_path, monkeypatch):
    face, entry, project = planted(), Entry("a.ply", tmp_path / "a.ply"), Project(tmp_path / "project")
    write_scan(entry.path, face.scan)
    monkeypatch.setattr("facecore.pose.verdict.NO_FACE_LIKENESS", 99)  # no automatic pose is believed
    names = "exocanthion_r", "exocanthion_l", "pronasale"
    points = {name: Point(tuple(face.landmarks[name]), Source.PLACED) for name in names}
    project.set_points("A", "Place", {project.record(entry): points})
    assert max(face.errors(facecore.align(entry.path, project=project.folder)["a.ply"].matrix)) < 10
    assert facecore.align(entry.path, project=project.folder, init="voting")["a.ply"].matrix is None


def test_imports_pair_by_folder_and_never_guess(tmp_path):
    entries = [Entry(f"{day}/a.ply", tmp_path / day / "a.ply") for day in ("one", "two")]
    files = [tmp_path / "marks" / name for name in ("two/a.csv", "a.csv", "b.csv")]
    files[0].parent.mkdir(parents=True)
    for file in files:
        file.write_text("name,x,y,z\ntip,1,2,3\n")
    paired, problems = pair_with_scans(files, entries)
    assert {entry: points.file for entry, points in paired.items()} == {entries[1]: files[0]}
    assert [p.cause for p in problems] == ["several open scans are named a", "no open scan is named b"]


def test_a_subclass_neither_takes_nor_spoils_the_descriptions_of_its_parent():
    class Mine(Fused):
        def describe(self, subject):
            return {"mine": np.zeros(1)}

    analysis = Analysis(Entry("a", planted().scan), Settings())
    for method, array in (Mine(), "mine"), (Fused(), "precision"), (Mine(), "mine"):
        assert array in analysis.description(method)


def test_a_scan_of_unknown_size_does_not_get_the_cached_pose_of_its_measured_twin():
    poses = facecore.align([planted().scan, replace(planted().scan, sizeless=True)], jobs=1)
    assert [pose.unit for pose in poses.values()] == ["mm", "arbitrary"]
