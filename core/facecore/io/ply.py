"""PLY: text or binary, meshes or points."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.atomic import replacing
from facecore.io.causes import check_count, check_promise, cut_off
from facecore.io.grids import grid_triangles
from facecore.io.large_texts import check_rows
from facecore.io.ply_body import Columns, read_binary_body, read_text_body
from facecore.io.ply_header import Header, read_header
from facecore.io.ragged import Ragged
from facecore.io.surface import NO_TRIANGLES, as_colours, as_indices, assemble, fan_sizes, fans, unstrip
from facecore.io.textures import find_beside, load_picture, make_texture
from facecore.scan import Scan, Texture

SIZELESS = "unit arbitrary: the real size is unknown"
_COLOUR_NAMES = [("red", "green", "blue"), ("diffuse_red", "diffuse_green", "diffuse_blue"), ("r", "g", "b")]
_UV_NAMES = [("texture_u", "texture_v"), ("s", "t"), ("u", "v")]


def read_ply(path: Path, appearance: bool) -> Scan:
    header = read_header(path)
    _check_counts(path, header)
    body = (read_text_body if header.is_text else read_binary_body)(path.read_bytes(), header)
    if "vertex" not in body:
        raise FaceError("the scan has no points")
    vertices = body["vertex"].table("x", "y", "z")
    if vertices is None:
        raise FaceError("its vertices have no x, y and z")
    triangles = _triangles(header, body, vertices)
    texture = _texture(path, header, body, triangles) if appearance and header.pictures else None
    return assemble(
        vertices, triangles, _colours(header, body["vertex"]), texture, SIZELESS in header.comments
    )


def has_comment(path: Path, comment: str) -> bool:
    with suppress(FaceError, OSError):
        return comment.lower() in read_header(path).comments
    return False


def _check_counts(path: Path, header: Header) -> None:
    size, needed = path.stat().st_size, 0
    for element in header.elements:
        widths = (1 if header.is_text else (p.count_kind or p.kind).itemsize for p in element.properties)
        if (needed := needed + element.count * sum(widths)) > size:
            raise cut_off(f"its header promises {element.count:,} {element.name} rows in {size:,} bytes")
    counts = {element.name: element.count for element in header.elements}
    check_count(
        points=max(counts.get("vertex", 0), counts.get("range_grid", 0)), triangles=counts.get("face", 0)
    )
    if header.is_text:
        check_rows(path, sum(counts.values()))


def _triangles(header: Header, body: dict[str, Columns], vertices: Array) -> Array:
    if "face" in body:
        return fans(_corners(body["face"]))
    if "tristrips" in body:
        strips = _corners(body["tristrips"])
        return unstrip(np.insert(strips.values.astype(np.int64), strips.starts, -1))
    if "range_grid" in body and len(header.grid) == 2:
        filled, shape = _corners(body["range_grid"]), (header.grid["num_rows"], header.grid["num_cols"])
        check_promise(shape[0] * shape[1], len(filled.sizes), "grid cells")
        cells = np.full(len(filled.sizes), -1, np.int32)
        cells[filled.sizes > 0] = as_indices(filled.values[filled.starts[filled.sizes > 0]], len(vertices))
        return grid_triangles(cells.reshape(shape), vertices)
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


def comment_lines(scan: Scan, *comments: str) -> list[str]:
    return [f"comment {text}" for text in (*comments, SIZELESS if scan.sizeless else "") if text]


def write_ply(path: Path, scan: Scan, comment: str = "") -> None:
    """Write binary PLY with exact coordinates and any vertex colours, whole or not at all."""
    header = ["ply", "format binary_little_endian 1.0", *comment_lines(scan, comment)]
    header += [f"element vertex {len(scan.vertices)}"]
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
