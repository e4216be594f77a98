"""A contest from its first run to its report, written as it goes."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from facecore.project.contest import files
from facecore.project.contest.record import record_of
from facecore.project.contest.running import Contest
from facecore.retrieval.results import Results, Run


def hold(
    contest: Contest,
    names: Sequence[str],
    loaded: Sequence[Run],
    far: float,
    folder: Path,
    facts: Mapping[str, str],
) -> Results:
    """An interruption still writes the report, with the runs that are done."""
    record, done, yaws = record_of(contest, facts), [], {}
    files.write_inputs(folder, record)
    try:
        for name in names:
            done.append(contest.run(name))
            files.write_ranks(folder, done[-1])
        yaws = contest.yaws()
    finally:
        contest.batch.observer.progress("Writing the report", 0, 0)
        results = contest.results([*done, *loaded], yaws, far)
        if results.runs:
            files.write_results(folder, results, record)
    return results
