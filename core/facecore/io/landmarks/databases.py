"""The landmarks that come with face databases. Neither says whose left it means, so the geometry decides."""

import re
from itertools import dropwhile
from pathlib import Path

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.causes import check_promise
from facecore.io.landmarks.specimen import Specimen, check_points
from facecore.io.landmarks.text import parse_position, read_lines
from facecore.landmarks import STANDARD, Point, Position, position_of

_BOSPHORUS = {
    "nose tip": "pronasale",
    "upper lip outer middle": "labiale_superius",
    "lower lip outer middle": "labiale_inferius",
    "chin middle": "pogonion",
    **{
        name.format(side): f"{standard}_{side[0]}"
        for side in ("left", "right")
        for name, standard in {
            "outer {} eye corner": "exocanthion",
            "inner {} eye corner": "endocanthion",
            "{} nose peak": "alare",
            "{} mouth corner": "cheilion",
        }.items()
    },
}
_TYPICAL = {point.name: point.typical for point in STANDARD}
_OTHER_SIDE = {"left": "right", "right": "left", "Left": "Right", "Right": "Left"}
_LEAST_DEPTH_MM = 2  # points that lie flatter than this fit a face and its mirror image alike
_BU_OUTLINES = {
    "left eye": 8,
    "right eye": 8,
    "left brow": 10,
    "right brow": 10,
    "nose": 12,
    "mouth": 20,
    "jaw": 15,
}


def read_lm3(path: Path) -> list[Specimen]:
    """Bosphorus: a count, then a line with a name and a line with a position for each point that is seen."""
    lines = [(n, line) for n, line in read_lines(path) if not line.startswith("#") and line.strip(";")]
    # Free text may stand above the count, so it is the last line above the first name and position.
    first = next((at for at, (_, line) in enumerate(lines) if _is_position(line)), 0)
    lines = lines[first - 2 :] if first >= 2 else []
    if not (lines and (count := re.match(r"\d{1,18}\b", lines[0][1]))):
        raise FaceError(
            "is cut off or is not a Bosphorus landmark file: no count stands above its first point"
        )
    check_points(int(count[0]))
    check_promise(2 * int(count[0]), len(lines) - 1, "lines of names and positions")
    names = [" ".join(_words(line)) for _, line in lines[1::2]]
    places = [parse_position(_words(line), f"line {number}") for number, line in lines[2::2]]
    handedness = _handedness({_BOSPHORUS.get(name.lower(), ""): place for name, place in zip(names, places)})
    if handedness < 0:
        names = list(map(_mirrored, names))
    known = {own: name for own, name in _BOSPHORUS.items() if handedness or not name.endswith(("_l", "_r"))}
    return [Specimen.of((known.get(name.lower(), name), Point(place)) for name, place in zip(names, places))]


def _is_position(line: str) -> bool:
    return len(words := _words(line)) > 1 and all(
        re.fullmatch(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?", w) for w in words
    )


def _handedness(points: dict[str, Position]) -> int:
    """1 if the sides are the subject's own, -1 if they are the viewer's, and 0 if the points cannot tell."""
    if len(names := [name for name in points if name]) < 4:
        return 0
    typical = np.array([_TYPICAL[name] for name in names], float)
    typical -= typical.mean(axis=0)
    if np.linalg.svd(typical, compute_uv=False)[-1] < _LEAST_DEPTH_MM * np.sqrt(len(names)):
        return 0
    return int(np.sign(np.linalg.det(typical.T @ np.array([points[name] for name in names]))))


def read_bnd(path: Path) -> list[Specimen]:
    """BU-3DFE: 83 rows of a vertex's number and position, outline by outline."""
    lines = ((number, words) for number, line in read_lines(path) if (words := _words(line)))
    rows = dropwhile(lambda row: not re.fullmatch(r"[-\d.,e+]+", "".join(row[1]), re.IGNORECASE), lines)
    points = [(number, words[1:]) for number, words in rows if not words[0].startswith("#")]
    if len(points) != (count := sum(_BU_OUTLINES.values())):
        raise FaceError(
            f"is cut off or is not a BU-3DFE landmark file: it has {len(points):,} points, not {count}"
        )
    places = np.array([parse_position(words, f"line {number}") for number, words in points])
    outlines = dict(zip(_BU_OUTLINES, np.split(places, np.cumsum(list(_BU_OUTLINES.values())))))
    middle = {name: outline.mean(axis=0) for name, outline in outlines.items()}
    up = (middle["left eye"] + middle["right eye"]) / 2 - middle["mouth"]
    across = middle["left eye"] - middle["right eye"]
    if np.cross(up, middle["nose"] - middle["jaw"]) @ across < 0:
        outlines, across = {_mirrored(name): outline for name, outline in outlines.items()}, -across
    corners = _corners(outlines, across)
    names = (
        f"{name} {number}" for name, outline in outlines.items() for number in range(1, len(outline) + 1)
    )
    return [Specimen.of((corners.get(name, name), Point(position_of(at))) for name, at in zip(names, places))]


def _corners(outlines: dict[str, Array], leftwards: Array) -> dict[str, str]:
    """The order within an outline is not documented, but its corners are its ends."""
    ends = {
        "left eye": ("endocanthion_l", "exocanthion_l"),
        "right eye": ("exocanthion_r", "endocanthion_r"),
        "mouth": ("cheilion_r", "cheilion_l"),
    }
    return {
        f"{outline} {row + 1}": name
        for outline, names in ends.items()
        for row, name in zip(np.argsort(outlines[outline] @ leftwards)[[0, -1]], names)
    }


def _words(line: str) -> list[str]:
    words = line.replace(";", " ").split()
    return words[0].split(",") if len(words) == 1 else words


def _mirrored(name: str) -> str:
    return " ".join(_OTHER_SIDE.get(word, word) for word in name.split())
