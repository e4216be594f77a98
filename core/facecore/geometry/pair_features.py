"""Poses from point-pair features (Drost, Ulrich, Navab and Ilic, 2010).

Two oriented points have a distance and three angles that no movement changes. Each pair of the scan
votes for the template points, and the turns about their normals, that have a pair like it.
"""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array, kernel
from facecore.geometry.cloud import Cloud
from facecore.geometry.normals import tangents
from facecore.geometry.transforms import into_frames

SHORTEST_MM, LONGEST_MM, LENGTH_STEP_MM = 15.0, 110.0, 5.0
ANGLE_BINS, TURN_BINS = 15, 32
FEATURES = int(LONGEST_MM / LENGTH_STEP_MM) * ANGLE_BINS**3
MOST_PER_FEATURE = 40  # common features, such as those of flat skin, say little and cost much
_ANGLE_BIN = (np.arccos(np.linspace(-1, 1, 1025)) / np.pi * ANGLE_BINS).clip(max=ANGLE_BINS - 1).astype(int)


@dataclass(frozen=True, eq=False)
class PairTable:
    frames: Array  # (n, 4, 4): takes each template point to the origin, and its normal to +x
    starts: Array  # where each feature's entries begin
    entries: Array  # template point * TURN_BINS + the turn of its partner

    @classmethod
    def of(cls, template: Cloud) -> "PairTable":
        frames = _frames(template)
        features, turns = _describe(frames, template.points, template.normals)
        order = np.random.default_rng(0).permutation(np.flatnonzero(features.ravel() >= 0))
        order = order[np.argsort(features.ravel()[order], kind="stable")]
        counts = np.bincount(features.ravel()[order], minlength=FEATURES)
        order = order[
            np.arange(len(order)) - np.repeat(np.cumsum(counts) - counts, counts) < MOST_PER_FEATURE
        ]
        entries = order // len(template) * TURN_BINS + turns.ravel()[order]
        return cls(
            frames, np.append(0, np.cumsum(counts.clip(max=MOST_PER_FEATURE))), entries.astype(np.int32)
        )

    def vote(self, voters: Cloud, partners: Cloud) -> tuple[Array, Array]:
        """Each voter's favourite pose from scan to template, and the votes for it."""
        frames = _frames(voters)
        features, turns = _describe(frames, partners.points, partners.normals)
        winners, votes = _count(features, turns, self.starts, self.entries, len(self.frames))
        points, bins = np.divmod(winners, TURN_BINS)
        spins = np.tile(np.eye(4), (len(voters), 1, 1))
        cosine, sine = np.cos(bins * 2 * np.pi / TURN_BINS), np.sin(bins * 2 * np.pi / TURN_BINS)
        spins[:, 1, 1], spins[:, 1, 2], spins[:, 2, 1], spins[:, 2, 2] = cosine, -sine, sine, cosine
        return np.linalg.inv(self.frames[points]) @ spins @ frames, votes


def _frames(cloud: Cloud) -> Array:
    return into_frames(cloud.points, np.stack([cloud.normals, *tangents(cloud.normals)], axis=1))


@kernel
def _describe(frames: Array, points: Array, normals: Array) -> tuple[Array, Array]:
    """For every frame and point: the pair's feature (or -1), and the point's turn about the x axis."""
    features = np.empty((len(frames), len(points)), np.int32)
    turns = np.empty((len(frames), len(points)), np.int8)
    for i in range(len(frames)):
        frame = frames[i]
        for j in range(len(points)):
            px, py, pz = points[j, 0], points[j, 1], points[j, 2]
            x = frame[0, 0] * px + frame[0, 1] * py + frame[0, 2] * pz + frame[0, 3]
            y = frame[1, 0] * px + frame[1, 1] * py + frame[1, 2] * pz + frame[1, 3]
            z = frame[2, 0] * px + frame[2, 1] * py + frame[2, 2] * pz + frame[2, 3]
            length = np.sqrt(x * x + y * y + z * z)
            features[i, j], turns[i, j] = -1, 0
            if not SHORTEST_MM < length < LONGEST_MM:
                continue
            nx, ny, nz = normals[j, 0], normals[j, 1], normals[j, 2]
            u = frame[0, 0] * nx + frame[0, 1] * ny + frame[0, 2] * nz
            v = frame[1, 0] * nx + frame[1, 1] * ny + frame[1, 2] * nz
            w = frame[2, 0] * nx + frame[2, 1] * ny + frame[2, 2] * nz
            feature = int(length / LENGTH_STEP_MM)
            for cosine in (x / length, (x * u + y * v + z * w) / length, u):
                feature = feature * ANGLE_BINS + _ANGLE_BIN[int(cosine * 512 + 512.5)]
            features[i, j] = feature
            turns[i, j] = int((np.arctan2(z, y) / (2 * np.pi) + 1) * TURN_BINS) % TURN_BINS
    return features, turns


@kernel
def _count(features: Array, turns: Array, starts: Array, entries: Array, points: int) -> tuple[Array, Array]:
    winners, votes = np.zeros(len(features), np.int64), np.zeros(len(features), np.int64)
    tally = np.empty(points * TURN_BINS, np.int16)
    for i in range(len(features)):
        tally[:] = 0
        winner = most = 0
        for j in range(features.shape[1]):
            if features[i, j] >= 0:
                turn = turns[i, j]
                for k in range(starts[features[i, j]], starts[features[i, j] + 1]):
                    choice = np.uint32(entries[k] & -TURN_BINS | (entries[k] - turn) & (TURN_BINS - 1))
                    tally[choice] += 1
                    if tally[choice] > most:
                        winner, most = int(choice), tally[choice]
        winners[i], votes[i] = winner, most
    return winners, votes
