"""The `.ljson` files of landmarker.io and Menpo, where a label names a set of points."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from facecore.errors import FaceError
from facecore.io.landmarks.specimen import Entry, Specimen, check_points
from facecore.io.landmarks.text import member, parse_position, read_json, write_json
from facecore.landmarks import Point, position_of


def read_ljson(path: Path) -> list[Specimen]:
    """All the groups of a file lie on one scan, so they are joined."""
    document = read_json(path)
    match str(member(document, "version", object)):
        case "1" | "1.0":
            groups = list(map(_old_group, member(document, "groups", list)))
        case "2" | "2.0":
            groups = [_group(document)]
        case "3" | "3.0":
            groups = list(map(_group, member(document, "groups", dict).values()))
        case version:
            raise FaceError(f"is LJSON version {version:.20}, but only 1, 2 and 3 are known")
    return [Specimen.of(entry for group in groups for entry in group)]


def _old_group(group: object) -> Iterator[Entry]:
    label, landmarks = member(group, "label", str, ""), member(group, "landmarks", list)
    for number, (name, landmark) in enumerate(zip(_names(label, len(landmarks)), landmarks), 1):
        yield name, _point(member(landmark, "point", list, []), f"point {number} of {label!r}")


def _group(group: object) -> Iterator[Entry]:
    points = member(member(group, "landmarks", dict), "points", list)
    check_points(len(points))
    sets = [
        (str(member(s, "label", object)), member(s, "mask", list)) for s in member(group, "labels", list, [])
    ]
    names: dict[int, str] = {}
    for label, mask in sorted(sets, key=lambda labelled: len(labelled[1])):  # the smallest set says the most
        for index, name in zip(mask, _names(label, len(mask))):
            if index not in range(len(points)):
                raise FaceError(
                    f"the label {label!r} refers to the point {index!r:.20}, which does not exist"
                )
            names.setdefault(index, name)
    for index, coordinates in enumerate(points):
        yield names.get(index, ""), _point(coordinates, f"point {index + 1}")


def _names(label: str, count: int) -> list[str]:
    return [f"{label} {number}" if label and count > 1 else label for number in range(1, count + 1)]


def _point(coordinates: object, where: str) -> Point:
    if not isinstance(coordinates, list | None):
        raise FaceError(f"{where} is not a list of coordinates")
    if not coordinates or all(coordinate is None for coordinate in coordinates):
        return Point(None)
    if len(coordinates) == 2:
        raise FaceError("holds 2D points on a picture, not 3D points on a scan")
    return Point(parse_position(coordinates, where))


def write_ljson(path: Path, specimens: Sequence[Specimen]) -> None:
    (specimen,) = specimens
    points = [position_of(p.position) if p.position else [None] * 3 for p in specimen.landmarks.values()]
    labels = [{"label": name, "mask": [index]} for index, name in enumerate(specimen.landmarks)]
    write_json(path, {"version": 2, "labels": labels, "landmarks": {"points": points, "connectivity": []}})
