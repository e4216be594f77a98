import numpy as np
import pytest

from facecore import read_scan
from facecore.geometry.surface import Surface
from facecore.io import read_table, write_scan
from facecore.model.files import read_model, write_model
from faces import planted, trained


def test_train_names_a_file_that_does_not_fit_and_trains_on_the_rest(run, tmp_path, capsys):
    for person in range(100, 103):
        planted(person).write(tmp_path / f"train/{person}.ply")
    planted(103).write(tmp_path / "train/odd.ply", {n: at / 10 for n, at in planted(103).landmarks.items()})
    assert run("train train --out model.npz") == 1
    said = capsys.readouterr()
    assert "odd.csv: the points lie off the scan" in said.err
    assert "morphable: 3 scans" in said.out
    assert list(read_model("model.npz").trained_on) == ["100.ply", "101.ply", "102.ply"]
    assert run("train train --out train/100.csv") == 1
    assert "is not a model" in capsys.readouterr().err


def test_a_method_that_needs_training_says_so_once(run, capsys):
    assert run("rank scans scans --out ranks.csv --method robust-pca-1") == 1
    assert capsys.readouterr().err.count("faceviewer train") == 1


@pytest.mark.parametrize("method", ["fused", "morphable-1", "robust-pca-1"])
def test_fit_writes_meshes_that_correspond_and_lie_on_the_files(run, tmp_path, method):
    write_model(tmp_path / "model.npz", trained())
    write_scan(tmp_path / "scans/more/b.ply", planted(1, yaw=30).scan)
    assert run("fit scans --out out --model model.npz --init voting --method", method) == 0
    first, second = (read_scan(f"out/registered/{name}.ply") for name in ("a", "more/b"))
    assert np.array_equal(first.triangles, second.triangles)

    def gap(mesh):
        face = mesh.vertices[np.linalg.norm(mesh.vertices - planted().landmarks["pronasale"], axis=1) < 60][
            ::20
        ]
        return np.median(np.linalg.norm(Surface(planted().scan).closest(face) - face, axis=1))

    assert gap(first) < min(0.25, gap(read_scan("out/fitted/a.ply")))
    rows = read_table(tmp_path / "out/coefficients.csv", ("file", "identity_1"))
    assert [row["file"] for row in rows] == ["a.ply", "more/b.ply"]


def test_fit_replaces_its_own_results_and_nobodys_scans_or_tables(run, tmp_path, capsys):
    assert [run("fit scans --out out") for _ in range(2)] == [0, 0]
    theirs = tmp_path / "out/registered/a.ply"
    write_scan(theirs, planted(1).scan)
    assert run("fit scans --out out") == 1
    assert "a.ply: is not an earlier fit" in capsys.readouterr().err
    assert np.array_equal(read_scan(theirs).vertices, planted(1).scan.vertices)
    theirs.unlink()
    assert run("fit scans --out out") == 0
    (tmp_path / "out/coefficients.csv").write_text("file,age\n")
    assert run("fit scans --out out") == 2
