"""Model files, and the built-in face.

To keep the built-in face small, its modes are stored on control points, with a sparse matrix that takes them
to the vertices. Trained models have no such matrix.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy import sparse

from facecore.arrays import Array, NamedArrays, frozen
from facecore.errors import BadFileError, FaceError
from facecore.io.sections import read_sections, write_sections
from facecore.memo import built_once
from facecore.model.shape import Anchors, ShapeModel

SHAPE_VERSION = 1
TRAINING, TRAINING_VERSION = "training", 1  # the section that tells what the face was trained on
BUILTIN_PATH = Path(__file__).with_name("builtin_face.npz")


@dataclass(frozen=True, eq=False)
class Model(ShapeModel):
    """A model file: the face that serves poses, landmarks and `fused`, and what other methods learned."""

    sections: Mapping[str, NamedArrays] = field(default_factory=dict)
    path: Path = BUILTIN_PATH

    @classmethod
    def of(cls, sections: Mapping[str, NamedArrays], path: Path) -> "Model":
        with refusing_damage(path):
            _check_version(path, sections["shape"], SHAPE_VERSION)
            others = {name: section for name, section in sections.items() if name != "shape"}
            return cls(**vars(unpacked(sections["shape"])), sections=others, path=path)

    @property
    def trained_on(self) -> dict[str, str]:
        """The hash of each training scan's file, by its name."""
        if TRAINING not in self.sections:
            return {}
        with refusing_damage(self.path):
            stored = self.section(TRAINING, TRAINING_VERSION)
            return dict(zip(stored["names"].tolist(), stored["contents"].tolist()))

    def section(self, name: str, version: int) -> NamedArrays:
        if name not in self.sections and self.path == BUILTIN_PATH:
            raise FaceError("this method needs a trained model: make one with `faceviewer train`")
        if name not in self.sections:
            raise BadFileError(self.path, f"has no {name} section: retrain it with `faceviewer train`")
        with refusing_damage(self.path):
            _check_version(self.path, self.sections[name], version)
        return self.sections[name]

    def _arrays(self) -> list[Array]:
        learned = (array for section in self.sections.values() for array in section.values())
        return [*super()._arrays(), *learned]


@built_once
def builtin_face() -> Model:
    """The model that needs no training, made from MakeHuman's CC0 assets."""
    return read_model(BUILTIN_PATH)


def read_model(path: str | Path) -> Model:
    return Model.of(read_sections(Path(path)), Path(path))


def write_model(path: Path, model: Model) -> None:
    check_model_replaceable(path)
    write_sections(path, {"shape": shape_section(model), **model.sections})


def shape_section(face: ShapeModel) -> NamedArrays:
    return packed(face) | {"version": np.array(SHAPE_VERSION)}


def check_model_replaceable(path: Path) -> None:
    """A model replaces only a model, whole or damaged: never a scan or someone's landmarks."""
    if path.is_dir():
        raise BadFileError(path, "is a folder")
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if b"shape/" not in file.read(64):  # a zip file starts with the name of its first member
                raise BadFileError(path, "is not a model, and would be overwritten")


def packed(shape: ShapeModel) -> dict[str, Array]:
    return {
        "mean": shape.mean.astype(np.float32),
        "identity": shape.identity.astype(np.float16),
        "expression": shape.expression.astype(np.float16),
        "triangles": shape.triangles,
        "size_spread": np.array(shape.size_spread),
        "region": shape.region,
        "landmark_names": np.array(shape.landmark_names, str),
        "landmark_corners": shape.landmark_anchors.corners,
        "landmark_weights": shape.landmark_anchors.weights,
        "landmark_offsets": shape.landmark_anchors.offsets,
        "gesture_names": np.array(list(shape.gestures), str),
        "gestures": np.array(list(shape.gestures.values())),
    }


def unpacked(stored: NamedArrays) -> ShapeModel:
    refine = sparse.eye_array(len(stored["mean"]), dtype=np.float32, format="csr")
    if "refine_data" in stored:
        refine = sparse.csr_array((stored["refine_data"], stored["refine_indices"], stored["refine_indptr"]))
        refine.check_format(full_check=True)

    def refined(name: str) -> Array:
        controls = stored[name].astype(np.float32)
        flat = controls.reshape(len(controls), controls[0].size)
        return frozen((refine @ flat).reshape(refine.shape[0], *controls.shape[1:]))

    if max(stored["triangles"].max(), stored["landmark_corners"].max()) >= refine.shape[0]:
        raise ValueError("a vertex does not exist")
    return ShapeModel(
        mean=frozen(refined("mean").astype(np.float64)),
        triangles=frozen(stored["triangles"]),
        identity=refined("identity"),
        expression=refined("expression"),
        size_spread=float(stored["size_spread"]),
        region=frozen(stored["region"]),
        landmark_names=tuple(stored["landmark_names"].tolist()),
        landmark_anchors=Anchors(
            stored["landmark_corners"],
            stored["landmark_weights"],
            stored.get("landmark_offsets", np.zeros(3)),
        ),
        gestures=dict(zip(stored["gesture_names"].tolist(), stored["gestures"])),
    )


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise BadFileError(path, "is not a faceviewer model, or is damaged") from error


def _check_version(path: Path, section: NamedArrays, known: int) -> None:
    if section["version"] > known:
        raise BadFileError(path, "was written by a later version of faceviewer: upgrade to open it")
