"""Training on a set's train/, and on ten copies of it: python benchmarks/training_speed.py SET"""

import sys
import tempfile
from pathlib import Path

from commands import faceviewer

with tempfile.TemporaryDirectory() as scratch:
    costs, files = [], sorted(Path(sys.argv[1], "train").resolve().iterdir())
    for copies in 1, 10:
        folder = Path(scratch, str(copies))
        folder.mkdir()
        for copy in range(copies):
            for file in files:
                (folder / f"{copy}-{file.name}").symlink_to(file)
        costs.append(faceviewer("train", folder, "--out", Path(scratch, "model.npz"), "--no-cache"))
        print(f"{copies * len(files) // 2} scans: {costs[-1]}", flush=True)
    print(f"ratio: {costs[1].seconds / costs[0].seconds:.1f}")
