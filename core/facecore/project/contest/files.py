"""The folder that a contest writes."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from facecore.errors import BadFileError
from facecore.project.contest.record import INPUTS
from facecore.project.overwriting import table_header
from facecore.retrieval.curves import charts, curves_table
from facecore.retrieval.groups import groupings
from facecore.retrieval.ranking import write_rankings
from facecore.retrieval.report import Record, write_report
from facecore.retrieval.results import Results, Run
from facecore.retrieval.tables import Table, groups_table, queries_table, runs_table

REPORT, MODEL, INPUTS_TABLE = "report.html", "model.npz", "inputs.csv"
TABLES: dict[str, Callable[[Results], Table]] = {
    "runs.csv": runs_table,
    "queries.csv": lambda results: queries_table(results, results.outcomes),
    "groups.csv": lambda results: groups_table(results, groupings(results)),
    "curves.csv": lambda results: curves_table(charts(results)),
}


def ranks_file(folder: Path, run: str) -> Path:
    return folder / re.sub(r"[^\w-]", "_", run) / "ranks.csv"


def outputs(folder: Path, runs: Iterable[str]) -> list[Path]:
    return [
        *(folder / name for name in (REPORT, INPUTS_TABLE, *TABLES)),
        *(ranks_file(folder, r) for r in runs),
    ]


def check_replaceable(folder: Path, files: Iterable[Path]) -> None:
    """A contest replaces only an earlier contest's files, and it knows one by its table of inputs."""
    if table_header(folder / INPUTS_TABLE) == ",".join(INPUTS):
        return
    if taken := next((file for file in files if file.exists()), None):
        raise BadFileError(taken, "is not from an earlier contest, and would be overwritten")


def write_inputs(folder: Path, record: Record) -> None:
    record.inputs.write(folder / INPUTS_TABLE)


def write_ranks(folder: Path, run: Run) -> None:
    if run.lists:
        write_rankings(ranks_file(folder, run.name), run.lists.rankings())


def write_results(folder: Path, results: Results, record: Record) -> None:
    for name, table in TABLES.items():
        table(results).write(folder / name)
    write_report(folder / REPORT, results, record)
