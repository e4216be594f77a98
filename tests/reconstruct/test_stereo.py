import shutil

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from calibrated import face_errors, head, orbiting, with_wall, write_model
from facecore import FaceError, read_scan
from facecore.geometry.transforms import scaling, transform, translation, turning
from facecore.io import read_landmarks
from facecore.io.colmap import read_cameras
from facecore.io.views import Camera
from facecore.landmarks import SCHEMES, positions
from facecore.model.files import builtin_face
from facecore.project.batch import Observer
from facecore.project.reconstructions.views import find_folders
from facecore.reconstruct.stereo import choose_pairs, reconstruct
from faceviewer.cli import main

WORLD = translation([5e3, -2e4, 7]) @ turning(Rotation.from_rotvec([1, 2, -1]).as_matrix()) @ scaling(0.0137)
ORBIT = [orbiting(-22, 3), orbiting(-7, -2, roll=90), orbiting(8, 2), orbiting(23, -3, roll=180)]


@pytest.fixture(scope="module")
def anna(tmp_path_factory):
    """Through a distorting lens, in a frame and at a scale of its own."""
    return write_model(tmp_path_factory.mktemp("views") / "anna", ORBIT, k1=-1.0, world=WORLD)


@pytest.fixture(scope="module")
def result(anna):
    return reconstruct(read_cameras(anna))


@pytest.fixture
def copy(anna, tmp_path):
    return shutil.copytree(anna, tmp_path / "anna")


@pytest.fixture
def run(tmp_path, capsys):
    def command(path):
        with pytest.raises(SystemExit) as stop:
            main(["reconstruct", "stereo", str(path), "--out", str(tmp_path / "out")])
        return stop.value.code, " ".join(capsys.readouterr().err.split())

    return command


def upright(points):
    return transform(np.linalg.inv(WORLD), points)


def cameras(poses):
    matrix = np.array([[500, 0, 99.5], [0, 500, 99.5], [0, 0, 1]])
    return [Camera((200, 200), matrix, np.zeros(8), *pose) for pose in poses]


def test_the_command_writes_a_true_coloured_mesh_with_landmarks(anna, run, tmp_path):
    assert run(anna.parent) == (0, "")
    mesh = read_scan(tmp_path / "out/anna.ply")
    errors = face_errors(upright(mesh.vertices))
    assert len(errors) > 3000
    assert np.median(errors) < 0.3
    red, _, blue = mesh.colours.mean(axis=0)
    assert red / blue == pytest.approx(210 / 130, rel=0.05)
    found = positions(read_landmarks(tmp_path / "out/anna.csv")[0].landmarks, SCHEMES["12"])
    true = builtin_face().anchors(SCHEMES["12"]).on(head().vertices)
    assert np.linalg.norm(upright(found) - true, axis=1).mean() < 2.5


def test_a_pairs_disparity_joins_its_rectified_pictures(result):
    assert len(result.pairs) == 3
    for pair in result.pairs:
        rows, columns = np.nonzero(np.isfinite(pair.disparity))
        there = np.rint(columns - pair.disparity[rows, columns]).astype(int).clip(0)
        assert np.median(np.abs(pair.left[rows, columns].astype(int) - pair.right[rows, there])) < 4


def test_a_higher_threshold_keeps_less(result):
    assert result.kept(0).all()
    assert result.kept().mean() > 0.95 > result.kept(0.8).mean()
    assert len(result.mesh(0.8).vertices) < len(result.mesh().vertices)
    with pytest.raises(FaceError, match="no point"):
        result.mesh(100)


def test_two_parallel_cameras_give_the_head_and_not_the_wall(tmp_path):
    rotation, centre = orbiting(0)
    poses = [(rotation, centre + np.array([0, y, 200])) for y in (-40, 40)]
    mesh = reconstruct(read_cameras(write_model(tmp_path, poses, scan=with_wall(head()), size=300))).mesh()
    assert np.median(face_errors(mesh.vertices)) < 0.5
    assert mesh.vertices[:, 2].min() > -250


def test_a_dense_ring_gives_a_few_pairs_from_all_sides():
    pairs = np.array(choose_pairs(cameras(orbiting(yaw) for yaw in range(0, 360, 2))))
    assert len(pairs) <= 16
    assert set(2 * np.minimum(np.ptp(pairs, axis=1), 180 - np.ptp(pairs, axis=1))) == {14}
    assert np.diff([*np.sort(2 * pairs[:, 0]), 360 + 2 * pairs[:, 0].min()]).max() < 50


@pytest.mark.parametrize(
    "poses",
    [
        [orbiting(0)],
        [orbiting(0), orbiting(0)],
        [orbiting(0), orbiting(90)],
        [orbiting(0), (orbiting(0)[0], np.array([0, 10, 900]))],
        [orbiting(0), (orbiting(20)[0], orbiting(0)[1])],
    ],
)
def test_cameras_that_cannot_give_depth_are_refused(poses):
    with pytest.raises(FaceError, match=r"two or more|side by side"):
        choose_pairs(cameras(poses))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "does not exist"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "is cut off"),
        (lambda path: Image.new("RGB", (100, 90)).save(path), "has 100×90 pixels"),
        (lambda path: shutil.copy(path.with_name("view 3.png"), path), "does not match view 2.png"),
    ],
)
def test_a_bad_picture_is_named_and_the_rest_is_used(copy, run, tmp_path, spoil, cause):
    spoil(copy / "view 1.png")
    status, said = run(copy)
    assert status == 1
    assert f"view 1.png: {cause}" in said
    assert np.median(face_errors(upright(read_scan(tmp_path / "out/anna.ply").vertices))) < 0.4


def test_wrong_cameras_give_a_message_and_no_mesh(copy, run, tmp_path):
    lens = copy / "cameras.txt"
    lens.write_text(lens.read_text().replace("120.0 120.0", "90 140"))
    status, said = run(copy)
    assert status == 1
    assert "images.txt: the pictures do not match each other" in said
    assert not (tmp_path / "out").exists()


def test_a_persons_landmarks_and_their_mesh_are_kept(anna, run, tmp_path):
    (tmp_path / "out").mkdir()
    files = {tmp_path / "out/anna.csv": "name,x,y,z\npronasale,1,2,3\n", tmp_path / "out/anna.ply": "mine"}
    for path, text in files.items():
        path.write_text(text)
    assert "a person placed" in run(anna)[1]
    assert {path: path.read_text() for path in files} == files


def test_a_scan_of_the_results_name_is_kept(anna, run, tmp_path):
    (tmp_path / "out").mkdir()
    (scan := tmp_path / "out" / "anna.ply").write_text("a scan")
    status, said = run(anna)
    assert (status, scan.read_text()) == (1, "a scan")
    assert "anna.ply: is not an earlier result" in said


def test_results_are_named_after_their_projects(tmp_path):
    for folder in "a/sparse/0", "a/sparse/1", "b/c.d", "e/sparse":
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "cameras.txt").touch()
    found = find_folders([tmp_path / "e/sparse", tmp_path], Observer())
    assert [entry.name for entry in found] == ["e", "a", "a-2", "b/c.d"]
