"""The trained face: the user's scans, joined with the built-in face's variety and expressions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from facecore.arrays import Array, NamedArrays
from facecore.geometry.transforms import transform
from facecore.landmarks import NOSE_TIP
from facecore.model.face import FaceFit
from facecore.model.files import TRAINING, TRAINING_VERSION, Model, refusing_damage
from facecore.model.shape import Anchors, Region, ShapeModel
from facecore.training.metric import Metric
from facecore.training.pca import Quality, mirrored, principal_components

MODES = 180
MEAN_PRIOR_SCANS, PRIOR_SCANS = 0.3, 8  # the built-in mean and covariance count as so many scans
LEAST_PRIOR_SHARE = 0.1  # so that no training set, however large, narrows the face to itself


def with_landmarks(face: ShapeModel, places: Mapping[str, Array]) -> ShapeModel:
    """The face with these landmarks anchored at these places on its mean. It keeps its other ones."""
    anchors = {name: face.anchors([name]) for name in face.landmark_names}
    for name, place in places.items():
        near = face.anchor_near(place)
        anchors[name] = replace(near, offsets=place - near.on(face.mean))
    return replace(face, landmark_names=tuple(anchors), landmark_anchors=Anchors.joined(anchors.values()))


def on_mean_face(fit: FaceFit, points: Array) -> Array:
    """Where upright points on a fitted face would lie on the model's mean."""
    estimate, outer = fit.fine.estimate, np.flatnonzero(fit.model.region != Region.HIDDEN)
    fitted, points = (
        fit.model.vertices(estimate.identity, estimate.expression),
        transform(estimate.pose, points),
    )
    nearest = outer[KDTree(fitted[outer]).query(points)[1]]
    return np.asarray(points + (fit.model.mean - fitted)[nearest])


def at_rest(fit: FaceFit, registered: Array) -> Array:
    """A registered scan's offsets from the model's mean, at average size and without its expression."""
    estimate = fit.fine.estimate
    offsets = transform(estimate.pose, registered) - fit.model.vertices(np.zeros(0), estimate.expression)
    return np.asarray(offsets, np.float32)


def join(face: ShapeModel, studies: Sequence[NamedArrays]) -> tuple[ShapeModel, Quality]:
    """Each study has a scan's name and its offsets at rest."""
    scans, metric = len(studies), Metric(face.mean, face.triangles, face.region)
    offsets = metric.without_similarity(np.dstack([study["offsets"] for study in studies]))
    shift = offsets.sum(axis=2) / (scans + MEAN_PRIOR_SCANS)
    offsets -= shift[..., None]
    mirrors = mirrored(offsets.transpose(2, 0, 1), face.mean).transpose(1, 2, 0)
    variety = np.dstack([offsets, mirrors, face.identity])
    components = principal_components(
        metric.flat(variety).T,
        np.array([study["name"] for study in studies]),
        copies=2,
        share=min(scans / (scans + PRIOR_SCANS), 1 - LEAST_PRIOR_SHARE),
        most=MODES,
    )
    identity = variety.reshape(face.mean.size, -1) @ components.mixture.T.astype(np.float32)
    mean = face.mean + shift
    mean -= face.anchors([NOSE_TIP]).at(mean)
    return replace(face, mean=mean, identity=identity.reshape(len(mean), 3, -1)), components.quality


def misses(fit: FaceFit, landmarks: Mapping[str, Array]) -> dict[str, Array]:
    """From a fit's proposals to a person's upright points, in the model's frame."""
    pose, proposed = fit.fine.estimate.pose, fit.places(fit.model.anchors(list(landmarks)))
    return dict(
        zip(landmarks, transform(pose, np.array(list(landmarks.values()))) - transform(pose, proposed))
    )


def with_shifts(face: ShapeModel, shifts: Mapping[str, Array]) -> ShapeModel:
    anchors = face.landmark_anchors
    offsets = anchors.offsets + [shifts.get(name, np.zeros(3)) for name in face.landmark_names]
    return replace(face, landmark_anchors=replace(anchors, offsets=offsets))


def quality_of(model: Model) -> Quality | None:
    """None for a face that was trained on nothing."""
    if TRAINING not in model.sections:
        return None
    with refusing_damage(model.path):
        return Quality.stored_in(model.section(TRAINING, TRAINING_VERSION))
