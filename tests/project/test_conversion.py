import pytest

from facecore.errors import BadFileError
from facecore.io import LANDMARK_FORMATS, Specimen, write_landmarks
from facecore.landmarks import Point
from facecore.project.conversion import landmark_files, split_paths

POINTS = {"pronasale": Point((1.0, 2.0, 3.0))}


def test_hidden_folders_are_not_searched_for_landmark_files(tmp_path):
    for name in "b/a.pp", ".trash/a.pp":
        write_landmarks(tmp_path / name, [Specimen("", POINTS)])
    assert landmark_files(tmp_path) == [tmp_path / "b/a.pp"]


def test_a_study_is_split_under_names_that_every_system_allows(tmp_path):
    specimens = [Specimen(name, POINTS) for name in ["who?.ply", "who*", "..\\C:\\<b>"]]
    paths = split_paths(specimens, tmp_path, LANDMARK_FORMATS["pp"])
    assert paths == [tmp_path / name for name in ["who_.pp", "who_-2.pp", "C_/_b_.pp"]]


def test_a_study_says_which_name_two_scans_share(tmp_path):
    with pytest.raises(BadFileError, match=r"rename 'a'$"):
        write_landmarks(tmp_path / "all.csv", [Specimen(name, POINTS) for name in "aba"])
