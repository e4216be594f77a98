"""Fitting one frame, coarse to fine: equation 19 or, held to 3D bases, equation 20."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.arrays import Array
from facecore.reconstruct.aam.model import AppearanceModel, Level, pyramid
from facecore.reconstruct.aam.shapes import Placement, ShapeSpace, as_pairs
from facecore.reconstruct.aam.warping import Patch
from facecore.reconstruct.motion import Motion
from facecore.reconstruct.motion.refinement import FrameProblems, locate

STEPS = 12, 8, 5  # at most, on each level
SETTLED_PIXELS = 0.04  # of the level
ALIKE_PIXELS = 10.0  # so many neighbouring pixels tell about as much as one that stood alone
OUTLYING = 4.0  # in mean squared residuals
LEAST_SLACK = 0.01  # in radii: how far the points may stray from the 3D shape, however exact it seemed
SEARCH_SCALES, SEARCH_PLACES = (0.64, 0.8, 1.0, 1.25, 1.56), 2
SIMILARITY = 4  # the first unknowns: growth, turn, and two shifts


@dataclass(frozen=True, eq=False)
class Fit:
    points: Array
    residuals: Array  # (pixels,) on the finest mesh: the frame's contrast less the model's
    unexplained: float  # their share of the contrast: near 0 on the face, near 1 on anything else


class Hold:
    """The second term of equation 20 near these points, with the 3D pose and weights eliminated."""

    def __init__(self, motion: Motion, points: Array) -> None:
        self._slack = max(motion.noise, LEAST_SLACK * float(points.std()))
        scene = locate(
            motion.scene.bases, as_pairs(points)[None], motion.scene.perspective, self._slack, steps=2
        )
        self._frame, self._projected = FrameProblems(scene, scene.slopes()[0], self._slack), scene.projected()

    def equations(self, points: Array, moves: Array) -> tuple[Array, Array]:
        """Its part of the normal equations, for unknowns that move the points by (unknowns, points)."""
        flat = moves.view(float) / self._slack**2
        normal = flat @ self._frame.left_over(moves.view(float), pulled=False).T
        return normal, -flat @ self._frame.left_over(as_pairs(points) - self._projected).ravel()


def fit_frame(model: AppearanceModel, frame: Array, start: Placement, motion: Motion | None = None) -> Fit:
    """`frame` is grey."""
    placement, hold = start, None
    patches = pyramid(frame, start, model.levels[-1].mesh)
    for level, patch, steps in zip(model.levels, patches, STEPS):
        placement = _descend(model.shapes, level, patch, placement, steps, hold)
        if motion and not hold:  # once the coarsest level has found the face
            hold = Hold(motion, model.shapes.points(placement))
    return judge(level, patch, model.shapes.points(placement))


def judge(level: Level, patch: Patch, points: Array) -> Fit:
    """How well the appearance model explains what lies under these points."""
    contrast, modes = patch.at(level.mesh.warp(points))[:, 0], np.vstack([level.mean, level.modes])
    weighed = modes * level.trust
    weights = np.linalg.solve(weighed @ modes.T + 1e-3 * np.eye(len(modes)), weighed @ contrast)
    residuals = contrast - weights @ modes
    unexplained = (level.trust @ residuals**2 + 1) / (level.trust @ contrast**2 + 1)  # 1 on a blank frame
    return Fit(points, residuals, float(unexplained))


def search(model: AppearanceModel, frame: Array, size: float) -> list[Placement]:
    """The few places in a grey frame where the examples' faces match best, at about this radius in pixels."""
    matches = []
    for radius in size * np.array(SEARCH_SCALES):
        shrink = model.levels[0].mesh.radius / radius
        if not len(model.templates[0].pixels) < shrink * min(frame.shape) or shrink > 2:
            continue
        small = cv2.resize(frame, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        contrast = Patch(small.astype(np.float32), 1 / shrink, 0).contrast().pixels[..., 0]
        for template in model.templates:
            scores = cv2.matchTemplate(contrast, template.pixels, cv2.TM_CCORR)
            _, score, _, corner = cv2.minMaxLoc(scores / np.linalg.norm(template.pixels).clip(1))
            centre = (complex(*corner) + len(template.pixels) / 2 * (1 + 1j)) / shrink - (0.5 + 0.5j)
            turn = template.placement.turn / abs(template.placement.turn) * radius
            matches.append((score, Placement(turn, centre, template.placement.weights)))
    return [placement for _, placement in sorted(matches, key=lambda match: -match[0])[:SEARCH_PLACES]]


def _descend(
    shapes: ShapeSpace, level: Level, patch: Patch, placement: Placement, steps: int, hold: Hold | None
) -> Placement:
    """Gauss-Newton on the similarity, the shape and the appearance together, with outliers weighed down."""
    geometry = SIMILARITY + len(shapes.modes)
    slopes = np.empty((geometry + len(level.modes), len(level.mean)), np.float32)
    slopes[geometry:] = -level.modes
    appearance = np.zeros(len(level.modes), np.float32)
    prior = np.r_[np.full(SIMILARITY, 10.0), np.ones(len(slopes) - SIMILARITY)]
    for _ in range(steps):
        places = np.r_[1, placement.weights].astype(np.complex64) @ level.places
        values = patch.at(placement.turn * places + placement.shift)
        gradient = (values[:, 1] - 1j * values[:, 2]) * (placement.turn / patch.turn)
        radial = gradient * places
        slopes[:SIMILARITY] = radial.real, -radial.imag, gradient.real, -gradient.imag
        slopes[SIMILARITY:geometry] = (gradient * level.places[1:]).real
        residuals = values[:, 0] - level.mean - appearance @ level.modes
        squares = level.trust * residuals**2
        variance = float(squares.mean()) + 1e-4
        weighed = slopes * (level.trust / (1 + squares / (OUTLYING * variance)) / (ALIKE_PIXELS * variance))
        normal = weighed @ slopes.T + np.diag(prior)
        wanted = -(weighed @ residuals) - np.r_[np.zeros(SIMILARITY), placement.weights, appearance]

        shape = shapes.shape(placement.weights)
        moves = np.vstack([shape, 1j * shape, np.ones(len(shape)), np.full(len(shape), 1j), shapes.modes])
        if hold:
            stiffness, pull = hold.equations(shapes.points(placement), placement.turn * moves)
            normal[:geometry, :geometry] += stiffness
            wanted[:geometry] += pull
        step = np.linalg.solve(normal, wanted)
        appearance += step[geometry:]
        placement = Placement(
            placement.turn * complex(np.exp(complex(*step[:2]))),
            placement.shift + placement.turn * complex(*step[2:SIMILARITY]),
            placement.weights + step[SIMILARITY:geometry],
        )
        if np.abs(step[:geometry] @ moves).mean() * level.mesh.radius < SETTLED_PIXELS:
            break
    return placement
