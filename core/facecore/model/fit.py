"""Fitting a model's skin to points from a given pose, by robust Gauss-Newton steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from facecore.arrays import Array
from facecore.geometry.solving import solve_damped
from facecore.geometry.transforms import scale_of, similarity_modes, small_similarity, transform
from facecore.model.contact import POSE, Contact, normal_equations, touch, without_rims
from facecore.model.shape import Anchors, ShapeModel
from facecore.model.skin import Skin

SIZE = POSE - 1
PIN_NOISE_MM = 1.0  # along each axis: a person's hand, and their reading of the definition
# Precisions of the turn and the shift: they only hold still what the points leave undecided.
_STEADYING = np.array([4.0, 4.0, 4.0, 1e-3, 1e-3, 1e-3])


@dataclass(frozen=True, eq=False)
class Estimate:
    pose: Array  # similarity from the points' millimetres to the model, whose size is average
    identity: Array
    expression: Array

    @property
    def size(self) -> float:
        """Of the face, against the average."""
        return 1 / scale_of(self.pose)


@dataclass(frozen=True, eq=False)
class Pins:
    """Places on the model that a person has located on the scan."""

    anchors: Anchors
    points: Array  # (n, 3), in the frame of the scan's points
    model: ShapeModel
    noise_mm: float = PIN_NOISE_MM

    def normal_equations(self, skin: Skin, pose: Array, coefficients: Array) -> tuple[Array, Array]:
        identity = self.anchors.on(self.model.identity)[..., : skin.identity_modes]
        expression = self.anchors.on(self.model.expression)[..., : len(coefficients) - skin.identity_modes]
        modes = np.dstack([identity, expression])
        places = self.anchors.at(self.model.mean) + modes @ coefficients
        rows = np.dstack([similarity_modes(places), modes]).reshape(places.size, -1) / self.noise_mm
        return rows.T @ rows, rows.T @ (transform(pose, self.points) - places).ravel() / self.noise_mm


@dataclass(frozen=True, eq=False)
class Fit:
    trace: tuple[Estimate, ...]  # the start first, the answer last
    contacts: tuple[Contact, ...]  # as each step saw it
    prior: Array  # the precision of each parameter: pose, log size, identity, expression
    precision: Array  # of the data alone
    information: Array  # the data's log-likelihood of x is information·x - x·precision·x / 2

    @property
    def estimate(self) -> Estimate:
        return self.trace[-1]

    @property
    def contact(self) -> Contact:
        return self.contacts[-1]


# From a step's number, its pose and its deformed samples to their contact and their noise in mm.
Pairing: TypeAlias = Callable[[int, Array, Array], tuple[Contact, float]]


def fit_skin(
    skin: Skin,
    points: Array,
    start: Estimate,
    steps: Sequence[tuple[float, float]],
    size_spread: float,
    pins: Pins | None = None,
    *,
    wary: bool = False,
) -> Fit:
    """Each step gives, in mm, the height beyond which a point is an outlier and a sample's noise.

    A `wary` fit, whose pose must be about right already, also shuns the skin around whatever covers the face.
    """
    nearest = skin.grid.lookup(transform(start.pose, points))

    def pair(step: int, pose: Array, surface: Array) -> tuple[Contact, float]:
        tolerance, noise = steps[step]
        contact = touch(skin, surface, pose, points, nearest, tolerance)
        return without_rims(skin, contact) if wary else contact, noise

    return descend(skin, pair, start, len(steps), size_spread, pins)


def descend(
    skin: Skin, pair: Pairing, start: Estimate, steps: int, size_spread: float, pins: Pins | None = None
) -> Fit:
    """The likeliest pose and coefficients, however the skin is paired with the scan."""
    kinds = skin.identity_modes, skin.modes.shape[2] - skin.identity_modes
    coefficients = np.zeros(sum(kinds))
    coefficients[: len(start.identity)] = start.identity
    coefficients[kinds[0] : kinds[0] + len(start.expression)] = start.expression
    prior = np.concatenate([_STEADYING, [size_spread**-2], np.ones(len(coefficients))])

    trace, contacts = [start], []
    for number in range(steps):
        pose = trace[-1].pose
        contact, noise = pair(number, pose, skin.shaped(coefficients))
        contacts.append(contact)
        precision, gradient = normal_equations(skin, contact, noise)
        if pins:
            pinned, pull = pins.normal_equations(skin, pose, coefficients)
            precision, gradient = precision + pinned, gradient + pull
        now = np.concatenate([np.zeros(SIZE), [-np.log(scale_of(pose))], coefficients])
        step = solve_damped(precision, prior, gradient - prior * now)
        coefficients = coefficients + step[POSE:]
        pose = small_similarity(-step[:POSE]) @ pose
        trace.append(Estimate(pose, coefficients[: kinds[0]], coefficients[kinds[0] :]))
    return Fit(tuple(trace), tuple(contacts), prior, precision, gradient + precision @ now)
