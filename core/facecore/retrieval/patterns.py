"""Labels that are written in the names of folders and files."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from facecore.errors import FaceError
from facecore.retrieval.labels import FILE, PERSON, Labels, read_labels
from facecore.retrieval.splits import role_named

_FIELD = re.compile(r"\{(\w+)\}")


def load_labels(source: str | Path, names: Iterable[str]) -> Labels:
    """From a CSV table, or from these names by a pattern, which has a part in braces."""
    is_pattern = _FIELD.search(str(source)) and not Path(source).is_file()
    return labels_from_pattern(names, str(source)) if is_pattern else read_labels(Path(source))


def labels_from_folders(names: Iterable[str]) -> Labels:
    """A scan's folder names its person. Folders such as `queries` and `gallery` are passed over."""
    people = {
        name: next((part for part in reversed(PurePosixPath(name).parent.parts) if not role_named(part)), "")
        for name in names
    }
    if len(set(people.values()) - {""}) < 2:
        raise FaceError("the folders cannot name the people: each person's scans need a folder of their own")
    return Labels(people.items())


def labels_from_pattern(names: Iterable[str], pattern: str) -> Labels:
    """Read the ends of the files' paths by a pattern such as `{person}_{expression}_*` or `{person}/*/*`.

    `*` is any text within one name, `?` is one character, and the extension may be left out.
    """
    expression = _expression(pattern)
    found = [(name, expression.search(name)) for name in names]
    labels = Labels((name, match.groupdict() if match else {}) for name, match in found)
    if found and not labels:
        raise FaceError(f"the pattern {pattern} fits no file; one is named {found[0][0]}")
    return labels


def _expression(pattern: str) -> re.Pattern[str]:
    pieces = _FIELD.split(re.sub(r"\*+", "*", pattern.strip().replace("\\", "/")))
    columns = [column.lower() for column in pieces[1::2]]
    if PERSON not in columns:
        raise FaceError("the pattern must say where the person's name is, as in {person}_*")
    for column in columns:
        if columns.count(column) > 1 or column == FILE or not column.isidentifier():
            raise FaceError(f"the pattern cannot use {{{column}}} here: give each part a word of its own")
    pieces[::2] = [re.escape(text).replace(r"\*", "[^/]*?").replace(r"\?", "[^/]") for text in pieces[::2]]
    pieces[1::2] = [f"(?P<{column}>[^/]+?)" for column in columns]
    return re.compile(rf"(?:^|/){''.join(pieces)}(?:\.[^./]+)?$", re.IGNORECASE)
