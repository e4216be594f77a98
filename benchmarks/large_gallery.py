"""Ranking 100,000 descriptions, beside describing the query: python benchmarks/large_gallery.py SET

The gallery repeats a hundred real descriptions, with noise that makes each another person's.
"""

import resource
import sys
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter

import numpy as np
from sets import truths

from facecore import METHODS
from facecore.project.analysis import Analysis, Settings
from facecore.project.entry import Entry
from facecore.retrieval.ranking import ranked
from facecore.threads import on_cores, one_blas_thread

SIZE, TOP = 100_000, 100


class Crowd(Sequence):
    def __init__(self, descriptions: list) -> None:
        self._descriptions = descriptions

    def __len__(self) -> int:
        return SIZE

    def __getitem__(self, index: int) -> dict:
        if index >= SIZE:
            raise IndexError(index)
        one = self._descriptions[index % len(self._descriptions)]
        noise = np.random.default_rng(index).normal(0, 5, len(one["information"]))
        return one | {"information": one["information"] + noise}


def describe(path: Path) -> dict:
    return Analysis(Entry(path.name, path), Settings(cache=None)).description(METHODS["fused"])


one_blas_thread()
paths, names = list(truths(Path(sys.argv[1])))[:120], list(map(str, range(SIZE)))
crowd = Crowd([describe(path) for path in paths[:100]])
start = perf_counter()
with on_cores(None):
    gallery = METHODS["fused"].prepare(crowd, adapt=True)
prepared = perf_counter()
queries = [describe(path) for path in paths[100:]]
described = perf_counter()
for query in queries:
    ranked("query", names, gallery.distances(query), TOP)
describing, ranking = (
    1e3 * span / len(queries) for span in (described - prepared, perf_counter() - described)
)
print(
    f"preparing: {prepared - start:.0f} s; describing a query: {describing:.0f} ms; ranking: {ranking:.0f} ms"
)
print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB at most")
