"""The values of a PLY file's elements, from text or from bytes."""

from dataclasses import dataclass, field

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.causes import check_promise, cut_off
from facecore.io.lines import Lines
from facecore.io.ply_header import Element, Header
from facecore.io.ragged import Ragged, spans


@dataclass(frozen=True)
class Columns:
    """One element's values, by property name."""

    scalars: dict[str, Array] = field(default_factory=dict)
    lists: dict[str, Ragged] = field(default_factory=dict)

    def table(self, *names: str) -> Array | None:
        """The named scalars side by side, if all are there."""
        if not self.scalars.keys() >= set(names):
            return None
        return np.column_stack([self.scalars[name] for name in names])


def read_text_body(data: bytes, header: Header) -> dict[str, Columns]:
    lines = Lines.of(data, header.size)
    check_promise(sum(element.count for element in header.elements), len(lines), "rows")
    body = {}
    for element in header.elements:
        body[element.name] = _text_columns(lines[: element.count], element)
        lines = lines[element.count :]
    return body


def _text_columns(lines: Lines, element: Element) -> Columns:
    rows = lines.numbers()
    fault = f"does not match the header's description of a {element.name}"
    columns, cursor, ends = Columns(), rows.starts, rows.starts + rows.sizes
    for each in element.properties:
        lines.require(cursor < ends, fault)
        values, cursor = rows.values[cursor], cursor + 1
        if each.count_kind is None:
            columns.scalars[each.name] = values
        else:
            lines.require((values >= 0) & (cursor + values <= ends), fault)
            sizes = values.astype(np.intp)
            columns.lists[each.name] = Ragged(rows.values[spans(cursor, sizes)], sizes)
            cursor = cursor + sizes
    lines.require(cursor == ends, fault)
    return columns


def read_binary_body(data: bytes, header: Header) -> dict[str, Columns]:
    body, offset = {}, header.size
    for element in header.elements:
        found = _even_columns(data, offset, element) or _uneven_columns(data, offset, element)
        body[element.name], offset = found
    if data[offset:].strip(b"\0 \r\n"):
        raise FaceError(f"holds {len(data) - offset:,} bytes more than its header declares")
    return body


def _even_columns(data: bytes, offset: int, element: Element) -> tuple[Columns, int] | None:
    """The usual, fast case: every row is laid out like the first, so that NumPy can view them in place."""
    layout, row_size = [], 0
    for each in element.properties:
        length = 1
        count_at = offset + row_size
        if each.count_kind is not None:
            row_size += each.count_kind.itemsize
            if offset + row_size > len(data):
                return None
            length = int(np.frombuffer(data, each.count_kind, 1, count_at)[0])
        layout.append((each, count_at, offset + row_size, length))
        row_size += length * each.kind.itemsize
        if length < 0 or offset + element.count * row_size > len(data):
            return None
    columns = Columns()
    for each, count_at, values_at, length in layout:
        shape, strides = (element.count, length), (row_size, each.kind.itemsize)
        values = np.ndarray(shape, each.kind, data, values_at, strides)
        if each.count_kind is None:
            columns.scalars[each.name] = values[:, 0]
        elif (np.ndarray(element.count, each.count_kind, data, count_at, (row_size,)) == length).all():
            columns.lists[each.name] = Ragged(values.ravel(), np.full(element.count, length))
        else:
            return None
    return columns, offset + element.count * row_size


def _uneven_columns(data: bytes, offset: int, element: Element) -> tuple[Columns, int]:
    from facecore.io.byte_loops import find_rows

    widths = [
        (0 if p.count_kind is None else p.count_kind.itemsize, p.kind.itemsize) for p in element.properties
    ]
    big_endian = any(p.count_kind is not None and p.count_kind.str[0] == ">" for p in element.properties)
    cursor = np.empty(element.count, np.int64)
    end = find_rows(np.frombuffer(data, np.uint8), offset, np.array(widths), big_endian, cursor)
    if end > len(data):
        raise cut_off(f"it ends within its {element.count:,} {element.name} rows")

    def values_at(positions: Array, kind: np.dtype) -> Array:
        return np.ndarray(len(data) - kind.itemsize + 1, kind, data, strides=(1,))[positions]

    columns = Columns()
    for each in element.properties:
        if each.count_kind is None:
            columns.scalars[each.name] = values_at(cursor, each.kind)
            cursor += each.kind.itemsize
        else:
            sizes = values_at(cursor, each.count_kind).astype(np.intp)
            cursor += each.count_kind.itemsize
            columns.lists[each.name] = Ragged(
                values_at(spans(cursor, sizes, each.kind.itemsize), each.kind), sizes
            )
            cursor += sizes * each.kind.itemsize
    return columns, end
