"""The two models of the paper, which differ only in their correspondence and in what they keep."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from facecore.arrays import Array, NamedArrays
from facecore.errors import FaceError
from facecore.landmarks import NOSE_TIP, SCHEMES
from facecore.memo import built_once
from facecore.model.files import Model, builtin_face, packed, refusing_damage, unpacked
from facecore.model.shape import Anchors, Region, ShapeModel
from facecore.scan import Scan
from facecore.training.pca import Quality, mirrored, principal_components, superimposed
from facecore.training.protocol import Example
from facecore.training.subdivision import layout, subdivide_onto
from facecore.training.template_warp import template_part, warp_onto

FEWEST_SCANS = 3
SIZE_SPREAD = 0.002  # the modes hold the size, so the fit has next to none of its own


@dataclass(frozen=True)
class PcaLearner:
    section: str
    landmarks: tuple[str, ...]
    correspond: Callable[[Scan, Array], list[Scan]]  # every stage; the last is in dense correspondence
    reference: Callable[[], tuple[Scan, Anchors]]  # an upright, symmetric face on that mesh
    mirrors: bool
    most_modes: int
    variance: float

    version: ClassVar[int] = 1

    def stages(self, upright: Scan, landmarks: Mapping[str, Array]) -> list[Scan]:
        if missing := [name for name in self.landmarks if name not in landmarks]:
            lack = ", ".join(missing) if len(missing) <= 3 else f"{len(missing)} of them"
            lack = "them all" if len(missing) == len(self.landmarks) else lack
            raise FaceError(f"it needs the {len(self.landmarks)} standard points, and lacks {lack}")
        return self.correspond(upright, np.array([landmarks[name] for name in self.landmarks]))

    def study(self, example: Example) -> NamedArrays:
        vertices = self.stages(example.scan, example.landmarks)[-1].vertices
        return {"name": np.array(example.name), "vertices": vertices.astype(np.float32)}

    def learn(self, studies: Sequence[NamedArrays], face: ShapeModel) -> NamedArrays:
        if len(studies) < FEWEST_SCANS:
            raise FaceError(f"it needs {FEWEST_SCANS} scans with the {len(self.landmarks)} standard points")
        if len({study["vertices"].tobytes() for study in studies}) == 1:
            raise FaceError("its scans are all copies of one")
        (mesh, anchors), shapes = self.reference(), np.array([study["vertices"] for study in studies])
        if self.mirrors:
            shapes = np.concatenate([shapes, mirrored(shapes, mesh.vertices)])
        shapes = superimposed(shapes, mesh.vertices)
        mean = shapes.mean(axis=0)
        offsets = (shapes - mean).reshape(len(shapes), -1)
        components = principal_components(
            offsets / len(mean) ** 0.5,
            np.array([study["name"] for study in studies]),
            copies=1 + self.mirrors,
            most=self.most_modes,
            variance=self.variance,
        )
        shape = ShapeModel(
            mean=mean - anchors.on(mean)[self.landmarks.index(NOSE_TIP)],
            triangles=mesh.triangles,
            identity=(offsets.T @ components.mixture.T.astype(np.float32)).reshape(len(mean), 3, -1),
            expression=np.empty((len(mean), 3, 0)),
            size_spread=SIZE_SPREAD,
            region=np.full(len(mean), Region.FACE, np.uint8),
            landmark_names=self.landmarks,
            landmark_anchors=anchors,
            gestures={},
        )
        return packed(shape) | vars(components.quality)

    def shape(self, model: Model) -> ShapeModel:
        return _shape_in(model, self.section, self.version)

    def quality(self, model: Model) -> Quality:
        with refusing_damage(model.path):
            return Quality.stored_in(model.section(self.section, self.version))


@built_once
def _shape_in(model: Model, section: str, version: int) -> ShapeModel:
    with refusing_damage(model.path):
        return unpacked(model.section(section, version))


def _subdivided_layout() -> tuple[Scan, Anchors]:
    corners = np.arange(len(SCHEMES["26"])).repeat(3).reshape(-1, 3)  # subdivision keeps the first vertices
    return layout(), Anchors(corners, np.full(corners.shape, 1 / 3))


def _template() -> tuple[Scan, Anchors]:
    face, (used, triangles) = builtin_face(), template_part()
    anchors = face.anchors(SCHEMES["12"])
    return Scan(face.mean[used], triangles), Anchors(np.searchsorted(used, anchors.corners), anchors.weights)


MORPHABLE = PcaLearner(
    "morphable", SCHEMES["26"], subdivide_onto, _subdivided_layout, mirrors=True, most_modes=99, variance=1
)
ROBUST_PCA = PcaLearner(
    "robust-pca", SCHEMES["12"], warp_onto, _template, mirrors=False, most_modes=200, variance=0.99
)
