"""VRML 1 and 2, as BU-3DFE and GavabDB use it: the scene's face sets and point sets, joined."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.archives import read_unpacked
from facecore.io.causes import check_count
from facecore.io.ragged import Ragged
from facecore.io.surface import as_colours, as_indices, assemble, fans
from facecore.io.textures import find_beside, load_picture, make_texture
from facecore.io.vrml_nodes import Node, check_lists, parse_nodes
from facecore.scan import Scan, Texture

MAX_NODES = 10_000  # counted at each use
_GROUPS = {"Group", "Transform", "Shape", "Anchor", "Billboard", "Collision", "Separator", "WWWAnchor"}
_MOVES = {"Transform", "Translation", "Rotation", "Scale", "MatrixTransform"}


@dataclass(frozen=True, eq=False)
class _Part:
    geometry: Node
    coordinates: Node
    picture: Node
    matrix: Array

    def triangles(self, corners: Array) -> Array:
        """From polygons that end in -1."""
        ends = np.append(np.flatnonzero(corners == -1), len(corners))
        sizes = np.diff(ends, prepend=-1) - 1
        triangles = fans(Ragged(corners[corners != -1], sizes[sizes > 0]))
        is_mirrored = bool(np.linalg.det(self.matrix) < 0)
        return triangles[:, ::-1] if self.geometry.denies("ccw") != is_mirrored else triangles


def read_vrml(path: Path, appearance: bool) -> Scan:
    check_lists(path)
    text = read_unpacked(path)
    version = re.search(rb"(?i)#VRML\s+V([12])", text[:1000])
    if version is None:
        raise FaceError("is not a VRML file: it does not begin with '#VRML'")
    parts = list(
        _parts(parse_nodes(text[version.start() :]), version[1] == b"1", np.eye(4), Node(""), count())
    )
    if not parts:
        raise FaceError("has no IndexedFaceSet and no PointSet: export it as PLY or OBJ")
    points_of = cache(lambda node: node.rows("point", 3))
    faces_of = cache(lambda node: node.indices("coordIndex"))
    offsets = np.cumsum([0, *(len(points_of(part.coordinates)) for part in parts)])
    check_count(points=offsets[-1], triangles=sum(len(faces_of(part.geometry)) // 4 for part in parts))
    vertices = [points_of(p.coordinates) @ p.matrix[:3, :3].T + p.matrix[:3, 3] for p in parts]
    triangles = [as_indices(p.triangles(faces_of(p.geometry)), len(v)) for p, v in zip(parts, vertices)]
    return assemble(
        np.vstack(vertices),
        np.vstack([own + offset for own, offset in zip(triangles, offsets)]),
        _colours(parts, np.diff(offsets)),
        _texture(path, parts, triangles) if appearance else None,
    )


def _parts(group: Node, is_old: bool, matrix: Array, points: Node, visits: Iterator[int]) -> Iterator[_Part]:
    """In VRML 1, moves and points hold for the nodes after them. In VRML 2, a move holds for those in it."""
    for node in _shown(group):
        if next(visits) > MAX_NODES:
            raise FaceError(f"has more than {MAX_NODES:,} nodes, which is the limit: export it as PLY")
        if node.kind in ("IndexedFaceSet", "PointSet"):
            picture = group.find("Appearance").find("ImageTexture", "PixelTexture")
            yield _Part(node, points if is_old else node.find("Coordinate"), picture, matrix)
        elif node.kind == "Coordinate3":
            points = node
        elif is_old and node.kind in _MOVES:
            matrix = matrix @ _matrix(node)
        else:
            inner = matrix @ _matrix(node) if node.kind == "Transform" else matrix
            yield from _parts(node, is_old, inner, points, visits)


def _shown(node: Node) -> list[Node]:
    if node.kind == "Switch":
        choice = int(node.numbers("whichChoice", node.numbers("whichChild", -1)[0])[0])
        return node.nodes if choice == -3 else node.nodes[choice:][: int(choice >= 0)]
    return node.nodes if node.kind in _GROUPS else node.nodes[:1] if node.kind == "LOD" else []


def _matrix(node: Node) -> Array:
    if node.kind == "MatrixTransform":
        return node.numbers("matrix", *np.eye(4).flat).reshape(4, 4).T
    turn, axes = (_turn(node.numbers(name, 0, 0, 1, 0)) for name in ("rotation", "scaleOrientation"))
    scale = node.numbers("scale", 1, 1, 1) * node.numbers("scaleFactor", 1, 1, 1)
    centre, matrix = node.numbers("center", 0, 0, 0), np.eye(4)
    matrix[:3, :3] = turn @ (axes * scale) @ axes.T
    matrix[:3, 3] = node.numbers("translation", 0, 0, 0) + centre - matrix[:3, :3] @ centre
    return matrix


def _turn(axis_and_angle: Array) -> Array:
    from scipy.spatial.transform import Rotation

    axis, angle = axis_and_angle[:3], axis_and_angle[3]
    return Rotation.from_rotvec(axis * angle / (np.linalg.norm(axis) or 1)).as_matrix()


def _colours(parts: list[_Part], sizes: Array) -> Array | None:
    """Only where every point has its own."""
    colours = []
    with suppress(FaceError):
        for part, size in zip(parts, sizes):
            node = part.geometry
            colours.append(node.find("Color").rows("color", 3))
            if len(colours[-1]) != size or node.denies("colorPerVertex"):
                return None
            if len(order := node.indices("colorIndex")) and not np.array_equal(
                order, node.indices("coordIndex")
            ):
                return None
        return as_colours(np.vstack(colours), 1)
    return None


def _texture(path: Path, parts: list[_Part], triangles: list[Array]) -> Texture | None:
    distinct = {_name(part.picture): part.picture for part in parts}
    if not any(node.kind for node in distinct.values()):
        return None
    uvs = [np.full((len(own), 3, 2), np.nan) for own in triangles]
    for part, own, uv in zip(parts, triangles, uvs):
        with suppress(FaceError, ValueError):
            places = part.geometry.find("TextureCoordinate").rows("point", 2)
            corners = part.geometry.indices("texCoordIndex")
            uv[:] = places[as_indices(part.triangles(corners) if len(corners) else own, len(places))]
    choice = np.repeat([list(distinct).index(_name(p.picture)) for p in parts], list(map(len, triangles)))
    pictures = [
        load_picture(find_beside(path, name)) if isinstance(name, bytes) else node.pixels()
        for name, node in distinct.items()
    ]
    return make_texture(pictures, choice, np.vstack(uvs))


def _name(picture: Node) -> bytes | Node:
    """Its file's name, which other nodes may share, or else itself."""
    return next(iter(picture.fields.get("url", ())), picture)
