"""The Bosphorus database's `.bnt`: a grid in five planes of x, y, z and the place in its photograph."""

import os
import struct
from pathlib import Path

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.causes import check_count, check_promise
from facecore.io.grids import grid_triangles, numbered
from facecore.io.surface import assemble
from facecore.io.textures import find_beside, load_picture, make_texture
from facecore.scan import Scan

_HEADER = struct.Struct("<HHdH")  # rows, columns, the background's z, the length of the photograph's name
_PLANES = 5


def read_bnt(path: Path, appearance: bool) -> Scan:
    with path.open("rb") as file:
        rows, columns, background, name_size = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size))
        photograph, count = file.read(name_size), int.from_bytes(file.read(4), "little")
        if not count or count != _PLANES * rows * columns:
            raise FaceError("is cut off or is not a Bosphorus scan: its header's counts do not agree")
        check_count(points=rows * columns)
        check_promise(count, (path.stat().st_size - file.tell()) // 8, "numbers")
        planes = np.fromfile(file, "<f8", count).reshape(_PLANES, rows, columns)
    valid = (planes[2] != background) & np.isfinite(planes[:3]).all(axis=0)
    vertices = planes[:3, valid].T
    triangles, texture = grid_triangles(numbered(valid), vertices), None
    if appearance and len(triangles):
        namesake = os.fsencode(f"{path.stem}.png")  # where the database's own photographs lie
        picture = load_picture(find_beside(path, namesake) or find_beside(path, photograph.rstrip(b"\0")))
        uv = _upright(planes[3:, valid].T, vertices[:, 1])
        texture = make_texture([picture], np.zeros(len(triangles)), uv[triangles])
    return assemble(vertices, triangles, texture=texture)


def _upright(uv: Array, heights: Array) -> Array:
    """The format does not say which way v runs, but up in the scan is up in the photograph."""
    rises = np.nansum(uv[:, 1] * (heights - heights.mean())) >= 0
    return uv if rises else np.column_stack([uv[:, 0], 1 - uv[:, 1]])
