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
