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
from facecore.memo import built_once, lazy
from facecore.model.shape import Region, ShapeModel
from facecore.pose.align import Alignment
from facecore.retrieval.tables import Value
from facecore.scan import Scan

NET_MM = 8.0


@dataclass(frozen=True, eq=False)
class Run:
    """Its frames are ICP's steps and then, for an initialiser's own run, the pose after the model fit."""

    registration: Registration
    mm_per_unit: float
    net: pv.PolyData  # the target, as contour lines
    fitted: Array | None = None

    @lazy
    def _progress(self) -> tuple[Array, Array]:
        return self.registration.progress()

    @property
    def errors(self) -> Array:
        return self._progress[0]

    @property
    def overlaps(self) -> Array:
        return self._progress[1]

    def again(self, settings: IcpSettings) -> "Run":
        """From the same start, with the same points and target."""
        old = self.registration
        return self._next(icp(old.source, old.target, old.trace[0], settings), self.net)

    def onto(self, scan: Scan, target: Scan, settings: IcpSettings) -> "Run":
        """From the same start, onto another upright scan."""
        source, start = scan.moved(scaling(self.mm_per_unit)), self.registration.trace[0]
        return self._next(register(source, target, start, settings, signed=True), _net(target))

    def _next(self, registration: Registration, net: pv.PolyData) -> "Run":
        run = Run(registration, self.mm_per_unit, net)
        _ = run._progress  # here in the job, since it may have hundreds of steps
        return run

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


def runs_of(alignment: Alignment, model: ShapeModel) -> dict[Run, dict[str, Value]]:
    """The run of each competing pose, with its name, score, share of a face and turn from the chosen one."""
    net, trial = template_net(model), alignment.trial
    runs: dict[Run, dict[str, Value]] = {
        Run(found.registration, found.mm_per_unit, net, found.matrix): {
            "pose": f"Rival {number}" if number else "Chosen",
            "score": round(found.evidence.score),
            "face": f"{min(found.evidence.likeness, 1):.0%}",
        }
        for number, found in enumerate(alignment.hypotheses)
    }
    for rigid, share in trial.dismissed:
        runs[Run(rigid, trial.mm_per_unit, net)] = {"pose": f"Dropped at {max(share, 0):.0%}"}
    ends = [run.matrix(run.frames - 1) for run in runs]
    for row, end in zip(runs.values(), ends):
        row["turn"] = f"{degrees_between(end, ends[0]):.0f}°"
    return runs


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
