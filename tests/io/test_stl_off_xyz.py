import struct

import pytest

from facecore.io import read_scan

FACETS = struct.pack(
    "<12fH12fH", *[0] * 3, 5, 0, 0, 0, 1, 0, 0, 0, 0, 0, *[0] * 3, -0.0, 0, 0, 0, 1, 0, 0, 0, 1, 0
)
POINTS = [[1.5, -2.25, 10_000_000.8], [4, 5, 6.5]]


def stl(count: int) -> bytes:
    return b"solid although binary".ljust(80) + struct.pack("<I", count) + FACETS


def test_stl_vertices_are_welded_in_order_of_first_use(save):
    scan = read_scan(save("a.stl", stl(2)))
    assert scan.vertices.tolist() == [[5, 0, 0], [0, 1, 0], [0, 0, 0], [0, 0, 1]]
    assert scan.triangles.tolist() == [[0, 1, 2], [2, 1, 3]]


@pytest.mark.parametrize(("count", "cause"), [(1, "declares only 1"), (3, "cut off"), (2**32 - 1, "cut off")])
def test_an_stl_count_must_match_the_data(save, refusal, count, cause):
    assert cause in refusal(save("a.stl", stl(count)))


def test_text_stl_may_have_capitals_and_several_solids(save):
    solid = "SOLID a\nFACET NORMAL 0 0 0\nOUTER LOOP\n{}ENDLOOP\nENDFACET\nENDSOLID a\n"
    text = "".join(solid.format(f"VERTEX 0 0 0\nVERTEX 1E0 0 0\nVERTEX 0 {y} 0\n") for y in (1, -1))
    assert read_scan(save("a.stl", text)).triangles.tolist() == [[0, 1, 2], [0, 1, 3]]


@pytest.mark.parametrize(
    ("head", "extra"),
    [("COFF\n# note\n4 1 0", "255 51 0 255"), ("COFF 4 1 0", "1.0 0.2 0.0"), ("CNOFF4 1", "0 0 1 1 0.2 0 1")],
)
def test_off_with_colours_and_polygons(save, head, extra):
    vertices = "".join(f"{x} {y} 0 {extra}\n" for x, y in [(0, 0), (1, 0), (1, 1), (0, 1)])
    scan = read_scan(save("a.off", f"{head}\n{vertices}4 0 1 2 3 0.5 0.5 0.5 # grey\n"))
    assert scan.triangles.tolist() == [[0, 1, 2], [0, 2, 3]]
    assert scan.colours.tolist() == [[255, 51, 0]] * 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("4OFF\n1 0 0\n1 2 3 4\n", "4OFF"),
        ("OFF BINARY\n\0", "binary"),
        (f"OFF\n{10**15} 0 0\n1 2 3\n", "cut off"),
    ],
)
def test_off_faults_are_named(save, refusal, text, cause):
    assert cause in refusal(save("a.off", text))


@pytest.mark.parametrize(
    "text",
    [
        "1.5 -2.25 10000000.8\n4 5 6.5",
        "1.5,-2.25,10000000.8\n4,5,6.5\n,,\n",
        "1.5, -2.25, 10000000.8,\n4, 5, 6.5,\n",
        "1,5 -2,25 10000000,8\n\n4 5 6,5\n",
        "\ufeffScan 12 of Zoë;;\r\n;;\r\nX;Y;Z\r\n1,5;-2,25;10000000,8\r\n4;5;6,5\r\n",
        '"1,5","-2,25","10000000,8"\n4,5,"6,5"\n',
        "//X Y Z\n3\n1.5\t-2.25\t10000000.8\nnan nan nan\n4\t5\t6.5\n",
        "id,z,x,y\n1,10000000.8,1.5,-2.25\n2,6.5,4,5\n",
        "id;X (mm);Y (mm);Z (mm)\n1;1.5;-2.25;10000000.8\n2;4;5;6.5\n",
        "1.5 -2.25 10000000.8 0 0 1\n4 5 6.5 0.6 0.8 0\n",
    ],
)
def test_xyz_as_people_save_it(save, text):
    scan = read_scan(save("a.xyz", text))
    assert scan.vertices.tolist() == POINTS
    assert scan.colours is None


@pytest.mark.parametrize(
    "extra", ["250 51 0", "250 51 0 255", "-900 250 51 0", "0 0 1 250 51 0", "250 51 0 0 0 1"]
)
def test_xyz_colours_are_told_from_normals_and_intensity(save, extra):
    assert read_scan(save("a.xyz", f"1 2 3 {extra}\n")).colours.tolist() == [[250, 51, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3\n1 2 3\n4 5 6\n", "cut off"),
        ("1 2 3\n4 5", "cut off"),
        ("1 2\n3 4\n5 6\n", "line 1 should have 3 numbers"),
        ("1 2 x\n4 5 6\n", "line 1 holds something that is not a number"),
        ("x,y,z\nn/a,2,3\n4,5,6\n", "line 2 holds something that is not a number"),
        ("1 2 3\nend of part one\n4 5 6\n", "line 2"),
        ("1,2,3,9\n4,,6,9\n", "line 2 should have 4 numbers"),
        ("point id\tx\ty\tz\n1\t4\t5\t6\n", "names 5 columns but has 4"),
        ("1,5,2,5,3,5\n", "separators or decimal marks"),
        ("1,500 2.5 3\n", "has a comma among decimal points"),
    ],
)
def test_xyz_faults_are_named(save, refusal, text, cause):
    assert cause in refusal(save("a.xyz", text))
