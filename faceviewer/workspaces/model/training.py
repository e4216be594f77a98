"""Training a model on the open scans, with an account of what it learned and what it left out."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QProgressBar

from facecore import FaceError
from facecore.model.files import check_model_replaceable
from facecore.project.batch import Batch
from facecore.project.training import Training, train
from facecore.training.learners import FEWEST_SCANS
from faceviewer.shell import dialogs
from faceviewer.shell.jobs import Job
from faceviewer.shell.widgets import button, choice, column, fields, label
from faceviewer.shell.witness import Witness
from faceviewer.shell.workspace import NO_SCANS, Context
from faceviewer.viewport.view import Viewport
from faceviewer.words import counted, sentence, worded
from faceviewer.workspaces.model.page import Page, Sheet

ALL, LISTED, SELECTED = "All open scans", "Those in the list", "The selected scans"
INVITATION = f"""A model learns from {FEWEST_SCANS} or more scans with confirmed landmarks: points that were \
placed or accepted in the Landmark workspace, or a landmark file beside the scan. Other scans are passed over.

The face, for poses, landmarks and fused, learns from any points. Robust PCA needs the 12 standard points, \
and the morphable model all 26.

A swapped or misplaced point is named here, and left out."""
HOW_TO_MEND = "Double-click one to open it in the Landmark workspace."
PRIVACY = "A model is personal data: it holds the faces' shapes and the scans' names."


@dataclass(eq=False)
class Account:
    headline: str
    lines: list[str]
    problems: list[tuple[str, str]]
    unsaved: Training | None = None


class TrainingPage(Page[Account]):
    title, table_name = "Training", "training.csv"

    def __init__(self, context: Context, view: Viewport) -> None:
        super().__init__(context, view)
        self.job: Job | None = None
        self.headline, self.text = label(role="heading"), label(role="muted")
        self._bar, self.lines = QProgressBar(textVisible=False), QListWidget()
        self.lines.setWordWrap(True)
        self.lines.setSpacing(3)
        self.lines.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.lines.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.lines.itemClicked.connect(self._open)
        self.lines.itemActivated.connect(partial(self._open, mend=True))
        parts = self.headline, self._bar, self.text, self.lines
        self.centre = column(*parts, margin=24, spacing=14, stretch=self.lines)
        self.scope = choice([ALL, LISTED, SELECTED])
        self.start = button("Train a model…", self.ask_to_train, "primary")
        self.stop, self.rescue = button("Stop", self.cancel), button("Save elsewhere…", self.ask_to_save)
        buttons = self.start, self.stop, self.rescue
        self.controls = column(
            fields({"Train on": self.scope}), *buttons, label(PRIVACY, "muted"), None, margin=0
        )
        self._clock = QTimer(self, interval=150)
        self._clock.timeout.connect(self._follow)
        context.theme.changed.connect(self.take)

    @property
    def can_train(self) -> bool:
        return bool(self.session.items) and self.job is None

    def refresh(self) -> None:
        self.redraw()

    def ask_to_train(self) -> None:
        if path := dialogs.choose_target(self.context.window, "Save the new model as", "model.npz"):
            self.train(path)

    def train(self, path: Path) -> None:
        """Train, save and use a model. A file that is there stays as it is until the new one is whole."""
        check_model_replaceable(path)
        scans, session, project = self.context.scans, self.session, self.session.project
        items = {ALL: session.items, LISTED: scans.shown, SELECTED: scans.selected()}[
            self.scope.currentText()
        ]
        settings = session.settings

        def work(job: Job) -> Account:
            witness = Witness(job, items)
            try:
                trained = train(
                    [i.corrected() for i in items], Batch(settings, session.options.jobs, witness)
                )
            except FaceError as error:
                return Account("Nothing was trained", [sentence(str(error))], witness.problems)
            return Account("Saving the model…", trained.remarks, witness.problems, trained)

        def finish(account: Account) -> None:
            self._end(account)
            self._save(account, path, use=session.project is project)

        def fail(error: Exception) -> None:
            self._end(Account("Nothing was trained", [worded(error)], []))

        self.job = session.jobs.start(work, finish, title="Training", failed=fail)
        self.job.writes = True
        self._clock.start()
        self._arrive(None)

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()

    def ask_to_save(self) -> None:
        if self.content and (path := dialogs.choose_target(self.context.window, "Save as", "model.npz")):
            self._save(self.content, path, use=True)

    def take(self) -> None:
        self.lines.clear()
        if account := self.content:
            self.lines.addItems(account.lines)
            for name, cause in account.problems:
                line = QListWidgetItem(self.context.theme.icon("alert"), f"{name}: {cause}", self.lines)
                line.setData(Qt.ItemDataRole.UserRole, name)

    def draw(self) -> None:
        account, job = self.content, self.job
        if job:
            headline = "Stopping…" if job.cancelled() else "Training"
            text = job.title + (f": {job.done:,} of {job.total:,}" if job.total else "…")
            self._bar.setMaximum(job.total)
            self._bar.setValue(job.done)
        elif account:
            flawed = f"Left out in part or whole: {counted(len(account.problems), 'scan')}, marked below."
            headline, text = account.headline, f"{flawed} {HOW_TO_MEND}" * bool(account.problems)
        else:
            headline = "Train a model on your own scans"
            text = INVITATION if self.session.items else f"{INVITATION}\n\n{NO_SCANS}"
        self.headline.setText(headline)
        self.text.setText(text)
        self.text.setVisible(bool(text))
        self.start.setEnabled(self.can_train)
        self.rescue.setVisible(bool(account and account.unsaved))
        for widget in self._bar, self.stop:
            widget.setVisible(job is not None)

    def sheet(self, content: Account) -> Sheet:
        return Sheet(("file", "remark"), [*(("", line) for line in content.lines), *content.problems])

    def _follow(self) -> None:
        if self.job and self.job not in self.session.jobs.active:  # a stopped job reports nothing
            self._end(Account("Training was stopped", ["No file was written or changed."], []))
        self.redraw()

    def _end(self, account: Account) -> None:
        self.job = None
        self._clock.stop()
        self._arrive(account)
        if not self.in_front and not account.unsaved:
            self.session.message.emit(f"{account.headline}. {account.lines[0]}")

    def _save(self, account: Account, path: Path, *, use: bool) -> None:
        """If that fails, the model is kept until it has been saved elsewhere."""
        trained, account.unsaved = account.unsaved, None

        def saved(_: object) -> None:
            account.headline = f"Trained {path.name}"
            account.lines = [*account.lines, f"Saved as {path}" + ", and taken into use" * use]
            flawed = f" The Training page names {counted(len(account.problems), 'scan')} to look at."
            self.session.message.emit(f"Wrote {path}." + flawed * bool(account.problems))
            if use:
                self.session.use_model(path)
            self._arrive(self.content)

        def failed(error: Exception) -> None:
            account.headline, account.unsaved = "The model is trained, but not saved", trained
            self.session.problems.emit(f"{account.headline}: Save Elsewhere keeps it.", [str(error)])
            self.redraw()

        if trained:  # with no title, the job cannot be stopped, and so always reports
            self.session.jobs.start(lambda _: trained.save(path), saved, failed=failed)
            self.redraw()

    def _open(self, line: QListWidgetItem, *, mend: bool = False) -> None:
        name = line.data(Qt.ItemDataRole.UserRole)
        if item := next((item for item in self.session.items if item.name == name), None):
            self.session.select(item)
            if mend:
                self.context.switch_to("Landmark")
