"""The Point Cloud Library's PCD: text, binary or compressed."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.causes import check_count, check_promise, cut_off
from facecore.io.large_texts import check_rows
from facecore.io.lines import HEAD_BYTES, Lines
from facecore.io.surface import assemble
from facecore.scan import Scan

_DATA = re.compile(rb"(?i)[\r\n][ \t]*DATA[ \t]+(ascii|binary_compressed|binary)[ \t]*(\r\n|\n|\r|$)")
_MAX_LZF_RATIO = 88  # three bytes stand for at most 264


@dataclass(frozen=True)
class _Header:
    size: int  # bytes
    encoding: str
    points: int
    names: list[str]  # padding may repeat one
    record: np.dtype  # with a field for each name


def read_pcd(path: Path, appearance: bool) -> Scan:
    with path.open("rb") as file:
        header = _parse_header(file.read(HEAD_BYTES))
    check_count(points=header.points)
    read = {"ascii": _text_fields, "binary": _binary_fields, "binary_compressed": _packed_fields}
    fields = dict(zip(header.names, read[header.encoding](path, header)))
    packed = fields.get("rgb", fields.get("rgba"))
    vertices = np.column_stack([fields[axis] for axis in "xyz"])
    return assemble(vertices, colours=None if packed is None else _colours(packed))


def _parse_header(head: bytes) -> _Header:
    end = _DATA.search(head)
    if end is None:
        raise FaceError("is cut off or is not a PCD file: its header never reaches 'DATA'")
    lines = (line.decode(errors="replace").lower().split() for line in Lines.of(head[: end.start()]))
    said = {words[0]: words[1:] for words in lines if words}
    names = said.get("fields", [])
    if not {"x", "y", "z"} <= set(names):
        raise FaceError("its points have no x, y and z")
    try:
        columns = zip(names, said["type"], said["size"], said.get("count", "1" * len(names)), strict=True)
        record = np.dtype([("", f"<{kind}{size}", (int(count),)) for _, kind, size, count in columns])
        points = (
            int(said["points"][0]) if "points" in said else int(said["width"][0]) * int(said["height"][0])
        )
    except (LookupError, TypeError, ValueError):
        raise FaceError("its header's SIZE, TYPE, COUNT or POINTS are missing or make no sense") from None
    if points < 1:
        raise FaceError("the scan has no points")
    return _Header(end.end(), end[1].decode().lower(), points, names, record)


def _text_fields(path: Path, header: _Header) -> list[Array]:
    check_rows(path, header.points)
    lines = Lines.of(path.read_bytes(), header.size)
    check_promise(header.points, len(lines), "points")
    counts = [header.record[index].shape[0] for index in range(len(header.names))]
    rows = lines.numbers()
    lines.require(rows.sizes == sum(counts), f"should have {sum(counts)} numbers")
    return list(rows.values.reshape(header.points, -1).T[np.cumsum(counts) - counts])


def _binary_fields(path: Path, header: _Header) -> list[Array]:
    held = (path.stat().st_size - header.size) // header.record.itemsize
    check_promise(header.points, min(held, header.points), "points")  # PCL pads the file's end
    records = np.fromfile(path, header.record, header.points, offset=header.size)
    return [records[name][:, 0] for name in header.record.names or ()]


def _packed_fields(path: Path, header: _Header) -> list[Array]:
    """They are stored one whole field after another."""
    from facecore.io.byte_loops import unpack_lzf

    with path.open("rb") as file:
        file.seek(header.size)
        packed_size, size = (int.from_bytes(file.read(4), "little") for _ in range(2))
        check_promise(packed_size, min(path.stat().st_size - file.tell(), packed_size), "packed bytes")
        check_promise(
            header.points, min(size, _MAX_LZF_RATIO * packed_size) // header.record.itemsize, "points"
        )
        data = np.empty(size, np.uint8)
        if unpack_lzf(np.fromfile(file, np.uint8, packed_size), data) != size:
            raise cut_off("its packed data end early or are damaged")
    kinds = [header.record[index] for index in range(len(header.names))]
    starts = header.points * np.cumsum([0, *(kind.itemsize for kind in kinds)])
    return [np.frombuffer(data, kind, header.points, start)[:, 0] for kind, start in zip(kinds, starts)]


def _colours(packed: Array) -> Array | None:
    """0x00RRGGBB. As text it is that integer, or else the float that has the same bits."""
    if packed.dtype == np.float64:
        is_whole = ((packed == np.rint(packed)) & (packed >= 0) & (packed < 2**32)).all()
        packed = packed.astype("<u4" if is_whole else "<f4")
    if packed.itemsize != 4:
        return None
    return np.ascontiguousarray(packed).view(np.uint8).reshape(-1, 4)[:, 2::-1]
