"""Binary glTF: the meshes of its scene, each in its place, joined into one scan.

trimesh would silently give zeros for compressed or sparse positions, and leave out triangle fans.
"""

import base64
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.causes import check_count
from facecore.io.glb_container import Glb, Json
from facecore.io.ragged import Ragged
from facecore.io.surface import NO_TRIANGLES, as_colours, as_indices, assemble, fans, unstrip
from facecore.io.textures import GREY, find_beside, load_picture, make_texture
from facecore.scan import Scan, Texture

_POINTS, _TRIANGLES, _STRIP, _FAN = 0, 4, 5, 6
_COMPRESSIONS = {
    "KHR_draco_mesh_compression": "Draco",
    "EXT_meshopt_compression": "meshopt",
    "KHR_meshopt_compression": "meshopt",
}
_BAD_APPEARANCE = (FaceError, LookupError, TypeError, ValueError, AttributeError)


@dataclass(frozen=True, eq=False)
class _Part:
    primitive: Json
    vertices: Array
    triangles: Array


def read_glb(path: Path, appearance: bool) -> Scan:
    glb = Glb.open(path)
    for extension in _COMPRESSIONS.keys() & glb.tree.get("extensionsRequired", ()):
        raise _compressed(extension)
    placed = list(_placed_primitives(glb.tree))
    _check_counts(glb, [primitive for primitive, _ in placed])
    parts = [_part(glb, primitive, matrix) for primitive, matrix in placed]
    if not parts:
        raise FaceError("its scene has no meshes and no points")
    offsets = np.cumsum([0, *(len(part.vertices) for part in parts)])
    return assemble(
        np.vstack([part.vertices for part in parts]),
        np.vstack([part.triangles + offset for part, offset in zip(parts, offsets.tolist())]),
        _colours(glb, parts),
        _texture(path, glb, parts) if appearance else None,
    )


def _check_counts(glb: Glb, primitives: list[Json]) -> None:
    """Before any array is made, since a small file can place one mesh many times."""
    accessors, points, triangles = glb.tree.get("accessors", []), 0, 0
    for primitive in primitives:
        position, mode = primitive["attributes"]["POSITION"], primitive.get("mode", _TRIANGLES)
        corners = accessors[primitive.get("indices", position)]["count"]
        points += accessors[position]["count"]
        triangles += {_POINTS: 0, _TRIANGLES: corners // 3}.get(mode, corners - 2)
    check_count(points=points, triangles=triangles)


def _compressed(extension: str) -> FaceError:
    return FaceError(
        f"uses {_COMPRESSIONS[extension]} compression: export it as GLB without compression, or as PLY"
    )


def _placed_primitives(tree: Json) -> Iterator[tuple[Json, Array]]:
    """The surfaces and points of the default scene, each with its matrix to the scene's frame."""
    nodes = tree.get("nodes", [])
    if tree.get("scenes"):
        roots = tree["scenes"][tree.get("scene", 0)].get("nodes", [])
    else:
        roots = sorted(set(range(len(nodes))).difference(*(node.get("children", ()) for node in nodes)))
    waiting, seen = [(root, np.eye(4)) for root in reversed(roots)], set()
    while waiting:
        index, above = waiting.pop()
        if index in seen:
            raise FaceError("its nodes do not form a tree")
        seen.add(index)
        node = nodes[index]
        matrix = above @ _node_matrix(node)
        waiting += [(child, matrix) for child in reversed(node.get("children", []))]
        for primitive in tree["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ():
            is_lines = _POINTS < primitive.get("mode", _TRIANGLES) < _TRIANGLES
            if not is_lines and "POSITION" in primitive["attributes"]:
                yield primitive, matrix


def _node_matrix(node: Json) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], np.float64).reshape(4, 4).T
    matrix = np.eye(4)
    if "rotation" in node:
        from scipy.spatial.transform import Rotation

        matrix[:3, :3] = Rotation.from_quat(node["rotation"]).as_matrix()
    matrix[:3, :3] *= node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def _part(glb: Glb, primitive: Json, matrix: Array) -> _Part:
    position = primitive["attributes"]["POSITION"]
    if "bufferView" not in glb.tree["accessors"][position]:  # compressed, with no plain copy beside it
        for extension in _COMPRESSIONS.keys() & primitive.get("extensions", ()):
            raise _compressed(extension)
    vertices = glb.array(position).astype(np.float64) @ matrix[:3, :3].T + matrix[:3, 3]
    indices = glb.array(primitive["indices"]).ravel() if "indices" in primitive else np.arange(len(vertices))
    triangles = _triangles(as_indices(indices, len(vertices)), primitive.get("mode", _TRIANGLES))
    is_mirrored = np.linalg.det(matrix[:3, :3]) < 0
    return _Part(primitive, vertices, triangles[:, ::-1] if is_mirrored else triangles)


def _triangles(indices: Array, mode: int) -> Array:
    if mode == _POINTS:
        return NO_TRIANGLES
    if mode == _STRIP:
        return unstrip(indices)
    if mode == _FAN:
        return fans(Ragged(indices, np.array([len(indices)])))
    if len(indices) % 3:
        raise FaceError(f"one of its meshes has {len(indices):,} corners, which do not make whole triangles")
    return indices.reshape(-1, 3)


def _colours(glb: Glb, parts: list[_Part]) -> Array | None:
    if not any("COLOR_0" in part.primitive["attributes"] for part in parts):
        return None
    colours = [np.full(part.vertices.shape, GREY, np.uint8) for part in parts]
    for part, target in zip(parts, colours):
        with suppress(*_BAD_APPEARANCE):
            values = glb.array(part.primitive["attributes"]["COLOR_0"])[:, :3]
            target[:] = as_colours(values, 1 if values.dtype.kind == "f" else np.iinfo(values.dtype).max)
    return np.vstack(colours)


def _texture(path: Path, glb: Glb, parts: list[_Part]) -> Texture | None:
    if not glb.tree.get("images"):
        return None
    choices = [np.full(len(part.triangles), -1) for part in parts]
    uvs = [np.full((len(part.triangles), 3, 2), np.nan) for part in parts]
    images: list[Json] = []
    for part, choice, uv in zip(parts, choices, uvs):
        with suppress(*_BAD_APPEARANCE):
            use = glb.tree["materials"][part.primitive["material"]]["pbrMetallicRoughness"][
                "baseColorTexture"
            ]
            texture = glb.tree["textures"][use["index"]]
            image = glb.tree["images"][
                texture.get("extensions", {}).get("EXT_texture_webp", texture)["source"]
            ]
            uv[:] = _vertex_uv(glb, part.primitive, use)[part.triangles]
            if image not in images:
                images.append(image)
            choice[:] = images.index(image)
    pictures = [load_picture(_picture_source(path, glb, image)) for image in images]
    return make_texture(pictures, np.concatenate(choices), np.concatenate(uvs))


def _vertex_uv(glb: Glb, primitive: Json, use: Json) -> Array:
    transform = use.get("extensions", {}).get("KHR_texture_transform", {})
    uv = glb.array(primitive["attributes"][f"TEXCOORD_{transform.get('texCoord', use.get('texCoord', 0))}"])
    cos, sin = np.cos(angle := transform.get("rotation", 0)), np.sin(angle)
    u, v = (
        uv * np.array(transform.get("scale", 1.0)) @ [[cos, -sin], [sin, cos]] + transform.get("offset", 0)
    ).T
    return np.column_stack([u, 1 - v])  # glTF's v points down


def _picture_source(path: Path, glb: Glb, image: Json) -> Path | bytes | None:
    with suppress(*_BAD_APPEARANCE):
        if "bufferView" in image:
            return bytes(glb.view(image["bufferView"]))
        if image["uri"].startswith("data:"):
            return base64.b64decode(image["uri"].partition(",")[2])
        return find_beside(path, os.fsencode(unquote(image["uri"])))
    return None
