"""The CMC, precision-recall and ROC curves of every run."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from facecore.arrays import Array
from facecore.retrieval.measures import Outcome, precisions
from facecore.retrieval.results import Results, Run, family
from facecore.retrieval.tables import Table
from facecore.retrieval.verification import percent

POINTS = 120
# They can be told apart on light and on dark ground. The runs of one method share one, and differ in dashes.
COLOURS = "#3987e5", "#e07b1a", "#1fa774", "#d6558e", "#9a78e0", "#b39b10", "#28a9c4", "#8b929e"
DASHES = (), (5, 2), (1, 2), (6, 2, 1, 2), (10, 3), (3, 2, 1, 2, 1, 2)


class Style(NamedTuple):
    colour: str
    dashes: Sequence[float]


@dataclass(frozen=True, eq=False)
class Chart:
    """Its y runs from 0 to 1."""

    title: str
    x_title: str
    y_title: str
    span: tuple[float, float]
    ticks: dict[float, str]
    curves: dict[Run, tuple[Array, Array]]
    logarithmic: bool = True

    def across(self, x: Array | float) -> Array:
        """Where on the x axis a value lies, from 0 to 1."""
        scale: Callable[..., Array] = np.log if self.logarithmic else np.asarray
        low, high = scale(self.span)
        return np.asarray((scale(x) - low) / (high - low))


def cmc(outcome: Outcome) -> tuple[Array, Array]:
    """Ranks, and the share of queries with a right match by each. It ends where lists are cut short."""
    lists = outcome.lists
    longest = len(lists.gallery) if lists.whole else lists.lengths[lists.lengths > 0].min()
    ranks = np.unique(np.geomspace(1, longest, POINTS).round())
    first = np.sort([h.argmax() + 1 if h.any() else np.inf for h in compress(outcome.hits, outcome.scored)])
    return ranks, np.searchsorted(first, ranks, "right") / len(first)


def precision_recall(outcome: Outcome) -> tuple[Array, Array]:
    """Eleven recalls, and the mean over the queries of the best precision at that recall or beyond."""
    tenths, total = np.arange(11), np.zeros(11)
    for hits, relevant in compress(zip(outcome.hits, outcome.relevant), outcome.scored):
        best = np.maximum.accumulate(np.append(precisions(hits), 0)[::-1])[::-1]
        needed = np.ceil(tenths * relevant / 10).astype(int)
        total += best[np.clip(needed - 1, 0, len(best) - 1)]
    return tenths / 10, total / outcome.scored.sum()


def roc(outcome: Outcome) -> tuple[Array, Array]:
    """False-accept rates from that of one pair on, and the verification rate at each."""
    assert outcome.pairs
    count = len(outcome.pairs.impostor)
    fars = np.unique(np.geomspace(1, count, POINTS).round()) / count
    return fars, np.array([outcome.pairs.rate(far) for far in fars])


def _cmc_chart(results: Results) -> Chart:
    size = max(len(results.gallery), 2)
    steps = (1, 2, 5) if size < 200 else (1, 3) if size < 2000 else (1,)
    ticks = [rank for power in range(8) for step in steps if (rank := step * 10**power) <= size]
    return Chart(
        "CMC",
        "Rank",
        "Queries with a right match by this rank",
        (1, size),
        {rank: f"{rank:,}" for rank in ticks},
        {run: cmc(outcome) for run, outcome in results.outcomes.items()},
    )


def _precision_chart(results: Results) -> Chart:
    curves = {run: precision_recall(each) for run, each in results.outcomes.items() if each.lists.whole}
    ticks = {fifth / 5: f"{fifth / 5:g}" for fifth in range(6)}
    return Chart("Precision-recall", "Recall", "Precision", (0, 1), ticks, curves, logarithmic=False)


def _roc_chart(results: Results) -> Chart:
    curves = {run: roc(outcome) for run, outcome in results.outcomes.items() if outcome.pairs}
    least = min([0.1, *(fars[0] for fars, _ in curves.values())])
    ticks = {far: percent(far) for power in range(7) if (far := 10**-power) >= least}
    return Chart("ROC", "False-accept rate", "Verification rate", (least, 1), ticks, curves)


CHARTS = {"CMC": _cmc_chart, "Precision-recall": _precision_chart, "ROC": _roc_chart}


def charts(results: Results) -> list[Chart]:
    return [chart(results) for chart in CHARTS.values()]


def curves_table(shown: Sequence[Chart]) -> Table:
    rows = [
        {"curve": chart.title, "run": run.name, "x": x, "y": y}
        for chart in shown
        for run, points in chart.curves.items()
        for x, y in np.transpose(points).tolist()
    ]
    return Table({"curve": "Curve", "run": "Run", "x": "x", "y": "y"}, rows)


def styles(results: Results) -> dict[Run, Style]:
    members: Counter[str] = Counter()
    found = {}
    for run in results.outcomes:
        method = family(run.name)
        members[method] += 1
        rounds, colour = divmod(list(members).index(method), len(COLOURS))
        found[run] = Style(COLOURS[colour], DASHES[(members[method] - 1 + rounds) % len(DASHES)])
    return found
