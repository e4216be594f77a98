"""Every way of saying who is in the scans, and which of them are queries."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from facecore import BadFileError, FaceError
from facecore.io import read_table
from facecore.retrieval.labels import FILE, PERSON, Labels, read_labels, write_labels
from facecore.retrieval.patterns import labels_from_folders, labels_from_pattern
from facecore.retrieval.splits import SPLIT, Role, listed_in, role_from_folders, role_named, with_side
from faceviewer.shell import dialogs
from faceviewer.shell.actions import Action, Entries, Submenu
from faceviewer.shell.item import Item
from faceviewer.shell.labelling import Cells, relabel
from faceviewer.shell.widgets import TextField, form
from faceviewer.shell.workspace import Context
from faceviewer.words import counted
from faceviewer.workspaces.library.pattern_form import PatternForm

ROLES = {
    "None": None,
    "Query": Role.QUERY,
    "Gallery": Role.GALLERY,
    "Query and gallery": Role.BOTH,
    "Set aside": Role.ASIDE,
}


def is_label_table(path: Path) -> bool:
    try:
        return path.suffix.lower() in (".csv", ".tsv") and any(read_table(path, (FILE, PERSON)))
    except BadFileError:
        return False


class Labeller:
    def __init__(self, context: Context) -> None:
        self._context, self._session = context, context.session

    def actions(self) -> Entries:
        def action(text: str, run: Callable[[], object]) -> Action:
            return Action(text, run, enabled=lambda: bool(self._session.items))

        labels = [
            action("From a CSV Table…", self.choose_table),
            action("From Folder Names", self.from_folders),
            action("From a Pattern in the Names…", self.choose_pattern),
            action("Set a Column for the Selection…", self.choose_cell),
            action("Save as CSV…", self.save),
            action("Clear All", self.clear),
        ]
        split = [
            action("From Folder Names", self.split_by_folders),
            action("Queries from a List of Files…", partial(self.choose_list, Role.QUERY)),
            action("Gallery from a List of Files…", partial(self.choose_list, Role.GALLERY)),
            *(action(f"Role: {title}", partial(self.set_cell, SPLIT, role)) for title, role in ROLES.items()),
            action("Clear All", self.clear_split),
        ]
        return [Submenu("Labels", labels), Submenu("Split", split)]

    def chosen(self) -> list[Item]:
        return self._context.scans.selected() or list(filter(None, [self._session.current]))

    def set_cell(self, column: str, text: str | None, items: Sequence[Item] = ()) -> None:
        """By default, for all the selected scans."""
        relabel(self._session, f"Set the {column}", {item: {column: text} for item in items or self.chosen()})

    def choose_cell(self) -> None:
        column, text = TextField(PERSON), TextField(placeholderText="Leave it empty to clear it")
        fields = form({"Column": column, "Text": text})
        if dialogs.confirm(
            self._context.window, f"Label {counted(len(self.chosen()), self._session.noun)}", fields, "Set"
        ):
            if (heading := column.text().strip().lower()) in ("", FILE):
                raise FaceError("the column needs a name, and 'file' is taken")
            self.set_cell(heading, text.text().strip())

    def choose_table(self) -> None:
        title = "Choose a table with the columns file and person"
        if path := dialogs.choose_file(
            self._context.window, title, "Tables (*.csv *.tsv *.txt);;All files (*)"
        ):
            self.from_table(path)

    def from_table(self, path: Path) -> None:
        items = self._session.items

        def look_up(labels: Labels, item: Item) -> Cells:
            try:
                return labels.cells(item.name)
            except FaceError:  # the folders above those that were opened may tell the rows apart
                return labels.cells(item.entry.path.as_posix())

        def read() -> dict[Item, Cells]:
            labels = read_labels(path)
            cells = {item: look_up(labels, item) for item in items}
            if not any(cells.values()):
                raise BadFileError(
                    path, f"names none of the open {self._session.kind}; its first is {labels.rows[0][0]}"
                )
            return cells

        self._apply(f"Label from {path.name}", read)

    def from_folders(self) -> None:
        items = self._session.items
        nested = any("/" in item.name for item in items)  # or else each person's folder was opened by itself
        names = {item: item.name if nested else item.entry.path.as_posix() for item in items}
        self._apply("Label from folders", partial(_read_off, names, labels_from_folders))

    def choose_pattern(self) -> None:
        pattern = PatternForm(self._context)
        if dialogs.confirm(self._context.window, "Labels from a pattern", pattern.widget, "Label"):
            self.from_pattern(pattern.field.text())

    def from_pattern(self, pattern: str) -> None:
        names = {item: item.name for item in self._session.items}
        read = partial(labels_from_pattern, pattern=pattern)
        self._apply("Label from a pattern", partial(_read_off, names, read))

    def split_by_folders(self) -> None:
        items = self._session.items

        def read() -> dict[Item, Cells]:
            roles = {item: role_from_folders(item.entry.path.as_posix()) for item in items}
            if not any(roles.values()):
                raise FaceError(
                    f"no {self._session.noun} lies in a folder named queries, probes, gallery or train"
                )
            return {item: {SPLIT: role} if role else {} for item, role in roles.items()}

        self._apply("Split by folders", read)

    def choose_list(self, role: Role) -> None:
        if path := dialogs.choose_file(self._context.window, "Choose a list with one file on each line"):
            self.from_list(path, role)

    def from_list(self, path: Path, role: Role) -> None:
        """The list replaces this side of the split, and leaves the other as it is."""
        items = self._session.items

        def store(found: tuple[list[Item], list[str]]) -> None:
            listed, missing = set(found[0]), found[1]
            cells = {item: {SPLIT: with_side(item.role, role, item in listed)} for item in items}
            summary = f"{path.name} names {counted(len(listed), f'open {self._session.noun}')}."
            lines = [f"{name} is not open" for name in missing]
            changed = {item: row for item, row in cells.items() if row[SPLIT] is not item.role}
            relabel(
                self._session,
                f"Split from {path.name}",
                changed,
                lambda: self._session.report(summary, lines),
            )

        self._session.jobs.start(lambda _: listed_in(path, ((i.name, i) for i in items)), store)

    def clear(self) -> None:
        cells = {item: dict.fromkeys(item.work.labels.keys() - {SPLIT}) for item in self._session.items}
        relabel(self._session, "Clear the labels", cells)

    def clear_split(self) -> None:
        self.set_cell(SPLIT, None, self._session.items)

    def save(self) -> None:
        if path := dialogs.choose_target(self._context.window, "Save the labels", "labels.csv"):
            write_labels(path, self._session.labels())
            self._session.message.emit(f"Wrote {path}")

    def _apply(self, title: str, read: Callable[[], Mapping[Item, Cells]]) -> None:
        def store(cells: Mapping[Item, Cells]) -> None:
            summary = (
                f"{title}: {sum(map(bool, cells.values())):,} of {counted(len(cells), self._session.noun)}."
            )
            words = sorted(
                {word for row in cells.values() if (word := row.get(SPLIT)) and not role_named(word)}
            )
            lines = [f"The split '{word}' gives no role: use {', '.join(Role)}" for word in words]
            relabel(self._session, title, cells, lambda: self._session.report(summary, lines))

        self._session.jobs.start(lambda _: read(), store)


def _read_off(names: Mapping[Item, str], read: Callable[[list[str]], Labels]) -> dict[Item, Cells]:
    labels = read(list(names.values()))
    return {item: labels.cells(name) for item, name in names.items()}
