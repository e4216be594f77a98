"""Model files, and the built-in face.

To keep a file small, modes are stored on control points, with a sparse matrix that takes them to the
vertices.
"""

from pathlib import Path

import numpy as np
from scipy import sparse

from facecore.arrays import Array, NamedArrays, frozen
from facecore.errors import BadFileError
from facecore.io.sections import read_sections
from facecore.memo import built_once
from facecore.model.shape import Anchors, ShapeModel

SHAPE_VERSION = 1
BUILTIN_PATH = Path(__file__).with_name("builtin_face.npz")


@built_once
def builtin_face() -> ShapeModel:
    """The model that needs no training, made from MakeHuman's CC0 assets."""
    return read_model(BUILTIN_PATH)


def read_model(path: str | Path) -> ShapeModel:
    sections = read_sections(Path(path))
    try:
        if sections["shape"]["version"] > SHAPE_VERSION:
            raise BadFileError(path, "was written by a later version of faceviewer: upgrade to open it")
        return _shape_model(sections["shape"])
    except (KeyError, TypeError, ValueError) as error:
        raise BadFileError(path, "is not a faceviewer model, or is damaged") from error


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
