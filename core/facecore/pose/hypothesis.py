"""Refining an initialiser's rough poses, in the same way whoever proposed them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from facecore.arrays import Array
from facecore.geometry.cloud import Cloud
from facecore.geometry.icp import IcpSettings, Registration, icp
from facecore.geometry.transforms import scaling, transform
from facecore.model.fit import Estimate, Fit, Pins, fit_skin
from facecore.pose.evidence import Evidence, rigid_score, weigh
from facecore.pose.protocol import Probe, Proposal
from facecore.pose.template import Template

RIGID = IcpSettings(first_tolerance_mm=10, last_tolerance_mm=4, steps=8)
RIGID_ALONE = replace(RIGID, steps=30)  # a start that has no rivals is given time to come in
RIGID_POINTS = 400
HOPELESS = 0.6  # share of the best rigid score, below which a pose is not worth a fit
FIT_STEPS = (8, 3), (6, 3), (5, 2), (4, 2), (3, 2), (2.5, 2)
FURTHER_STEPS, MOST_STEPS, SETTLED_MM = ((4, 2), (3, 2), (2.5, 2)), 24, 0.4
HEAD_CENTRE, HEAD_RADIUS_MM = np.array([0, 10, -90]), 190.0
_PROBES = np.array([[0, 0, 0, 1], [50, 40, -50, 1], [-50, 40, -50, 1], [0, -60, -30, 1]])


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """One way to lay the template on a scan. Poses start from the scan's coordinates times `mm_per_unit`."""

    mm_per_unit: float
    cloud: Cloud  # the points on and around the head
    registration: Registration
    fit: Fit
    evidence: Evidence
    pins: Pins | None = None

    @property
    def matrix(self) -> Array:
        """From the file's coordinates to the template."""
        return self.fit.estimate.pose @ scaling(self.mm_per_unit)

    @property
    def average_mm_per_unit(self) -> float:
        """The unit under which this face would be of average size."""
        return self.mm_per_unit / self.fit.estimate.size

    @property
    def last_move_mm(self) -> float:
        before, after = _places([estimate.pose for estimate in self.fit.trace[-2:]])
        return float(np.sqrt(np.sum((after - before) ** 2) / len(_PROBES)))


def examine(probe: Probe, proposal: Proposal, template: Template) -> list[Hypothesis]:
    """ICP from every start, then the model fit for the hopeful ones. The initialiser's answer comes first."""
    if not len(proposal.starts) or not len(probe.cloud):
        return []
    if proposal.commits:
        heads = (near_head(probe.cloud, start).at_most(RIGID_POINTS) for start in proposal.starts)
        rigid = [
            icp(head, template.target, start, RIGID_ALONE) for head, start in zip(heads, proposal.starts)
        ]
    else:
        few = probe.cloud.at_most(RIGID_POINTS)
        rigid = _hopeful([icp(few, template.target, start, RIGID) for start in proposal.starts], template)
    found = []
    for registration in rigid:
        cloud, start = (
            near_head(probe.cloud, registration.pose),
            Estimate(registration.pose, np.zeros(0), np.zeros(0)),
        )
        fit = fit_skin(
            template.skin, cloud.points, start, FIT_STEPS, template.model.size_spread, proposal.pins
        )
        found.append(
            Hypothesis(
                probe.mm_per_unit, cloud, registration, fit, weigh(template, cloud, fit), proposal.pins
            )
        )
    return found if proposal.commits else best_first(found)


def settled(hypothesis: Hypothesis, template: Template) -> Hypothesis:
    """Carry on with the fit for as long as it moves, within reason."""
    while hypothesis.last_move_mm > SETTLED_MM and len(hypothesis.fit.trace) < MOST_STEPS:
        cloud, earlier = hypothesis.cloud, hypothesis.fit.trace
        fit = fit_skin(
            template.skin,
            cloud.points,
            earlier[-1],
            FURTHER_STEPS,
            template.model.size_spread,
            hypothesis.pins,
        )
        fit = replace(fit, trace=earlier + fit.trace[1:])
        hypothesis = replace(hypothesis, fit=fit, evidence=weigh(template, cloud, fit))
    return hypothesis


def best_first(hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    return sorted(hypotheses, key=lambda hypothesis: -hypothesis.evidence.score)


def distinct(poses: Array | Sequence[Array], apart_mm: float, most: int) -> list[int]:
    """Indices of the first poses that put the face `apart_mm` from where every earlier choice puts it."""
    places, free = _places(poses), np.ones(len(poses), bool)
    chosen: list[int] = []
    while free.any() and len(chosen) < most:
        chosen.append(int(free.argmax()))
        free &= np.sum((places - places[chosen[-1]]) ** 2, axis=1) > len(_PROBES) * apart_mm**2
    return chosen


def _hopeful(rigid: list[Registration], template: Template) -> list[Registration]:
    scores = np.array([rigid_score(template, registration) for registration in rigid])
    hopeful = [
        rigid[i] for i in np.argsort(-scores) if scores[i] >= min(scores.max(), HOPELESS * scores.max())
    ]
    return [hopeful[i] for i in distinct([each.pose for each in hopeful], 8, 3 + len(rigid) // 25)]


def near_head(cloud: Cloud, pose: Array) -> Cloud:
    offsets = cloud.points - transform(np.linalg.inv(pose), HEAD_CENTRE)
    return cloud[np.einsum("ij,ij->i", offsets, offsets) < HEAD_RADIUS_MM**2]


def _places(poses: Array | Sequence[Array]) -> Array:
    return np.asarray(np.linalg.inv(poses) @ _PROBES.T).reshape(len(poses), -1)
