import csv

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import facecore
from facecore.geometry.transforms import scaling, translation, turning
from facecore.io import Specimen, write_landmarks, write_scan
from facecore.landmarks import Point, position_of
from facecore.pose.align import align
from facecore.pose.comparison import is_right
from facecore.pose.manual import Manual
from facecore.project.analysis import Analysis, Settings
from facecore.project.entry import Entry
from facecore.project.poses import MATRIX
from faces import planted

FACE = planted(0, yaw=50)
ROUGH = (
    translation([6, -5, 4])
    @ turning(Rotation.from_euler("xy", [12, -10], degrees=True).as_matrix())
    @ np.linalg.inv(FACE.to_file)
)


def clicks(*names, unit=1):
    return {name: position_of((FACE.landmarks[name] + 1) / unit) for name in names}


@pytest.mark.parametrize("unit", [1, 170])
@pytest.mark.parametrize("way", ["nose tip", "three points", "rough pose"])
def test_icp_finishes_what_a_person_begins(way, unit):
    given = {
        "nose tip": Manual(points=clicks("pronasale", unit=unit)),
        "three points": Manual(points=clicks("pronasale", "exocanthion_r", "cheilion_r", unit=unit)),
        "rough pose": Manual(ROUGH @ scaling(unit)),
    }
    pose = align(FACE.scan.moved(scaling(1 / unit)), init=given[way]).pose
    degrees, mm = FACE.errors(pose.matrix @ scaling(1 / unit))
    assert (pose.verdict.status, pose.unit) == ("ok", "mm" if unit == 1 else "arbitrary")
    assert degrees < 4
    assert mm < 3


def test_too_little_to_start_from_and_points_beside_the_scan_fail():
    assert align(FACE.scan, init="manual").pose.verdict.cause == "nothing given"
    assert align(FACE.scan, init=Manual(translation([0, 900, 0]) @ ROUGH)).pose.matrix is None


def write_table(path, matrix):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(
            [["file", *MATRIX], ["elsewhere.ply", *[""] * 12], ["a.ply", *matrix[:3].ravel()]]
        )
    return path


def test_another_programs_poses_are_finished_and_judged(tmp_path):
    write_scan(tmp_path / "a.ply", FACE.scan)
    good = facecore.align(tmp_path, poses=write_table(tmp_path / "p.csv", ROUGH))["a.ply"]
    assert is_right(FACE.errors(good.matrix))
    upside_down = np.diag([-1.0, -1, 1, 1]) @ ROUGH
    assert (
        facecore.align(tmp_path, poses=write_table(tmp_path / "p.csv", upside_down))["a.ply"].verdict.status
        != "ok"
    )
    with pytest.raises(facecore.BadFileError, match=r"p\.csv.*line 3.*mirrors"):
        facecore.align(tmp_path, poses=write_table(tmp_path / "p.csv", np.diag([-1.0, 1, 1, 1]) @ ROUGH))


def test_a_landmark_file_gives_the_truth_and_a_start_but_never_helps_a_named_initialiser(
    tmp_path, monkeypatch
):
    write_scan(tmp_path / "a.ply", FACE.scan)
    write_landmarks(
        tmp_path / "a.pp", [Specimen("", {n: Point(position_of(p)) for n, p in FACE.landmarks.items()})]
    )
    analysis = Analysis(Entry("a.ply", tmp_path / "a.ply"), Settings(cache=None))
    assert analysis.pose_error() == pytest.approx(FACE.errors(analysis.pose.matrix), abs=1.5)
    assert is_right(FACE.errors(facecore.align(tmp_path, init="manual")["a.ply"].matrix))

    monkeypatch.setattr("facecore.pose.verdict.NO_FACE_LIKENESS", 99)  # no automatic pose is believed
    assert facecore.align(tmp_path, units="mm", cache=False)["a.ply"].verdict.reason == "set by hand"
    assert facecore.align(tmp_path, units="mm", cache=False, init="voting")["a.ply"].matrix is None
