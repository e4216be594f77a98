"""Model files, and the built-in face.

To keep a file small, modes are stored on control points, with a sparse matrix that takes them to the
vertices.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import sparse

from facecore.arrays import Array, NamedArrays, frozen
from facecore.errors import BadFileError, FaceError
from facecore.io.sections import read_sections
from facecore.memo import built_once
from facecore.model.shape import Anchors, ShapeModel

SHAPE_VERSION = 1
BUILTIN_PATH = Path(__file__).with_name("builtin_face.npz")


@dataclass(frozen=True, eq=False)
class Model(ShapeModel):
    """A model file: the face that serves poses, landmarks and `fused`, and what other methods learned."""

    sections: Mapping[str, NamedArrays] = field(default_factory=dict)
    path: Path = BUILTIN_PATH

    def section(self, name: str, version: int) -> NamedArrays:
        if name not in self.sections and self.path == BUILTIN_PATH:
            raise FaceError("this method needs a trained model: make one with `faceviewer train`")
        if name not in self.sections:
            raise BadFileError(self.path, f"has no {name} section: retrain it with `faceviewer train`")
        _check_version(self.path, self.sections[name], version)
        return self.sections[name]

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(super().fingerprint.encode())
        for section in self.sections.values():
            for array in section.values():
                digest.update(array.tobytes())
        return digest.hexdigest()


@built_once
def builtin_face() -> Model:
    """The model that needs no training, made from MakeHuman's CC0 assets."""
    return read_model(BUILTIN_PATH)


def read_model(path: str | Path) -> Model:
    sections = read_sections(Path(path))
    try:
        _check_version(Path(path), sections["shape"], SHAPE_VERSION)
        return Model(**vars(_shape_model(sections.pop("shape"))), sections=sections, path=Path(path))
    except (KeyError, TypeError, ValueError) as error:
        raise BadFileError(path, "is not a faceviewer model, or is damaged") from error


def _check_version(path: Path, section: NamedArrays, known: int) -> None:
    if section["version"] > known:
        raise BadFileError(path, "was written by a later version of faceviewer: upgrade to open it")


def _shape_model(stored: NamedArrays) -> ShapeModel:
    refine = sparse.csr_array((stored["refine_data"], stored["refine_indices"], stored["refine_indptr"]))
    refine.check_format(full_check=True)

    def refined(name: str) -> Array:
        controls = stored[name].astype(np.float32)
        return frozen((refine @ controls.reshape(len(controls), -1)).reshape(-1, *controls.shape[1:]))

    return ShapeModel(
        mean=frozen(refined("mean").astype(np.float64)),
        triangles=frozen(stored["triangles"]),
        identity=refined("identity"),
        expression=refined("expression"),
        size_spread=float(stored["size_spread"]),
        region=frozen(stored["region"]),
        landmark_names=tuple(stored["landmark_names"].tolist()),
        landmark_anchors=Anchors(stored["landmark_corners"], stored["landmark_weights"]),
        gestures=dict(zip(stored["gesture_names"].tolist(), stored["gestures"])),
    )
