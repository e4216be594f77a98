"""Storing what people say about poses."""

from collections.abc import Callable
from pathlib import Path

from facecore import BadFileError
from facecore.pose.align import Alignment
from facecore.pose.comparison import marked
from facecore.pose.manual import Manual
from facecore.pose.verdict import Pose
from facecore.project.analysis import Analysis
from facecore.project.poses import starts_for
from facecore.project.store import Record
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job
from faceviewer.shell.loader import Loaded
from faceviewer.shell.session import Session
from faceviewer.words import counted


class Corrections:
    def __init__(self, session: Session) -> None:
        self._session = session

    def mend(self, loaded: Loaded, manual: Manual, show: Callable[[Alignment], object]) -> None:
        def store(alignment: Alignment) -> None:
            verdict = alignment.pose.verdict
            if alignment.pose.matrix is None:
                self._session.message.emit(f"The pose was left as it is ({verdict.reason})")
            elif self._store("Correct the pose", loaded.item, alignment.pose, loaded.record):
                doubt = ", though the surface hardly bears it out" * (verdict.confidence < 0.5)
                self._session.message.emit(f"Stored the pose{doubt}. Ctrl+Z undoes it.")
            show(alignment)

        self._session.jobs.start_writing(
            lambda _: loaded.current_analysis().alignment_by(manual), store, "Finishing the pose"
        )

    def mark(self, item: Item, *, right: bool) -> None:
        pose = item.work.pose(item.content) or item.pose  # a correction counts before it has been analysed
        word = "right" if right else "wrong"
        if pose is None or pose.matrix is None:
            self._session.message.emit(f"{item.name} has no pose to mark. Watch it, and give it one.")
        elif self._store(f"Mark the pose as {word}", item, marked(pose, right=right)):
            self._session.message.emit(f"Marked the pose in use on {item.name} as {word}")

    def reset(self, item: Item) -> None:
        self._store("Go back to the automatic pose", item, None)

    def import_table(self, path: Path) -> None:
        """Another program's poses, finished by ICP, become corrections."""
        session, items = self._session, {item.entry: item for item in self._session.items}

        def work(job: Job) -> list[tuple[Record, Pose] | BadFileError]:
            starts = starts_for(list(items), path)

            def finish(found: Analysis) -> tuple[Record, Pose]:
                analysis = Analysis(items[found.entry].corrected(), session.settings)
                pose = analysis.alignment_by(Manual(starts[found.entry], vouched=False)).pose
                if pose.matrix is None:
                    raise BadFileError(
                        found.entry.path, f"its pose in {path.name} was left out ({pose.verdict.reason})"
                    )
                return session.project.record(found.entry), pose

            return [result for _, result in session.batch(job).run("Importing poses", finish, list(starts))]

        def store(results: list[tuple[Record, Pose] | BadFileError]) -> None:
            poses = dict(result for result in results if isinstance(result, tuple))
            if session.edit(lambda project: project.set_poses(session.annotator, "Import poses", poses)):
                problems = [str(result) for result in results if isinstance(result, BadFileError)]
                session.report(f"Imported the poses of {counted(len(poses), 'open scan')}.", problems)

        session.jobs.start_writing(work, store, "Importing poses")

    def _store(self, title: str, item: Item, pose: Pose | None, known: Record | None = None) -> bool:
        editor, record = self._session.annotator, known or self._session.project.record(item.entry)
        return self._session.edit(lambda project: project.set_poses(editor, title, {record: pose}), [item])
