"""Who is annotating, and giving a second annotator a share of the scans."""

from PySide6.QtWidgets import QLineEdit, QSpinBox

from facecore import FaceError
from facecore.project.project import random_share
from facecore.project.store import Record
from faceviewer.shell import dialogs
from faceviewer.shell.session import Session
from faceviewer.shell.widgets import TextField, button, column, form, label, row
from faceviewer.shell.workspace import Context
from faceviewer.words import counted


def known_names(session: Session) -> list[str]:
    return sorted({name for item in session.items for name in (*item.work.points, *item.work.assigned)})


def as_known(session: Session, typed: str) -> str:
    """Someone who types "bob" for "Bob" must find their own work, and their assigned share blind."""
    name, known = " ".join(typed.split()), known_names(session)
    alike = (other for other in known if other.casefold() == name.casefold())
    return name if name in known else next(alike, name)


class SignIn:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.field, self._known = TextField(placeholderText="Your name or initials"), label(role="muted")
        self.field.returnPressed.connect(self._take_name)
        note = "Each point records who set it. The name stays on this computer and in your exports."
        question = column(
            None,
            label("Who is annotating?", "heading"),
            label(note, "muted"),
            self.field,
            button("Start", self._take_name, "primary"),
            self._known,
            None,
        )
        question.setFixedWidth(320)
        self.widget = row(None, question, None)
        context.session.library_changed.connect(self._list_names)

    def ask(self) -> None:
        self._list_names()
        self.field.setFocus()

    def _list_names(self) -> None:
        names = known_names(self._context.session)
        self._known.setText(f"On these scans so far: {', '.join(names)}" if names else "")

    def _take_name(self) -> None:
        if name := as_known(self._context.session, self.field.text()):
            self.field.clear()
            self._context.preferences.setValue("annotator", name)
            self._context.session.set_annotator(name)


def ask_for_assignment(context: Context) -> None:
    name, share = QLineEdit(), QSpinBox(minimum=1, maximum=100, value=20, suffix=" %")
    text = (
        "A random share of the open scans is set aside for them. Under this name, here or in"
        " a copy of the project, those scans show no proposals and nobody else's points."
    )
    content = column(label(text), form({"Annotator": name, "Share": share}), margin=0)
    if dialogs.confirm(context.window, "Assign a second annotator", content, "Assign"):
        assign(context, as_known(context.session, name.text()), share.value() / 100)


def assign(context: Context, annotator: str, share: float) -> None:
    if not annotator:
        raise FaceError("Nothing was assigned: the second annotator needs a name.")
    session = context.session
    entries = random_share([item.entry for item in session.items if not item.problem], share)

    def store(records: list[Record]) -> None:
        if session.edit(lambda project: project.assign(session.annotator, annotator, records)):
            scans = counted(len(records), "scan")
            session.message.emit(
                f"Assigned {scans} to {annotator}, who starts with Landmark ▸ Change Annotator"
            )

    session.jobs.start_writing(lambda _: list(map(session.project.record, entries)), store, "Assigning scans")
