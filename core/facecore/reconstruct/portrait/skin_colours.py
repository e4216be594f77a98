"""Reading the skin's colour off a scan."""

import numpy as np
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.geometry.sampling import scatter, triangle_areas
from facecore.reconstruct.portrait.light import linear, log_opponents
from facecore.scan import Scan

SAMPLE_MM2, SAMPLES, REACH_MM = 1.0, 8, 4.0
PLAIN = 0.01  # scanners without a camera often fill in one colour throughout


def colours_at(scan: Scan, places: Array) -> Array:
    """Log opponent colours of a scan in mm, averaged about each place; NaN where it has no surface."""
    points, colours = _coloured_samples(scan, places)
    gaps, nearest = KDTree(points, balanced_tree=False).query(places, SAMPLES, distance_upper_bound=REACH_MM)
    found = np.isfinite(gaps)[..., None]
    with np.errstate(invalid="ignore"):
        light = np.sum(linear(colours[np.asarray(nearest) % len(points)]) * found, axis=1) / found.sum(axis=1)
    skin = log_opponents(light)
    if not found.any() or np.nanstd(skin[:, 0]) < PLAIN:
        raise FaceError("has no colours on its face")
    return skin


def _coloured_samples(scan: Scan, places: Array) -> tuple[Array, Array]:
    if scan.is_cloud and scan.colours is not None:
        return scan.vertices, scan.colours
    near = (np.abs(scan.vertices - places.mean(axis=0)) < np.ptp(places, axis=0)).all(axis=1)
    areas = triangle_areas(scan.vertices, scan.triangles) * near[scan.triangles].all(axis=1)
    owners, weights = scatter(np.diff((np.cumsum(areas) / SAMPLE_MM2).astype(int), prepend=0))

    def mixed(at_corners: Array) -> Array:
        return np.asarray(np.einsum("nc,nck->nk", weights, at_corners))

    corners = scan.triangles[owners]
    if scan.texture is not None:
        image, (u, v) = scan.texture.image, (mixed(scan.texture.uv[owners]) % 1).T
        rows, columns = ((1 - v) * (image.shape[0] - 1)).round(), (u * (image.shape[1] - 1)).round()
        return mixed(scan.vertices[corners]), image[rows.astype(int), columns.astype(int)]
    if scan.colours is not None:
        return mixed(scan.vertices[corners]), mixed(scan.colours[corners])
    raise FaceError("has no colours")
