"""A pattern for file names, with what it would give shown as it is typed."""

from collections.abc import Mapping

from facecore import FaceError
from facecore.retrieval.labels import PERSON
from facecore.retrieval.patterns import labels_from_pattern
from facecore.retrieval.tables import Table
from faceviewer.shell.grid import Grid
from faceviewer.shell.widgets import TextField, column, label
from faceviewer.shell.workspace import Context
from faceviewer.words import counted, sentence

SHOWN = 200
HELP = (
    "{person} marks the person's name, * any text and ? one character. Any other {word} becomes a column."
    "\nFor example: {person}_*, *-{person}-{expression} or {person}/*/*."
)


class PatternForm:
    def __init__(self, context: Context) -> None:
        self._names, self._noun = [item.name for item in context.session.items], context.session.noun
        self.field, self.outcome, self.preview = TextField("{person}_*"), label(), Grid(context.theme)
        self.preview.setMinimumSize(520, 220)
        self.widget = column(label(HELP, "muted"), self.field, self.outcome, self.preview, margin=0)
        self.field.textChanged.connect(self._try)
        self._try(self.field.text())

    def _try(self, pattern: str) -> None:
        try:
            rows = labels_from_pattern(self._names, pattern).rows
        except FaceError as error:
            self.outcome.setText(sentence(str(error)))
            rows = [(name, {}) for name in self._names[:SHOWN]]
        else:
            people = [cells[PERSON] for _, cells in rows if cells]
            fitted = f"It fits {len(people):,} of {counted(len(rows), self._noun)}"
            self.outcome.setText(f"{fitted}, with {counted(len(set(people)), 'person', 'people')}.")
        shown = [{"file": name, "labels": cells_text(cells) or None} for name, cells in rows[:SHOWN]]
        self.preview.set_table(Table({"file": "File", "labels": "Labels"}, shown))


def cells_text(cells: Mapping[str, str]) -> str:
    return ", ".join(f"{heading}: {text}" for heading, text in cells.items())
