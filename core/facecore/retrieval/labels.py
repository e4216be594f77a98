"""Who is in which scan, and what else is known of it."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from facecore.errors import BadFileError, FaceError
from facecore.io import read_table, write_table
from facecore.retrieval.names import ByFileName

FILE, PERSON = "file", "person"


class Labels:
    """People by file name. A label may name its file with more folders, or fewer, than a ranking does."""

    def __init__(self, pairs: Iterable[tuple[str, str | Mapping[str, str]]]) -> None:
        """Each file comes with its person, or with its cells by column."""
        self.rows = [(name, {PERSON: row} if isinstance(row, str) else dict(row)) for name, row in pairs]
        self._by_name = ByFileName(self.rows)
        filled = dict.fromkeys(column for _, row in self.rows for column, text in row.items() if text)
        self.columns = tuple(column for column in filled if column != PERSON)
        self._has_people = PERSON in filled

    def __bool__(self) -> bool:
        """Whether anyone is named."""
        return self._has_people

    def person(self, name: str) -> str | None:
        return self.cell(name, PERSON)

    def cell(self, name: str, column: str) -> str | None:
        """None where the file has no row, or its cell is empty."""
        texts = {row.get(column, "") for row in self._by_name.matching(name)} - {""}
        if len(texts) > 1:
            raise FaceError(f"the labels give {name} to more than one {column}: {', '.join(sorted(texts))}")
        return next(iter(texts), None)

    def cells(self, name: str) -> dict[str, str]:
        """All that are filled for a file, the person's among them."""
        return {column: text for column in (PERSON, *self.columns) if (text := self.cell(name, column))}


def read_labels(path: Path) -> Labels:
    """The headings of further columns are taken in lower case."""
    labels = Labels(
        (row[FILE], {column: row[column] for column in row.columns if column not in ("", FILE)})
        for row in read_table(path, (FILE, PERSON))
        if row[FILE]
    )
    if not labels and not labels.columns:
        raise BadFileError(path, "holds no label")
    return labels


def write_labels(path: Path, labels: Labels) -> None:
    columns = PERSON, *labels.columns
    write_table(path, (FILE, *columns), ([name, *map(row.get, columns)] for name, row in labels.rows))
