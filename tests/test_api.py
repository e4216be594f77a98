import subprocess
import sys

import pytest

import facecore
from faces import planted


def test_an_array_never_retrieves_itself():
    clouds = [planted(person).scan.vertices for person in range(2)]
    assert [[match.name for match in r.matches] for r in facecore.rank(clouds, clouds)] == [["1"], ["0"]]


def test_a_bad_file_gives_a_warning_and_a_failed_pose(tmp_path):
    (tmp_path / "a.ply").touch()
    with pytest.warns(facecore.SkippedScanWarning, match="a.ply: is empty"):
        assert facecore.align(tmp_path)["a.ply"].verdict.status == "failed"


def test_top_is_checked():
    with pytest.raises(facecore.FaceError, match="top must be"):
        facecore.rank([], [], top=-1)


def test_too_many_scans_to_train_on_are_refused_unread(tmp_path):
    for number in range(1501):
        for suffix in "ply", "csv":
            (tmp_path / f"{number}.{suffix}").write_text("not read")
    with pytest.raises(facecore.FaceError, match="at most 1,500 scans, not 1,501"):
        facecore.train(tmp_path, tmp_path / "model.npz")


def test_a_part_of_the_library_loads_without_the_rest():
    script = "import sys, facecore.project.folders; print('numpy' in sys.modules, facecore.Scan.__name__)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["False", "Scan"]
