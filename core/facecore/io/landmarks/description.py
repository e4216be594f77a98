"""A point's history as a line of text, for the description that Slicer shows beside it."""

import re

from facecore.io.landmarks.text import one_line
from facecore.landmarks import Point, Position, Source

# The author comes last, so that it can hold any character.
_DESCRIPTION = re.compile(
    rf"(?P<source>{'|'.join(Source)})"
    r"(?P<unseen>; unseen)?"
    r"(?:; uncertainty (?P<uncertainty>\d+(?:\.\d+)?(?:e[-+]\d+)?|inf) mm)?"
    r"(?:; at (?P<time>[^;]+))?"
    r"(?:; by (?P<author>.+))?"
)


def describe(point: Point) -> str:
    parts = [point.source.value]
    if not point.seen:
        parts.append("unseen")
    if point.uncertainty_mm is not None and point.uncertainty_mm >= 0:  # NaN would spoil the whole line
        parts.append(f"uncertainty {abs(float(point.uncertainty_mm))!r} mm")
    if point.time:
        parts.append(f"at {point.time}")
    if point.author:
        parts.append(f"by {one_line(point.author)}")
    return "; ".join(parts)


def described(position: Position | None, description: str, locked: bool) -> Point:
    """The point with the history that `describe` wrote. Any other text tells nothing."""
    found = _DESCRIPTION.match(description.strip())  # a remark added at the end must not confirm a proposal
    if found is None or found.string[found.end() :][:1] not in ("", ";", ","):
        return Point(position, locked=locked)
    return Point(
        position,
        Source(found["source"]),
        found["author"] or "",
        found["time"] or "",
        float(found["uncertainty"]) if found["uncertainty"] else None,
        seen=not found["unseen"],
        locked=locked,
    )
