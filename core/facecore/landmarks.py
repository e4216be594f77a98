"""Named points on a face, and the schemes that list them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

import numpy as np

from facecore.arrays import Array

Position: TypeAlias = tuple[float, float, float]


@dataclass(frozen=True)
class Definition:
    name: str
    description: str
    typical: Position  # on an average adult, in mm in the upright frame


def _midline(name: str, description: str, y: float, z: float) -> list[Definition]:
    return [Definition(name, description, (0, y, z))]


def _paired(name: str, description: str, x: float, y: float, z: float) -> list[Definition]:
    return [Definition(f"{name}_r", description, (-x, y, z)), Definition(f"{name}_l", description, (x, y, z))]


STANDARD = (
    *_paired("exocanthion", "Outer corner of the eye", 45, 33, -45),
    *_paired("endocanthion", "Inner corner of the eye", 18, 32, -39),
    *_midline("sellion", "Deepest point of the nasal root", 41, -24),
    *_midline("pronasale", "Tip of the nose", 0, 0),
    *_paired("alare", "Outermost point of the nostril wing", 19, -2, -22),
    *_midline("subnasale", "Where the nose meets the upper lip", -13, -15),
    *_paired("cheilion", "Corner of the mouth", 25, -36, -29),
    *_midline("pogonion", "Foremost point of the chin", -66, -21),
    *_midline("metopion", "Middle of the forehead", 86, -31),
    *_midline("glabella", "Foremost point between the brows", 56, -23),
    *_paired("superciliare", "Top of the brow", 38, 62, -33),
    *_paired("temple", "Where the forehead turns into the temple", 56, 75, -57),
    *_paired("cheek", "Side of the cheek, level with the nose tip", 62, 6, -54),
    *_paired("jaw", "Side of the jaw, just below the level of the mouth", 57, -46, -70),
    *_midline("labiale_superius", "Middle of the upper lip's border", -26, -12),
    *_midline("labiale_inferius", "Middle of the lower lip's border", -45, -15),
    *_midline("sublabiale", "Deepest point between lip and chin", -51, -21),
    *_midline("gnathion", "Lowest point of the chin", -77, -27),
)
NOSE_TIP = "pronasale"
_SIDES = {"r": "l", "l": "r", "right": "left", "left": "right"}

SCHEMES = {
    "12": tuple(point.name for point in STANDARD[:12]),
    "26": tuple(point.name for point in STANDARD),
    "68": tuple(f"ibug_{number:02d}" for number in range(1, 69)),
}


class Source(StrEnum):
    PLACED = "placed"  # by a person's own click
    ACCEPTED = "accepted"  # proposed by the model, and confirmed by a person
    PROPOSED = "proposed"  # by the model; nobody has confirmed it
    IMPORTED = "imported"  # from a file that does not say


@dataclass(frozen=True)
class Point:
    position: Position | None  # in the scan file's own frame and unit; None where the point is missing
    source: Source = Source.IMPORTED
    author: str = ""
    time: str = ""  # ISO 8601, in UTC
    uncertainty_mm: float | None = None  # of a proposal: the root of its expected squared error
    seen: bool = True  # False for a proposal on skin that was covered or not scanned
    locked: bool = False
    blind: bool = False  # placed without sight of a proposal or of anyone else's point

    @property
    def confirmed(self) -> bool:
        return self.source is not Source.PROPOSED


Landmarks: TypeAlias = Mapping[str, Point]  # by name, in the scheme's order


def position_of(coordinates: Iterable[float]) -> Position:
    x, y, z = map(float, coordinates)
    return x, y, z


def positions(landmarks: Landmarks, names: Iterable[str] | None = None) -> Array:
    """An (n, 3) array of the named points, or of all, with NaN for those that are missing or absent."""
    points = (landmarks.get(name, Point(None)) for name in (landmarks if names is None else names))
    return np.array([point.position or (np.nan,) * 3 for point in points], float).reshape(-1, 3)


def opposite(name: str, other: str) -> bool:
    """Whether two names differ only in their side."""
    words, others = (re.split(r"[\W_]+", text.lower()) for text in (name, other))
    return others == [_SIDES.get(word, word) for word in words]
