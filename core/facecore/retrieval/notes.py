"""What a reader must know before believing the tables."""

from collections.abc import Collection, Iterator
from itertools import compress

import numpy as np

from facecore.errors import first_few
from facecore.pose.align import DEFAULT_INITIALISER
from facecore.pose.comparison import RIGHT_DEGREES, RIGHT_MM
from facecore.retrieval.curves import Chart
from facecore.retrieval.groups import BY_POSE, BY_YAW
from facecore.retrieval.intervals import DRAWS, lead
from facecore.retrieval.measures import Outcome
from facecore.retrieval.results import Results, Run
from facecore.retrieval.verification import percent

MOST_NAMED = 6


def listing(title: str, names: Collection[str], most: int = MOST_NAMED) -> list[str]:
    """A sentence that names the first few; none if there are no names."""
    return [f"{title}: {first_few(names, most)}."] if names else []


def headline(results: Results) -> str:
    """Which run has the best MAP, and whether other people might have changed that."""
    maps = {
        run: found["map"].value for run, found in results.estimates.items() if run.lists and run.lists.whole
    }
    if len(maps) < 2:
        return ""
    first, *rest = sorted(maps, key=maps.__getitem__, reverse=True)
    second = rest[0]
    gap = lead(results.outcomes[first], results.outcomes[second])
    if gap.value == 0:
        *others, last = first.name, *(run.name for run in rest if maps[run] >= maps[second])
        return f"{', '.join(others)} and {last} share the best MAP, {maps[first]:.3f}."
    margin = f"{gap.value:.3f}" if gap.value >= 0.0005 else "less than 0.001"
    text = f"{first.name} has the best MAP, {maps[first]:.3f}, and leads {second.name} by {margin}"
    if gap.low != gap.low:
        return f"{text}."
    doubt = "" if gap.low > 0 else " Other people might reverse the order."
    return f"{text} (95% interval {gap.low:.3f} to {gap.high:.3f}).{doubt}"


def notes(results: Results) -> list[str]:
    return [*results.remarks, *_on_runs(results), *_on_labels(results)]


def key(results: Results) -> list[str]:
    """How to read the table of runs."""
    poses = (
        f"A pose is right if it lies within {RIGHT_DEGREES:g}° and {RIGHT_MM:g} mm of people's landmarks."
        " Without landmarks, the status ok is taken for right, which is the program's own opinion."
    )
    time = (
        f"Time is the wall time to describe the {results.kind}, prepare the gallery and rank it for every"
        " query. It leaves out training and all that came from the cache, such as what an earlier run had"
        " described. Without the cache, each run does its whole job from the files."
    )
    return [
        f"RR is the share of queries whose first match is right. Of a person's n gallery {results.kind}, the"
        " tiers give the share among the first n and 2n matches, and recall is their mean. MAP is the mean"
        " average precision. VR is the share of one person's pairs that are accepted when"
        f" {percent(results.far)} of all other pairs are.",
        f"The small print gives 95% intervals from {DRAWS:,} resamplings of the queries' people. They are too"
        " narrow where there are few people, or where nearly every query is right.",
        *[poses] * results.posed,
        *[time] * any(run.seconds is not None for run in results.runs),
    ]


def on_queries(results: Results) -> str:
    return f"The class is the person's gallery {results.kind}. “First right” is the rank of the first."


def on_chart(results: Results, chart: Chart) -> list[str]:
    """Why a run's curve may not be seen."""
    alike: dict[bytes, list[str]] = {}
    for run, points in chart.curves.items():
        alike.setdefault(np.round(points, 6).tobytes(), []).append(run.name)
    missing = [run.name for run in results.outcomes if run not in chart.curves]
    return [
        *(
            line
            for names in alike.values()
            if names[1:]
            for line in listing("These lie on one another", names)
        ),
        *listing("No curve, as the notes on the runs explain", missing),
    ]


def on_groups(results: Results, by: str) -> str:
    if by == BY_POSE:
        return "“Without failures” takes the scans with wrong poses out of the gallery too."
    if by == BY_YAW and by not in results.columns:
        return "Yaw is estimated from which side of the query's face was scanned."
    return "Each group of queries searches the whole gallery."


def _on_runs(results: Results) -> Iterator[str]:
    for failure in dict.fromkeys(run.failure for run in results.runs if run.failure):
        failed = [run.name for run in results.runs if run.failure == failure]
        yield from listing(f"No result ({failure})", failed, len(failed))
    problems = dict.fromkeys(problem for run in results.runs for problem in run.problems)
    yield from listing("Files that a run could not use fail as queries, and rank last", problems)
    caveats: dict[str, list[str]] = {}
    for run, outcome in results.outcomes.items():
        for caveat, count in _caveats(run, outcome, results.far).items():
            if count:
                caveats.setdefault(caveat, []).append(
                    run.name if count is True else f"{run.name} ({count:,})"
                )
    for caveat, names in caveats.items():
        yield from listing(caveat, names, len(names))


def _caveats(run: Run, outcome: Outcome, far: float) -> dict[str, int]:
    """How many scans each holds for, or whether it holds for the run."""
    lists, pairs = outcome.lists, outcome.pairs
    return {
        "Queries that failed, and count as wrong": int((lists.lengths[outcome.scored] == 0).sum()),
        f"Poses are by {run.initialiser}": run.initialiser not in ("", DEFAULT_INITIALISER),
        "Poses that people corrected": sum(pose.corrected for pose in run.poses.values()),
        "Distances are adapted to this gallery as a whole, without its labels": run.adapted,
        "Time leaves out the describing, which an earlier run had done": run.borrowed,
        "Lists that are cut short get no MAP and no verification rate": not lists.whole,
        "Lists without rising distances get no verification rate": not lists.has_distances,
        f"{percent(far)} of false accepts is less than one pair here, so none is allowed": bool(
            pairs and not pairs.resolves(far)
        ),
    }


def _on_labels(results: Results) -> Iterator[str]:
    people = results.people
    yield from listing("Unlabelled queries are left out", [q for q in results.queries if q not in people])
    yield from listing(
        f"Unlabelled gallery {results.kind} count as strangers",
        [g for g in results.gallery if g not in people],
    )
    if outcome := next(iter(results.outcomes.values()), None):
        yield from listing(
            f"Queries whose person has no other {results.kind} in the gallery count only as impostors",
            [query for query in compress(results.queries, ~outcome.scored) if query in people],
        )
