"""Rigid poses from matched frames, most of which may be wrong."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.geometry.transforms import procrustes, transform

TRIALS, MOST_FITS = 20_000, 150
LEVER_MM = 10.0  # a frame's axes count as points this far from its origin
TOLERANCE_MM, TOLERANCE_DEGREES = 8.0, 35.0


@dataclass(frozen=True, eq=False)
class Frames:
    origins: Array  # (n, 3)
    axes: Array  # (n, 3, 3), by rows

    def tripods(self, chosen: Array) -> Array:
        """The ends of the chosen frames' axes, both ways, as points."""
        arms = LEVER_MM * np.concatenate([self.axes[chosen], -self.axes[chosen]], axis=1)
        return np.asarray(self.origins[chosen, None] + arms).reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class Consensus:
    pose: Array  # from source to target
    inliers: Array  # (n,) bool
    support: float  # the inliers, each counted by how closely it agrees


def ransac(source: Frames, target: Frames, rng: np.random.Generator) -> list[Consensus]:
    """Poses that random pairs of matches give, each refitted to all that agree with it. The best is first."""
    turns = np.einsum("nai,naj->nij", target.axes, source.axes).reshape(-1, 9)

    def consensus(chosen: Array) -> Consensus:
        pose = procrustes(source.tripods(chosen), target.tripods(chosen))
        squared = np.sum((transform(pose, source.origins) - target.origins) ** 2, axis=1) / TOLERANCE_MM**2
        inliers = (squared < 1) & _alike(turns @ pose[:3, :3].ravel())
        return Consensus(pose, inliers, float(np.sum(1 - squared[inliers])))

    found: list[Consensus] = []
    for pair in _rigid_pairs(source, target, turns, rng):
        if any(each.inliers[pair[0]] and each.inliers[pair[1]] for each in found):
            continue  # it would only lead to that pose again
        best = consensus(pair)
        while best.inliers.any() and (refitted := consensus(best.inliers)).support > best.support:
            best = refitted
        found.append(best)
    return sorted(found, key=lambda each: -each.support)


def _rigid_pairs(source: Frames, target: Frames, turns: Array, rng: np.random.Generator) -> Array:
    """Random pairs of matches, less those that no rigid motion could explain."""
    if len(turns) < 2:
        return np.empty((0, 2), int)
    drawn = np.unique(rng.integers(len(turns) ** 2, size=TRIALS))
    pairs = np.column_stack(np.divmod(rng.permutation(drawn), len(turns)))
    first, second = pairs.T
    here, there = (
        np.linalg.norm(each.origins[first] - each.origins[second], axis=1) for each in (source, target)
    )
    rigid = (
        (first < second)
        & (np.abs(here - there) < TOLERANCE_MM)
        & _alike(np.einsum("ij,ij->i", turns[first], turns[second]))
    )
    return np.asarray(pairs[rigid & (here > TOLERANCE_MM)][:MOST_FITS])


def _alike(traces: Array) -> Array:
    """Whether two turns nearly agree, from the trace of the one undone by the other."""
    return np.asarray(traces > 1 + 2 * np.cos(np.radians(TOLERANCE_DEGREES)))
