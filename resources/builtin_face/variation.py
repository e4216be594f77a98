"""The ways in which faces differ, each as (vertices, 3, modes) with standard normal weights."""

import itertools

import numpy as np
from makehuman import MakeHuman
from scipy.spatial.distance import cdist

from facecore.arrays import Array

SLIDER_SPREAD = 0.15
ASYMMETRY_SPREAD = 0.06
# Smooth fields as (mm of movement, mm of extent). They reach the faces that no slider makes.
IDENTITY_FIELDS = [(2.0, 60), (1.0, 25), (0.4, 12)]
EXPRESSION_FIELDS = [(1.2, 25)]
LOPSIDEDNESS = 0.35  # the left-right difference of a field or an expression, against what both share

UNIT_SPREADS = {"jawOpen": 0.3, "eyeBlink": 0.5, "mouthSmile": 0.35, "cheekPuff": 0.25}
OTHER_UNIT_SPREAD = 0.2
UNUSED_UNITS = ("eyeLook", "tongue", "mouthClose")
GESTURES = {
    "smile": {"mouthSmile": 0.6, "cheekSquint": 0.3},
    "open mouth": {"jawOpen": 0.3},
    "frown": {"browDown": 0.7, "mouthFrown": 0.6},
    "raised brows": {"browInnerUp": 0.7, "browOuterUp": 0.7},
}


def population(head: MakeHuman) -> tuple[Array, Array]:
    """The average adult, and the variation by sex, age, ancestry, weight and muscle."""
    adults, shares, builds = [], [], []
    for sex, (age, share) in itertools.product(["female", "male"], [("young", 0.75), ("old", 0.25)]):
        for ancestry in ("african", "asian", "caucasian"):
            adults.append(head.target(f"macrodetails/{ancestry}-{sex}-{age}"))
            shares.append(share / 6)
        for build in ("averagemuscle-{}weight", "{}muscle-averageweight"):
            name = f"macrodetails/universal-{sex}-{age}-{build}"
            builds.append((head.target(name.format("max")) - head.target(name.format("min"))) / 8)
    average = np.average(adults, axis=0, weights=shares)
    kinds = (np.stack(adults, axis=2) - average[..., None]) * np.sqrt(shares)
    return head.vertices + average, np.dstack([kinds, *builds])


def identities(head: MakeHuman, mean: Array, kinds: Array, face: Array) -> Array:
    sliders = np.dstack(list(head.sliders().values())) * SLIDER_SPREAD
    asymmetries = np.dstack(head.asymmetries()) * ASYMMETRY_SPREAD
    fields = [size * smooth_field(mean, face, extent) for size, extent in IDENTITY_FIELDS]
    return np.dstack([kinds, sliders, asymmetries, *fields])


def expressions(head: MakeHuman, mean: Array, face: Array) -> Array:
    units = {name: unit for name, unit in head.face_units().items() if not name.startswith(UNUSED_UNITS)}
    modes = []
    for name, unit in units.items():
        spread = UNIT_SPREADS.get(name.removesuffix("Left"), OTHER_UNIT_SPREAD)
        if name.endswith("Left"):
            other = units[name.replace("Left", "Right")]
            modes += [spread * (unit + other), spread * LOPSIDEDNESS * (unit - other)]
        elif not name.endswith("Right"):
            modes.append(spread * unit)
    muscles = np.dstack(modes)
    mobility = np.tanh(np.linalg.norm(muscles, axis=(1, 2)) / 4)[:, None, None]
    fields = [size * mobility * smooth_field(mean, face, extent) for size, extent in EXPRESSION_FIELDS]
    return np.dstack([muscles, *fields])


def gestures(head: MakeHuman) -> dict[str, Array]:
    units = head.face_units()
    return {
        gesture: sum(
            unit * mix.get(name.removesuffix("Left").removesuffix("Right"), 0) for name, unit in units.items()
        )
        for gesture, mix in GESTURES.items()
    }


def smooth_field(points: Array, support: Array, extent: float) -> Array:
    """A nearly mirror-symmetric Gaussian process of unit variance along each axis."""
    left = points[support & (points[:, 0] >= 0)]
    centres = left[np.unique(np.floor(left / (extent / 2)), axis=0, return_index=True)[1]]
    here, there = (
        np.exp(-2 * cdist(points, centres * [x, 1, 1], "sqeuclidean") / extent**2) for x in (1, -1)
    )
    strength = np.sqrt((here**2 + there**2).sum(axis=1, keepdims=True) * 2 + 0.1)
    even, odd = (here + there) / strength, (here - there) / strength
    modes = []
    for axis, direction in enumerate(np.eye(3)):
        shared, lopsided = (odd, even) if axis == 0 else (even, odd)
        modes.append(np.hstack([shared, LOPSIDEDNESS * lopsided])[:, None] * direction[:, None])
    return np.dstack(modes)
