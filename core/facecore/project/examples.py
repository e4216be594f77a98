"""Turning an annotated scan into an example for training."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from facecore.arrays import Array
from facecore.errors import BadFileError
from facecore.geometry.transforms import transform
from facecore.landmarks import Landmarks, positions
from facecore.methods import Subject
from facecore.model.face import FaceFit
from facecore.model.shape import ShapeModel
from facecore.model.warp import register
from facecore.pose.verdict import Pose
from facecore.project.analysis import Analysis
from facecore.project.entry import Entry
from facecore.project.sidecars import annotation_in, files_beside
from facecore.training.joined import on_mean_face
from facecore.training.protocol import Example

# Closer than people place points: their errors average out over the scans, and the model's pull would not.
FIRMLY_MM = 0.4


@dataclass(frozen=True, eq=False)
class Annotated:
    """A scan's confirmed points, by name."""

    content: str
    pose: Pose
    upright: Mapping[str, Array]
    on_mean: Mapping[str, Array]  # where they would lie on the model's mean face

    def without(self, names: Collection[str]) -> "Annotated":
        kept = [name for name in self.upright if name not in names]
        upright, on_mean = ({name: points[name] for name in kept} for points in (self.upright, self.on_mean))
        return replace(self, upright=upright, on_mean=on_mean)


def has_points(entry: Entry) -> bool:
    """Without reading anything: a landmark file counts, whatever it holds."""
    return bool(_confirmed(entry.landmarks) or _files(entry))


def annotated(analysis: Analysis) -> Annotated | None:
    """From the first file beside the scan that has any points, and the project's, which go before them."""
    points = _confirmed({**_beside(analysis), **analysis.entry.landmarks})
    if not points:
        return None
    upright = transform(analysis.subject.to_upright, positions(points))
    on_mean = on_mean_face(analysis.subject.fit, upright)
    return Annotated(analysis.content, analysis.pose, dict(zip(points, upright)), dict(zip(points, on_mean)))


def example_of(analysis: Analysis, scan: Annotated, face: ShapeModel) -> tuple[Example, FaceFit]:
    """`face` is the analysis' model with an anchor for each of the scan's points."""
    subject = Subject(analysis.scan, scan.pose, analysis.settings.model)
    fit = subject.fit.pinned(
        face.anchors(list(scan.upright)), np.array(list(scan.upright.values())), FIRMLY_MM
    )
    warp = register(fit)
    return Example(subject.upright, scan.upright, warp.vertices, warp.seen, analysis.entry.name), fit


def _beside(analysis: Analysis) -> Landmarks:
    entry = analysis.entry
    try:
        for file in _files(entry):
            if points := _confirmed(
                annotation_in(file, entry.path, analysis.scan, analysis.subject.mm_per_unit)
            ):
                return points
    except BadFileError:
        if not entry.landmarks:  # else the person has placed the points anew
            raise
    return {}


def _files(entry: Entry) -> list[Path]:
    return list(files_beside(entry.path)) if isinstance(entry.source, Path) else []


def _confirmed(points: Landmarks) -> Landmarks:
    return {name: point for name, point in points.items() if point.confirmed and point.position}
