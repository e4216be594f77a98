"""Fitting a morphable model to photographs of one person: first to their points, then to their pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.progress import Progress, unwatched
from facecore.memo import lazy
from facecore.model.shape import ShapeModel
from facecore.reconstruct.portrait.albedo import AlbedoModel
from facecore.reconstruct.portrait.estimate import Estimate, Layout
from facecore.reconstruct.portrait.light import from_log_opponents
from facecore.reconstruct.portrait.mask import mask_of
from facecore.reconstruct.portrait.named_points import named_points_of
from facecore.reconstruct.portrait.pixel_term import PixelTerm
from facecore.reconstruct.portrait.point_term import PointTerm
from facecore.reconstruct.portrait.scene import Scene
from facecore.reconstruct.portrait.shot import Shot

MOST_SHOTS = 20
MOST_POINT_STEPS, SETTLED = 8, 0.5  # the length of a step in shape, in deviations
# How many of the mask's vertices each step draws.
COLOUR_STEPS = 300, 300, 500
PIXEL_STEPS = 800, 800, 1200, 1200, 1600, 2000, 3000, 4000, 4000
STRIDE = 0.8  # of a pixel step: full ones overshoot, as each sees other pixels


@dataclass(frozen=True, eq=False)
class MorphableFit:
    model: ShapeModel
    albedo: AlbedoModel
    points: PointTerm
    pixels: Sequence[PixelTerm]  # one for each shot
    trace: Sequence[Estimate]  # the start first, the answer last
    stages: Sequence[str]

    @property
    def shots(self) -> Sequence[Shot]:
        return self.estimate.shots

    @property
    def estimate(self) -> Estimate:
        return self.trace[-1]

    def costs(self, step: int = -1) -> dict[str, float]:
        estimate = self.trace[step]
        pixels = sum(term.compare(estimate).cost(noise) for term, noise in zip(self.pixels, self._noise))
        return {"pixels": pixels, "points": self.points.cost(estimate), **estimate.prior_costs()}

    def scene(self, step: int = -1, shot: int = 0) -> Scene:
        estimate, mask = self.trace[step], mask_of(self.model)
        found, inlying = self.pixels[shot].compare(estimate), np.ones(len(mask.kept))
        inlying[found.seen] = found.inlying(self._noise[shot])
        return Scene(
            self.shots[shot],
            estimate.camera(shot),
            estimate.lamp(shot),
            mask.hemmed(mask.vertices(estimate.shape(shot))),
            mask.triangles,
            from_log_opponents(self.albedo.colours(estimate.texture)),
            inlying,
            named_points_of(self.model).on(estimate.shape(shot)),
        )

    @lazy
    def _noise(self) -> list[Array]:
        return [term.compare(self.estimate).noise() for term in self.pixels]


def fit_morphable(
    shots: Sequence[Shot],
    model: ShapeModel,
    albedo: AlbedoModel,
    *,
    perspective: bool = True,
    pixels: bool = True,
    progress: Progress = unwatched,
) -> MorphableFit:
    """The shots share identity and texture. Without `pixels`, only the points shape the face."""
    check_count(len(shots))
    trace = fit_points(shots, model, perspective=perspective, textures=albedo.count)
    points = PointTerm(named_points_of(model), shots)
    terms = [PixelTerm(mask_of(model), albedo, shot, number) for number, shot in enumerate(shots)]
    stages, rng = ["start", *["points"] * (len(trace) - 1)], np.random.default_rng(0)
    counts = [*COLOUR_STEPS, *(PIXEL_STEPS if pixels else ())]
    for step, count in enumerate(counts):
        progress("Fitting", step, len(counts))
        now, moving = trace[-1], step >= len(COLOUR_STEPS)
        rows = [part for term in terms for part in term.rows(now, count, rng, moving=moving)]
        trace.append(now.improved([*rows, points.rows(now)], STRIDE) if moving else now.improved(rows))
        stages.append("pixels" if moving else "light and colour")
    return MorphableFit(model, albedo, points, terms, trace, stages)


def check_count(shots: int) -> None:
    if shots > MOST_SHOTS:
        raise FaceError(f"one person's face is fitted to {MOST_SHOTS} photographs at most, not {shots}")


def fit_points(
    shots: Sequence[Shot], model: ShapeModel, *, perspective: bool = True, textures: int = 0
) -> list[Estimate]:
    """Each step's cameras, identity and expressions, from the start on."""
    layout = Layout(model.identity.shape[2], textures, model.expression.shape[2], len(shots))
    trace, term = [Estimate.first(shots, layout, perspective)], PointTerm(named_points_of(model), shots)
    for _ in range(MOST_POINT_STEPS):
        trace.append(trace[-1].improved([term.rows(trace[-1])]))
        if np.linalg.norm(trace[-1].shape(0) - trace[-2].shape(0)) < SETTLED:
            break
    return trace
