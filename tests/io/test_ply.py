import struct

import pytest

from facecore.io import read_scan

ENCODINGS = ["ascii", "binary_little_endian", "binary_big_endian"]
XYZ = "property float x;property float y;property float z"
CORNERS = "property list uchar int vertex_indices"
POINTS = [("3f", 0, 0, 0), ("3f", 1, 0, 0), ("3f", 1, 1, 0), ("3f", 0, 1, 0), ("3f", 2, 2, 2)]


def ply(encoding: str, header: str, rows: list[tuple]) -> bytes:
    """The header's lines are parted by semicolons. A row is a struct format and its values."""
    head = f"ply;format {encoding} 1.0;{header};end_header;".replace(";", "\n").encode()
    if encoding == "ascii":
        return head + "".join(" ".join(map(str, row[1:])) + "\n" for row in rows).encode()
    order = ">" if "big" in encoding else "<"
    return head + b"".join(struct.pack(order + row[0], *row[1:]) for row in rows)


@pytest.mark.parametrize("encoding", ENCODINGS)
class TestEachEncoding:
    def test_points_keep_their_precision_and_colours(self, save, encoding):
        header = "element vertex 2;" + ";".join(
            [*(f"property uchar {name}" for name in ("red", "green", "blue")), XYZ.replace("float", "double")]
        )
        rows = [("3B3d", 1, 0, 1, 10_000_000.8, 2, 3), ("3B3d", 0, 0, 0, float("nan"), 0, 0)]
        scan = read_scan(save("a.ply", ply(encoding, f"{header};element face 0;{CORNERS}", rows)))
        assert scan.is_cloud
        assert scan.vertices.tolist() == [[10_000_000.8, 2, 3]]
        assert scan.colours.tolist() == [[1, 0, 1]]

    def test_quads(self, save, encoding):
        header = f"element vertex 5;{XYZ};element face 1;{CORNERS}"
        scan = read_scan(save("a.ply", ply(encoding, header, [*POINTS, ("B4i", 4, 0, 1, 2, 3)])))
        assert scan.triangles.tolist() == [[0, 1, 2], [0, 2, 3]]

    @pytest.mark.parametrize("step", [1, -1])
    def test_mixed_polygons_among_other_properties(self, save, refusal, encoding, step):
        faces = "element face 2;property short flags;property list ushort uint vertex_index;property float q"
        rows = [("hH3If", -1, 3, 4, 2, 1, 0.5), ("hH4If", -1, 4, 0, 1, 2, 3, 0.5)][::step]
        header = f"element vertex 5;{XYZ};{faces};element camera 1;property float f"
        data = ply(encoding, header, [*POINTS, *rows, ("f", 9)])
        assert sorted(read_scan(save("a.ply", data)).triangles.tolist()) == [[0, 1, 2], [0, 2, 3], [4, 2, 1]]
        assert all("cut off" in refusal(save("a.ply", data[:-cut])) for cut in range(2, 60))

    def test_strips(self, save, encoding):
        header = f"element vertex 5;{XYZ};element tristrips 1;property list int int vertex_indices"
        scan = read_scan(
            save("a.ply", ply(encoding, header, [*POINTS, ("10i", 9, 0, 1, 2, 3, -1, 1, 1, 2, 4)]))
        )
        assert scan.triangles.tolist() == [[0, 1, 2], [2, 1, 3], [2, 1, 4]]

    def test_meshlab_textures(self, save, paint, seen, encoding):
        paint("left side.png", "red", "lime")
        paint("right.png", "blue", "white")
        header = (
            f"comment TextureFile left side.png;comment TextureFile right.png;element vertex 5;{XYZ};"
            f"element face 2;{CORNERS};property list uchar float texcoord;property int texnumber"
        )
        quad = ("B4iB8fi", 4, 0, 1, 2, 3, 8, 0, 0, 1, 0, 1, 1, 0, 1, 0)
        triangle = ("B3iB6fi", 3, 1, 2, 4, 6, 0, 1, 1, 1, 1, 0, 1)
        path = save("a.ply", ply(encoding, header, [*POINTS, quad, triangle]))
        assert seen(read_scan(path)) == [(0, 255, 0), (255, 0, 0), (0, 0, 255)]
        assert read_scan(path, appearance=False).texture is None

    def test_a_header_must_match_the_data(self, save, refusal, encoding):
        assert "cut off" in refusal(save("a.ply", ply(encoding, f"element vertex {10**15};{XYZ}", POINTS)))
        assert "declares" in refusal(save("a.ply", ply(encoding, f"element vertex 4;{XYZ}", POINTS)))

    def test_a_face_must_name_vertices(self, save, refusal, encoding):
        header = f"element vertex 5;{XYZ};element face 1;{CORNERS}"
        assert "does not exist" in refusal(
            save("a.ply", ply(encoding, header, [*POINTS, ("B3i", 3, 0, 1, 5)]))
        )


def test_texture_coordinates_on_vertices(save, paint):
    paint("a.png", "red", "lime")
    header = f"comment TextureFile a.png;element vertex 3;{XYZ};property float s;property float t"
    rows = [("", 0, 0, 0, 0, 0), ("", 1, 0, 0, 0.5, 0), ("", 0, 1, 0, 0, 1), ("", 3, 2, 1, 0)]
    scan = read_scan(save("a.ply", ply("ascii", f"{header};element face 1;{CORNERS}", rows)))
    assert scan.texture.uv.tolist() == [[[0, 1], [0.5, 0], [0, 0]]]


def test_binary_data_may_begin_with_a_line_break(save):
    header = "element vertex 1;" + XYZ.replace("float", "uchar")
    assert read_scan(save("a.ply", ply(ENCODINGS[1], header, [("3B", 10, 13, 10)]))).vertices.tolist() == [
        [10, 13, 10]
    ]


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("element vertex 5;property float a;property float b;property float c", "no x, y and z"),
        ("element vertex 5;property real x", "unknown number type 'real'"),
        (f"element vertex -5;{XYZ}", "'element vertex -5'"),
        (f"element vertex 5;{XYZ};property float w", "line 9 does not match"),
    ],
)
def test_faults_in_the_header_are_named(save, refusal, header, cause):
    assert cause in refusal(save("a.ply", ply("ascii", header, POINTS)))
