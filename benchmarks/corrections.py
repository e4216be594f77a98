"""What correcting the three worst proposals does for the other 23: python benchmarks/corrections.py SET

The corrections are the true points with 0.7 mm of error on each axis, as from a person's hand.
"""

import sys
from pathlib import Path

import numpy as np
from sets import truths

from facecore.annotation.proposals import propose
from facecore.annotation.schemes import load_scheme
from facecore.landmarks import Point, Source, position_of, positions
from facecore.project.analysis import Analysis, Settings
from facecore.project.batch import Batch
from facecore.project.entry import Entry


def main(folder: Path) -> None:
    known, scheme = truths(folder), load_scheme("26")

    def errors(analysis: Analysis) -> np.ndarray | None:
        """For each of the other points: the error before and after, and the uncertainty that was stated."""
        if analysis.pose.matrix is None:
            return None
        true, proposals = np.array(known[analysis.entry.path]["landmarks"]), propose(analysis.subject, scheme)
        before = np.linalg.norm(positions(proposals) - true, axis=1)
        others, worst = np.split(np.argsort(before), [23])
        slips = np.random.default_rng(list(analysis.entry.name.encode())).normal(0, 0.7, true.shape)
        corrected = {scheme.names[i]: Point(position_of(true[i] + slips[i]), Source.PLACED) for i in worst}
        after = np.linalg.norm(positions(propose(analysis.subject, scheme, corrected)) - true, axis=1)
        stated = [point.uncertainty_mm for point in proposals.values()]
        return np.array(
            [
                before[others].mean(),
                after[others].mean(),
                before.mean(),
                np.mean(before**2),
                np.mean(np.square(stated)),
            ]
        )

    results = Batch(Settings(cache=None)).run("", errors, [Entry(path.name, path) for path in known])
    rows = np.array([row for _, row in results if row is not None])
    before, after, whole, squared, stated = rows.mean(axis=0)
    print(f"{len(rows)} scans. The other 23: {before:.2f} to {after:.2f} mm ({after / before - 1:+.1%})")
    print(f"All 26: mean {whole:.2f} mm, RMS {squared**0.5:.2f} mm, stated RMS {stated**0.5:.2f} mm")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
