"""Similarity transforms as 4×4 matrices."""

import numpy as np

from facecore.arrays import Array, kernel


def transform(matrix: Array, points: Array) -> Array:
    moved: Array = points @ np.ascontiguousarray(matrix[:3, :3].T)
    moved += matrix[:3, 3]
    return moved


def translation(offset: Array) -> Array:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def turning(rotation: Array) -> Array:
    """A 3×3 rotation as a 4×4 transform."""
    matrix = np.eye(4)
    matrix[:3, :3] = rotation
    return matrix


def into_frames(origins: Array, axes: Array) -> Array:
    """(n, 4, 4): each takes a point to the origin, and the rows of its (3, 3) axes to x, y and z."""
    matrices = np.tile(np.eye(4), (len(origins), 1, 1))
    matrices[:, :3, :3] = axes
    matrices[:, :3, 3] = -np.einsum("nij,nj->ni", matrices[:, :3, :3], origins)
    return matrices


def scaling(factor: float) -> Array:
    return np.diag([factor, factor, factor, 1.0])


def scale_of(matrix: Array) -> float:
    return float(np.sqrt(matrix[0, :3] @ matrix[0, :3]))


def rotation_of(matrix: Array) -> Array:
    return matrix[:3, :3] / scale_of(matrix)


def degrees_between(first: Array, second: Array) -> float:
    """The angle of the turn from one pose to the other."""
    cosine = (np.sum(rotation_of(first) * rotation_of(second)) - 1) / 2
    return float(np.degrees(np.arccos(np.clip(cosine, -1, 1))))


def similarity_modes(points: Array) -> Array:
    """How points move under small turns about x, y and z, shifts along them, and growth: (n, 3, 7)."""
    turns = np.cross(np.eye(3), points[:, None]).transpose(0, 2, 1)
    return np.concatenate([turns, np.broadcast_to(np.eye(3), turns.shape), points[..., None]], axis=2)


def procrustes(source: Array, target: Array, *, scale: bool = False) -> Array:
    """The least-squares transform of paired points. It never mirrors."""
    from_centre, to_centre = source.mean(axis=0), target.mean(axis=0)
    left, strengths, right = np.linalg.svd((target - to_centre).T @ (source - from_centre))
    signs = np.array([1, 1, np.sign(np.linalg.det(left @ right))])
    matrix = np.eye(4)
    matrix[:3, :3] = left * signs @ right
    if scale:
        matrix[:3, :3] *= strengths @ signs / np.sum((source - from_centre) ** 2)
    matrix[:3, 3] = to_centre - matrix[:3, :3] @ from_centre
    return matrix


@kernel
def small_similarity(step: Array) -> Array:
    """The transform for seven weights of `similarity_modes`, turning by Rodrigues' formula."""
    angle = np.sqrt(step[0] ** 2 + step[1] ** 2 + step[2] ** 2) + 1e-30
    cosine, sine, growth = np.cos(angle), np.sin(angle), np.exp(step[6])
    matrix = np.zeros((4, 4))
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        along, across = (1 - cosine) * step[i] / angle**2, sine / angle
        matrix[i, i] = growth * (along * step[i] + cosine)
        matrix[i, j] = growth * (along * step[j] - across * step[k])
        matrix[i, k] = growth * (along * step[k] + across * step[j])
        matrix[i, 3] = step[3 + i]
    matrix[3, 3] = 1
    return matrix
