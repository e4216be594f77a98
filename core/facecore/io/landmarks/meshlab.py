"""MeshLab's picked points, `.pp`."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from facecore.errors import FaceError
from facecore.io.landmarks.specimen import Entry, Specimen, check_points
from facecore.io.landmarks.text import parse_position, read_text, spelled, write_lines
from facecore.landmarks import Point

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_pp(path: Path) -> list[Specimen]:
    text = read_text(path)
    if "<!ENTITY" in text:
        raise FaceError("declares XML entities, which no MeshLab file does")
    check_points(max(text.count("<point"), text.count("<") // 3))
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise FaceError(f"is cut off or is not XML ({error})") from error
    if root.tag != "PickedPoints":
        raise FaceError(f"is not a MeshLab file: it holds <{root.tag}>, not <PickedPoints>")
    scan = root.find("DocumentData/DataFileName")
    entries = (_entry(element, number) for number, element in enumerate(root.findall("point"), 1))
    return [Specimen.of(entries, "" if scan is None else scan.get("name", ""))]


def _entry(element: Element, number: int) -> Entry:
    words = [element.attrib[axis] for axis in "xyz" if axis in element.attrib]
    position = None if element.get("active") == "0" else parse_position(words, f"point {number}")
    return element.get("name", ""), Point(position)


def write_pp(path: Path, specimens: Sequence[Specimen]) -> None:
    (specimen,) = specimens
    for name in specimen.name, *specimen.landmarks:
        if _NOT_XML.search(name):
            raise FaceError(f"the name {name!r} has a control character, which XML cannot hold")
    root = Element("PickedPoints")
    about = SubElement(root, "DocumentData")
    SubElement(about, "DataFileName", name=specimen.name)
    SubElement(about, "templateName", name="")
    for name, point in specimen.landmarks.items():
        x, y, z = spelled(point.position or (0, 0, 0))  # an inactive point still carries numbers
        SubElement(root, "point", x=x, y=y, z=z, active="1" if point.position else "0", name=name)
    ElementTree.indent(root)
    write_lines(path, ["<!DOCTYPE PickedPoints>", ElementTree.tostring(root, encoding="unicode")])
