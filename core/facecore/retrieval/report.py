"""The results as one HTML file. It has no script, asks for nothing from anywhere, and shows no face."""

import base64
import io
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from facecore.arrays import Array
from facecore.io.atomic import replacing
from facecore.retrieval import matrix, notes, tables
from facecore.retrieval.curves import Chart, charts, styles
from facecore.retrieval.groups import groupings
from facecore.retrieval.results import Results, Run
from facecore.retrieval.tables import Table

MOST_QUERIES, MATCHES = 1000, 5  # shown for each run, and for each query
PLOT = 300, 240  # in the units of a chart's picture


@dataclass(frozen=True)
class Record:
    """What a rerun needs."""

    title: str
    facts: Mapping[str, str]
    inputs: Table


def write_report(path: Path, results: Results, record: Record) -> None:
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(shown=tables.shown, polyline=_polyline, png=_png)
    environment.tests.update(finite=math.isfinite)
    page = environment.get_template("report.html").stream(
        results=results,
        record=record,
        headline=notes.headline(results),
        notes=notes.notes(results),
        key=notes.key(results),
        on_groups=notes.on_groups,
        on_chart=notes.on_chart,
        on_queries=notes.on_queries(results),
        runs=tables.runs_table(results),
        charts=charts(results),
        styles=styles(results),
        plot=PLOT,
        breakdowns={by: tables.breakdowns(results, by) for by in groupings(results)},
        queries_of=lambda run: tables.queries_table(results, [run]),
        most_queries=MOST_QUERIES,
        matches_of=_best_matches,
        matrix_of=lambda outcome: matrix.Matrix.of(outcome.lists, results.people),
        ramp=matrix.RAMP.tolist(),
    )
    with replacing(path) as scratch:
        page.dump(str(scratch), "utf-8", "backslashreplace")


def _best_matches(run: Run) -> dict[str, object]:
    return {ranking.query: ranking.matches for ranking in run.lists.rankings(MATCHES)} if run.lists else {}


def _polyline(points: tuple[Array, Array], chart: Chart) -> str:
    places = np.transpose([chart.across(points[0]), 1 - points[1]]) * PLOT
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in places)


def _png(picture: Array) -> str:
    file = io.BytesIO()
    Image.fromarray(picture).quantize(128, Image.Quantize.MAXCOVERAGE).save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
