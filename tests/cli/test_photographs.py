import numpy as np
import pytest

import facecore
from facecore import BadFileError, FaceError, read_scan
from facecore.io import read_landmarks, write_scan
from facecore.io.photos import find_photos, write_picture_points
from facecore.landmarks import SCHEMES, Source, positions
from facecore.project.marks import Marks, as_marks
from facecore.project.project import Project
from faceviewer.cli import main
from sitters import head, photographed, write_photo


@pytest.fixture
def run(capsys):
    def call(*words):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, words)))
        return ended.value.code or 0, capsys.readouterr().err

    return call


def test_a_reconstruction_is_an_ordinary_scan_and_a_bad_file_spoils_no_other(tmp_path, run):
    write_photo(tmp_path / "in" / "a" / "one.png", 1)
    write_photo(tmp_path / "in" / "two.jpg").with_suffix(".pts").unlink()
    status, said = run("reconstruct", "3dmm", tmp_path / "in", "--out", tmp_path / "out")
    assert status == 1
    assert "two.jpg: has no points" in said
    gallery = {str(person): head(person) for person in range(3)}
    (ranking,) = facecore.rank(tmp_path / "out" / "a" / "one.ply", gallery, adapt=False)
    assert ranking.matches[0].name == "1"


@pytest.mark.parametrize(("kind", "width"), [("ply", 150), ("obj", 150), ("glb", 0.15)])
def test_textured_meshes_open_again_with_their_landmarks_on_them(tmp_path, run, kind, width):
    photo = write_photo(tmp_path / "my face.png")
    assert run("reconstruct", "shading", photo, "--out", tmp_path, "--order", 2, "--textured", kind)[0] == 0
    scan = read_scan(tmp_path / f"my face.{kind}")
    assert np.ptp(scan.vertices[:, 0]) == pytest.approx(width, rel=0.2)
    (nose,) = positions(read_landmarks(tmp_path / "my face.csv")[0].landmarks, ["pronasale"])
    gaps = np.linalg.norm(scan.vertices - nose, axis=1)
    assert gaps.min() < width / 100
    other, before = "ply" if kind == "glb" else "glb", (tmp_path / "my face.csv").read_bytes()
    assert run("reconstruct", "shading", photo, "--out", tmp_path, "--textured", other)[0] == 1
    assert (tmp_path / "my face.csv").read_bytes() == before  # still in the first mesh's unit
    u, v = scan.texture.uv[scan.triangles == gaps.argmin()][0] * len(scan.texture.image)
    pixels, points = photographed()[0].pixels, photographed()[1]
    column, row = points["ibug_31"].round().astype(int)
    assert scan.texture.image[-int(v), int(u)] == pytest.approx(pixels[row, column].astype(int), abs=12)
    assert list(find_photos(tmp_path)) == ["my face.png"]


def test_photographs_of_one_person_share_their_shape(tmp_path, run):
    photos = [write_photo(tmp_path / "in" / f"{yaw}.png", 0, yaw) for yaw in (0, 30)]
    assert run("reconstruct", "3dmm", *photos, "--out", tmp_path, "--same-person") == (0, "")
    first, second = (read_scan(tmp_path / f"{yaw}.ply").vertices for yaw in (0, 30))
    assert 0 < np.linalg.norm(first - second, axis=1).mean() < 0.4
    assert run("reconstruct", "3dmm", photos[0], "--out", tmp_path, "--points-only") == (0, "")
    assert np.linalg.norm(read_scan(tmp_path / "0.ply").vertices - first, axis=1).mean() > 0.4
    assert run("reconstruct", "shading", *photos, "--out", tmp_path, "--same-person")[0] == 2


def test_neither_a_persons_points_nor_a_scan_is_overwritten(tmp_path, run):
    photo, table = write_photo(tmp_path / "a.png"), tmp_path / "a.csv"
    photo.with_suffix(".pts").unlink()
    table.write_text(text := "".join(f"{name},{x},{y}\n" for name, (x, y) in photographed()[1].items()))
    write_photo(tmp_path / "b.png")
    write_scan(tmp_path / "b.ply", head(0))
    (tmp_path / "b.csv").write_text("name,x,y,z,source\npronasale,0,0,0,proposed\n")
    status, said = run("reconstruct", "shading", tmp_path, "--out", tmp_path)
    assert (status, table.read_text()) == (1, text)
    assert "a.csv: may hold points" in said
    assert np.array_equal(read_scan(tmp_path / "b.ply").vertices, head(0).vertices)


def test_photographs_are_ranked_through_the_cache(tmp_path, run, monkeypatch):
    gallery = [write_photo(tmp_path / "gallery" / f"{person}.png", person) for person in range(2)]
    query, ranks = write_photo(tmp_path / "query.png", 1, 30), tmp_path / "ranks.csv"
    assert run("rank", query, tmp_path / "gallery", "--out", ranks, "--method", "photo-a") == (0, "")
    assert "query.png,1.png,1," in ranks.read_text()

    def refuse(*_):
        raise FaceError("was fitted again")

    monkeypatch.setattr("facecore.methods.protocol.fit_morphable", refuse)
    assert facecore.rank(query, gallery, "photo-m")[0].matches[0].name == "1.png"
    write_picture_points(query.with_suffix(".pts"), np.array(list(photographed(1, 30)[1].values())) + 1)
    with pytest.warns(UserWarning, match="was fitted again"):
        facecore.rank(query, gallery, "photo-m")


def test_photographs_and_scans_each_need_their_own_methods(tmp_path):
    photo = write_photo(tmp_path / "a.png")
    with pytest.raises(FaceError, match="compares scans, but there are only photographs in the gallery"):
        facecore.rank(tmp_path, tmp_path)
    with pytest.raises(FaceError, match="compares photographs, but there are only scans in the queries"):
        facecore.rank(head(0), photo, "photo-a")
    with pytest.raises(FaceError, match="needs a trained model"):
        facecore.rank(photo, photo, "photo-w")
    photo.with_suffix(".pts").unlink()
    with pytest.raises(BadFileError, match="no photographs with points"):
        facecore.rank(tmp_path, tmp_path, "photo-a")


def test_a_folder_of_both_kinds_gives_each_method_its_own(tmp_path, run):
    folder, ranks = tmp_path / "both", tmp_path / "ranks.csv"
    for name in "ab":
        write_photo(folder / f"{name}.png")
        write_scan(folder / f"scan-{name}.ply", head(0))
    write_photo(folder / "scan-a.png").with_suffix(".pts").unlink()  # a texture
    assert run("rank", folder, folder, "--out", ranks, "--method", "photo-a", "--top", 1) == (0, "")
    assert facecore.evaluate(ranks, {"a.png": "one", "b.png": "one"}, folder).map == 1
    for method, names in ("photo-a", ["a.png", "b.png"]), ("icp", ["scan-a.ply", "scan-b.ply"]):
        assert [ranking.query for ranking in facecore.rank(folder, folder, method)] == names


def test_points_that_were_clicked_in_a_project_make_a_face(tmp_path, run):
    photo, store = write_photo(tmp_path / "anna.png"), Project(tmp_path / "project").store
    photo.with_suffix(".pts").unlink()
    clicks = as_marks(photographed(names=SCHEMES["12"])[1].items(), Source.PLACED)
    Marks(store, [photo]).write(store, "", "Click", 0, clicks)
    words = "reconstruct", "3dmm", photo, "--points-only", "--out", tmp_path / "out"
    assert "has no points" in run(*words)[1]
    assert "is not a project" in run(*words, "--project", tmp_path / "other")[1]
    assert run(*words, "--project", tmp_path / "project") == (0, "")
    assert (tmp_path / "out" / "anna.ply").is_file()
