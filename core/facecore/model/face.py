"""The full fit of an upright scan: what it says about who this is, and where the landmarks are."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from facecore.arrays import Array
from facecore.geometry.sampling import surface_points
from facecore.geometry.transforms import scaling, similarity_modes, transform
from facecore.geometry.voxels import Voxels
from facecore.landmarks import Point, Source, position_of
from facecore.memo import built_once
from facecore.model.fit import PIN_NOISE_MM, SIZE, Estimate, Fit, Pins, fit_skin
from facecore.model.shape import Anchors, Region, ShapeModel
from facecore.model.skin import Skin, sample_skin
from facecore.scan import Scan

TRUST = {Region.FACE: 1.0, Region.EYE: 0.3}
ROUGH_MM, ROUGH_MODES, ROUGH_STEPS = 5.0, (60, 20), ((6, 3), (4, 2), (3, 1.5), (2.5, 1), (2, 1), (2, 1))
FINE_MM, FINE_STEPS = 2.5, ((2, 1.5), (2, 1.5), (1.8, 2))
PINNED_STEPS = (3, 4), (2.5, 3), (2, 2), (2, 2)
UNKNOWN_SIZE_SPREAD = 0.5
ANCHOR_ERROR_MM = 1.0  # no fit places a landmark better than its anchor defines it
OVERCONFIDENCE = 1.6  # real faces stray from a linear model, so its own error bars are too short
SEEN_WITHIN_MM = 3.0


@dataclass(frozen=True, eq=False)
class Likelihood:
    """A scan's evidence on the standard normal vector x of size, identity and expression.

    log p(scan | x) = information·x - x·precision·x / 2 + a constant. What was not scanned has no
    precision, and so says nothing.
    """

    precision: Array
    information: Array


@dataclass(frozen=True, eq=False)
class FaceFit:
    model: ShapeModel
    size_known: bool
    points: Array  # of the upright scan, thinned
    rough: Fit
    fine: Fit
    pins: Pins | None = None

    @property
    def residual_mm(self) -> float:
        return self.fine.contact.residual * self.fine.trace[-2].size

    def pinned(self, anchors: Anchors, points: Array, noise_mm: float = PIN_NOISE_MM) -> "FaceFit":
        """The fit once these places on the model are known to lie at these upright points."""
        pins, spread = Pins(anchors, points, self.model, noise_mm), self.fine.prior[SIZE] ** -0.5
        fine = fit_skin(
            skins_of(self.model)[1], self.points, self.fine.estimate, PINNED_STEPS, spread, pins, wary=True
        )
        return replace(self, fine=fine, pins=pins)

    def likelihood(self) -> Likelihood:
        """With the pose marginalised out, and size too where it is not known."""
        fit = self.fine
        kept = np.arange(len(fit.prior)) >= SIZE + (not self.size_known)
        nuisance = fit.precision[np.ix_(~kept, ~kept)] + np.diag(fit.prior[~kept])
        explained = np.linalg.solve(nuisance, fit.precision[~kept]).T
        precision = fit.precision - explained @ fit.precision[~kept]
        information = fit.information - explained @ fit.information[~kept]
        spread = (kept / np.sqrt(fit.prior))[SIZE:]
        return Likelihood(precision[SIZE:, SIZE:] * np.outer(spread, spread), information[SIZE:] * spread)

    def vertices(self, estimate: Estimate | None = None) -> Array:
        """The whole face in the upright frame, at the end of the fit or at one of its steps."""
        estimate = estimate or self.fine.estimate
        return transform(
            np.linalg.inv(estimate.pose), self.model.vertices(estimate.identity, estimate.expression)
        )

    def places(self, anchors: Anchors) -> Array:
        """In the upright frame."""
        estimate = self.fine.estimate
        return transform(
            np.linalg.inv(estimate.pose), self.model.place(anchors, estimate.identity, estimate.expression)
        )

    def landmarks(self, anchors: Anchors, to_file: Array) -> list[Point]:
        """`to_file` takes the upright frame to the one in which the points are wanted."""
        fit = self.fine
        points = self.model.place(anchors, fit.estimate.identity, fit.estimate.expression)
        moves = np.dstack(
            [similarity_modes(points), anchors.on(self.model.identity), anchors.on(self.model.expression)]
        )
        covariance = np.linalg.inv(fit.precision + np.diag(fit.prior))
        variance = np.sum(moves @ covariance * moves, axis=(1, 2)) + ANCHOR_ERROR_MM**2
        errors, upright = OVERCONFIDENCE * np.sqrt(variance) * fit.estimate.size, self.places(anchors)
        gaps = cdist(upright, self.points).min(axis=1, initial=np.inf) / fit.estimate.size
        return [
            Point(
                position_of(place),
                Source.PROPOSED,
                uncertainty_mm=float(error),
                seen=bool(gap < SEEN_WITHIN_MM),
            )
            for place, error, gap in zip(transform(to_file, upright), errors, gaps)
        ]


def fit_face(upright: Scan, model: ShapeModel, *, size: float = 1.0, size_known: bool = True) -> FaceFit:
    """Fit a scan that is roughly in the upright frame, and roughly `size` times the average."""
    rough_skin, fine_skin = skins_of(model)
    points = surface_points(upright, 0.5 * FINE_MM * size)
    points = points[fine_skin.grid.lookup(points / size) >= 0]
    few, many = (Voxels(points, 0.6 * skin.spacing * size).means for skin in (rough_skin, fine_skin))
    spread = model.size_spread if size_known else UNKNOWN_SIZE_SPREAD
    start = Estimate(scaling(1 / size), np.zeros(0), np.zeros(0))
    rough = fit_skin(rough_skin, few, start, ROUGH_STEPS, spread, wary=True)
    return FaceFit(
        model,
        size_known,
        many,
        rough,
        fit_skin(fine_skin, many, rough.estimate, FINE_STEPS, spread, wary=True),
    )


@built_once
def skins_of(model: ShapeModel) -> tuple[Skin, Skin]:
    every_mode = model.identity.shape[2], model.expression.shape[2]
    return sample_skin(model, ROUGH_MM, ROUGH_MODES, TRUST), sample_skin(model, FINE_MM, every_mode, TRUST)
