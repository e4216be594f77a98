"""Tensor voting (Medioni, Lee and Tang): how surely each point of a cloud lies on a smooth surface."""

import numpy as np

from facecore.arrays import Array, kernel
from facecore.geometry.voxels import Voxels

REACH = 1.6  # in scales; no vote goes farther
VOTER_SPACING = 0.55  # in scales; the points of each such cube vote as one
STIFFNESS = 1.0  # how much a vote fades with the curvature of its arc
LOPSIDED = 0.35  # in scales; a point this far to one side of its voters keeps 1/e of its saliency
BLOCK = 8192  # tensors at a time, so that they stay in the processor's cache


def surface_saliency(points: Array, scale: float) -> Array:
    """For each point: about 1 on a typical part of the surface, and near 0 away from any.

    `scale` is the distance over which votes fade, a few times the spacing of the points. Ball votes
    give each voter a normal, and then stick votes go to all the points.
    """
    cubes = Voxels(points, VOTER_SPACING * scale)
    voters, normals = (cubes.means - points[0]) / scale, np.zeros_like(cubes.means)
    strengths, axes = np.linalg.eigh(_votes(voters, voters, normals, cubes.counts)[0])
    normals, masses = axes[:, :, 2], cubes.counts * (strengths[:, 2] - strengths[:, 1])
    tensors, polarity = _votes((points - points[0]) / scale, voters, normals, masses)
    blocks = (slice(first, first + BLOCK) for first in range(0, len(points), BLOCK))
    saliency = np.concatenate([_stickness(tensors[block], polarity[block]) for block in blocks])
    # A mean weighted by saliency, which outliers hardly move.
    typical = saliency @ saliency / saliency.sum() if saliency.any() else 1
    return np.asarray(saliency / typical)


def _stickness(tensors: Array, polarity: Array) -> Array:
    """λ₁ − λ₂ of the second-order tensor, less where the first-order one says that the surface is aside."""
    trace = np.einsum("nii->n", tensors).clip(1e-30)
    shapes = tensors / trace[:, None, None] - np.eye(3) / 3
    # The closed form for eigenvalues is many times as quick as LAPACK on so many small matrices.
    spread = np.sqrt(np.einsum("nij,nij->n", shapes, shapes) / 6).clip(1e-9)
    determinant = np.einsum("ni,ni->n", shapes[:, 0], np.cross(shapes[:, 1], shapes[:, 2]))
    angle = np.arccos(np.clip(determinant / (2 * spread**3), -1, 1)) / 3
    gap = 2 * np.sqrt(3) * spread * np.sin(np.pi / 3 - angle)
    aside = np.einsum("ni,nij,nj->n", polarity, tensors, polarity) / trace
    return np.asarray(trace * gap * np.exp(-aside / LOPSIDED**2))


def _votes(places: Array, voters: Array, normals: Array, masses: Array) -> tuple[Array, Array]:
    """The second-order tensor at each place, and the first-order one: the mean offset of its voters."""
    cubes = Voxels(np.vstack([voters, places]), REACH)
    of_voter, of_place = np.split(cubes.of_point, [len(voters)])
    bounds = np.append(0, np.cumsum(np.bincount(of_voter, minlength=len(cubes.means))))
    rows = np.column_stack([voters, normals, masses])[np.argsort(of_voter, kind="stable")]
    return _collect(places, of_place, cubes.neighbours, bounds, rows)


@kernel
def _collect(
    places: Array, cube_of: Array, touching: Array, bounds: Array, voters: Array
) -> tuple[Array, Array]:
    """A voter is a row of position, normal and mass. One whose normal is zero casts ball votes."""
    tensors, polarity = np.empty((len(places), 3, 3)), np.empty((len(places), 3))
    for i in range(len(places)):
        px, py, pz = places[i, 0], places[i, 1], places[i, 2]
        ball = xx = xy = xz = yy = yz = zz = ox = oy = oz = 0.0
        total = 1e-30
        for cube in touching[cube_of[i]]:
            if cube < 0:
                break
            for j in range(np.uint64(bounds[cube]), np.uint64(bounds[cube + 1])):
                x, y, z = voters[j, 0] - px, voters[j, 1] - py, voters[j, 2] - pz
                squared = x * x + y * y + z * z
                if not (VOTER_SPACING / 2) ** 2 < squared < REACH**2:  # nothing vouches for itself
                    continue
                u, v, w = voters[j, 3], voters[j, 4], voters[j, 5]
                weight = voters[j, 6] * (1 - squared / REACH**2) ** 2
                total, ox, oy, oz = total + weight, ox + weight * x, oy + weight * y, oz + weight * z
                if u == 0 and v == 0 and w == 0:  # any normal that is square to the offset
                    ball, weight, u, v, w = ball + weight, -weight / squared, x, y, z
                else:  # the normal of the circle that touches the voter's plane and passes through here
                    curvature = 2 * (u * x + v * y + w * z) / squared
                    weight /= (1 + STIFFNESS * curvature**2) ** 2
                    u, v, w = u - curvature * x, v - curvature * y, w - curvature * z
                xx, xy, xz = xx + weight * u * u, xy + weight * u * v, xz + weight * u * w
                yy, yz, zz = yy + weight * v * v, yz + weight * v * w, zz + weight * w * w
        tensor = tensors[i]
        tensor[0, 0], tensor[1, 1], tensor[2, 2] = ball + xx, ball + yy, ball + zz
        tensor[0, 1], tensor[0, 2], tensor[1, 2] = tensor[1, 0], tensor[2, 0], tensor[2, 1] = xy, xz, yz
        polarity[i, 0], polarity[i, 1], polarity[i, 2] = ox / total, oy / total, oz / total
    return tensors, polarity
