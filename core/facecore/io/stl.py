"""STL, text or binary. It repeats a vertex for each triangle, so equal vertices are welded."""

import codecs
from pathlib import Path

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.causes import check_count, check_promise, cut_off
from facecore.io.large_texts import check_estimate
from facecore.io.lines import Lines
from facecore.io.surface import assemble
from facecore.scan import Scan

_HEADER_SIZE = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def read_stl(path: Path, appearance: bool) -> Scan:
    with path.open("rb") as file:
        head = file.read(_HEADER_SIZE + _FACET.itemsize)
    # Binary files may begin with "solid" too, but a count below the limit ends in a byte that text lacks.
    is_text = head.removeprefix(codecs.BOM_UTF8).lstrip().lower().startswith(b"solid") and not {0, 1} & set(
        head
    )
    corners = _text_corners(path) if is_text else _binary_corners(path, head)
    if not len(corners):
        raise FaceError("has no triangles")
    vertices, indices = _weld(corners)
    return assemble(vertices, indices.reshape(-1, 3))


def _text_corners(path: Path) -> Array:
    check_estimate(path, triangles=lambda lines: lines.text.lower().count(b"endfacet"))
    lines = Lines.of(path.read_bytes().lower())
    if not b"".join(lines[-1:]).replace(b" ", b"").startswith(b"endsolid"):
        raise cut_off("it does not end with 'endsolid'")
    corner_lines, facets = lines.after(b"vertex"), len(lines.after(b"facet"))
    check_count(triangles=facets)
    if len(corner_lines) != 3 * facets:
        raise FaceError(f"has {len(corner_lines):,} vertices for {facets:,} facets, not three for each")
    return corner_lines.numbers(at_least=3).columns(0, 3)


def _binary_corners(path: Path, head: bytes) -> Array:
    promised = int.from_bytes(head[80:_HEADER_SIZE], "little")
    held = (path.stat().st_size - _HEADER_SIZE) // _FACET.itemsize
    if held < 0:
        raise FaceError("is cut off or is not an STL file: it is shorter than an STL header")
    if held < promised:  # binary STL has no signature, so any other file looks like this
        raise FaceError(
            f"is cut off or is not an STL file: it promises {promised:,} triangles, but holds {held:,}"
        )
    check_promise(promised, held, "triangles")
    check_count(triangles=held)
    return np.fromfile(path, _FACET, held, offset=_HEADER_SIZE)["corners"].reshape(-1, 3)


def _weld(corners: Array) -> tuple[Array, Array]:
    """The distinct points in order of first use, and each corner's index among them.

    `np.unique(axis=0)` would take several times as long, and hold up other threads.
    """
    order = np.lexsort(corners.T)
    is_new = np.append(True, (corners[order[1:]] != corners[order[:-1]]).any(axis=1))
    first_use = np.empty_like(order)
    first_use[order] = order[is_new][np.cumsum(is_new) - 1]
    is_first = first_use == np.arange(len(corners))
    return corners[is_first], (np.cumsum(is_first) - 1)[first_use]
