"""What each step of `fused` gains: python benchmarks/fused_ablation.py SET [MODEL]"""

import sys
from pathlib import Path

import facecore
from facecore.methods.fused import Fused
from facecore.retrieval.labels import read_labels

STEPS = {
    "--no-adapt": (Fused(), False),
    "adapted, without repeats": (Fused(repeats=False), True),
    "all": (Fused(), True),
}

folder, model = Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else None
labels, everyone = read_labels(folder / "labels.csv"), sorted((folder / "gallery").iterdir())
one_each = list({labels.person(path.name): path for path in everyone}.values())
runs = {title: (everyone, *step) for title, step in STEPS.items()} | {
    "one scan a person": (one_each, Fused(), True)
}
for title, (gallery, method, adapt) in runs.items():
    rankings = facecore.rank(folder / "queries", gallery, method, adapt=adapt, model=model)
    scores = facecore.evaluate(rankings, folder / "labels.csv")
    print(f"{title:<26} RR {scores.rr:.3f}  MAP {scores.map:.4f}", flush=True)
