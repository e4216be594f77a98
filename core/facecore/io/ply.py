"""PLY: text or binary, meshes or points."""

from pathlib import Path

import numpy as np

from facecore.arrays import Array
from facecore.errors import BadFileError, FaceError
from facecore.io.atomic import replacing
from facecore.io.causes import check_count, cut_off
from facecore.io.ply_body import Columns, read_binary_body, read_text_body
from facecore.io.ply_header import MAX_HEADER_BYTES, Header, parse_header
from facecore.io.ragged import Ragged
from facecore.io.surface import NO_TRIANGLES, as_colours, as_indices, assemble, fan_sizes, fans, unstrip
from facecore.io.textures import find_beside, load_picture, make_texture
from facecore.scan import Scan, Texture

_COLOUR_NAMES = [("red", "green", "blue"), ("diffuse_red", "diffuse_green", "diffuse_blue"), ("r", "g", "b")]
_UV_NAMES = [("texture_u", "texture_v"), ("s", "t"), ("u", "v")]


def read_ply(path: Path, appearance: bool) -> Scan:
    with path.open("rb") as file:
        header = parse_header(file.read(MAX_HEADER_BYTES))
    _check_counts(header, path.stat().st_size)
    body = (read_text_body if header.is_text else read_binary_body)(path.read_bytes(), header)
    if "vertex" not in body:
        raise FaceError("the scan has no points")
    vertices = body["vertex"].table("x", "y", "z")
    if vertices is None:
        raise FaceError("its vertices have no x, y and z")
    triangles = _triangles(body)
    texture = _texture(path, header, body, triangles) if appearance and header.pictures else None
    return assemble(vertices, triangles, _colours(header, body["vertex"]), texture)


def _check_counts(header: Header, file_size: int) -> None:
    for element in header.elements:
        if element.count * len(element.properties) > file_size:
            raise cut_off(f"its header promises {element.count:,} {element.name} rows in {file_size:,} bytes")
    counts = {element.name: element.count for element in header.elements}
    check_count(points=counts.get("vertex", 0), triangles=counts.get("face", 0))


def _triangles(body: dict[str, Columns]) -> Array:
    if "face" in body:
        return fans(_corners(body["face"]))
    if "tristrips" in body:
        strips = _corners(body["tristrips"])
        return unstrip(np.insert(strips.values.astype(np.int64), strips.starts, -1))
    return NO_TRIANGLES


def _corners(faces: Columns) -> Ragged:
    corners = faces.lists.get("vertex_indices") or faces.lists.get("vertex_index")
    if corners is None:
        raise FaceError("its faces have no list named vertex_indices")
    return corners


def _colours(header: Header, vertices: Columns) -> Array | None:
    kinds = {p.name: p.kind for each in header.elements if each.name == "vertex" for p in each.properties}
    for names in _COLOUR_NAMES:
        if (values := vertices.table(*names)) is not None:
            kind = kinds[names[0]]
            is_deep = kind.name == "uint16" and values.max() > 255
            return as_colours(values, None if kind.kind == "f" else 65535 if is_deep else 255)
    return None


def _texture(path: Path, header: Header, body: dict[str, Columns], triangles: Array) -> Texture | None:
    faces = body.get("face", Columns())
    uv = _corner_uv(faces)
    for names in _UV_NAMES:
        if uv is None and (vertex_uv := body["vertex"].table(*names)) is not None:
            uv = vertex_uv[as_indices(triangles, len(vertex_uv))]
    if uv is None:
        return None
    choice = np.zeros(len(triangles))
    if "texnumber" in faces.scalars:
        choice = np.repeat(faces.scalars["texnumber"], fan_sizes(_corners(faces).sizes))
    return make_texture([load_picture(find_beside(path, name)) for name in header.pictures], choice, uv)


def _corner_uv(faces: Columns) -> Array | None:
    """MeshLab's `texcoord`: a u and a v for each corner of each face."""
    texcoord = faces.lists.get("texcoord")
    if texcoord is None or (texcoord.sizes != 2 * _corners(faces).sizes).any():
        return None
    return fans(Ragged(texcoord.values.reshape(-1, 2), texcoord.sizes // 2))


def write_ply(path: Path, scan: Scan) -> None:
    """Write binary PLY with exact coordinates and any vertex colours, whole or not at all."""
    if path.suffix.lower() != ".ply":
        raise BadFileError(path, "scans are written as PLY, so the name must end in .ply")
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(scan.vertices)}"]
    header += [f"property double {axis}" for axis in "xyz"]
    vertex_bytes = scan.vertices.astype("<f8").view(np.uint8)
    if scan.colours is not None:
        header += [f"property uchar {name}" for name in _COLOUR_NAMES[0]]
        vertex_bytes = np.hstack([vertex_bytes, scan.colours])
    if not scan.is_cloud:
        header += [f"element face {len(scan.triangles)}", "property list uchar int vertex_indices"]
    face_bytes = np.insert(scan.triangles.astype("<i4").view(np.uint8), 0, 3, axis=1)
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write("\n".join([*header, "end_header\n"]).encode())
        file.write(vertex_bytes.data)
        file.write(face_bytes.data)
