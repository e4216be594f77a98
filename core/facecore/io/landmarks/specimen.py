"""The landmarks of one scan, as a file holds them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self, TypeAlias

from facecore.errors import FaceError
from facecore.io.landmarks.space import UNTAGGED, Space
from facecore.landmarks import Landmarks, Point

Entry: TypeAlias = tuple[str, Point]  # the name may be empty, or repeat another

MAX_POINTS = 100_000  # of one specimen


@dataclass(frozen=True)
class Specimen:
    name: str  # of the scan; empty if the file does not say
    landmarks: Landmarks  # in the file's order
    named: bool = True  # False if the file names no point, so that they go by "1", "2", ...
    space: Space | None = None  # None if the file does not say
    flat: bool = False  # True for points on a picture, whose z is 0

    @classmethod
    def of(cls, entries: Iterable[Entry], name: str = "", space: Space | None = None) -> Self:
        """A point with no name gets its number, and a repeated name gets " (2)", " (3)", ..."""
        listed = [(label.strip(), point) for label, point in islice(entries, MAX_POINTS + 1)]
        check_points(len(listed))
        given = {label for label, _ in listed if label}
        landmarks: dict[str, Point] = {}
        repeats: Counter[str] = Counter()
        for number, (label, point) in enumerate(listed, 1):
            key = stem = label or str(number)
            while key in landmarks or (key != label and key in given):
                repeats[stem] += 1
                key = f"{stem} ({repeats[stem] + 1})"
            landmarks[key] = point
        return cls(name.strip(), landmarks, bool(given), space)

    def in_space(self, space: Space | None) -> Self:
        """The points as numbers of a mesh in that system. None is an untagged mesh, and so LPS.

        Points that declare no system are taken to be in the mesh's already.
        """
        same = self.space in (None, space or UNTAGGED)
        return replace(
            self, landmarks=self.landmarks if same else half_turned(self.landmarks), space=space or UNTAGGED
        )


def check_points(count: int) -> None:
    """Readers ask as soon as they know, which is before they have parsed that many."""
    if count > MAX_POINTS:
        raise FaceError(f"has more than {MAX_POINTS:,} landmarks for one scan, which is the limit")


def half_turned(landmarks: Landmarks) -> Landmarks:
    """From LPS to RAS, or back: a half turn about z. It is no mirror, so left stays left."""
    return {name: _half_turned(point) for name, point in landmarks.items()}


def _half_turned(point: Point) -> Point:
    if point.position is None:
        return point
    x, y, z = point.position
    return replace(point, position=(0.0 - x, 0.0 - y, z))  # -x would write a zero as -0.0
