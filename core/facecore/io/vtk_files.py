"""VTK's `.vtk` and `.vtp`, by VTK's own readers.

They run in a process of their own, since a damaged file can crash them, and they report faults by printing.
"""

import codecs
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from facecore.arrays import Array, NamedArrays
from facecore.errors import FaceError
from facecore.io.causes import check_count, cut_off
from facecore.io.large_texts import pieces
from facecore.io.lines import HEAD_BYTES, count_words
from facecore.io.ragged import Ragged
from facecore.io.surface import NO_TRIANGLES, assemble, fans, unstrip
from facecore.scan import Scan

_WORKER = Path(__file__).with_name("vtk_worker.py")
_MAX_SECONDS = 600
_MAX_RATIO = 1000  # of compressed arrays
_HEADER = re.compile(rb"(?is)(# vtk DataFile[^\r\n]*).*?[\r\n]\s*(ASCII|BINARY)\s+DATASET\s+(\w+)")
_COUNTS = re.compile(rb"\n([A-Za-z][!-~]*) +(\d{1,30})(?: +(\d{1,30}))?(?: +\w+)? *(?=\r?\n)")
_XML_COUNTS = re.compile(rb"NumberOf(\w+) *= *[\"'] *(\d{1,30})")
_COMPLAINT = re.compile(r"(?:ERR|WARN)\| *(?:vtk\w+ \(\w+\): )?([^\x1b\r\n]*)")
_SURFACES = (b"POLYDATA", b"UNSTRUCTURED_GRID", b"STRUCTURED_GRID")


def read_vtk(path: Path, appearance: bool) -> Scan:
    head = _head(path)
    if (header := _HEADER.search(head)) is None:
        raise FaceError(
            "is cut off or is not a VTK file: it does not begin with '# vtk DataFile' and a data set"
        )
    if not holds_surface(path):
        raise FaceError("holds a volume, not a surface: make a surface from it first")
    _check_claims(head[header.end() :], path.stat().st_size)
    cells = next((piece for piece in pieces(path) if b"POLYGONS" in piece or b"CELLS" in piece), b"")
    _check_claims(cells, path.stat().st_size)
    body = path.read_bytes()[header.end() :]
    if header[2].upper() == b"ASCII":
        body = body.replace(b"\r", b"\n").replace(b"\t", b" ").replace(b";", b" ") + b"\n"
        body = body if b"." in body else body.replace(b",", b".")
    _check_claims(body, count_words(body) if header[2].upper() == b"ASCII" else len(body))
    version = b" ".join(header[1].replace(b",", b".").split())
    return _scan(_read("scan.vtk", b"%s\nscan\n%s\nDATASET %s" % (version, header[2], header[3]), body))


def holds_surface(path: Path) -> bool:
    """A damaged header counts, so that it is reported."""
    header = _HEADER.search(_head(path))
    return header is None or header[3].upper() in _SURFACES


def read_vtp(path: Path, appearance: bool) -> Scan:
    head, size = _head(path), path.stat().st_size
    if b"<VTKFile" not in head:
        raise FaceError("is not a VTK XML file: it does not begin with <VTKFile>")
    for things, digits in _XML_COUNTS.findall(head):
        check_count(points=int(digits) * (things == b"Points"), triangles=int(digits) * (things == b"Polys"))
        if int(digits) > size * (_MAX_RATIO if b"compressor" in head else 1):
            raise cut_off(f"its header promises {int(digits):,} {things.decode().lower()} in {size:,} bytes")
    data = path.read_bytes().removeprefix(codecs.BOM_UTF8).lstrip()
    if b"</VTKFile>" not in data[-1000:]:
        raise cut_off("it does not end with </VTKFile>")
    if b"<AppendedData" not in data:
        data = re.sub(rb",(?<=\d,)(?=\d)", b".", data)
    return _scan(_read("scan.vtp", data))


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def _check_claims(body: bytes, room: int) -> None:
    """VTK sets memory aside for whatever a section claims. There is room for so many numbers at most."""
    for section, first, second in _COUNTS.findall(body):
        count, name = int(first), section.decode().lower()
        if max(count * (3 if name == "points" else 1), int(second or 0)) > room:
            raise cut_off(f"it promises {count:,} {name:.40}, which is more than it holds")
        check_count(
            points=count * (name == "points"), triangles=(count - 1) * (name in ("polygons", "cells"))
        )


def _read(name: str, *content: bytes) -> NamedArrays:
    with TemporaryDirectory() as folder:
        with Path(folder, name).open("wb") as file:
            file.writelines(content)
        command = [sys.executable, "-P", str(_WORKER), name]
        run = subprocess.run(command, cwd=folder, capture_output=True, timeout=_MAX_SECONDS)
        printed = run.stderr.decode(errors="replace").strip()
        if complaint := _COMPLAINT.search(printed):
            raise FaceError(f"is cut off or damaged (VTK says: {complaint[1].strip():.200})")
        if run.returncode:
            raise FaceError(f"is damaged, or too large for the memory (VTK stopped: {printed[-100:]!r})")
        with np.load(Path(folder, "arrays.npz")) as arrays:
            return dict(arrays)


def _scan(arrays: NamedArrays) -> Scan:
    if "points" not in arrays:
        raise FaceError("the scan has no points")
    triangles: list[Array] = [NO_TRIANGLES]
    if "polygons" in arrays:
        triangles.append(fans(Ragged(arrays["polygons"], np.diff(arrays["polygons_offsets"]))))
    if "strips" in arrays:
        triangles.append(unstrip(np.insert(arrays["strips"], arrays["strips_offsets"][:-1], -1)))
    colours = arrays["colours"][:, :3] if "colours" in arrays else None
    return assemble(arrays["points"], np.vstack(triangles), colours)
