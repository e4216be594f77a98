"""Finding a project's scans again after they have been moved or renamed."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from facecore.errors import BadFileError
from facecore.project.entry import Entry, absolute, size_of
from facecore.project.store import Record


def record_of(entry: Entry, scan: str | None = None) -> Record:
    """Copies of a project give a new scan the same id, so that they can be merged."""
    content, place = entry.content(), absolute(entry.path)
    scan = scan or hashlib.sha256(os.fsencode(entry.name) + content.encode()).hexdigest()[:20]
    return Record(scan, str(place), entry.name, content, size_of(place))


def link(entries: Sequence[Entry], records: Sequence[Record]) -> dict[Path, Record]:
    """The record of each entry that has one, by its absolute path.

    Another study may use the same file names, so a name alone links a scan only when scans of its old
    folder have been recognised by their content in the new one.
    """
    waiting = {absolute(entry.path): entry for entry in entries}
    free, linked = {record.id: record for record in records}, {}

    def claim(place: Path, record: Record) -> None:
        if place in waiting and record.id in free:
            linked[place] = free.pop(record.id)
            del waiting[place]

    for record in records:
        claim(Path(record.path), record)
    by_content = defaultdict(list)
    for record in free.values():
        by_content[record.content].append(record)
    sizes, twins = {record.bytes for record in free.values()}, []
    for place, entry in waiting.items() if sizes else ():
        with suppress(BadFileError):
            if size_of(place) in sizes:
                twins += [
                    (record.name != entry.name, place, record) for record in by_content[entry.content()]
                ]
    moves = set()
    for renamed, place, record in sorted(twins):
        claim(place, record)
        if not renamed:
            moves.add((record.path[: -len(record.name)], str(place)[: -len(record.name)]))
    for record in list(free.values()):
        for old, new in moves:
            if record.path.startswith(old):
                claim(Path(new + record.path.removeprefix(old)), record)
    return linked
