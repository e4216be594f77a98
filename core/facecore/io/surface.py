"""From what a file holds to a valid scan."""

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.causes import check_count
from facecore.io.ragged import Ragged, spans
from facecore.scan import Scan, Texture

NO_TRIANGLES = np.empty((0, 3), np.int32)


def assemble(
    vertices: Array,
    triangles: Array = NO_TRIANGLES,
    colours: Array | None = None,
    texture: Texture | None = None,
    sizeless: bool = False,
) -> Scan:
    """A scan without the non-finite points by which depth cameras mark gaps."""
    check_count(points=len(vertices), triangles=len(triangles))
    triangles = as_indices(triangles, len(vertices))
    if not np.isfinite(vertices).all():
        finite = np.asarray(np.isfinite(vertices).all(axis=1))
        if not finite[triangles].all():
            raise FaceError("a triangle uses a vertex whose coordinates are not finite (NaN or infinity)")
        if not finite.any():
            raise FaceError("none of its points has finite coordinates (all are NaN or infinity)")
        vertices, triangles = vertices[finite], (np.cumsum(finite) - 1)[triangles]
        colours = None if colours is None else colours[finite]
    return Scan(vertices, triangles, colours, texture, sizeless)


def as_indices(numbers: Array, vertex_count: int) -> Array:
    """The numbers as integers, each of which is sure to name a vertex."""
    if numbers.size and not 0 <= numbers.min() <= numbers.max() < vertex_count:
        raise FaceError(f"a face refers to a vertex that does not exist (there are {vertex_count:,})")
    if numbers.dtype.kind == "f" and (numbers != np.rint(numbers)).any():
        raise FaceError("a face refers to a vertex by a number that is not whole")
    return numbers.astype(np.int32, copy=False)


def as_colours(values: Array, full: float | None = None) -> Array:
    """Bytes from colours in 0..`full`. Where the file does not say, that is 1 or else 255."""
    values = np.nan_to_num(values.astype(np.float32))
    full = full or (1 if values.max(initial=0) < 2 else 255)
    colours: Array = np.rint(values * (255 / full)).clip(0, 255).astype(np.uint8)
    return colours


def fans(polygons: Ragged) -> Array:
    """Polygons cut into triangles around their first corners: (triangles, 3, ...) of their values."""
    if (polygons.sizes == 3).all():
        return polygons.values.reshape(len(polygons.sizes), 3, *polygons.values.shape[1:])
    counts = fan_sizes(polygons.sizes)
    check_count(triangles=counts.sum())
    second = spans(polygons.starts + 1, counts)
    corners = np.column_stack([np.repeat(polygons.starts, counts), second, second + 1])
    return np.take(polygons.values, corners, axis=0)


def fan_sizes(corner_counts: Array) -> Array:
    """How many triangles each polygon gives."""
    sizes: Array = np.maximum(corner_counts - 2, 0)
    return sizes


def unstrip(indices: Array) -> Array:
    """The triangles of strips that are parted by -1, all wound alike."""
    check_count(triangles=len(indices) - 3 * int(np.count_nonzero(indices == -1)) - 2, verb="has about")
    triangles = np.column_stack([indices[:-2], indices[1:-1], indices[2:]])
    position = np.arange(len(triangles))
    strip_start = np.maximum.accumulate(np.where(triangles[:, 0] == -1, position + 1, 0))
    odd = (position - strip_start) % 2 == 1
    triangles[odd] = triangles[odd][:, [1, 0, 2]]
    real: Array = triangles[((triangles != -1) & (triangles != np.roll(triangles, 1, axis=1))).all(axis=1)]
    return real
