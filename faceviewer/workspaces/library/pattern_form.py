"""A pattern for file names, with what it would give shown as it is typed."""

from collections.abc import Mapping, Sequence

from facecore import FaceError
from facecore.retrieval.labels import PERSON
from facecore.retrieval.patterns import labels_from_pattern
from faceviewer.shell.widgets import Table, TextField, column, label
from faceviewer.words import counted, sentence

SHOWN = 200
HELP = (
    "{person} marks the person's name, * any text and ? one character. Any other {word} becomes a column."
    "\nFor example: {person}_*, *-{person}-{expression} or {person}/*/*."
)


class PatternForm:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self.field, self.outcome, self.preview = TextField("{person}_*"), label(), Table(["File", "Labels"])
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
            fitted = f"It fits {len(people):,} of {counted(len(rows), 'scan')}"
            self.outcome.setText(f"{fitted}, with {counted(len(set(people)), 'person', 'people')}.")
        self.preview.set_rows([(name, cells_text(cells)) for name, cells in rows[:SHOWN]])


def cells_text(cells: Mapping[str, str]) -> str:
    return ", ".join(f"{heading}: {text}" for heading, text in cells.items())
