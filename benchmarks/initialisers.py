"""Share of right poses by yaw: python benchmarks/initialisers.py SET [INITIALISER...]"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
from sets import pose_is_right, truths

import facecore

YAWS = (0, 15), (15, 55), (55, 100)


def main(folder: Path, names: list[str]) -> None:
    known = truths(folder)
    yaws = np.abs([truth["yaw"] for truth in known.values()])
    warnings.simplefilter("ignore", facecore.SkippedScanWarning)
    for name in names:
        began = time.perf_counter()
        poses = facecore.align(list(known), init=name, units="mm", cache=False)
        seconds = time.perf_counter() - began
        right = np.array([pose_is_right(poses[path.name].matrix, truth) for path, truth in known.items()])
        ok = np.array([poses[path.name].verdict.status == "ok" for path in known])
        fooled = (ok & ~right).sum()
        by_yaw = ", ".join(
            f"{low}-{high}°: {right[(yaws >= low) & (yaws < high)].mean():.1%}" for low, high in YAWS
        )
        print(f"{name}: {right.mean():.1%} right ({by_yaw}), {fooled} wrong but ok, {seconds:.0f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["nose-template", "meshsift"])
