"""What a PLY file says that it holds."""

import codecs
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from facecore.errors import FaceError
from facecore.io.causes import cut_off
from facecore.io.lines import HEAD_BYTES

_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_CLASSIC_TYPES = {
    "char": "int8",
    "uchar": "uint8",
    "short": "int16",
    "ushort": "uint16",
    "int": "int32",
    "uint": "uint32",
    "float": "float32",
    "double": "float64",
}
_TYPES = _CLASSIC_TYPES | {name: name for name in [*_CLASSIC_TYPES.values(), "int64", "uint64"]}
_END = re.compile(rb"[\r\n][ \t]*end_header[ \t]*(\r\n|\n|\r)")


@dataclass(frozen=True)
class Property:
    name: str
    kind: np.dtype
    count_kind: np.dtype | None = None  # only a list has one


@dataclass(frozen=True)
class Element:
    name: str
    count: int
    properties: list[Property] = field(default_factory=list)


@dataclass(frozen=True)
class Header:
    size: int  # bytes
    is_text: bool
    elements: list[Element]
    pictures: list[bytes]
    comments: list[str]  # in lower case
    grid: dict[str, int]  # num_rows and num_cols, where it has a range grid


def read_header(path: Path) -> Header:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if not head.removeprefix(codecs.BOM_UTF8).lstrip().lower().startswith(b"ply"):
        raise FaceError("is not a PLY file: it does not begin with 'ply'")
    end = _END.search(head)
    if end is None:
        raise cut_off("its header never reaches 'end_header'")
    order = ""
    elements: list[Element] = []
    pictures, comments, grid = [], [], dict[str, int]()
    for line in head[: end.start()].splitlines():
        match line.decode(errors="replace").lower().split():
            case ["format", encoding, *_] if encoding in _BYTE_ORDERS:
                order = _BYTE_ORDERS[encoding]
            case ["element", name, count] if order and count.isdecimal():
                elements.append(Element(name, int(count)))
            case ["property", kind, name] if elements:
                elements[-1].properties.append(Property(name, _dtype(kind, order)))
            case ["property", "list", count, kind, name] if elements:
                elements[-1].properties.append(Property(name, _dtype(kind, order), _dtype(count, order)))
            case ["comment", "texturefile", _, *_]:
                pictures.append(line.split(maxsplit=2)[2])
            case ["comment", *words]:
                comments.append(" ".join(words))
            case ["obj_info", "num_rows" | "num_cols" as side, count] if count.isdecimal():
                grid[side] = int(count)
            case ["format" | "element" | "property", *_] as words:
                raise FaceError(f"its header has a line that makes no sense: {' '.join(words)[:60]!r}")
    filled = [each for each in elements if each.count and each.properties]
    return Header(end.end(), order == "=", filled, pictures, comments, grid)


def _dtype(name: str, order: str) -> np.dtype:
    if name not in _TYPES:
        raise FaceError(f"its header has the unknown number type {name[:20]!r}")
    return np.dtype(_TYPES[name]).newbyteorder(order)  # type: ignore[arg-type]
