"""The face that shape from shading starts from."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.geometry.normals import vertex_normals
from facecore.geometry.triangles import renumbered
from facecore.memo import built_once
from facecore.model.face import FaceFit
from facecore.model.shape import ShapeModel
from facecore.reconstruct.portrait.albedo import AlbedoModel
from facecore.reconstruct.portrait.light import from_log_opponents
from facecore.reconstruct.portrait.mask import mask_of
from facecore.reconstruct.portrait.skin_colours import colours_at
from facecore.scan import Scan

ON_FACE_MM = 5.0
WAVES, SPAN_MM, STRETCH_MM = 7, 200.0, 1.5


@dataclass(frozen=True, eq=False)
class Reference:
    """Before its shading is read, it is stretched in x and y so that its features lie on the photograph's."""

    face: ShapeModel  # it carries the landmarks, and its modes are the `stretches`
    vertices: Array
    triangles: Array
    albedo: Array  # (n, 3) linear
    doubt: Array  # (n,) as in `AlbedoModel`


@built_once
def average_face(model: ShapeModel, albedo: AlbedoModel) -> Reference:
    mask, colours = mask_of(model), from_log_opponents(albedo.mean)
    return Reference(
        _flat_model(model, model.mean), mask.hemmed(mask.mean), mask.triangles, colours, albedo.doubt
    )


def scanned_face(upright: Scan, fit: FaceFit, albedo: AlbedoModel) -> Reference:
    """The face of a scan, as far as `fit` says that it reaches. Without colours it gets the average ones."""
    if upright.is_cloud:
        raise FaceError("is a cloud of points, but the reference face must be a mesh")
    model, estimate, kept = fit.model, fit.fine.estimate, mask_of(fit.model).kept
    fitted, scan = model.vertices(estimate.identity, estimate.expression), upright.moved(estimate.pose)
    gaps, nearest = KDTree(fitted[kept]).query(scan.vertices, distance_upper_bound=ON_FACE_MM)
    used, triangles = renumbered(scan.triangles[np.isfinite(gaps)[scan.triangles].all(axis=1)])
    vertices, under = scan.vertices[used], np.asarray(nearest)[used]
    if np.sum(vertex_normals(vertices, triangles)[:, 2]) < 0:
        triangles = triangles[:, ::-1].copy()
    try:
        own = colours_at(scan, vertices)
        colours = np.where(np.isfinite(own), own, albedo.mean[under])
    except FaceError:
        colours = albedo.mean[under]
    return Reference(
        _flat_model(model, fitted), vertices, triangles, from_log_opponents(colours), albedo.doubt[under]
    )


def stretches(places: Array) -> Array:
    """(n, 3, k) smooth modes that leave depth alone."""
    waves = np.arange(WAVES)
    across, down = (np.cos(np.pi * np.outer(places[:, axis] / SPAN_MM + 0.5, waves)) for axis in (0, 1))
    sizes = STRETCH_MM / (1 + (waves[:, None] ** 2 + waves**2) / 6)
    fields = (across[:, :, None] * down[:, None] * sizes).reshape(len(places), 1, -1)
    return np.kron(np.eye(3, 2, dtype=np.float32), fields.astype(np.float32))


def _flat_model(model: ShapeModel, vertices: Array) -> ShapeModel:
    return replace(model, mean=vertices, identity=stretches(vertices), expression=model.expression[..., :0])
