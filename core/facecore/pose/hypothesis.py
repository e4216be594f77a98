"""Candidate poses, and telling them apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.geometry.cloud import Cloud
from facecore.geometry.icp import Registration
from facecore.model.fit import Estimate, Fit, fit_skin
from facecore.pose.evidence import Evidence, weigh
from facecore.pose.template import Template

FIT_STEPS = (6, 3), (4, 2), (3, 1.5), (2.5, 1.5), (2.5, 1.5), (2, 1.5)
_PROBES = np.array([[0, 0, 0, 1], [50, 40, -50, 1], [-50, 40, -50, 1], [0, -60, -30, 1]])


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """One way to lay the template on a scan. Poses start from the scan's coordinates times `mm_per_unit`."""

    mm_per_unit: float
    registration: Registration
    fit: Fit
    evidence: Evidence

    @property
    def average_mm_per_unit(self) -> float:
        """The unit under which this face would be of average size."""
        return self.mm_per_unit / self.fit.estimate.size


def try_out(template: Template, cloud: Cloud, mm_per_unit: float, registration: Registration) -> Hypothesis:
    """Let the template take on the scan's rough shape and expression, and weigh the result."""
    start = Estimate(registration.pose, np.zeros(0), np.zeros(0))
    fit = fit_skin(template.skin, cloud.points, start, FIT_STEPS, template.model.size_spread)
    return Hypothesis(mm_per_unit, registration, fit, weigh(template, cloud, fit))


def distinct(poses: Array | Sequence[Array], apart_mm: float, most: int) -> list[int]:
    """Indices of the first poses that put the face `apart_mm` from where every earlier choice puts it."""
    places = (np.linalg.inv(poses) @ _PROBES.T).reshape(len(poses), -1)
    free = np.ones(len(poses), bool)
    chosen: list[int] = []
    while free.any() and len(chosen) < most:
        chosen.append(int(free.argmax()))
        free &= np.sum((places - places[chosen[-1]]) ** 2, axis=1) > len(_PROBES) * apart_mm**2
    return chosen
