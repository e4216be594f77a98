"""Settings and features, to and from files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from facecore import METHODS
from facecore.methods.files import SUFFIX, read_setting, register_setting, write_setting
from facecore.project.batch import Batch
from facecore.project.features import Runs, write_features
from facecore.retrieval.results import family
from faceviewer.shell import dialogs
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job
from faceviewer.shell.witness import Witness
from faceviewer.words import counted
from faceviewer.workspaces.features.page import Bench
from faceviewer.workspaces.features.tuning import Tuning


def save_setting(bench: Bench, tuning: Tuning[Any]) -> None:
    context = bench.context
    if path := dialogs.choose_target(
        context.window, "Save the setting", f"{family(tuning.run)}-tuned{SUFFIX}"
    ):
        write_setting(path, tuning.run, tuning.method)
        name = register_setting(path)
        context.session.message.emit(f"Wrote {path}. Retrieve and Evaluate now offer {name}.")


def open_setting(bench: Bench, path: Path) -> Tuning[Any] | None:
    """Gives the controls that took it. Another method's setting is only offered in Retrieve and Evaluate."""
    setting, name = read_setting(path), register_setting(path)
    bench.context.session.message.emit(f"Retrieve and Evaluate now offer {name}.")
    tunings: list[Tuning[Any]] = [bench.salient, bench.radial]
    for tuning in tunings:
        if type(tuning.method) is type(setting.method):
            tuning.use(*setting)
            return tuning
    return None


def try_in_retrieve(bench: Bench, tuning: Tuning[Any]) -> None:
    """Under the name of a run or a file with these very settings, or else as unsaved."""
    names = tuning.run, *(name for name in METHODS.names() if name.lower().endswith(SUFFIX))
    name = next((name for name in names if METHODS[name] == tuning.method), f"{family(tuning.run)}-unsaved")
    METHODS.register(name, tuning.method)
    if item := bench.context.session.current:
        bench.context.show_query(item, name)


def export_features(bench: Bench, items: Sequence[Item]) -> None:
    session, runs = bench.context.session, Runs(bench.salient.method, bench.radial.method)
    if not items:
        session.message.emit("There are no scans to export")
        return
    folder = dialogs.choose_folder(
        bench.context.window, f"A folder for the features of {counted(len(items), 'scan')}"
    )
    if folder is None:
        return

    def write(job: Job) -> tuple[str, list[str]]:
        witness = Witness(job, items)
        batch = Batch(session.settings, session.options.jobs, witness)
        written = write_features([item.corrected() for item in items], runs, batch, folder)
        summary = f"Wrote the features of {written:,} of {counted(len(items), 'scan')} in {folder}."
        return summary, [": ".join(problem) for problem in witness.problems]

    session.jobs.start_writing(write, lambda account: session.report(*account), "Finding features")
