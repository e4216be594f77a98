"""Archives, what a folder's search must pass over, and files that are too much."""

import gzip
import io
import zipfile

import numpy as np
import pytest

from facecore.errors import BadFileError
from facecore.io import archives, causes, find_scans, large_texts, read_landmarks, read_scan, read_table
from facecore.io import zipped as zip_reader
from facecore.io.photos import read_photo
from facecore.io.sections import read_sections

OBJ = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.5 0.9\nusemtl skin\nf 1/1 2/1 3/1\n"
POINTS = np.random.default_rng(0).normal(0, 50, (600, 3)).round(3)


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def text(rows, title="", separator=" "):
    return title + "".join(separator.join(map(str, row)) + "\n" for row in rows)


def test_a_zipped_obj_has_its_texture_and_leaves_nothing_behind(tmp_path, save, paint, seen):
    members = {
        "顔 1/a.OBJ": OBJ,
        "__MACOSX/顔 1/._a.OBJ": "x",
        "顔 1/a.mtl": "newmtl skin\nmap_Kd textures/a.png\n",
        "../../outside.png": "x",
    }
    picture = {"顔 1/textures/a.png": paint("a.png", "red", "blue").read_bytes()}
    assert seen(read_scan(save("in/a.zip", zipped(members | picture)))) == [(255, 0, 0)]
    assert read_scan(save("in/a.zip", zipped(members))).texture is None
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.png", "a.zip", "in"]


def test_what_cannot_be_read_says_what_to_do(save, refusal):
    assert "export it as OBJ" in refusal(save("a.USDZ", zipped({"a.usdc": "x"})))
    assert "Draco" in refusal(save("a.drc", "DRACO"))
    assert "export the scan" in refusal(save("a.zip", zipped({"a.usdz": "x"})))
    assert "holds 2 scans" in refusal(save("a.zip", zipped({"a.obj": OBJ, "b.obj": OBJ})))
    assert "a.obj in it: has no vertices" in refusal(save("a.zip", zipped({"a.obj": "x"})))
    assert "raster" in refusal(save("a.asc", "ncols 3\nnrows 1\n1 2 3\n"))


def test_a_search_takes_scans_and_passes_over_their_lookalikes(tmp_path, save):
    numbered = [(n, *point) for n, point in enumerate(POINTS)]
    scans = {
        "a.abs.gz": "x",
        "broken.zip": zipped({"a.obj": OBJ})[:60],
        "named.txt": text(numbered, "id x y z\n"),
        "only.usdz": "x",
        "phone.zip": zipped({"a.obj": OBJ}),
        "points.ASC": text(POINTS, "Scan 7\n\nX;Y;Z\n", ";").replace(".", ","),
        "points.txt": text(POINTS),
        "twin.obj": OBJ,
    }
    strays = {
        "notes.txt": "Scanned on 3 4 2020\n1 2 3\n" * 600,
        "wide.txt": "notes".encode("utf-16"),
        "empty.txt": "",
        "landmarks.txt": text(POINTS[:68]),
        "triangles.txt": text(abs(POINTS).astype(int)),
        "cameras.txt": "1 PINHOLE 640 480 800 800 320 240\n" * 600,
        "points3D.txt": text((*row, 9, 9, 9, 0.5, 1, 2, 3, 4) for row in numbered[::-1]),
        "log.txt": text(numbered),
        "key.asc": "-----BEGIN PGP SIGNATURE-----\n",
        "photos.zip": zipped({"a.jpg": "x"}),
        "many.zip": zipped({"a.obj": OBJ, "b.obj": OBJ}),
        **dict.fromkeys(["a.lm3", "a.bnd", "model.npz", "a.tar.gz", "twin.usdz"], "x"),
        "twin.txt": text(POINTS),
    }
    for name, content in (scans | strays).items():
        save(name, content)
    assert list(find_scans(tmp_path)) == list(scans)
    for name in "named.txt", "points.ASC", "points.txt":
        assert np.array_equal(read_scan(tmp_path / name).vertices, POINTS)


def test_archives_that_unpack_to_too_much_are_refused(save, refusal, monkeypatch):
    bomb = bytearray(zipped({"a.obj": OBJ}))
    at = bomb.index(b"PK\1\2") + 24
    bomb[at : at + 4] = (10**9).to_bytes(4, "little")
    assert "times its size" in refusal(save("a.zip", bomb))
    with pytest.raises(BadFileError, match="times its size"):
        read_sections(save("a.npz", bomb))
    monkeypatch.setattr(archives, "MAX_GZIP_BYTES", 1000)
    assert "unpacks to over" in refusal(save("a.abs.gz", gzip.compress(bytes(1001))))
    monkeypatch.setattr(zip_reader, "MAX_MESH_BYTES", 10)
    assert "unpack it first" in refusal(save("a.zip", zipped({"a.obj": OBJ})))
    monkeypatch.setattr(archives, "MAX_MEMBERS", 1)
    assert "more than 1 files" in refusal(save("a.zip", zipped({"a.obj": OBJ, "a.mtl": ""})))


def test_a_model_file_that_claims_more_than_it_holds_is_refused(save):
    array = io.BytesIO()
    np.lib.format.write_array_header_1_0(array, {"descr": "<f8", "fortran_order": False, "shape": (10**7,)})
    with pytest.raises(BadFileError, match="damaged"):
        read_sections(save("a.npz", zipped({"shape/mean.npy": array.getvalue()})))


FACET = "facet normal 0 0 1\n outer loop\n" + "  vertex 1 2 3\n" * 3 + " endloop\nendfacet\n"


@pytest.mark.parametrize(
    ("name", "head", "row", "things", "each"),
    [
        ("a.xyz", "", "1 2 3\r\n\r\n", "points", 1),
        ("a.obj", "", "  v\t1 2 3\r", "points", 1),
        ("a.obj", "v 1 2 3\n", "f 1/1 1/1 1/1 1/1\n", "triangles", 2),
        ("a.stl", "solid\n", FACET, "triangles", 1),
    ],
)
def test_a_sample_of_a_large_text_shows_how_much_it_holds(
    save, refusal, monkeypatch, name, head, row, things, each
):
    monkeypatch.setattr(large_texts, "QUICK_BYTES", 0)
    monkeypatch.setattr(large_texts, "_SAMPLES", 4)
    monkeypatch.setattr(causes, "MAX_COUNT", 10_000)
    assert f"has about {each * 20_000:,} {things}" in refusal(save(name, head + row * 20_000))


def test_the_lists_and_rows_of_a_large_text_are_counted_before_they_are_parsed(save, refusal, monkeypatch):
    monkeypatch.setattr(large_texts, "QUICK_BYTES", 0)
    assert "but it has 103 lines" in refusal(save("a.off", "OFF\n200 0 0\n" + "1 2 3\n" * 100))
    monkeypatch.setattr(large_texts, "PIECE_BYTES", 64)
    monkeypatch.setattr(causes, "MAX_COUNT", 200)
    for opening, row, things in [
        ("Coordinate { point [", "10 2 3, ", "points"),
        ("coordIndex [", "0,1,2,-1,", "triangles"),
    ]:
        cause = refusal(save("a.wrl", f"#VRML V2.0\n{opening}{row * 1000}"))
        assert "has at least" in cause and things in cause
    assert "cut off" in refusal(save("a.wrl", "#VRML V2.0\nTextureCoordinate { point [" + "1 2, " * 1000))


def test_a_photograph_that_claims_more_pixels_than_it_holds_is_refused(save, paint):
    data = bytearray(paint("a.jpg", "red", "blue").read_bytes())
    at = data.index(b"\xff\xc0") + 5
    data[at : at + 4] = (12_000).to_bytes(2, "big") * 2
    with pytest.raises(BadFileError, match="cannot hold 12,000"):
        read_photo(save("a.jpg", data))


def test_endless_lines_and_lists_are_refused(save):
    with pytest.raises(BadFileError, match="the limit"):
        list(read_table(save("a.csv", "x,y\n" + "," * 3_000_000), ["x"]))
    for name, content in {"a.pts": "1\n" * 300_001, "a.ljson": "[" + "0," * 4_000_001}.items():
        with pytest.raises(BadFileError, match="the limit"):
            read_landmarks(save(name, content))
