"""`icp`: the distance between two surfaces after ICP, as in section 4.2 of the reconstruction survey."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from facecore.arrays import Array, NamedArrays
from facecore.geometry.closest import ClosestGrid
from facecore.geometry.cloud import Cloud, thin
from facecore.geometry.icp import IcpSettings, Registration, Target, icp
from facecore.geometry.transforms import scaling, transform
from facecore.methods.explanation import DistanceMap, Explanation
from facecore.methods.protocol import Subject

SPACING_MM = 2.5
CENTRE, RADIUS_MM = np.array([0, 10, -25]), 85.0  # of the part that is compared
SOURCE_POINTS = 1000
RIGID = IcpSettings(first_tolerance_mm=4, last_tolerance_mm=1.5, steps=10)
SCALING = replace(RIGID, scale=True)
SCALES = 0.94, 1.0, 1.06  # starts of the search where a size is unknown; ICP refines each
CAP_MM = 3.0  # no spike, hand or open mouth costs more than this
LEAST_OVERLAP = 0.08  # of the gallery scan; less than this says nothing


@dataclass(frozen=True)
class SurfaceMatching:
    summary: ClassVar[str] = (
        "Mean gap between the surfaces after ICP, over scales too where a size is unknown"
    )
    accepts: ClassVar[Literal["scans"]] = "scans"
    adapts: ClassVar[bool] = False

    def describe(self, subject: Subject) -> NamedArrays:
        size = subject.pose.size
        cloud = thin(subject.upright, SPACING_MM)
        face = cloud[np.linalg.norm(cloud.points / size - CENTRE, axis=1) < RADIUS_MM]
        return {
            "points": face.points.astype(np.float32),
            "normals": face.normals.astype(np.float32),
            "size": np.array(size),
            "size_known": np.array(subject.pose.size_known),
        }

    def prepare(self, descriptions: Sequence[NamedArrays], *, adapt: bool) -> "SurfaceGallery":
        return SurfaceGallery(descriptions)

    def explain(self, query: Subject, other: Subject) -> Explanation:
        asked, known = self.describe(query), self.describe(other)
        registration = _laid_on(asked, known, _target(known), len(asked["points"]))
        pairs, gap = registration.pairs, _mean_gap(registration)
        summary = f"After ICP the surfaces lie {gap:.2f} mm apart on average, where both were scanned."
        points = transform(np.linalg.inv(query.to_upright), asked["points"].astype(float))
        return Explanation(
            summary if np.isfinite(gap) else "The two scans share too little skin to be compared.",
            surface=DistanceMap(points, np.where(pairs.partners >= 0, np.abs(pairs.gaps), np.nan)),
        )


@dataclass(frozen=True, eq=False)
class SurfaceGallery:
    descriptions: Sequence[NamedArrays]

    def distances(self, query: NamedArrays) -> Array:
        """In mm. The query is the target, so that its look-up grid is built once for the whole gallery."""
        target = _target(query)
        return np.array([_mean_gap(_laid_on(entry, query, target)) for entry in self.descriptions])


def _target(description: NamedArrays) -> Target:
    cloud = _cloud(description, len(description["points"]))
    return Target(cloud, np.ones(len(cloud)), ClosestGrid.around(cloud.points, 1.5, 9.0), SPACING_MM)


def _laid_on(
    entry: NamedArrays, query: NamedArrays, target: Target, points: int = SOURCE_POINTS
) -> Registration:
    source = _cloud(entry, points)
    if entry["size_known"] and query["size_known"]:
        return icp(source, target, np.eye(4), RIGID)
    starts = [scaling(scale * float(query["size"] / entry["size"])) for scale in SCALES]
    return min((icp(source, target, start, SCALING) for start in starts), key=_mean_gap)


def _mean_gap(registration: Registration) -> float:
    paired = registration.pairs.partners >= 0
    if paired.mean() < LEAST_OVERLAP:
        return np.inf
    return float(np.minimum(np.abs(registration.pairs.gaps[paired]), CAP_MM).mean())


def _cloud(description: NamedArrays, most: int) -> Cloud:
    cloud = Cloud(description["points"], description["normals"]).at_most(most)
    return Cloud(cloud.points.astype(float), cloud.normals.astype(float))
