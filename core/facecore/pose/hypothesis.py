"""Refining an initialiser's rough poses, in the same way whoever proposed them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from facecore.arrays import Array
from facecore.geometry.cloud import Cloud
from facecore.geometry.icp import IcpSettings, Registration, icp
from facecore.geometry.sampling import spaced_out
from facecore.geometry.transforms import degrees_between, scaling, transform
from facecore.model.fit import Estimate, Fit, Pins, fit_skin
from facecore.pose.evidence import Evidence, rigid_score, weigh
from facecore.pose.protocol import Clue, Initialiser, Probe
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

    def repeats(self, other: "Hypothesis") -> bool:
        """Whether both put the face the same way up in the same place, at whatever size."""
        nose = transform(other.matrix, np.linalg.inv(self.matrix)[:3, 3])
        return degrees_between(self.matrix, other.matrix) < 10 and bool(np.linalg.norm(nose) < 25)

    @property
    def last_move_mm(self) -> float:
        before, after = _places([estimate.pose for estimate in self.fit.trace[-2:]])
        return float(np.sqrt(np.sum((after - before) ** 2) / len(_PROBES)))


@dataclass(frozen=True, eq=False)
class Trial:
    """All that came of one call of an initialiser."""

    mm_per_unit: float
    clues: Sequence[Clue] = ()
    hypotheses: Sequence[Hypothesis] = ()  # the initialiser's answer first
    dismissed: Sequence[tuple[Registration, float]] = ()  # after ICP, with their share of the best score


def examine(probe: Probe, initialiser: Initialiser, template: Template) -> Trial:
    """ICP from every start that the initialiser proposes, then the model fit for the hopeful ones."""
    proposal = initialiser(probe, template)
    if not len(proposal.starts) or not len(probe.cloud):
        return Trial(probe.mm_per_unit, proposal.clues)
    if proposal.commits:
        heads = (near_head(probe.cloud, start).at_most(RIGID_POINTS) for start in proposal.starts)
        rigid = [
            icp(head, template.target, start, RIGID_ALONE) for head, start in zip(heads, proposal.starts)
        ]
        return Trial(
            probe.mm_per_unit, proposal.clues, [_fitted(probe, r, proposal.pins, template) for r in rigid]
        )

    few = probe.cloud.at_most(RIGID_POINTS)
    ranked = _ranked([icp(few, template.target, start, RIGID) for start in proposal.starts], template)
    hopeful = [rigid for rigid, share in ranked if share >= HOPELESS][: 3 + len(proposal.starts) // 25]
    found = best_first([_fitted(probe, rigid, proposal.pins, template) for rigid in hopeful])
    return Trial(probe.mm_per_unit, proposal.clues, found, ranked[len(hopeful) :])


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
        fit = replace(fit, trace=earlier + fit.trace[1:], contacts=hypothesis.fit.contacts + fit.contacts)
        hypothesis = replace(hypothesis, fit=fit, evidence=weigh(template, cloud, fit))
    return hypothesis


def best_first(hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    return sorted(hypotheses, key=lambda hypothesis: -hypothesis.evidence.score)


def distinct(poses: Array | Sequence[Array], apart_mm: float, most: int) -> list[int]:
    """Indices of the first poses that put the face `apart_mm` from where every earlier choice puts it."""
    return list(spaced_out(_places(poses), np.sqrt(len(_PROBES)) * apart_mm)[:most])


def _ranked(rigid: list[Registration], template: Template) -> list[tuple[Registration, float]]:
    """The best distinct results, each with its share of the best score."""
    scores = np.array([rigid_score(template, registration) for registration in rigid])
    order = np.argsort(-scores)
    shares = 1 - (scores.max() - scores) / max(scores.max(), 1)
    return [(rigid[i], float(shares[i])) for i in order[distinct([rigid[i].pose for i in order], 8, 6)]]


def _fitted(probe: Probe, rigid: Registration, pins: Pins | None, template: Template) -> Hypothesis:
    cloud, start = near_head(probe.cloud, rigid.pose), Estimate(rigid.pose, np.zeros(0), np.zeros(0))
    fit = fit_skin(template.skin, cloud.points, start, FIT_STEPS, template.model.size_spread, pins)
    return Hypothesis(probe.mm_per_unit, cloud, rigid, fit, weigh(template, cloud, fit), pins)


def near_head(cloud: Cloud, pose: Array) -> Cloud:
    offsets = cloud.points - transform(np.linalg.inv(pose), HEAD_CENTRE)
    return cloud[np.einsum("ij,ij->i", offsets, offsets) < HEAD_RADIUS_MM**2]


def _places(poses: Array | Sequence[Array]) -> Array:
    return np.asarray(np.linalg.inv(poses) @ _PROBES.T).reshape(len(poses), -1)
