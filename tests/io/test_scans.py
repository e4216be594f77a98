"""What holds for every format, on files that another library wrote."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from facecore.errors import BadFileError
from facecore.io import SCAN_SUFFIXES, causes, find_scans, read_scan, write_scan
from facecore.scan import Scan

pytestmark = pytest.mark.filterwarnings("error")
quick = settings(
    derandomize=True,
    max_examples=40,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)

BOX = trimesh.creation.box([1.5, 20.25, 300])
TEXTS = {
    "text.ply": BOX.export(file_type="ply", encoding="ascii").decode(),
    "text.stl": BOX.export(file_type="stl_ascii"),
    "box.obj": BOX.export(file_type="obj"),
    "box.off": BOX.export(file_type="off"),
}
BINARIES = {f"binary.{kind}": BOX.export(file_type=kind) for kind in ("ply", "stl", "glb")}
FILES = {name: text.encode() for name, text in TEXTS.items()} | BINARIES
HABITS = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "loose": lambda text: text.replace("\n", " \n\n  "),
    "decimal commas": lambda text: text.replace(".", ","),
    "no last line break": str.rstrip,
}


@pytest.mark.parametrize("name", FILES)
def test_a_box_is_read_whatever_the_case_of_its_extension(save, name):
    scan = read_scan(str(save(f"Zoë {name.upper()}", FILES[name])))
    assert len(scan.vertices) == 8
    assert np.array_equal(scan.vertices[scan.triangles], BOX.triangles)


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("name", TEXTS)
def test_text_reads_alike_however_it_was_saved(save, name, habit):
    scan = read_scan(save(name, HABITS[habit](TEXTS[name])))
    assert np.array_equal(scan.vertices[scan.triangles], BOX.triangles)


@pytest.mark.parametrize("name", sorted(FILES.keys() - {"box.obj"}))
@quick
@given(kept=st.floats(0, 1))
def test_a_cut_off_file_is_refused(save, refusal, name, kept):
    whole = FILES[name] if name in BINARIES else FILES[name].rstrip()
    size = max(6, int(kept * (len(whole) - 1)))
    assert "cut off" in refusal(save(name, whole[:size]))


@pytest.mark.parametrize("name", FILES)
@quick
@given(where=st.floats(0, 1, exclude_max=True), noise=st.binary(min_size=1, max_size=4))
def test_damage_gives_a_valid_scan_or_a_cause(save, capfd, name, where, noise):
    data = bytearray(FILES[name])
    start = int(where * len(data))
    data[start : start + len(noise)] = noise
    try:
        assert np.isfinite(read_scan(save(name, data)).vertices).all()
    except BadFileError as error:
        assert error.cause
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("suffix", SCAN_SUFFIXES)
def test_files_that_hold_no_scan_are_refused(tmp_path, save, refusal, suffix):
    (tmp_path / f"folder{suffix}").mkdir()
    assert "folder" in refusal(tmp_path / f"folder{suffix}")
    assert refusal(tmp_path / f"absent{suffix}") == "does not exist"
    assert refusal(save(f"empty{suffix}", "")) == "is empty"
    for garbage in np.random.default_rng(0).bytes(2000), "<html>Not found</html>\n" * 9, "\n \n":
        assert refusal(save(f"garbage{suffix}", garbage)).startswith(
            ("is not", "has no", "is cut off or is not")
        )


def test_an_unknown_extension_is_named(save, refusal):
    assert "unknown extension '.fbx'" in refusal(save("a.fbx", "x"))


def test_a_file_without_permission_is_refused(save, refusal):
    path = save("a.obj", TEXTS["box.obj"])
    path.chmod(0)
    if os.access(path, os.R_OK):
        pytest.skip("this user can read every file")
    assert "cannot be read" in refusal(path)


@pytest.mark.parametrize("name", FILES)
def test_the_size_limits_hold(save, refusal, monkeypatch, name):
    monkeypatch.setattr(causes, "MAX_COUNT", 11)
    assert "12 triangles, but the limit is 11" in refusal(save(name, FILES[name]))
    monkeypatch.setattr(causes, "MAX_BYTES", 10)
    assert "GB, but the limit is" in refusal(save(name, FILES[name]))


def test_unused_non_finite_vertices_are_dropped_with_their_colours(save):
    scan = read_scan(save("a.obj", "v nan 0 0 1 1 1\nv 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nf 2 3 4\n"))
    assert scan.triangles.tolist() == [[0, 1, 2]]
    assert scan.colours.tolist() == [[255, 0, 0], [0, 255, 0], [0, 0, 255]]


def test_non_finite_points_that_matter_are_refused(save, refusal):
    assert "not finite" in refusal(save("a.obj", "v inf 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"))
    assert "none of its points" in refusal(save("a.xyz", "nan nan nan\n1 inf 2\n"))


@st.composite
def scans(draw):
    count = draw(st.integers(1, 9))
    return Scan(
        draw(arrays(np.float64, (count, 3), elements=st.floats(allow_nan=False, allow_infinity=False))),
        draw(arrays(np.int32, (draw(st.integers(0, 9)), 3), elements=st.integers(0, count - 1))),
        draw(st.none() | arrays(np.uint8, (count, 3))),
    )


@quick
@given(scan=scans())
def test_a_written_scan_comes_back_exactly(tmp_path, scan):
    write_scan(tmp_path / "new" / "a.ply", scan)
    back = read_scan(tmp_path / "new" / "a.ply")
    assert np.array_equal(back.vertices, scan.vertices)
    assert np.array_equal(back.triangles, scan.triangles)
    assert np.array_equal(back.colours, scan.colours)


@pytest.mark.parametrize("suffix", [".obj", ".stl", ".glb"])
@settings(quick, max_examples=10)
@given(seed=st.integers(0, 999), is_cloud=st.booleans(), coloured=st.booleans())
def test_the_other_written_formats_come_back_closely(tmp_path, suffix, seed, is_cloud, coloured):
    rng, is_stl = np.random.default_rng(seed), suffix == ".stl"
    triangles = rng.integers(0, 9, (0 if is_cloud and not is_stl else 7, 3))
    scan = Scan(rng.normal(0, 100, (9, 3)), triangles, rng.integers(0, 256, (9, 3)) if coloured else None)
    write_scan(tmp_path / f"a{suffix}", scan)
    back = read_scan(tmp_path / f"a{suffix}")
    assert np.allclose(back.vertices[back.triangles], scan.vertices[scan.triangles], atol=1e-4)
    if not is_stl:
        assert np.allclose(back.vertices, scan.vertices, atol=1e-4)
        assert np.array_equal(back.colours, scan.colours)


def test_another_library_reads_what_we_write(tmp_path):
    colours = np.arange(24).reshape(8, 3)
    write_scan(tmp_path / "a.ply", Scan(BOX.vertices + 10_000_000.8, BOX.faces, colours))
    mesh = trimesh.load(tmp_path / "a.ply", process=False)
    assert np.array_equal(mesh.triangles, BOX.triangles + 10_000_000.8)
    assert np.array_equal(mesh.visual.vertex_colors[:, :3], colours)


def test_a_long_comment_does_not_spoil_an_stl(tmp_path):
    write_scan(tmp_path / "a.stl", Scan(BOX.vertices, BOX.faces), "x" * 100)
    assert len(read_scan(tmp_path / "a.stl").triangles) == 12


def test_a_scan_is_not_written_under_the_extension_of_another_format(tmp_path):
    with pytest.raises(BadFileError, match=r"must end in \.ply"):
        write_scan(tmp_path / "a.off", Scan(BOX.vertices))
    with pytest.raises(BadFileError, match="only points"):
        write_scan(tmp_path / "a.stl", Scan(BOX.vertices))


def test_folders_are_searched_for_scans_only(tmp_path, save):
    for name in [
        "b.PLY",
        "a/z/c.obj",
        "a/c.mtl",
        "b.csv",
        "b.pts",
        "b.jpg",
        "._b.ply",
        ".git/d.ply",
        "e.ply/f.stl",
    ]:
        save(name, "x")
    found = find_scans(tmp_path)
    assert list(found.items()) == [(name, tmp_path / name) for name in ["a/z/c.obj", "b.PLY", "e.ply/f.stl"]]
    assert find_scans(tmp_path / "b.csv") == {"b.csv": tmp_path / "b.csv"}
    with pytest.raises(BadFileError, match="does not exist"):
        find_scans(tmp_path / "absent")


def test_a_closed_folder_is_reported_and_hides_no_other(tmp_path, save, refusal, monkeypatch):
    save("a.ply", "x")
    closed, iterdir = save("closed/b.ply", "x").parent, Path.iterdir

    def guarded(folder):
        if folder == closed:
            raise PermissionError(13, "Permission denied")
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", guarded)
    assert list(find_scans(tmp_path)) == ["a.ply", "closed"]
    assert refusal(closed) == "cannot be read (Permission denied)"


@pytest.mark.skipif(sys.platform == "win32", reason="links need special rights on Windows")
def test_links_are_followed_but_not_in_circles(tmp_path, save):
    save("elsewhere/a.ply", "x")
    (tmp_path / "scans").mkdir()
    (tmp_path / "scans/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "scans")
    (tmp_path / "scans/itself").symlink_to(tmp_path / "scans/itself")
    assert list(find_scans(tmp_path / "scans")) == ["linked/a.ply"]


def test_reading_a_binary_ply_loads_no_library_for_other_formats(save):
    code = "import sys, facecore.io; facecore.io.read_scan(sys.argv[1]); print(*sys.modules)"
    path = save("a.ply", FILES["binary.ply"])
    loaded = subprocess.check_output([sys.executable, "-c", code, path], text=True).split()
    assert "facecore.io.ply" in loaded
    assert not {"trimesh", "vtkmodules", "cv2", "PIL", "scipy.spatial"}.intersection(loaded)
