"""A scanned surface."""

from dataclasses import dataclass, field, replace

import numpy as np

from facecore.arrays import Array, frozen
from facecore.errors import FaceError


@dataclass(frozen=True, eq=False)
class Texture:
    """A picture and where it lies on a mesh."""

    image: Array  # (height, width, 3) uint8, top row first
    uv: Array  # (triangles, 3, 2): for each corner, so that seams split no vertex; v points up


@dataclass(frozen=True, eq=False)
class Scan:
    """A mesh or a bare point cloud. Its arrays are private, read-only copies.

    A scan that was just read has its file's frame and unit. `moved(alignment.matrix)` gives it
    upright and in millimetres.
    """

    vertices: Array  # (n, 3) float64
    triangles: Array = field(default_factory=lambda: np.empty((0, 3), np.int32))  # (m, 3) int32
    colours: Array | None = None  # (n, 3) uint8
    texture: Texture | None = None
    sizeless: bool = False  # its real size is unknown, as for a face made from photographs

    def __post_init__(self) -> None:
        vertices = np.array(self.vertices, np.float64, order="C")
        triangles = np.asarray(self.triangles)
        if vertices.size == 0:
            raise FaceError("the scan has no points")
        if vertices.ndim != 2 or vertices.shape[1] != 3:
            raise FaceError(f"vertices must have the shape (n, 3), not {vertices.shape}")
        if not np.isfinite(vertices).all():
            raise FaceError("some coordinates are not finite numbers")
        if triangles.size and (triangles.ndim != 2 or triangles.shape[1] != 3):
            raise FaceError(f"triangles must have the shape (m, 3), not {triangles.shape}")
        if triangles.size and not 0 <= triangles.min() <= triangles.max() < len(vertices):
            raise FaceError("a triangle refers to a vertex that does not exist")
        object.__setattr__(self, "vertices", frozen(vertices))
        object.__setattr__(self, "triangles", frozen(np.array(triangles, np.int32, order="C").reshape(-1, 3)))
        if self.colours is not None:
            colours = np.array(self.colours, np.uint8, order="C")
            if colours.shape != vertices.shape:
                raise FaceError(f"colours must have the shape {vertices.shape}, not {colours.shape}")
            object.__setattr__(self, "colours", frozen(colours))

    @property
    def is_cloud(self) -> bool:
        return len(self.triangles) == 0

    def moved(self, matrix: Array) -> "Scan":
        """The scan after a 4×4 or 3×4 transform."""
        return replace(self, vertices=self.vertices @ matrix[:3, :3].T + matrix[:3, 3])
