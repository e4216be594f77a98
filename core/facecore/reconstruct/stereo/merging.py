"""From disparities to one cloud."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.geometry.cloud import Cloud
from facecore.geometry.meshing import pieces_of
from facecore.geometry.normals import unit_vectors
from facecore.geometry.voxels import Voxels
from facecore.io.views import Camera
from facecore.reconstruct.stereo.matching import Pair

STRIDE = 2  # neighbouring pixels share most of their window, so every other one says enough
LEAST_FACING = 0.3  # a cosine; what a pair sees more slantwise is mostly the smear across an outline
CLEARANCE = 1.0  # pixels of disparity by which a point must stand before a surface to contradict it
OUTLINE, LEAST_INSIDE = 6.0, 0.6  # within this many pixels of a match, this share must be matched too
FEWEST_POINTS = 100
RIVAL = 0.2  # of the likeliest subject's score; a thing that scores this much is kept too
CENTRAL = 0.35  # of half the picture: how near to its middle the subject is expected
NO_MATCH = "the pictures do not match each other: the cameras are wrong, or the subject has no texture"


@dataclass(frozen=True, eq=False)
class Merged:
    """In the cameras' frame and unit."""

    cloud: Cloud
    colours: Array  # (n, 3) uint8
    weights: Array  # how well the pictures pin each point down
    spacing: float


def merge(pairs: Sequence[Pair], spacing_pixels: float) -> Merged:
    """The pairs' points, averaged within small cubes, without those that other pairs see through."""
    points, normals, colours, weights, pixels = map(np.concatenate, zip(*map(_triangulated, pairs)))
    if len(points) < FEWEST_POINTS:
        raise FaceError(NO_MATCH)
    spacing = spacing_pixels * float(np.median(pixels))
    cubes = Voxels(points, spacing)
    totals, mean = np.bincount(cubes.of_point, weights), partial(cubes.weighted_means, weights=weights)
    cloud = Cloud(mean(points), unit_vectors(mean(normals)))
    solid = sum(_seen_through(cloud, pair) for pair in pairs) < totals
    return Merged(cloud[solid], mean(colours)[solid].round().astype(np.uint8), totals[solid], spacing)


def subject_of(scene: Merged, cameras: Sequence[Camera]) -> Array:
    """The points of the connected thing that is nearest and most fills the middle of the pictures."""
    points = scene.cloud.points
    cubes = Voxels(points, scene.spacing * 1.5)
    cube, side = np.nonzero(cubes.neighbours >= 0)
    pieces = pieces_of(len(cubes.means), cube, cubes.neighbours[cube, side])[cubes.of_point]
    off_centre = [
        (1 - unit_vectors(points - camera.centre) @ camera.gaze) / (CENTRAL * camera.half_field) ** 2
        for camera in cameras
    ]
    distances = np.mean([np.linalg.norm(points - camera.centre, axis=1) for camera in cameras], axis=0)
    scores = np.bincount(pieces, scene.weights * np.exp(-2 * np.mean(off_centre, axis=0)) / distances**2)
    return np.asarray(points[scores[pieces] >= RIVAL * scores.max()])


def _seen_through(cloud: Cloud, pair: Pair) -> Array:
    """For each point, the weight of the pair's view of a surface which that point would have hidden."""
    frame = pair.frame
    column, row, disparity = ((frame.rig.sightings(cloud.points) - frame.low) * frame.focal).T
    pixel = np.ravel_multi_index(np.rint([row, column]).astype(int), pair.disparity.shape, mode="clip")
    facing = (cloud.normals @ frame.rig.rotation[2]).clip(max=0)
    hidden = disparity > pair.disparity.take(pixel) + CLEARANCE
    return np.asarray(2 * hidden * _weight(facing, pair.correlation.take(pixel)))  # as of two samples


def _weight(facing: Array, correlation: Array) -> Array:
    return np.asarray(facing**2 / (1.05 - correlation))


def _triangulated(pair: Pair) -> tuple[Array, Array, Array, Array, Array]:
    """Points with their normals, colours and weights, and the width of a pixel at each."""
    frame, every = pair.frame, np.s_[::STRIDE, ::STRIDE]
    down, across = np.gradient(pair.disparity[every], STRIDE)
    known = np.isfinite(pair.disparity[every] + down + across)
    rows, columns = np.nonzero(known)
    places = np.column_stack([columns * STRIDE, rows * STRIDE, pair.disparity[every][known]])
    sightings = frame.low + places / frame.focal
    (x, y, disparity), dx, dy = sightings.T, across[known], down[known]
    # Disparity is linear on a plane, with the plane's normal as its coefficients.
    normals = -unit_vectors(np.column_stack([dx, dy, disparity - dx * x - dy * y]) @ frame.rig.rotation)
    points = frame.rig.points(sightings)
    cameras = frame.rig.left, frame.rig.right
    facing = np.minimum(*(np.einsum("ij,ij->i", normals, unit_vectors(c.centre - points)) for c in cameras))
    good = known.astype(np.float32)
    good[known] = facing > LEAST_FACING
    # Next to an outline, the window matches the outline and not the skin.
    inside = cv2.GaussianBlur(good, (0, 0), OUTLINE / STRIDE)[known]
    weights = inside**6 * _weight(facing, pair.correlation[every][known])
    pixels = frame.rig.baseline / disparity / frame.focal
    kept = (facing > LEAST_FACING) & (inside > LEAST_INSIDE)
    return points[kept], normals[kept], pair.left[every][known][kept], weights[kept], pixels[kept]
