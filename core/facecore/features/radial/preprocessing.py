"""From a scan and its pose to the clean face that curves are cut from, keeping every step."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.features.radial.curves import RADIUS_MM
from facecore.geometry.relief import Relief
from facecore.geometry.relief_filters import SPIKE_MM, cropped, holes_filled, smoothed
from facecore.geometry.transforms import degrees_between, rotation_of, turning
from facecore.memo import lazy
from facecore.scan import Scan


@dataclass(frozen=True, eq=False)
class Step:
    """Surfaces are in mm, with the nose tip at the origin. None stands for no surface at all."""

    name: str
    summary: str
    before: Scan | None
    after: Scan | None
    touched: Array | None = None  # for each vertex of `after`: a spike that was moved, or a hole's filling


@dataclass(frozen=True, eq=False)
class Preprocessing:
    upright: Scan
    pose: Array  # 4×4, from the scan's file to the upright frame
    raw: Relief
    smooth: Relief
    whole: Relief  # with its holes filled
    face: Relief  # cropped

    @lazy
    def steps(self) -> tuple[Step, ...]:
        raw, smooth, whole, face = self.raw, self.smooth, self.whole, self.face
        moves = np.abs(raw.ranges - smooth.ranges)[smooth.seen]
        return (
            Step(
                "alignment",
                f"Turned by {degrees_between(self.pose, np.eye(4)):.0f}° about the nose tip.",
                self.upright.moved(turning(rotation_of(self.pose).T)),
                self.upright,
            ),
            Step(
                "smoothing",
                f"Moved the surface by {moves.sum() / max(len(moves), 1):.2f} mm on average.",
                raw.mesh,
                smooth.mesh,
                moves > SPIKE_MM,
            ),
            Step(
                "hole filling",
                f"Made up {_share(whole.filled, whole.seen):.1%} of the surface.",
                smooth.mesh,
                whole.mesh,
                whole.filled[whole.seen],
            ),
            Step(
                "crop",
                f"Kept the {_share(face.seen, whole.seen):.0%} within {RADIUS_MM:.0f} mm of the nose tip.",
                whole.mesh,
                face.mesh,
            ),
        )


def preprocess(upright: Scan, pose: Array, smoothing_mm: float) -> Preprocessing:
    raw = Relief.of(upright)
    smooth = smoothed(raw, smoothing_mm)
    whole = holes_filled(smooth)
    return Preprocessing(upright, pose, raw, smooth, whole, cropped(whole, RADIUS_MM))


def _share(part: Array, whole: Array) -> float:
    return float(part.sum() / max(whole.sum(), 1))
