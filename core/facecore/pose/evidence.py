"""How well a scan bears out one placement of the template."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.geometry.cloud import Cloud
from facecore.geometry.icp import Registration
from facecore.geometry.normals import unit_vectors
from facecore.geometry.transforms import rotation_of
from facecore.model.fit import Fit
from facecore.model.shape import Region
from facecore.pose.template import Template

RIGID_TOLERANCE_MM, FITTED_TOLERANCE_MM = 3.0, 1.5
HEAD_SLACK = 2.5  # the model knows the scalp and the neck less well than the face
PLAIN_WORTH = 0.2  # of plain skin, against 1.2 for the most distinctive
RELIEF_WORTH = 1500.0
# A hand or hair may lie in front of a face, but nothing can lie within it.
INSIDE_COST, OUTSIDE_COST = 1.5, 0.3
WHOLE_FACE = 0.1  # the relief times the agreement beyond chance, on a clean frontal scan
CHANCE_AGREEMENT = 0.15
USUAL_STRAIN, STRAIN_COST = 1.15, 0.5  # bent far enough, the model finds a face in an ear


@dataclass(frozen=True)
class Evidence:
    score: float  # ranks hypotheses, at any scale
    agreement: float  # how closely the scan follows the features that it passes over, up to 1
    relief: float  # how much better its normals follow the features than a featureless head
    nose_seen: float  # the share of the nose that has scan points on it
    strain: float  # the root mean square of the identity coefficients

    @property
    def likeness(self) -> float:
        """About 1 for a whole face, in proportion for a part of one, and near 0 for anything else."""
        found = max(self.relief, 0) * max(self.agreement - CHANCE_AGREEMENT, 0) / WHOLE_FACE
        return max(found - STRAIN_COST * max(self.strain - USUAL_STRAIN, 0), 0)


def rigid_score(template: Template, registration: Registration) -> float:
    pairs = registration.pairs
    paired = pairs.partners >= 0
    samples, heights = pairs.partners[paired], pairs.gaps[paired] / RIGID_TOLERANCE_MM
    votes = _votes(template, samples, heights, np.square(pairs.cosines[paired] ** 2))
    return float(votes @ (PLAIN_WORTH + template.distinctive[samples]))


def weigh(template: Template, cloud: Cloud, fit: Fit) -> Evidence:
    contact, estimate, distinctive = fit.contact, fit.estimate, template.distinctive
    paired = contact.partners >= 0
    samples, heights = contact.partners[paired], contact.heights[paired] / FITTED_TOLERANCE_MM
    normals = cloud.normals[paired] @ rotation_of(estimate.pose).T
    parallel = _parallel(normals, contact.normals[samples])
    counts = np.bincount(samples, minlength=len(distinctive))

    # A sample takes its best point, so that a mesh's inner layers do not speak against its skin.
    support = np.where(counts > 0, -np.inf, 0)
    np.maximum.at(support, samples, _votes(template, samples, heights, parallel))
    featureless = unit_vectors((template.blur @ contact.normals)[samples])
    gains = (parallel - _parallel(normals, featureless)) * np.exp(-(heights**2) / 4)
    relief = float(gains @ (distinctive / counts.clip(1))[samples] / distinctive.sum())
    surprise = estimate.identity @ estimate.identity + estimate.expression @ estimate.expression
    return Evidence(
        score=float(support @ (PLAIN_WORTH + distinctive) + RELIEF_WORTH * relief - surprise / 2),
        agreement=float(support @ distinctive / max((counts > 0) @ distinctive, 1e-9)),
        relief=relief,
        strain=float(np.sqrt(np.mean(estimate.identity**2))),
        nose_seen=float(contact.inlying[template.nose].mean()),
    )


def _parallel(first: Array, second: Array) -> Array:
    """1 for normals on one line, and a half at 24 degrees."""
    return np.asarray(np.square(np.square(np.einsum("ij,ij->i", first, second) ** 2)))


def _votes(template: Template, samples: Array, heights: Array, parallel: Array) -> Array:
    """For each point, 1 if it lies flat on its sample, and below 0 if it speaks against the pose."""
    on_head = template.skin.region[samples] == Region.HEAD.value
    heights = np.where(on_head, heights / HEAD_SLACK, heights)
    against = INSIDE_COST * (heights < -2.5) + OUTSIDE_COST * ((heights > 2.5) & ~on_head)
    return np.asarray(np.exp(-(heights**2) / 2) * parallel - against)
