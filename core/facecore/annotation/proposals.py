"""Landmarks proposed by the model fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facecore.annotation.naming import meaning
from facecore.annotation.schemes import Scheme
from facecore.arrays import Array
from facecore.geometry.transforms import transform
from facecore.landmarks import Landmarks, Point, Source, positions
from facecore.memo import built_once
from facecore.methods import Subject
from facecore.model.face import FaceFit
from facecore.model.shape import Anchors, ShapeModel

SLIP_MM = 28.0  # a point this far from its proposal is a slip, which the others must not follow


@dataclass(frozen=True, eq=False)
class AnchoredScheme:
    """Those points of a scheme that the model knows by some name, or whose typical place the scheme gives."""

    names: tuple[str, ...]
    anchors: Anchors


@built_once
def anchored(scheme: Scheme, model: ShapeModel) -> AnchoredScheme:
    found = {}
    for point in scheme.points:
        if point.name in model.landmark_names:
            found[point.name] = model.anchors([point.name])
        elif point.typical:
            found[point.name] = model.anchor_near(np.array(point.typical))
        elif meaning(point.name) in model.landmark_names:
            found[point.name] = model.anchors([meaning(point.name)])
    return AnchoredScheme(tuple(found), Anchors.joined(found.values()))


def propose(subject: Subject, scheme: Scheme, confirmed: Landmarks | None = None) -> dict[str, Point]:
    """Every point of the scheme, with no position where the model cannot tell.

    The model is refitted through the `confirmed` points, so that the others follow them.
    """
    proposals = dict.fromkeys(scheme.names, Point(None, Source.PROPOSED, seen=False))
    known, matrix = anchored(scheme, subject.model), subject.pose.matrix
    if matrix is None or not known.names:
        return proposals
    fit = through(subject.fit, known.names, known.anchors, confirmed or {}, matrix)
    return proposals | dict(zip(known.names, fit.landmarks(known.anchors, np.linalg.inv(matrix))))


def through(
    fit: FaceFit, names: Sequence[str], anchors: Anchors, points: Landmarks, to_upright: Array
) -> FaceFit:
    """The fit again, through those of the named points that are confirmed and are no slips."""
    given = {name: point for name, point in points.items() if point.confirmed}
    places = transform(to_upright, positions(given, names))
    pinned = np.flatnonzero(np.linalg.norm(places - fit.places(anchors), axis=1) < SLIP_MM)
    return fit.pinned(anchors[pinned], places[pinned]) if len(pinned) else fit


def overlaid(proposals: Landmarks, own: Landmarks) -> dict[str, Point]:
    """A scheme's proposals, with people's points in their place where there are any."""
    return {
        name: own[name] if name in own and own[name].confirmed else point for name, point in proposals.items()
    }
