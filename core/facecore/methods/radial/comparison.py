"""Two faces, curve by curve."""

from dataclasses import dataclass, replace

import numpy as np

from facecore.arrays import Array
from facecore.features.radial.inspection import polylines
from facecore.features.radial.pairing import Morph, mean_distance
from facecore.memo import lazy
from facecore.methods.explanation import Explanation, PairedCurves
from facecore.methods.radial.face import Face
from facecore.methods.radial.settings import Fan, RadialSettings


@dataclass(frozen=True, eq=False)
class Comparison:
    """Everything lies in the other face's upright frame; at the average size if either size is unknown."""

    settings: RadialSettings
    views: list[Face]  # the query, and then its mirror image if the run has one
    other: Face
    fans: list[Fan]  # of the views
    other_fan: Fan

    @classmethod
    def of(cls, query: Face, other: Face, settings: RadialSettings) -> "Comparison":
        """After ICP if the run has a short list."""
        if not (query.size_known and other.size_known):
            query, other = query.sizeless, other.sizeless
        views = [view.laid_on(other) if settings.short_list else view for view in settings.views(query)]
        return cls._cut(settings, views, other)

    @classmethod
    def _cut(cls, settings: RadialSettings, views: list[Face], other: Face) -> "Comparison":
        return cls(settings, views, other, [settings.fan(view) for view in views], settings.fan(other))

    def with_curves(self, count: int) -> "Comparison":
        """Of the faces as they lie now."""
        return self._cut(replace(self.settings, curves=count), self.views, self.other)

    @lazy
    def distances(self) -> Array:
        """In radians for each pair of curves, one view after another; NaN where a pair does not count."""
        return self.settings.pair_distances(self.fans, self.other_fan)

    def omissions(self) -> list[str]:
        """Why each pair does not count; empty for one that does."""
        everyone = replace(self.settings, share=1.0).pair_distances(self.fans, self.other_fan)
        query = ~np.concatenate([fan.usable for fan in self.fans])
        other = ~np.tile(self.other_fan.usable, len(self.fans))
        causes = {
            "both failed": query & other,
            "first failed": query,
            "second failed": other,
            "too little overlap": np.isnan(everyone),
            "among the worst": np.isnan(self.distances),
        }
        return list(np.select(list(causes.values()), list(causes), "").tolist())

    @property
    def distance(self) -> float:
        return float(mean_distance(self.distances))

    @lazy
    def morph(self) -> Morph:
        """From the query to the other, by all the curves that both have, whatever their quality."""
        return Morph.between(self.fans[0].points, self.other_fan.points, elastic=self.settings.elastic)

    def explanation(self, query_pose: Array, other_pose: Array) -> Explanation:
        on_query = [
            line
            for view, fan in zip(self.views, self.fans)
            for line in polylines(fan.points, np.linalg.inv(view.matrix @ query_pose))
        ]
        on_other = polylines(self.other_fan.points, np.linalg.inv(self.other.matrix @ other_pose))
        curves = PairedCurves(on_query, on_other * len(self.views), self.distances)
        return Explanation(self._summary(), curves=curves)

    def _summary(self) -> str:
        counted = int(np.isfinite(self.distances).sum())
        if not counted:
            return "The faces are not comparable: they have no good curve in common."
        how = (
            " after ICP" * bool(self.settings.short_list) + ", mirrored ones included" * self.settings.mirror
        )
        return (
            f"{counted} of {len(self.distances)} pairs of curves count{how}."
            f" Their shapes lie {self.distance:.3f} radians apart on average."
        )
