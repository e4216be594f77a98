"""Robust PCA's fit: model updates in turn with outlier updates, as in section 8 of the SHREC'11 paper."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.geometry.cloud import thin
from facecore.geometry.transforms import transform
from facecore.model.contact import Contact, normals_of
from facecore.model.face import FINE_MM, UNKNOWN_SIZE_SPREAD, FaceFit, skins_of
from facecore.model.fit import Estimate, descend
from facecore.model.shape import ShapeModel
from facecore.model.skin import REACH_MM, Skin
from facecore.scan import Scan

ROUGH_STEPS, FINE_STEPS = 10, 3
LEAST_DEVIATION_MM = 0.3
# Neighbouring samples err together, so each counts for less than its own deviation suggests.
DEPENDENCE = 4.0


@dataclass
class Mixture:
    """Gaps are normal where the scan shows skin, and spread evenly where it shows anything else."""

    deviation: float = 5.0
    share: float = 0.9  # of inliers

    def update(self, gaps: Array) -> Array:
        """One round of EM. Gives each gap's probability of being an inlier."""
        inlier = (
            self.share * np.exp(-((gaps / self.deviation) ** 2) / 2) / (np.sqrt(2 * np.pi) * self.deviation)
        )
        weights = inlier / (inlier + (1 - self.share) / (2 * REACH_MM))
        if (total := weights.sum()) > 1:
            self.deviation = max(float(np.sqrt(weights @ gaps**2 / total)), LEAST_DEVIATION_MM)
            self.share = min(total / len(gaps), 0.99)
        return np.asarray(weights)


class ClosestPoints:
    """Pairs each sample with its closest scan point. One on a border means that the data is missing."""

    def __init__(self, upright: Scan, spacing_mm: float) -> None:
        self.cloud, self._mixture = thin(upright, spacing_mm, outward=False), Mixture()
        self._tree = KDTree(self.cloud.points)
        self._inside = np.append(~np.asarray(self.cloud.borders), False)  # the last stands for "none"

    def contact(self, skin: Skin, pose: Array, surface: Array) -> tuple[Contact, float]:
        on_scan, normals = transform(np.linalg.inv(pose), surface), normals_of(skin, surface)
        distances, closest = map(np.asarray, self._tree.query(on_scan, distance_upper_bound=REACH_MM))
        seen = self._inside[closest]
        offsets = transform(pose, self.cloud.points[closest[seen]]) - surface[seen]
        gaps, inlying = np.zeros((2, len(surface)))
        gaps[seen] = np.einsum("ij,ij->i", offsets, normals[seen])
        # A point far off to the side is no inlier, however level it lies.
        inlying[seen] = self._mixture.update(np.maximum(np.abs(gaps[seen]), distances[seen] - FINE_MM))
        return Contact(surface, normals, gaps, inlying, seen), DEPENDENCE * self._mixture.deviation


def fit_robustly(upright: Scan, model: ShapeModel, *, size_known: bool = True) -> FaceFit:
    (rough_skin, fine_skin), pairs = skins_of(model), ClosestPoints(upright, FINE_MM)
    spread = model.size_spread if size_known else UNKNOWN_SIZE_SPREAD
    start = Estimate(np.eye(4), np.zeros(0), np.zeros(0))
    rough = descend(rough_skin, lambda _, *at: pairs.contact(rough_skin, *at), start, ROUGH_STEPS, spread)
    fine = descend(
        fine_skin, lambda _, *at: pairs.contact(fine_skin, *at), rough.estimate, FINE_STEPS, spread
    )
    return FaceFit(model, size_known, pairs.cloud.points, rough, fine)
