"""Scores for parts of the queries: by how their poses went, by yaw, and by the labels' other columns."""

import math
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from facecore.arrays import Array
from facecore.retrieval.measures import Outcome
from facecore.retrieval.results import Results, Run

BY_POSE, BY_YAW, UNKNOWN = "pose failures", "yaw", "unknown"
GIVEN_EDGES, ESTIMATED_EDGES = (0, 15, 30, 45, 60, 75), (0, 15, 30, 45)  # estimates fall short in profile
MOST_NUMBERS = 8  # a column with more different numbers than this is cut into quarters


def groupings(results: Results) -> list[str]:
    posed = [BY_POSE] if results.posed else []
    turned = [BY_YAW] if yaws(results) else []
    return list(dict.fromkeys([*posed, *turned, *results.columns]))


def yaws(results: Results) -> Mapping[str, float]:
    """The labels' column `yaw`, if there is one, goes before the estimates."""
    return _numbers(results.columns[BY_YAW]) if BY_YAW in results.columns else results.yaws


def group_scores(results: Results, by: str) -> dict[Run, dict[str, dict[str, float]]]:
    """For each run and group, the means of the measures."""
    outcomes = results.outcomes
    if by == BY_POSE:
        return {run: _by_pose(run, outcome, results) for run, outcome in outcomes.items() if run.poses}
    groups = _groups(results, by)
    rest = ~np.any([np.zeros(len(results.queries), bool), *groups.values()], axis=0)
    groups[UNKNOWN] = groups.get(UNKNOWN, rest) | rest
    return {
        run: {title: outcome.means(among) for title, among in groups.items() if among[outcome.scored].any()}
        for run, outcome in outcomes.items()
    }


def _by_pose(run: Run, outcome: Outcome, results: Results) -> dict[str, dict[str, float]]:
    right = np.array([run.poses[query].right for query in results.queries])
    sound = outcome.lists.without({name for name, pose in run.poses.items() if not pose.right})
    return {
        "all scans": outcome.means(),
        "without failures": Outcome.of(sound, results.people.get).means(),
        "query's pose right": outcome.means(right),
        "query's pose wrong": outcome.means(~right),
    }


def _groups(results: Results, by: str) -> dict[str, Array]:
    """Which queries are in each group."""
    if by == BY_YAW and (known := yaws(results)):
        turn = np.abs([known.get(query, np.nan) for query in results.queries])
        edges = GIVEN_EDGES if BY_YAW in results.columns else ESTIMATED_EDGES
        bands = {f"{low} to {high}°": (low <= turn) & (turn < high) for low, high in pairwise(edges)}
        return bands | {f"{edges[-1]}° or more": turn >= edges[-1]}
    texts = np.array([results.columns[by].get(query, "") for query in results.queries])
    numbers = _numbers({text: text for text in texts.tolist()})
    if len(numbers) <= MOST_NUMBERS:
        titles = sorted(set(texts.tolist()) - {""}, key=lambda text: (numbers.get(text, 0), text))
        return {title: texts == title for title in titles}
    values = np.array([numbers.get(text, np.nan) for text in texts])
    quarter = np.searchsorted(np.nanpercentile(values, [25, 50, 75]), values)
    parts = ((quarter == number) & np.isfinite(values) for number in range(4))
    return {f"{values[part].min():g} to {values[part].max():g}": part for part in parts if part.any()}


def _numbers(cells: Mapping[str, str]) -> dict[str, float]:
    """Empty unless every cell that is filled holds a number."""
    try:
        numbers = {key: float(cell.replace(",", ".").rstrip("°")) for key, cell in cells.items() if cell}
    except ValueError:
        return {}
    return {key: number for key, number in numbers.items() if math.isfinite(number)}
