"""`faceviewer rank` from an empty cache, beside Open3D's ICP: python benchmarks/rank_speed.py SET [MODEL]

Our times are medians of three runs. Open3D is timed on a sample of the pairs.
It starts from the true poses, at no cost.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from commands import faceviewer
from sets import true_pose, truths

import facecore

PAIRS = 200


def ours(folder: Path, *options: object) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        ranks = Path(scratch, "ranks.csv")
        cost = faceviewer("rank", folder / "queries", folder / "gallery", "--out", ranks, *options)
        scores = facecore.evaluate(ranks, folder / "labels.csv")
    print("faceviewer", *options, f": {cost}, RR {scores.rr:.3f}, MAP {scores.map:.4f}")
    return cost.seconds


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
    model = ["--model", *sys.argv[2:]] if sys.argv[2:] else []
    runs = [[ours(Path(sys.argv[1]), "--jobs", jobs, *model) for jobs in (2, 1)] for _ in range(3)]
    seconds, alone = np.median(runs, axis=0)
    print(f"two cores against one: {alone / seconds:.2f}")
    once, each = theirs(Path(sys.argv[1]))
    print(f"ratio: {once / seconds:.1f} with each scan prepared once, {each / seconds:.1f} for each pair")
