"""The `salient` runs: two faces are as alike as the number of their salient points that match."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from facecore.arrays import Array, NamedArrays
from facecore.errors import FaceError
from facecore.features.matching import Matches, match_by_cosine
from facecore.features.point_flags import PointThresholds, flag_points
from facecore.features.ranges import check_settings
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

    def explanation(self, first: SalientFeatures, second: SalientFeatures) -> Explanation:
        on_query = first.points.positions[self.first] / first.surface.mm_per_unit
        on_other = second.points.positions[self.second] / second.surface.mm_per_unit
        agreeing = "too few" if self.motion is None else self.agree.sum()
        summary = f"Salient points that match: {len(self.first)}."
        summary += f" Of these, {agreeing} agree with one rigid alignment." * bool(len(self.first))
        return Explanation(summary, points=MatchedPoints(on_query, on_other, self.agree))


@dataclass(frozen=True)
class SalientMatching(PointThresholds):
    ratio: float = 0.7  # the nearest descriptor's angle must be under this share of the next one's
    field: str = "both"  # or one of `FIELDS`

    accepts: ClassVar[Literal["scans"]] = "scans"
    adapts: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_settings(self, SalientMatching, {"ratio": (0.01, 1)})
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
        cosines = {field: other[field] @ query[field].T for field in self.fields}
        for ratio in self.ratio, np.inf:  # without a match, the nearest descriptors break the tie
            found = _matches(query, other, cosines, ratio).values()
            angles = np.concatenate([each.angles for each in found])
            if len(angles):
                count = len(angles) if ratio == self.ratio else 0
                return float(1 / (1 + count - angles.sum() / len(angles) / np.pi))
        return np.inf

    def match(self, first: SalientFeatures, second: SalientFeatures) -> PointMatches:
        """The matches that `distance` counts, and which of them agree with one rigid motion."""
        query, other = self.description(first), self.description(second)
        kept = self._kept_daisies(first), self._kept_daisies(second)
        cosines = {field: other[field] @ query[field].T for field in self.fields}
        found = _matches(query, other, cosines, self.ratio)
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
        return self.match(first, second).explanation(first, second)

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


def _matches(
    query: NamedArrays, other: NamedArrays, cosines: NamedArrays, ratio: float
) -> dict[str, Matches]:
    return {
        field: match_by_cosine(table, ratio).one_to_one(query[f"{field} owners"], other[f"{field} owners"])
        for field, table in cosines.items()
    }


def _frames(features: SalientFeatures, daisies: Array) -> Frames:
    return Frames(
        features.points.positions[features.daisies.owners[daisies]], features.daisies.frames[daisies]
    )
