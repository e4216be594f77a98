import json
import struct

import numpy as np
import pytest
import trimesh
from PIL import Image

from facecore.io import read_scan

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], "<f4")
POSITIONS = {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4}


def glb(*, primitive=(), accessor=(), data=None, **changes) -> bytes:
    """A square as one triangle fan, with the given changes."""
    data = SQUARE.tobytes() if data is None else data
    tree = {
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 6, **dict(primitive)}]}],
        "accessors": [POSITIONS | dict(accessor)],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(tree | changes).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


@pytest.mark.parametrize(
    ("mode", "triangles"), [(0, []), (5, [[0, 1, 2], [2, 1, 3]]), (6, [[0, 1, 2], [0, 2, 3]])]
)
def test_points_strips_and_fans(save, mode, triangles):
    scan = read_scan(save("a.glb", glb(primitive={"mode": mode})))
    assert np.array_equal(scan.vertices, SQUARE)
    assert scan.triangles.tolist() == triangles


def test_nested_transforms_are_applied_in_double_precision(save):
    quarter_turn = [0, 0, 0.5**0.5, 0.5**0.5]
    nodes = [
        {"translation": [10_000_000.8, 0, 0], "children": [1]},
        {"mesh": 0, "rotation": quarter_turn, "scale": [2, 3, 1], "translation": [0, 0, 5]},
    ]
    scan = read_scan(save("a.glb", glb(nodes=nodes)))
    assert scan.vertices[2] == pytest.approx([9_999_997.8, 2, 5], abs=1e-6)


def test_a_mirrored_mesh_still_faces_outwards(save):
    scan = read_scan(save("a.glb", glb(nodes=[{"mesh": 0, "scale": [-1, 1, 1]}])))
    assert trimesh.Trimesh(scan.vertices, scan.triangles).face_normals.tolist() == [[0, 0, 1]] * 2


def test_quantised_and_interleaved_positions(save):
    data = np.column_stack([SQUARE * 65535, [7] * 4]).astype("<u2").tobytes()
    views = [{"buffer": 0, "byteLength": len(data), "byteStride": 8}]
    path = save(
        "a.glb", glb(accessor={"componentType": 5123, "normalized": True}, data=data, bufferViews=views)
    )
    assert np.array_equal(read_scan(path).vertices, SQUARE)


def test_sparse_positions(save):
    indices = {"bufferView": 0, "byteOffset": 48, "componentType": 5125}
    sparse = {"count": 1, "indices": indices, "values": {"bufferView": 0, "byteOffset": 52}}
    data = SQUARE.tobytes() + struct.pack("<I3f", 2, 7, 8, 9)
    assert read_scan(save("a.glb", glb(accessor={"sparse": sparse}, data=data))).vertices[2].tolist() == [
        7,
        8,
        9,
    ]


def test_several_meshes_with_a_texture_and_colours(save, paint, seen):
    with Image.open(paint("a.png", "red", "lime")) as picture:
        skin = trimesh.visual.TextureVisuals(uv=SQUARE[:, :2], image=picture.copy())
    scene = trimesh.Scene(trimesh.Trimesh(SQUARE, [[0, 1, 2], [0, 2, 3]], visual=skin))
    coloured = trimesh.Trimesh(SQUARE[:3], [[0, 1, 2]], vertex_colors=[10, 20, 30])
    scene.add_geometry(coloured, transform=trimesh.transformations.translation_matrix([0, 0, 9]))
    data = scene.export(file_type="glb")
    scan = read_scan(save("a.glb", data))
    assert scan.vertices[scan.triangles][..., 2].tolist() == [[0] * 3, [0] * 3, [9] * 3]
    assert seen(scan) == [(0, 255, 0), (255, 0, 0), (200, 200, 200)]
    assert scan.colours[-1].tolist() == [10, 20, 30]
    broken = save("broken.glb", data.replace(b"IHDR", b"oops"))
    for bare in read_scan(save("a.glb", data), appearance=False), read_scan(broken):
        assert bare.texture is None
        assert np.array_equal(bare.vertices, scan.vertices) and np.array_equal(bare.triangles, scan.triangles)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "Draco compression: export it"),
        (
            {"primitive": {"extensions": {"KHR_draco_mesh_compression": {}}}, "accessors": [{"count": 4}]},
            "Draco compression: export it",
        ),
        ({"extensionsRequired": ["EXT_meshopt_compression"]}, "meshopt"),
        ({"accessors": [{"componentType": 5126, "type": "VEC3", "count": 4}]}, "has no data"),
        ({"accessor": {"count": 10**6}}, "more than it holds"),
        ({"accessor": {"count": 10**12}}, "the limit is"),
        ({"buffers": [{"uri": "a.bin"}]}, "self-contained"),
        ({"nodes": [{"mesh": 0, "children": [0]}]}, "tree"),
        ({"nodes": [{}]}, "no meshes"),
        ({"primitive": {"mode": 4}}, "whole triangles"),
        ({"meshes": []}, "damaged"),
    ],
)
def test_faults_are_named(save, refusal, changes, cause):
    assert cause in refusal(save("a.glb", glb(**changes)))
