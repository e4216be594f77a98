"""The tables of results, as the report, the window and the CSV files share them."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from facecore.io.tables import Cell, write_table
from facecore.retrieval.groups import group_scores, yaws
from facecore.retrieval.intervals import Estimate
from facecore.retrieval.measures import MEASURES
from facecore.retrieval.results import Results, Run
from facecore.retrieval.verification import percent


class Mean(NamedTuple):
    value: float
    queries: int


class Seconds(float):
    """Shown with its unit."""


Value: TypeAlias = Cell | Estimate | Mean


@dataclass(frozen=True)
class Table:
    titles: Mapping[str, str]  # of the columns that are shown; a file gets them all
    rows: Sequence[Mapping[str, Value]]

    def lines(self) -> list[str]:
        """As text in even columns, without the small print."""
        columns = [
            [title, *(shown(row.get(name))[0] for row in self.rows)] for name, title in self.titles.items()
        ]
        padded = ([text.ljust(max(map(len, column))) for text in column] for column in columns)
        return ["  ".join(line).rstrip() for line in zip(*padded)]

    def write(self, path: Path) -> None:
        rows = [dict(_cells(row)) for row in self.rows]
        write_table(path, list(rows[0] if rows else self.titles), (list(row.values()) for row in rows))


def _cells(row: Mapping[str, Value]) -> Iterator[tuple[str, Cell]]:
    for name, value in row.items():
        parts = zip(("value", *value._fields[1:]), value) if isinstance(value, tuple) else [("value", value)]
        for part, cell in parts:
            yield (
                name if part == "value" else f"{name}_{part}",
                float(f"{cell:.7g}") if isinstance(cell, float) else cell,
            )


def shown(value: Value) -> tuple[str, str]:
    """A cell's text, and the small print that goes with it."""
    if isinstance(value, Estimate):
        return shown(value.value)[0], "" if math.isnan(value.low) else f"{value.low:.2f} to {value.high:.2f}"
    if isinstance(value, Mean):
        return shown(value.value)[0], f"{value.queries:,} {'query' if value.queries == 1 else 'queries'}"
    if value is None or value != value:
        return "—", ""
    if isinstance(value, Seconds):
        return f"{value:,.1f} s", ""
    return f"{value:.3f}" if isinstance(value, float) else str(value), ""


def runs_table(results: Results) -> Table:
    """As the paper's Table 2, with more columns."""
    titles = {"run": "Run", **MEASURES, "verification": f"VR at {percent(results.far)}"}
    titles |= {"poses_right": "Poses right", "seconds": "Time"}
    return _without_blank_columns(titles, [_run_row(results, run) for run in results.runs])


def _without_blank_columns(titles: Mapping[str, str], rows: Sequence[Mapping[str, Value]]) -> Table:
    """Photographs and other programs' lists have no poses, for instance."""
    filled = [name for name in titles if not rows or any(row[name] is not None for row in rows)]
    return Table({name: titles[name] for name in filled}, rows)


def _run_row(results: Results, run: Run) -> dict[str, Value]:
    outcome, poses = results.outcomes.get(run), run.poses.values()
    return {
        "run": run.name,
        "queries": int(outcome.scored.sum()) if outcome else None,
        **results.estimates.get(run, dict.fromkeys([*MEASURES, "verification"], Estimate())),
        "far": results.far,
        "threshold": outcome.pairs.threshold(results.far) if outcome and outcome.pairs else None,
        "initialiser": run.initialiser,
        "poses_right": sum(pose.right for pose in poses) / len(poses) if poses else None,
        "poses_corrected": sum(pose.corrected for pose in poses) if poses else None,
        "adapted": _yes(run.adapted) if run.seconds is not None else None,
        "seconds": None if run.seconds is None else Seconds(run.seconds),
        "pose_seconds": None if run.pose_seconds is None else Seconds(run.pose_seconds),
        "failure": run.failure,
    }


def queries_table(results: Results, runs: Iterable[Run]) -> Table:
    """As the paper's Table 1: each run's queries, the worst first."""
    titles = {"query": "Query", "pose_right": "Pose right", "class_size": "Class size"}
    titles |= {"class_poses_right": "Class poses right", "tier1": "Tier 1", "tier2": "Tier 2", "ap": "AP"}
    titles |= {"first_right": "First right", "yaw": "Yaw, °"}
    return _without_blank_columns(titles, [row for run in runs for row in _query_rows(results, run)])


def _query_rows(results: Results, run: Run) -> Iterator[dict[str, Value]]:
    outcome, turns = results.outcomes[run], yaws(results)
    sound = Counter(results.people.get(n) for n in results.gallery if run.poses and run.poses[n].right)
    for row in np.lexsort(outcome.measures.T).tolist():
        query, person, hits = results.queries[row], outcome.people[row], outcome.hits[row]
        pose, (_, tier1, tier2, _, precision) = run.poses.get(query), outcome.measures[row].tolist()
        itself = bool(pose and pose.right and outcome.lists.inside[row])
        yield {
            "run": run.name,
            "query": query,
            "person": person,
            "pose_right": _yes(pose.right) if pose else None,
            "pose_judged_by": ("landmarks" if pose.by_landmarks else "status") if pose else None,
            "class_size": int(outcome.relevant[row]) if person else None,
            "class_poses_right": sound[person] - itself if pose and person else None,
            "tier1": tier1,
            "tier2": tier2,
            "ap": precision,
            "first_right": int(hits.argmax()) + 1 if hits.any() else None,
            "yaw": round(turns[query]) if query in turns else None,
        }


def groups_table(results: Results, groupings: Iterable[str]) -> Table:
    """A row for each run and group."""
    rows: list[Mapping[str, Value]] = [
        {"by": by, "group": group, "run": run.name, **means}
        for by in groupings
        for run, groups in group_scores(results, by).items()
        for group, means in groups.items()
    ]
    return Table({"by": "By", "group": "Group", "run": "Run", "queries": "Queries", **MEASURES}, rows)


def breakdowns(results: Results, by: str) -> dict[str, Table]:
    """For each measure, a row for each run and a column for each group."""
    scores = group_scores(results, by)
    titles = {"run": "Run"} | {f"{by}: {group}": group for groups in scores.values() for group in groups}

    def row(run: Run, measure: str) -> dict[str, Value]:
        means = scores[run].items()
        return {"run": run.name, **{f"{by}: {g}": Mean(m[measure], int(m["queries"])) for g, m in means}}

    return {measure: Table(titles, [row(run, measure) for run in scores]) for measure in MEASURES}


def _yes(answer: bool) -> str:
    return "yes" if answer else "no"
