"""Who is in which scan."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from facecore.errors import BadFileError, FaceError
from facecore.io import read_table


class Labels:
    """People by file name. A label may name its file with more folders, or fewer, than a ranking does."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._by_file_name: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
        for name, person in pairs:
            self._by_file_name[_parts(name)[0].casefold()].append((_parts(name), person))

    def person(self, name: str) -> str | None:
        wanted = _parts(name)
        entries = self._by_file_name.get(wanted[0].casefold(), [])
        exact = {person for parts, person in entries if parts == wanted}
        people = exact or {
            person
            for parts, person in entries
            if all(a.casefold() == b.casefold() for a, b in zip(parts, wanted))
        }
        if len(people) > 1:
            raise FaceError(f"the labels give {name} to more than one person: {', '.join(sorted(people))}")
        return next(iter(people), None)


def _parts(name: str) -> list[str]:
    """The file's name first, then its folders from the inside out."""
    return name.replace("\\", "/").removeprefix("./").split("/")[::-1]


def read_labels(path: Path) -> Labels:
    pairs = [(row["file"], row["person"]) for row in read_table(path, ("file", "person"))]
    if not any(name and person for name, person in pairs):
        raise BadFileError(path, "holds no label")
    return Labels((name, person) for name, person in pairs if name and person)
