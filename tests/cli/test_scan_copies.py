from dataclasses import replace

import numpy as np
import pytest

import facecore
from facecore import read_scan
from facecore.io import scan_space, write_scan
from facecore.io.textured import write_textured
from facecore.scan import Scan, Texture


@pytest.mark.parametrize("suffix", [".ply", ".obj", ".stl", ".glb"])
def test_a_converted_scan_keeps_its_numbers_and_replaces_nothing_else(run, tmp_path, capsys, suffix):
    scan, out = Scan(np.eye(3) * 200, np.array([[0, 1, 2]])), tmp_path / f"b{suffix}"
    write_scan(tmp_path / "a.ply", scan, "SPACE=RAS")
    assert run("convert a.ply", out) == run("convert a.ply", out) == 0
    assert np.array_equal(read_scan(out).vertices, scan.vertices)
    assert scan_space(out) == (None if suffix == ".glb" else "RAS")
    assert run("convert scans/a.ply", out) == 1
    assert "delete it" in capsys.readouterr().err
    assert len(read_scan(out).vertices) == 3


def test_a_texture_goes_through_glb_and_obj(run, tmp_path):
    texture = Texture(np.full((4, 4, 3), 77, np.uint8), np.array([[[0, 0], [1, 0], [0, 1.0]]]))
    write_scan(tmp_path / "a.glb", Scan(np.eye(3) * 200, np.array([[0, 1, 2]]), texture=texture))
    assert run("convert a.glb out/b.obj") == 0
    back = read_scan(tmp_path / "out/b.obj")
    assert np.allclose(back.vertices, np.eye(3) * 200)
    assert np.array_equal(back.texture.image, texture.image)
    assert np.allclose(back.texture.uv, texture.uv)
    write_textured(tmp_path / "c.ply", replace(back, sizeless=True))
    assert read_scan(tmp_path / "c.ply").sizeless


def test_upright_copies_replace_only_upright_copies(run, tmp_path, capsys):
    command = "align scans --out poses.csv --meshes upright"
    assert run(command) == run(command) == 0
    write_scan(tmp_path / "upright/a.ply", Scan(np.eye(3)))
    assert run(command) == 1
    assert "may be a scan" in capsys.readouterr().err
    assert len(read_scan(tmp_path / "upright/a.ply").vertices) == 3
    assert ",ok," in (tmp_path / "poses.csv").read_text()


def test_a_file_of_unknown_size_has_an_arbitrary_unit_unless_one_is_given(run, tmp_path):
    path = tmp_path / "scans/a.ply"
    write_scan(path, replace(read_scan(path), sizeless=True))
    assert facecore.align(path)["a.ply"].unit == "arbitrary"
    assert run("align scans --out poses.csv --meshes upright --units mm") == 0
    assert not read_scan(tmp_path / "upright/a.ply").sizeless
