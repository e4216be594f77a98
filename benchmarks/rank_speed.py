"""Time `faceviewer rank` from an empty cache, beside Open3D's ICP: python benchmarks/rank_speed.py SET

Open3D is timed on a sample of the pairs. It starts from the true poses, at no cost.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sets import true_pose, truths

import facecore

PAIRS = 200


def ours(folder: Path) -> float:
    with tempfile.TemporaryDirectory() as home:
        ranks = Path(home, "ranks.csv")
        command = [
            sys.executable,
            "-m",
            "faceviewer",
            "rank",
            folder / "queries",
            folder / "gallery",
            "--out",
            ranks,
        ]
        start = time.perf_counter()
        subprocess.run(command, env=os.environ | {"FACEVIEWER_HOME": home}, check=True, capture_output=True)
        seconds = time.perf_counter() - start
        scores = facecore.evaluate(ranks, folder / "labels.csv")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3
    print(f"faceviewer: {seconds:.1f} s, {peak:.0f} MB at most, RR {scores.rr:.3f}, MAP {scores.map:.3f}")
    return seconds


def theirs(folder: Path) -> tuple[float, float]:
    """Seconds for all pairs: with each scan prepared once, and with both prepared for each pair."""
    import open3d_peer  # after our run, whose memory would otherwise count it

    known, rng = truths(folder), np.random.default_rng(0)
    queries, gallery = ([p for p in known if p.parent.name == part] for part in ("queries", "gallery"))
    preparing = matching = 0.0
    for pair in zip(rng.choice(queries, PAIRS), rng.choice(gallery, PAIRS)):
        scans = [facecore.read_scan(path) for path in pair]
        source, target = (true_pose(known[path]) for path in pair)
        start = time.perf_counter()
        clouds = [open3d_peer.cloud(s.vertices, s.triangles, open3d_peer.MATCH_VOXEL_MM) for s in scans]
        middle = time.perf_counter()
        open3d_peer.icp(*clouds, np.linalg.inv(target) @ source, 5.0)
        preparing, matching = (
            preparing + (middle - start) / PAIRS,
            matching + (time.perf_counter() - middle) / PAIRS,
        )
    print(f"Open3D: {1e3 * matching:.1f} ms for ICP and {1e3 * preparing:.1f} ms to prepare a pair")
    pairs = len(queries) * len(gallery)
    return pairs * matching + len(known) * preparing / 2, pairs * (matching + preparing)


if __name__ == "__main__":
    seconds = ours(Path(sys.argv[1]))
    once, each = theirs(Path(sys.argv[1]))
    print(f"ratio: {once / seconds:.1f} with each scan prepared once, {each / seconds:.1f} for each pair")
