"""The `salient` runs: two faces are as alike as the number of their salient points that match."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from facecore.arrays import Array, NamedArrays
from facecore.errors import FaceError
from facecore.features.matching import Matches, match_by_angle
from facecore.features.point_flags import PointThresholds, flag_points
from facecore.features.salient import FIELDS, SalientFeatures, salient_features
from facecore.features.salient_surface import PreparedSurface
from facecore.geometry.ransac import Frames, ransac
from facecore.geometry.transforms import transform
from facecore.methods.explanation import Explanation, MatchedPoints
from facecore.methods.protocol import Subject, Traits
from facecore.pose.verdict import Status

FACE_CENTRE = np.array([0.0, 10, -35])
FEWEST_AGREEING = 3  # two matches nearly always fit some motion


def features_of(subject: Subject) -> SalientFeatures:
    """The same for every run. A sure pose only serves to cut a bust or a room down to the head."""
    pose, centre = subject.pose, None
    if pose.matrix is not None and pose.verdict.status is Status.OK:
        centre = transform(np.linalg.inv(pose.matrix), FACE_CENTRE)
    return salient_features(PreparedSurface.of(subject.scan, subject.mm_per_unit, centre))


@dataclass(frozen=True, eq=False)
class PointMatches:
    first: Array  # (n,): indices into one face's points
    second: Array  # (n,): their partners among the other's
    angles: Array  # (n,): between their descriptors, in radians
    agree: Array  # (n,): whether each pair agrees with `motion`
    motion: Array | None  # 4×4, from the first face's mm to the second's; None if too few matches agree


@dataclass(frozen=True)
class SalientMatching(PointThresholds):
    ratio: float = 0.7  # the nearest descriptor's angle must be under this share of the next one's
    field: str = "both"  # or one of `FIELDS`

    accepts: ClassVar[Literal["scans"]] = "scans"
    adapts: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.ratio, int | float) or not 0 < self.ratio <= 1:
            raise FaceError(f"ratio must be above 0 and at most 1, not {self.ratio!r}")
        if self.field not in ("both", *FIELDS):
            raise FaceError(f"field must be both, maximum or minimum, not {self.field!r}")

    @property
    def summary(self) -> str:
        fields = "each curvature" if self.field == "both" else f"the {self.field} curvature"
        return f"Matches among {self.points} salient points of {fields}, at angle ratio {self.ratio:g}"

    @property
    def traits(self) -> Traits:
        settings = self.border_mm, self.spike_mm, self.coverage, self.points
        return Traits(needs_pose=False, describer=f"salient points {settings}")

    @property
    def fields(self) -> tuple[str, ...]:
        return FIELDS if self.field == "both" else (self.field,)

    def describe(self, subject: Subject) -> NamedArrays:
        description = self.description(features_of(subject))
        if not any(len(description[field]) for field in FIELDS):
            raise FaceError("no salient point passed the thresholds")
        return description

    def description(self, features: SalientFeatures) -> NamedArrays:
        """For each field, the descriptors of the points that are kept, and which point owns each."""
        descriptors = features.daisies.descriptors
        arrays: dict[str, Array] = {}
        for field, chosen in self._kept_daisies(features).items():
            arrays |= {field: descriptors[chosen], f"{field} owners": features.daisies.owners[chosen]}
        return arrays

    def prepare(self, descriptions: Sequence[NamedArrays], *, adapt: bool) -> "SalientGallery":
        return SalientGallery(self, descriptions)

    def distance(self, query: NamedArrays, other: NamedArrays) -> float:
        """About 1 / (1 + matches). The mean angle of the matches breaks ties, and never outweighs a match."""
        for ratio in self.ratio, np.inf:  # without a match, the nearest descriptors break the tie
            angles = np.concatenate([_matches(query, other, field, ratio).angles for field in self.fields])
            if len(angles):
                count = len(angles) if ratio == self.ratio else 0
                return float(1 / (1 + count - angles.sum() / len(angles) / np.pi))
        return np.inf

    def match(self, first: SalientFeatures, second: SalientFeatures) -> PointMatches:
        """The matches that `distance` counts, and which of them agree with one rigid motion."""
        descriptions = self.description(first), self.description(second)
        kept = self._kept_daisies(first), self._kept_daisies(second)
        found = {field: _matches(*descriptions, field, self.ratio) for field in self.fields}
        here = np.concatenate([kept[0][field][each.first] for field, each in found.items()])
        there = np.concatenate([kept[1][field][each.second] for field, each in found.items()])
        fits = ransac(_frames(first, here), _frames(second, there), np.random.default_rng(0))
        rigid = bool(fits) and fits[0].inliers.sum() >= FEWEST_AGREEING
        return PointMatches(
            first.daisies.owners[here],
            second.daisies.owners[there],
            np.concatenate([each.angles for each in found.values()]),
            fits[0].inliers if rigid else np.zeros(len(here), bool),
            fits[0].pose if rigid else None,
        )

    def explain(self, query: Subject, other: Subject) -> Explanation:
        first, second = features_of(query), features_of(other)
        found = self.match(first, second)
        return Explanation(
            f"Salient points that match: {len(found.first)}. "
            f"Of these, {found.agree.sum()} agree with one rigid alignment.",
            points=MatchedPoints(
                first.points.positions[found.first] / query.mm_per_unit,
                second.points.positions[found.second] / other.mm_per_unit,
                found.agree,
            ),
        )

    def _kept_daisies(self, features: SalientFeatures) -> dict[str, Array]:
        points, owners = features.points, features.daisies.owners
        kept = flag_points(points, self).kept
        return {field: np.flatnonzero((kept & (points.fields == field))[owners]) for field in FIELDS}


@dataclass(frozen=True, eq=False)
class SalientGallery:
    run: SalientMatching
    descriptions: Sequence[NamedArrays]

    def distances(self, query: NamedArrays) -> Array:
        return np.array([self.run.distance(query, entry) for entry in self.descriptions])


def _matches(query: NamedArrays, other: NamedArrays, field: str, ratio: float) -> Matches:
    found = match_by_angle(query[field], other[field], ratio)
    return found.one_to_one(query[f"{field} owners"], other[f"{field} owners"])


def _frames(features: SalientFeatures, daisies: Array) -> Frames:
    return Frames(
        features.points.positions[features.daisies.owners[daisies]], features.daisies.frames[daisies]
    )
