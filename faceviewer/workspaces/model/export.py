"""Writing fitted and registered meshes, and their coefficients, from the window."""

from collections.abc import Sequence
from pathlib import Path

from facecore import FaceError
from facecore.project.analysis import Settings
from facecore.project.batch import Batch
from facecore.project.fitting import KINDS, TABLE, fitting_method, write_fits
from facecore.training.parts import Part
from faceviewer.shell import dialogs
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job
from faceviewer.shell.witness import Witness
from faceviewer.shell.workspace import Context
from faceviewer.words import counted


def export_fits(context: Context, items: Sequence[Item], part: Part, settings: Settings) -> None:
    session, method = context.session, fitting_method(part.method)
    if not items or not part.is_in(settings.model):
        session.message.emit(f"{part.title} has not been trained" if items else "There are no scans to fit")
        return
    folder = dialogs.choose_folder(context.window, f"A folder for the fits of {counted(len(items), 'scan')}")
    if folder is None or not _may_write(context, folder):
        return

    def write(job: Job) -> tuple[str, list[str]]:
        outputs, witness = [(folder / kind).resolve() for kind in KINDS], Witness(job, items)
        if any(item.entry.path.resolve().is_relative_to(out) for item in session.items for out in outputs):
            raise FaceError(f"open scans lie where the meshes would go in {folder}: choose another folder")
        batch = Batch(settings, session.options.jobs, witness)
        written = write_fits([item.corrected() for item in items], method, batch, folder)
        summary = f"Fitted {written:,} of {counted(len(items), 'scan')}, and wrote the results in {folder}."
        return summary, [": ".join(problem) for problem in witness.problems]

    session.jobs.start_writing(write, lambda account: session.report(*account), "Fitting")


def _may_write(context: Context, folder: Path) -> bool:
    there = [name for name in (*KINDS, TABLE) if (folder / name).exists()]
    question = f"{folder} has these already. Replace the table, and meshes of the same names?"
    return not there or dialogs.ask(context.window, question, ["Replace", "Cancel"], there) == "Replace"
