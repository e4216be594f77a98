"""ICP of one pair with its preparation, beside Open3D and small_gicp: python benchmarks/icp_speed.py SET

Each pair is a person's most frontal scan and another view of them, started 5 degrees and 3 mm from the truth.
The error is the root mean square of how far the source's points end from their true places. Each peer runs
at several settings, so that it can be compared at its best.
"""

import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import open3d_peer
import small_gicp
from scipy.spatial.transform import Rotation
from sets import true_pose, truths

from facecore import Scan, read_scan
from facecore.geometry.icp import register
from facecore.geometry.normals import unit_vectors
from facecore.geometry.transforms import transform, translation, turning


def pairs(folder: Path) -> list[tuple[Scan, Scan, np.ndarray]]:
    """Both scans are moved to their true upright poses, so that the right answer is the identity."""
    known, by_person, rng = truths(folder), defaultdict(list), np.random.default_rng(0)
    for path in sorted(known, key=lambda path: abs(known[path]["yaw"])):
        by_person[known[path]["person"]].append(path)
    cases = []
    for front, *others in by_person.values():
        source, target = (read_scan(p).moved(true_pose(known[p])) for p in (rng.choice(others), front))
        axis, shift = unit_vectors(rng.normal(size=(2, 3)))
        start = translation(3 * shift) @ turning(Rotation.from_rotvec(5 * axis, degrees=True).as_matrix())
        cases.append((source, target, start))
    return cases


def with_open3d(source: Scan, target: Scan, start: np.ndarray, voxel: float, reach: float) -> np.ndarray:
    clouds = (open3d_peer.cloud(scan.vertices, scan.triangles, voxel) for scan in (source, target))
    return open3d_peer.icp(*clouds, start, reach).transformation


def with_small_gicp(source: Scan, target: Scan, start: np.ndarray, voxel: float, reach: float) -> np.ndarray:
    options = {"downsampling_resolution": voxel, "max_correspondence_distance": reach, "num_threads": 2}
    return small_gicp.align(target.vertices, source.vertices, start, "GICP", **options).T_target_source


def main(folder: Path) -> None:
    cases = pairs(folder)
    runners = {"facecore": lambda source, target, start: register(source, target, start).pose}
    for name, peer in ("Open3D", with_open3d), ("small_gicp", with_small_gicp):
        for voxel, reach in (2, 3), (3, 3), (3, 5), (4, 5):
            runners[f"{name}, {voxel} mm voxels, {reach} mm reach"] = partial(peer, voxel=voxel, reach=reach)
    for name, run in runners.items():
        run(*cases[0])
        began = time.perf_counter()
        poses = [run(*case) for case in cases]
        ms = 1e3 * (time.perf_counter() - began) / len(cases)
        gaps = [
            transform(pose, source.vertices) - source.vertices for pose, (source, _, _) in zip(poses, cases)
        ]
        errors = [np.sqrt(np.mean(np.sum(gap**2, axis=1))) for gap in gaps]
        print(f"{name}: {ms:.1f} ms, error {np.mean(errors):.3f} mm (median {np.median(errors):.3f})")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
