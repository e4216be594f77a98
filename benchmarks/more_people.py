"""`fused` among ten times the people: python benchmarks/more_people.py casts|live SET [MODEL]

Each new person adds one scan to the set's gallery, from one of its five views in turn.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from sets import truths

import facecore

sys.path.append(str(Path(__file__).with_name("simulation")))

from make_scans import KINDS, capture, people

kind, folder, model = sys.argv[1], Path(sys.argv[2]), sys.argv[3] if sys.argv[3:] else None
known = len({truth["person"] for truth in truths(folder).values()})
with tempfile.TemporaryDirectory() as strangers:
    for number in range(9 * known):
        rng = np.random.default_rng([10**6, number])
        mesh, _ = capture(kind, people.Person.draw(rng, KINDS[kind][2]), 1 + number % 5, rng)
        mesh.export(Path(strangers, f"stranger{number}.ply"))
    rankings = facecore.rank(folder / "queries", [folder / "gallery", strangers], model=model)
scores = facecore.evaluate(rankings, folder / "labels.csv")
print(f"{10 * known} people, {len(rankings[0].matches)} scans: RR {scores.rr:.3f}, MAP {scores.map:.4f}")
