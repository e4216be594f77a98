"""The closed form of Xiao, Chai and Kanade, with their rotation and basis constraints."""

import numpy as np
from scipy.linalg import qr

from facecore.arrays import Array
from facecore.reconstruct.motion.scene import Y_DOWN, Scene, nearest_rotations

FILLING_ROUNDS = 30


def factorise(tracks: Array, count: int) -> Scene:
    """A scene of `count` bases from (frames, points, 2) with no gaps. Exact where there is no noise."""
    shifts = tracks.mean(axis=1)
    stacked = ((tracks - shifts[:, None]) * Y_DOWN).mT.reshape(2 * len(tracks), -1)  # equation 16
    affine = np.linalg.svd(stacked, full_matrices=False)[0][:, : 3 * count].reshape(len(tracks), 2, -1)
    motion = affine[:, None] @ _corrective(affine, affine @ _first_triple(affine))
    # A frame's blocks are all multiples of its rotation.
    cameras = np.linalg.svd(motion.reshape(len(tracks), count, 6), full_matrices=False)[2][:, 0]
    rows = nearest_rotations(cameras.reshape(-1, 2, 3))[0][:, :2]
    weights = np.einsum("fkij,fij->fk", motion, rows) / 2
    bases = np.linalg.lstsq(np.einsum("fk,fij->fikj", weights, rows).reshape(len(stacked), -1), stacked)[0]
    shapes = weights @ bases.reshape(count, 3, -1).mT.reshape(count, -1)

    # Sign and size belong to the camera, and what is left is a mean shape and its deformations.
    common = np.linalg.svd(shapes, full_matrices=False)[2][0]
    sizes = shapes @ common
    typical = np.abs(sizes).mean()
    sizes = np.copysign(np.abs(sizes).clip(0.01 * typical), sizes) / typical
    shapes /= sizes[:, None]
    left, strengths, right = np.linalg.svd(shapes - shapes.mean(axis=0), full_matrices=False)
    root = np.sqrt(len(tracks))
    return Scene(
        np.vstack([shapes.mean(axis=0), (strengths[:, None] * right)[: count - 1] / root]).reshape(
            count, -1, 3
        ),
        np.c_[np.ones(len(tracks)), left[:, : count - 1] * root],
        *nearest_rotations(rows * sizes[:, None, None]),
        shifts,
    )


def filled(tracks: Array) -> Array:
    """With each missing point where a rigid shape under affine cameras would have it."""
    missing = np.isnan(tracks)
    centres = np.nanmean(tracks, axis=1, keepdims=True)
    tracks = np.where(missing, centres + np.nanmean(tracks - centres, axis=0), tracks)
    for _ in range(FILLING_ROUNDS if missing.any() else 0):
        centres = tracks.mean(axis=1, keepdims=True)
        left, strengths, right = np.linalg.svd(np.vstack((tracks - centres).mT), full_matrices=False)
        rigid = (left[:, :3] * strengths[:3] @ right[:3]).reshape(len(tracks), 2, -1).mT
        tracks = np.where(missing, centres + rigid, tracks)
    return tracks


def _first_triple(affine: Array) -> Array:
    """The three columns g of the corrective matrix that give the first basis, through Q = g gᵀ."""
    size = affine.shape[2]
    upper = np.triu_indices(size)

    def products(first: Array, second: Array) -> Array:
        """first Q secondᵀ, as rows of factors for the upper triangle of Q."""
        outer = first[..., :, None] * second[..., None, :]
        return np.asarray((outer + outer.mT)[..., *upper].reshape(-1, len(upper[0])))

    # The shapes in the most independent frames are taken for the bases.
    chosen = qr(affine.reshape(len(affine), -1).T, mode="r", pivoting=True)[1][: size // 3]
    across, up, others = affine[:, 0], affine[:, 1], affine[chosen[1:]].reshape(-1, size)
    rotation_constraints = [products(across, across) - products(up, up), products(across, up)]
    # Of the first basis there is nothing in the other bases' frames, and a whole one in its own.
    basis_constraints = products(others[:, None], np.eye(size)) * np.linalg.norm(up, axis=1).mean()
    own = products(affine[chosen[0]], affine[chosen[0]])
    system = np.vstack([*rotation_constraints, basis_constraints, own])
    gram = np.zeros((size, size))
    gram[upper] = np.linalg.lstsq(system, np.r_[np.zeros(len(system) - 2), 1, 1])[0]
    values, vectors = np.linalg.eigh(gram + gram.T)
    return np.asarray(vectors[:, -3:] * np.sqrt(np.abs(values[-3:])))


def _corrective(affine: Array, cameras: Array) -> Array:
    """(bases, 3 × bases, 3): every triple that makes each frame a multiple of its camera."""
    count, flat = affine.shape[2] // 3, cameras.reshape(-1, 6)
    effects = np.einsum("fia,jb->fijab", affine, np.eye(3)).reshape(len(affine), 6, -1)
    off_camera = np.sum(flat**2, axis=1)[:, None, None] * np.eye(6) - flat[:, :, None] * flat[:, None]
    _, vectors = np.linalg.eigh(np.vstack(effects).T @ np.vstack(off_camera @ effects))
    return vectors[:, :count].T.reshape(count, -1, 3)
