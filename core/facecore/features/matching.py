"""Pairing descriptors by the angle between them."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array, kernel


@dataclass(frozen=True, eq=False)
class Matches:
    first: Array  # (n,) indices into the first set of descriptors
    second: Array  # (n,) their partners in the second
    angles: Array  # (n,) radians

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, chosen: Array) -> "Matches":
        return Matches(self.first[chosen], self.second[chosen], self.angles[chosen])

    def one_to_one(self, first_owners: Array, second_owners: Array) -> "Matches":
        """Greedily, from the smallest angle up, so that no point that owns descriptors is matched twice."""
        return self[_greedy(first_owners[self.first], second_owners[self.second], self.angles)]


def match_by_angle(first: Array, second: Array, ratio: float) -> Matches:
    """Give unit descriptors their nearest partners, if the angle is under `ratio` times that to the next."""
    return match_by_cosine(second @ first.T, ratio)


def match_by_cosine(cosines: Array, ratio: float) -> Matches:
    """The same, from the table of (second, first) cosines, which takes nearly all of the time."""
    if len(cosines) < 2:
        return Matches(np.empty(0, int), np.empty(0, int), np.empty(0))
    return Matches(*_clear_winners(cosines, ratio))


@kernel
def _clear_winners(cosines: Array, ratio: float) -> tuple[Array, Array, Array]:
    """For each column, whose largest entry is its partner. Going by rows lets columns share SIMD lanes."""
    count = cosines.shape[1]
    best, next_best = np.full(count, -2, cosines.dtype), np.full(count, -2, cosines.dtype)
    partners = np.zeros(count, np.int32)
    for j in range(len(cosines)):
        for i in range(count):
            cosine, leader, runner_up = cosines[j, i], best[i], next_best[i]
            partners[i] += np.int32(cosine > leader) * (np.int32(j) - partners[i])
            best[i], next_best[i] = max(leader, cosine), max(runner_up, min(leader, cosine))
    clear, angles, found = np.empty(count, np.int64), np.empty(count), 0
    for i in range(count):
        clear[found], angles[found] = i, np.arccos(max(min(best[i], 1.0), -1.0))
        found += angles[found] < ratio * np.arccos(max(min(next_best[i], 1.0), -1.0))
    return clear[:found], partners[clear[:found]], angles[:found]


@kernel
def _greedy(first: Array, second: Array, angles: Array) -> Array:
    kept, angles = np.zeros(len(angles), np.bool_), angles.copy()
    for _ in range(len(angles)):
        winner = np.argmin(angles)
        if angles[winner] == np.inf:
            break
        kept[winner] = True
        for i in range(len(angles)):
            if first[i] == first[winner] or second[i] == second[winner]:
                angles[i] = np.inf
    return kept
