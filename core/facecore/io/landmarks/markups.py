"""3D Slicer's markups, `.mrk.json`."""

from collections.abc import Sequence
from pathlib import Path

from facecore.errors import FaceError
from facecore.io.landmarks.description import describe, described
from facecore.io.landmarks.space import UNTAGGED, Space
from facecore.io.landmarks.specimen import Entry, Specimen, check_points
from facecore.io.landmarks.text import member, parse_position, read_json, write_json
from facecore.landmarks import Point, position_of

_SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/Schema/"
    "markups-schema-v1.0.3.json#"
)
_STATUSES = ("defined", "undefined", "preview", "missing")
_SPACES: dict[str, Space] = {"LPS": "LPS", "RAS": "RAS"}


def read_markups(path: Path) -> list[Specimen]:
    """All the point lists, joined in the system of the first. Lines, curves and planes are passed over."""
    markups = member(read_json(path), "markups", list)
    lists = [_point_list(markup) for markup in markups if member(markup, "type", str) == "Fiducial"]
    if not lists:
        raise FaceError("holds no point list (no markup of the type 'Fiducial')")
    if len(lists) == 1:
        return lists
    space = lists[0].space
    entries = (
        (name if points.named else "", point)
        for points in lists
        for name, point in points.in_space(space).landmarks.items()
    )
    return [Specimen.of(entries, space=space)]


def _point_list(markup: object) -> Specimen:
    system = member(markup, "coordinateSystem", str, "LPS")
    if system.upper() not in _SPACES:
        raise FaceError(f"has the coordinate system {system!r:.40}, not LPS or RAS")
    controls = member(markup, "controlPoints", list, [])
    check_points(len(controls))
    return Specimen.of(
        (_entry(control, n) for n, control in enumerate(controls, 1)), space=_SPACES[system.upper()]
    )


def _entry(control: object, number: int) -> Entry:
    status = member(control, "positionStatus", str, "defined").strip().lower()
    if status not in _STATUSES:
        raise FaceError(f"point {number}: the status {status!r:.40} is none of {', '.join(_STATUSES)}")
    position = None
    if status == "defined":  # other points may keep stale numbers
        words = member(control, "position", object, "") and member(control, "position", list)
        if any(word is not None for word in words):
            position = parse_position(words, f"point {number}")
    point = described(
        position, member(control, "description", str, ""), member(control, "locked", object, False) is True
    )
    return str(member(control, "label", object, "")), point


def write_markups(path: Path, specimens: Sequence[Specimen]) -> None:
    (specimen,) = specimens
    markup = {
        "type": "Fiducial",
        "coordinateSystem": specimen.space or UNTAGGED,
        "coordinateUnits": "mm",
        "controlPoints": [_control(n, *entry) for n, entry in enumerate(specimen.landmarks.items(), 1)],
    }
    write_json(path, {"@schema": _SCHEMA, "markups": [markup]})


def _control(number: int, name: str, point: Point) -> dict[str, object]:
    return {
        "id": str(number),
        "label": name,
        "description": describe(point),
        "position": position_of(point.position) if point.position else "",
        "locked": bool(point.locked),
        "positionStatus": "defined" if point.position else "missing",
    }
