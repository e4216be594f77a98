"""A contest from training to its report, written as it goes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from facecore.errors import BadFileError, FaceError
from facecore.model.files import read_model
from facecore.project.contest import files
from facecore.project.contest.record import record_of
from facecore.project.contest.running import Contest
from facecore.project.entry import find_entries
from facecore.project.options import Options
from facecore.project.training import train
from facecore.retrieval.results import Results, Run


def trained(contest: Contest, options: Options, source: Path, target: Path) -> Contest:
    """With a model trained on `source`. If that fails, the runs that need none go ahead, and it is said."""
    batch, (entries, problems) = contest.batch, find_entries([source])
    try:
        if problems:
            raise FaceError(f"it {problems[0].cause}")
        training = train(options.corrected(entries), batch)
    except FaceError as error:
        batch.observer.bad_file(BadFileError(source, f"cannot be trained on: {error}"))
        return replace(contest, remarks=[f"Training failed ({error}), so the runs use the built-in face."])
    training.save(target)
    settings = replace(batch.settings, model=read_model(target))  # just as a rerun would get it
    return replace(contest, batch=replace(batch, settings=settings), training=training.remarks)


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
