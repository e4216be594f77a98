"""The JSON and the arrays inside a binary glTF 2.0 file."""

import json
import struct
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.causes import check_size, cut_off

Json: TypeAlias = dict[str, Any]

MAX_JSON_BYTES = 100_000_000
_HEADER = struct.Struct("<4sIII4s")  # signature, version, file size, then the first chunk's size and type
_CHUNK_HEADER_SIZE = 8
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}


@dataclass(frozen=True, eq=False)
class Glb:
    tree: Json
    path: Path
    binary_span: slice

    @classmethod
    def open(cls, path: Path) -> Self:
        with path.open("rb") as file:
            data = file.read(_HEADER.size)
        if not data.startswith(b"glTF"):
            raise FaceError("is not a GLB file: it does not begin with 'glTF'")
        if len(data) < _HEADER.size:
            raise cut_off("it ends within its header")
        _, version, size, json_size, _ = _HEADER.unpack_from(data)
        if version != 2:
            raise FaceError(f"is glTF version {version}, but only version 2 is supported")
        if (held := path.stat().st_size) < size:
            raise cut_off(f"its header promises {size:,} bytes, but it holds {held:,}")
        check_size(min(json_size, size), MAX_JSON_BYTES, "its description of the scene takes")
        json_end = _HEADER.size + json_size
        try:
            with path.open("rb") as file:
                tree = json.loads(file.read(min(json_end, size))[_HEADER.size :])
        except ValueError as error:
            raise FaceError("its description of the scene is not valid JSON") from error
        return cls(tree, path, slice(json_end + _CHUNK_HEADER_SIZE, size))

    @cached_property
    def binary(self) -> memoryview:
        """Read only when it is needed, and so after the counts are checked."""
        return memoryview(self.path.read_bytes())[self.binary_span]

    def view(self, index: int) -> memoryview:
        view = self.tree["bufferViews"][index]
        if view["buffer"] != 0 or "uri" in self.tree["buffers"][0]:
            raise FaceError("keeps its data outside itself: export it as one self-contained GLB")
        start = view.get("byteOffset", 0)
        return self.binary[start : start + view["byteLength"]]

    def array(self, index: int) -> Array:
        """An accessor's values as (count, width). Normalised integers become fractions."""
        accessor = self.tree["accessors"][index]
        count, width = accessor["count"], _WIDTHS[accessor["type"]]
        kind = np.dtype(_COMPONENTS[accessor["componentType"]])
        if "bufferView" in accessor:
            values = self._stored(accessor, count, width, kind)
        elif "sparse" in accessor and count <= len(self.binary):
            values = np.zeros((count, width), kind)
        else:
            raise FaceError("one of its arrays has no data")
        if sparse := accessor.get("sparse"):
            index_kind = np.dtype(_COMPONENTS[sparse["indices"]["componentType"]])
            changed = self._stored(sparse["indices"], sparse["count"], 1, index_kind)[:, 0]
            values = values.copy()
            values[changed] = self._stored(sparse["values"], sparse["count"], width, kind)
        if accessor.get("normalized") and kind.kind != "f":
            values = np.maximum(values / np.iinfo(kind).max, -1)
        return values

    def _stored(self, place: Json, count: int, width: int, kind: np.dtype) -> Array:
        data, start = self.view(place["bufferView"]), place.get("byteOffset", 0)
        row_size = width * kind.itemsize
        stride = self.tree["bufferViews"][place["bufferView"]].get("byteStride") or row_size
        if stride < row_size or start + (count - 1) * stride + row_size > len(data):
            raise FaceError(f"one of its arrays promises {count:,} rows, which is more than it holds")
        return np.ndarray((count, width), kind, data, start, (stride, kind.itemsize))
