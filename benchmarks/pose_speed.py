"""Time from arrays in memory to a verdict, beside Open3D: python benchmarks/pose_speed.py SET"""

import sys
import time
from pathlib import Path

import numpy as np
import open3d_peer
from sets import pose_is_right, truths

from facecore import Scan, read_scan
from facecore.pose.align import align


def main(folder: Path, every: int = 3) -> None:
    cases = [(read_scan(path), truth) for path, truth in list(truths(folder).items())[::every]]
    posers = {
        "facecore": lambda vertices, triangles: align(Scan(vertices, triangles), unit="mm").pose.matrix,
        "Open3D": open3d_peer.Poser(),
    }
    means = {}
    for name, poser in posers.items():
        poser(cases[0][0].vertices, cases[0][0].triangles)
        seconds, right = [], []
        for scan, truth in cases:
            start = time.perf_counter()
            matrix = poser(scan.vertices, scan.triangles)
            seconds.append(time.perf_counter() - start)
            right.append(pose_is_right(matrix, truth))
        means[name] = np.mean(seconds)
        times = f"mean {1e3 * means[name]:.1f} ms, median {1e3 * np.median(seconds):.1f} ms"
        print(f"{name}: {np.mean(right):.1%} of {len(cases)} right, {times}")
    print(f"ratio of the means: {means['Open3D'] / means['facecore']:.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
