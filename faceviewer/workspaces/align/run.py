"""One run of ICP, ready to be played."""

from dataclasses import dataclass

import numpy as np
import pyvista as pv

from facecore.arrays import Array
from facecore.geometry.cloud import Cloud
from facecore.geometry.icp import IcpSettings, Registration, icp, register
from facecore.geometry.icp_steps import Pairs
from facecore.geometry.surface import Surface
from facecore.geometry.transforms import degrees_between, scaling
from facecore.io.tables import Cell
from facecore.memo import built_once
from facecore.model.shape import Region, ShapeModel
from facecore.pose.align import Alignment
from facecore.scan import Scan

NET_MM = 8.0


@dataclass(frozen=True, eq=False)
class Run:
    """Its frames are ICP's steps and then, for an initialiser's own run, the pose after the model fit."""

    registration: Registration
    mm_per_unit: float
    errors: Array
    overlaps: Array
    net: pv.PolyData  # the target, as contour lines
    fitted: Array | None = None

    @classmethod
    def of(
        cls, registration: Registration, mm_per_unit: float, net: pv.PolyData, fitted: Array | None = None
    ) -> "Run":
        return cls(registration, mm_per_unit, *registration.progress(), net, fitted)

    def again(self, settings: IcpSettings) -> "Run":
        """From the same start, with the same points and target."""
        old = self.registration
        return Run.of(icp(old.source, old.target, old.trace[0], settings), self.mm_per_unit, self.net)

    def onto(self, scan: Scan, target: Scan, settings: IcpSettings) -> "Run":
        """From the same start, onto another upright scan."""
        source, start = scan.moved(scaling(self.mm_per_unit)), self.registration.trace[0]
        return Run.of(register(source, target, start, settings, signed=True), self.mm_per_unit, _net(target))

    @property
    def steps(self) -> int:
        return len(self.registration.trace) - 1

    @property
    def frames(self) -> int:
        return self.steps + 1 + (self.fitted is not None)

    def matrix(self, frame: int) -> Array:
        """From the file's coordinates to the target."""
        if frame > self.steps and self.fitted is not None:
            return self.fitted
        return np.asarray(self.registration.trace[frame] @ scaling(self.mm_per_unit))

    def pairs(self, frame: int) -> Pairs:
        if frame <= self.steps:
            return self.registration.pairs_at(frame)
        return self.registration.pairs_for(
            self.registration.source, self.matrix(frame) @ scaling(1 / self.mm_per_unit)
        )

    def gaps(self, frame: int, points: Cloud, to_file: Array) -> Array:
        """The signed distance in mm from points to the target; NaN where there is nothing under them."""
        pairs = self.registration.pairs_for(points, self.matrix(frame) @ to_file)
        return np.where(pairs.partners >= 0, pairs.gaps, np.nan)

    def title(self, frame: int) -> str:
        if frame > self.steps:
            return "After the model fit"
        ending = "" if frame < self.steps else ", settled" if self.registration.converged else ", the last"
        return f"Step {frame} of {self.steps}{ending}" if frame else "The initialiser's start"


def runs_of(alignment: Alignment, model: ShapeModel) -> list[tuple[Run, list[Cell]]]:
    """The run of each competing pose, with its name, score, share of a face and turn from the chosen one."""
    net, trial, runs = template_net(model), alignment.trial, []
    for number, found in enumerate(alignment.hypotheses):
        cells: list[Cell] = [
            f"Rival {number}" if number else "Chosen",
            round(found.evidence.score),
            f"{min(found.evidence.likeness, 1):.0%}",
        ]
        runs.append((Run.of(found.registration, found.mm_per_unit, net, found.matrix), cells))
    for rigid, share in trial.dismissed:
        runs.append((Run.of(rigid, trial.mm_per_unit, net), [f"Dropped at {max(share, 0):.0%}", None, None]))
    ends = [run.matrix(run.frames - 1) for run, _ in runs]
    return [(run, [*cells, f"{degrees_between(end, ends[0]):.0f}°"]) for (run, cells), end in zip(runs, ends)]


@built_once
def template_net(model: ShapeModel) -> pv.PolyData:
    outer = (model.region[model.triangles] >= Region.EYE.value).all(axis=1)
    return _net(Scan(model.mean, model.triangles[outer]))


def _net(upright: Scan) -> pv.PolyData:
    surface, centre = Surface(upright), np.array([0.0, 0, -50])
    levels = np.arange(-13, 14) * NET_MM
    cuts = [surface.cut(centre + level * axis, axis, 110) for axis in np.eye(3)[:2] for level in levels]
    ends: Array = np.vstack(cuts).reshape(-1, 3)
    ends[1::2] += 0.6 * upright.is_cloud  # a cloud's cuts are mere points
    return pv.line_segments_from_points(ends) if len(ends) else pv.PolyData()
