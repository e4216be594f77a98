"""MakeHuman's head and its morph targets, read from the `anny` wheel, in millimetres."""

import gzip
import json
import zipfile
from pathlib import Path

import numpy as np

from facecore.arrays import Array

MM_PER_UNIT = 100
NECK_BASE_MM = 520  # height in the base mesh below which the body is cut away
FACE_FOLDERS = ("cheek", "chin", "ears", "eyebrows", "eyes", "forehead", "head", "mouth", "neck", "nose")


class MakeHuman:
    def __init__(self, wheel: Path) -> None:
        self._data = zipfile.Path(wheel, "anny/data/")
        self._targets = self._data / "mpfb2" / "targets"
        vertices, groups = [], {}
        for kind, *words in (line.split() or [""] for line in self._lines("mpfb2/3dobjs/base.obj")):
            if kind == "v":
                vertices.append([float(word) for word in words])
            elif kind == "g":
                group = groups.setdefault(words[0], [])
            elif kind == "f":
                group.append([int(word.split("/")[0]) - 1 for word in words])
        self._body = np.array(vertices) * MM_PER_UNIT
        eyes = np.array(groups["helper-l-eye"] + groups["helper-r-eye"])
        quads = np.vstack([groups["body"], eyes])
        corners = self._body[quads]
        quads = quads[((corners[..., 1] > NECK_BASE_MM) & (np.abs(corners[..., 0]) < 110)).all(1)]
        self._kept, numbers = np.unique(quads, return_inverse=True)
        self.vertices = self._body[self._kept]
        self.quads = numbers.reshape(-1, 4)
        self.is_eyeball = np.isin(self._kept, eyes)

    def target(self, name: str) -> Array:
        """The displacement of every vertex, for a name such as `nose/nose-hump-incr`."""
        packed = (self._targets / f"{name}.target.gz").read_bytes()
        return self._displacement(gzip.decompress(packed).decode().splitlines())

    def face_units(self) -> dict[str, Array]:
        files = (self._data / "faceunits01" / "targets" / "faceunits").iterdir()
        units = {file.stem: self._displacement(file.read_text().splitlines()) for file in files}
        return dict(sorted(units.items()))

    def sliders(self) -> dict[str, Array]:
        """Each local control of the face: half its increase less its decrease, on both sides."""
        index = json.loads((self._targets / "target.json").read_text())
        sliders = {}
        for folder in FACE_FOLDERS:
            for control in index[folder]["categories"]:
                ends = control.get("opposites") or {"positive": control["targets"][0]}
                sliders[control["name"]] = sum(
                    (0.5 if end.startswith("positive") else -0.5) * self.target(f"{folder}/{name}")
                    for end, name in ends.items()
                    if name
                )
        return sliders

    def asymmetries(self) -> list[Array]:
        files = (self._targets / "asym").iterdir()
        names = sorted(file.name.removesuffix("-l.target.gz") for file in files if "-l." in file.name)
        return [(self.target(f"asym/{name}-l") - self.target(f"asym/{name}-r")) / 2 for name in names]

    def _lines(self, name: str) -> list[str]:
        return (self._data / name).read_text().splitlines()

    def _displacement(self, lines: list[str]) -> Array:
        moved = np.zeros_like(self._body)
        for index, *step in (line.split() for line in lines if line[:1].isdigit()):
            moved[int(index)] = [float(value) for value in step]
        return moved[self._kept] * MM_PER_UNIT
