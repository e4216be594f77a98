"""A run of the radial-curve method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from facecore.arrays import NamedArrays
from facecore.features.radial.curves import cut
from facecore.features.radial.inspection import Inspection
from facecore.features.radial.preprocessing import Preprocessing, preprocess
from facecore.features.radial.quality import qualities
from facecore.methods.explanation import Explanation
from facecore.methods.protocol import Subject, Traits
from facecore.methods.radial.comparison import Comparison
from facecore.methods.radial.face import Face
from facecore.methods.radial.gallery import RadialGallery
from facecore.methods.radial.settings import RadialSettings


@dataclass(frozen=True)
class Radial(RadialSettings):
    """A description is the preprocessed face. Cutting it is quick, so all runs can share one."""

    accepts: ClassVar[Literal["scans"]] = "scans"
    adapts: ClassVar[bool] = False

    @property
    def summary(self) -> str:
        parts = {
            f"{'Elastic' if self.elastic else 'Shape'} distance of {self.curves} radial curves": True,
            "with no quality filter": not self.filtered,
            "and of their mirror images": self.mirror,
            f"over the best-matching {self.share:.0%}": self.share < 1,
            f"the first {self.short_list} ranked again after ICP": self.short_list > 0,
        }
        return ", ".join(part for part, applies in parts.items() if applies)

    @property
    def traits(self) -> Traits:
        return Traits(describer=f"radial curves, smoothed over {float(self.smoothing_mm)} mm")

    def preprocess(self, subject: Subject) -> Preprocessing:
        return preprocess(subject.upright, subject.to_upright, self.smoothing_mm)

    def inspect(self, preprocessing: Preprocessing) -> Inspection:
        """Quick enough for a slider. The preprocessing may be any run's with the same `smoothing_mm`."""
        curves = cut(preprocessing.face, self.curves)
        judged = (replace(each, kept=each.kept or not self.filtered) for each in qualities(curves, self))
        return Inspection(preprocessing, curves, tuple(judged))

    def describe(self, subject: Subject) -> NamedArrays:
        return Face.prepared(self.preprocess(subject), subject.pose).description()

    def prepare(self, descriptions: Sequence[NamedArrays], *, adapt: bool) -> RadialGallery:
        return RadialGallery(descriptions, self)

    def compare(self, query: NamedArrays, other: NamedArrays) -> Comparison:
        return Comparison.of(Face.of(query), Face.of(other), self)

    def explain(self, query: Subject, other: Subject) -> Explanation:
        return self.compare(self.describe(query), self.describe(other)).explanation(
            query.to_upright, other.to_upright
        )
