"""One face's curves with their flags, to look at and to export."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.features.radial.curves import Curves
from facecore.features.radial.preprocessing import Preprocessing
from facecore.features.radial.quality import Quality
from facecore.geometry.transforms import transform
from facecore.io.tables import Cell

MEASURES = "length_mm", "gap_mm", "roughness_mm", "filled_mm"
CURVE_COLUMNS = "curve", "degrees", "flag", "kept", "reason", "value_mm", "limit_mm", *MEASURES
POINT_COLUMNS = "curve", "point", "x", "y", "z", "radius_mm", "depth_mm", "surface"


@dataclass(frozen=True, eq=False)
class Inspection:
    preprocessing: Preprocessing
    curves: Curves
    qualities: tuple[Quality, ...]

    def lines(self) -> list[Array]:
        """Each curve in the frame and unit of the scan's file."""
        return polylines(self.curves.points, np.linalg.inv(self.preprocessing.pose))

    def curve_rows(self) -> Iterator[list[Cell]]:
        """Under `CURVE_COLUMNS`. Curves and their points count from 1."""
        curves = self.curves
        measured = np.column_stack([getattr(curves, measure) for measure in MEASURES])
        for index, quality in enumerate(self.qualities):
            verdict = quality.flag.value, "yes" if quality.kept else "no", quality.reason
            numbers = np.round([quality.value_mm, quality.limit_mm, *measured[index]], 3).tolist()
            yield [index + 1, float(curves.degrees[index]), *verdict, *numbers]

    def point_rows(self) -> Iterator[list[Cell]]:
        """Under `POINT_COLUMNS`: the place in the scan's file, and then in the curve's profile."""
        curves = self.curves
        kinds = np.select([curves.bridged, curves.filled], ["gap", "filled"], "scanned")
        for index, line in enumerate(self.lines()):
            profile = curves.profile(index).round(3)
            for place, point in zip(line.tolist(), np.flatnonzero(np.isfinite(profile[:, 0]))):
                yield [index + 1, int(point) + 1, *place, *profile[point].tolist(), str(kinds[index, point])]


def polylines(points: Array, matrix: Array) -> list[Array]:
    """`Curves.points` after a transform, without the NaN. A curve that met no surface has no points."""
    return [transform(matrix, curve[np.isfinite(curve[:, 0])]) for curve in points]
