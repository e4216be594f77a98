"""Laying a face exactly on a scan, by radial-basis warps from coarse to fine."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.geometry.sampling import spaced_out
from facecore.geometry.transforms import transform
from facecore.model.contact import Contact, touch
from facecore.model.face import SEEN_WITHIN_MM, FaceFit, skins_of
from facecore.model.fit import Pins
from facecore.model.shape import ShapeModel
from facecore.model.skin import Skin

REACH = 2.5  # of a bump, in spacings
ITERATIONS = 12  # of conjugate gradients in each step


@dataclass(frozen=True)
class Level:
    spacing_mm: float  # between the centres of the bumps
    freedom_mm: float  # the standard deviation of each bump's height
    tolerance_mm: float  # scan points farther from the skin are outliers
    noise_mm: float
    steps: int = 1


# What a fitted model has missed.
FINISHING = Level(24, 0.7, 2.5, 1.0), Level(12, 0.5, 2, 0.7), Level(6, 0.3, 1.5, 0.5)


@dataclass(frozen=True, eq=False)
class Warp:
    stages: tuple[Array, ...]  # upright vertices: the start, then after each level
    seen: Array  # which vertices have scanned skin under them

    @property
    def vertices(self) -> Array:
        return self.stages[-1]


def register(fit: FaceFit) -> Warp:
    """The fitted face, drawn onto the scan where that shows skin."""
    return warp(fit.model, fit.vertices(), fit.fine.estimate.pose, fit.points, FINISHING, fit.pins)


def warp(
    model: ShapeModel, start: Array, pose: Array, points: Array, levels: Sequence[Level], pins: Pins | None
) -> Warp:
    """Move the model's vertices from `start` onto the points. `pose` takes both near the model's mean."""
    skin, back = skins_of(model)[1], np.linalg.inv(pose)
    vertices, points = transform(pose, start), transform(pose, points)
    pins = pins or Pins(model.anchors([]), np.empty((0, 3)), model)
    nearest, stages = skin.grid.lookup(points), [start]
    for level in levels:
        bumps, at_samples = _bumps(model, level.spacing_mm)
        at_pins = pins.anchors.matrix(len(vertices)) @ bumps / pins.noise_mm
        for _ in range(level.steps):
            contact = touch(skin, skin.anchors.on(vertices), np.eye(4), points, nearest, level.tolerance_mm)
            pulls = (transform(pose, pins.points) - pins.anchors.at(vertices)) / pins.noise_mm
            vertices = vertices + bumps @ _heights(level, skin, contact, at_samples, at_pins, pulls)
        stages.append(transform(back, vertices))
    touched = KDTree(contact.points[contact.inliers])
    return Warp(tuple(stages), np.isfinite(touched.query(vertices, distance_upper_bound=SEEN_WITHIN_MM)[0]))


def _heights(
    level: Level,
    skin: Skin,
    contact: Contact,
    at_samples: sparse.csr_array,
    at_pins: sparse.csr_array,
    pulls: Array,
) -> Array:
    """Each bump's likeliest displacement. Skin is pulled along its normal only, and may slide."""
    pushes = contact.normals * (contact.inlying * skin.trust / level.noise_mm**2)[:, None]
    to_bumps, pinning = at_samples.T, (at_pins.T @ at_pins)

    def stiffness(flat: Array) -> Array:
        heights = flat.reshape(-1, 3)
        lifts = np.einsum("ij,ij->i", at_samples @ heights, contact.normals)
        return np.ravel(
            to_bumps @ (pushes * lifts[:, None]) + pinning @ heights + heights / level.freedom_mm**2
        )

    forces = np.ravel(to_bumps @ (pushes * contact.gaps[:, None]) + at_pins.T @ pulls)
    system = LinearOperator((len(forces), len(forces)), stiffness, dtype=float)
    return np.asarray(cg(system, forces, maxiter=ITERATIONS)[0]).reshape(-1, 3)


@lru_cache(maxsize=12)
def _bumps(model: ShapeModel, spacing_mm: float) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Wendland's compact functions at the vertices and at the samples, a column for each centre."""
    skin = skins_of(model)[1]
    centres = KDTree(skin.points[spaced_out(skin.points, 0.83 * spacing_mm)])
    near = KDTree(model.mean).sparse_distance_matrix(centres, REACH * spacing_mm, output_type="ndarray")
    share = near["v"] / (REACH * spacing_mm)
    cells = (1 - share) ** 4 * (4 * share + 1), (near["i"], near["j"])
    bumps = sparse.csr_array(cells, (len(model.mean), centres.n))
    return bumps, skin.anchors.matrix(len(model.mean)) @ bumps
