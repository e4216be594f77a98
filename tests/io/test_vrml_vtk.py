import gzip

import numpy as np
import pytest
import pyvista

from facecore.io import find_scans, read_scan, scan_space, vrml_nodes

SQUARE = np.array([[0, 0, 0.5], [1.5, 0, 0.5], [1.5, 1.5, 0.5], [0, 1.5, 0.5]])
POINTS = "point [ 0 0 0.5, 1.5 0 0.5, # a comment }\n 1.5 1.5 5e-1, 0 1.5 0.5, ]".replace("5e-1", "0.05e1")
SHAPE = f"""Shape {{
  geometry IndexedFaceSet {{
    texCoord TextureCoordinate {{ point [ 0.5 0.9, 0.5 0.1 ] }}
    coord Coordinate {{ {POINTS} }} solid FALSE
    coordIndex [ 0, 1, 2, 3, -1, 0,1,3 ] texCoordIndex [ 0 0 0 0 -1 1 1 1 ]
  }}
  appearance Appearance {{ texture ImageTexture {{ url [ "skin #1.png" ] }} }}
}}"""
VRML = f"#VRML V2.0 utf8\n{SHAPE}\n"
TRIANGLES = [[0, 1, 2], [0, 2, 3], [0, 1, 3]]
SAVED = {
    "plain": VRML,
    "windows": "\ufeff" + VRML.replace("\n", "\r\n\r\n").replace("  ", "\t"),
    "commas": VRML.replace("0.", "0,").replace("1.5", "1,5"),
    "gzip": gzip.compress(VRML.encode()),
}


@pytest.mark.parametrize("habit", SAVED)
def test_vrml_is_read_without_its_missing_picture(save, habit):
    scan = read_scan(save("a.WRL", SAVED[habit]))
    assert np.array_equal(scan.vertices, SQUARE)
    assert (scan.triangles.tolist(), scan.texture) == (TRIANGLES, None)


def test_vrml_texture(save, paint, seen):
    paint("skin #1.png", "red", "blue")
    assert seen(read_scan(save("a.wrl", VRML))) == [(255, 0, 0), (255, 0, 0), (0, 0, 255)]


@pytest.mark.parametrize(("channels", "blue", "red"), [(3, "0xFF", "0XFF0000"), (4, "65535", "0xff0000ff")])
def test_a_vrml_picture_may_lie_in_the_file(save, seen, monkeypatch, channels, blue, red):
    monkeypatch.setattr(vrml_nodes, "MAX_WORDS", 100)
    picture = f"PixelTexture {{ image 50 2 {channels} {f'{blue} ' * 50} {f'{red} ' * 50} repeatS FALSE }}"
    text = VRML.replace('ImageTexture { url [ "skin #1.png" ] }', picture)
    assert seen(read_scan(save("a.wrl", text))) == [(255, 0, 0), (255, 0, 0), (0, 0, 255)]
    assert read_scan(save("a.wrl", text.replace("image 50", "image 51"))).texture is None


def test_vrml_shapes_are_placed_and_hidden_ones_left_out(save):
    text = f"""#VRML V2.0 utf8
    PROTO Unused [ field SFFloat size 1 ] {{ {SHAPE} }}
    DEF Skin {SHAPE}
    Transform {{ children Transform {{ scale -2 2 2 children [ USE Skin ] }}
                 rotation 0 0 3 {np.pi / 2} center 1 0 0 translation 0 0 10 }}
    Switch {{ choice USE Skin }}"""
    scan = read_scan(save("a.wrl", text))
    x, y, z = (SQUARE * (-2, 2, 2) - (1, 0, 0)).T
    assert np.allclose(scan.vertices, np.vstack([SQUARE, np.column_stack([1 - y, x, z + 10])]))
    assert scan.triangles.tolist() == TRIANGLES + (4 + np.fliplr(TRIANGLES)).tolist()


def test_vrml_1_keeps_its_state_within_a_separator(save):
    text = f"""#VRML V1.0 ascii
    Separator {{ Separator {{ Scale {{ scaleFactor 9 9 9 }} }} Translation {{ translation 1 2 3 }}
    Coordinate3 {{ {POINTS} }} IndexedFaceSet {{ coordIndex [ 0, 1, 2, -1 ] }} }}"""
    assert np.array_equal(read_scan(save("a.wrl", text)).vertices, SQUARE + np.array([1, 2, 3]))


DOUBLING = "".join(f"DEF N{n + 1} Group {{ children [ USE N{n} USE N{n} ] }}\n" for n in range(40))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\n}", "", "cut off"),
        ("0,1,3", "0,1,4", "does not exist"),
        ("0 0 0.5,", "0 0 nan", "'nan' in a list"),
        ("0 0 0.5,", "0 0", "rows of 3"),
        ("IndexedFaceSet", "Sphere", "export it as"),
        (SHAPE, f"DEF N0 {SHAPE} {DOUBLING}", "the limit"),
    ],
    ids=range(6),
)
def test_vrml_faults_are_named(save, refusal, old, new, cause):
    assert cause in refusal(save("a.wrl", VRML.replace(old, new)))


def mesh():
    surface = pyvista.PolyData(SQUARE, faces=[4, 0, 1, 2, 3], strips=[3, 0, 1, 3])
    surface.point_data["RGB"] = np.arange(12, dtype=np.uint8).reshape(4, 3)
    return surface


@pytest.mark.parametrize(("name", "binary"), [("Zoë 顔.vtk", True), ("a.vtp", True), ("a.vtp", False)])
def test_vtk_is_read_and_a_cut_shows(tmp_path, save, refusal, name, binary):
    mesh().save(tmp_path / name, binary=binary)
    scan = read_scan(tmp_path / name)
    assert np.array_equal(scan.vertices, SQUARE)
    assert (scan.triangles.tolist(), scan.colours.ravel().tolist()) == (TRIANGLES, list(range(12)))
    assert "cut off" in refusal(save(name, (tmp_path / name).read_bytes()[:150]))


LEGACY = """# vtk DataFile Version 4.2
3D Slicer output. SPACE=RAS
ASCII
DATASET UNSTRUCTURED_GRID
POINTS 3 float
0 0 0.5 1.5 0 0.5 1.5 1.5 0.5
CELLS 1 4
3 0 1 2
CELL_TYPES 1
5
"""


def test_vtk_text_as_a_spreadsheet_saves_it(save):
    path = save("a.VTK", "\ufeff" + LEGACY.replace(".5", ",5").replace("\n", "\r\n"))
    scan = read_scan(path)
    assert np.array_equal(scan.vertices[scan.triangles], [SQUARE[:3]])
    assert scan_space(path) == "RAS"


def test_vtk_that_claims_too_much_or_is_a_volume_is_refused(tmp_path, save, refusal):
    assert "promises 2,000,000,000 points" in refusal(save("a.vtk", LEGACY.replace("S 3", "S 2000000000")))
    assert "cut off" in refusal(save("a.vtk", LEGACY.replace("POINTS 3", "POINTS 4")))
    assert "volume" in refusal(save("b.vtk", LEGACY.replace("UNSTRUCTURED_GRID", "STRUCTURED_POINTS")))
    assert list(find_scans(tmp_path)) == ["a.vtk"]
