"""How training brings one annotated scan into dense correspondence, stage by stage."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.geometry.surface import Surface
from facecore.geometry.transforms import transform
from facecore.model.files import Model, builtin_face
from facecore.model.shape import ShapeModel
from facecore.model.warp import register
from facecore.project.analysis import Analysis
from facecore.project.examples import Annotated, annotated, example_of
from facecore.scan import Scan
from facecore.training.consensus import Consensus
from facecore.training.joined import with_landmarks
from facecore.training.learners import MORPHABLE
from facecore.training.parts import Part
from facecore.training.template_warp import template_part

PROBES = 150  # triangles at whose centres a stage's gap is measured


@dataclass(frozen=True, eq=False)
class Stage:
    title: str
    mesh: Scan
    gap_mm: float  # the median distance from the mesh to the scan


@dataclass(frozen=True, eq=False)
class Correspondence:
    """In the frame and unit of the scan's file."""

    landmarks: Mapping[str, Array]  # those that this part of the model uses
    suspects: Mapping[str, str]  # what is wrong with each point that is left out
    stages: list[Stage]
    refusal: str = ""  # why there are no stages


def correspondence_of(analysis: Analysis, part: Part) -> Correspondence | None:
    """None if the scan has no confirmed landmarks. The analysis' model need not have been trained."""
    face = _untrained(analysis.settings.model)
    settings = replace(analysis.settings, model=builtin_face(), init=None)
    as_trained = replace(analysis, settings=settings, appearance=False)
    if (scan := annotated(as_trained)) is None or scan.pose.matrix is None:
        return None
    to_file, upright = np.linalg.inv(scan.pose.matrix), as_trained.subject.upright
    wanted = part.learner.landmarks if part.learner else scan.upright
    points = {name: transform(to_file, place) for name, place in scan.upright.items() if name in wanted}
    suspects = Consensus.of([scan.on_mean], face).strays(scan.on_mean)
    try:
        meshes = _meshes(as_trained, scan.without(suspects), face, part)
    except FaceError as error:
        return Correspondence(points, suspects, [], str(error))
    surface = Surface(upright)
    stages = [Stage(title, mesh.moved(to_file), _gap(mesh, surface)) for title, mesh in meshes]
    return Correspondence(points, suspects, stages)


def _untrained(model: Model) -> ShapeModel:
    """Training starts from the built-in face, with the landmarks where its annotators put them."""
    if len(model.mean) != len(builtin_face().mean):
        return builtin_face()
    anchors = model.landmark_anchors
    return replace(builtin_face(), landmark_names=model.landmark_names, landmark_anchors=anchors)


def _meshes(analysis: Analysis, scan: Annotated, face: ShapeModel, part: Part) -> list[tuple[str, Scan]]:
    if part.learner:
        meshes = part.learner.stages(analysis.subject.upright, scan.upright)
    elif not scan.upright:
        raise FaceError("all its points are suspect")
    else:
        unknown = {name: place for name, place in scan.on_mean.items() if name not in face.landmark_names}
        _, fit = example_of(analysis, scan, with_landmarks(face, unknown))
        used, triangles = template_part()
        meshes = [Scan(vertices[used], triangles) for vertices in register(fit).stages]
    if part.learner is MORPHABLE:
        first, then = ["The coarse mesh"], "Subdivision"
    elif part.learner:
        first, then = ["The template, placed", "Bent to the landmarks"], "Warp"
    else:
        first, then = ["The fitted face"], "Warp"
    count = len(meshes) - len(first)
    return list(zip([*first, *(f"{then} {n + 1} of {count}" for n in range(count))], meshes))


def _gap(mesh: Scan, scan: Surface) -> float:
    centres = mesh.vertices[mesh.triangles[:: len(mesh.triangles) // PROBES + 1]].mean(axis=1)
    return float(np.median(np.linalg.norm(scan.closest(centres) - centres, axis=1)))
