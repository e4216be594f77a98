"""3D Slicer's two coordinate systems, and the tag by which a mesh file declares its own."""

import re
from pathlib import Path
from typing import Literal, TypeAlias

from facecore.io.causes import naming

Space: TypeAlias = Literal["LPS", "RAS"]

UNTAGGED: Space = "LPS"  # what Slicer has taken an untagged mesh for since 4.11
_HEAD_BYTES = 65_536
_STL_HEADER_BYTES = 80


def scan_space(scan_path: str | Path) -> Space | None:
    """The system that Slicer reads from a PLY, STL, OBJ or VTK header, or None if it is untagged."""
    path = Path(scan_path)
    with naming(path), path.open("rb") as file:
        comment = _comment(file.read(_HEAD_BYTES), path.suffix.lower())
    if b"SPACE=RAS" in comment:
        return "RAS"
    return "LPS" if b"SPACE=LPS" in comment else None


def _comment(head: bytes, suffix: str) -> bytes:
    match suffix:
        case ".ply":
            return b"\n".join(re.findall(rb"(?m)^comment.*", head.partition(b"\nend_header")[0]))
        case ".stl":
            is_text = head.startswith(b"solid") and b"\0" not in head
            return head.partition(b"\n")[0] if is_text else head[:_STL_HEADER_BYTES]
        case ".vtk":
            return b"".join(head.splitlines()[:2])
        case ".obj":
            return re.split(rb"(?m)^[ \t]*[A-Za-z]", head, maxsplit=1)[0]  # all before the first statement
    return b""
