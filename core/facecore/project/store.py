"""A project's SQLite file: facts about scans, the history of their edits, and settings.

Every call is one short transaction on a connection of its own, so threads and windows can share a file.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from facecore.errors import BadFileError, FaceError
from facecore.io.atomic import replacing

FILE_NAME = "project.sqlite"
FORMAT_VERSION = 1
APPLICATION_ID = 0x46414345  # "FACE"
_SCHEMA = (
    "CREATE TABLE scans (id TEXT PRIMARY KEY, path TEXT, name TEXT, content TEXT, bytes INTEGER)",
    "CREATE TABLE facts (scan TEXT, kind TEXT, author TEXT, name TEXT, value TEXT,"
    " PRIMARY KEY (scan, kind, author, name)) WITHOUT ROWID",
    "CREATE TABLE edits (id INTEGER PRIMARY KEY AUTOINCREMENT, editor TEXT, title TEXT, undone INTEGER)",
    "CREATE INDEX edits_by_editor ON edits (editor, undone)",
    "CREATE TABLE changes (edit INTEGER, scan TEXT, kind TEXT, author TEXT, name TEXT, old TEXT, new TEXT)",
    "CREATE INDEX changes_by_edit ON changes (edit)",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_AT_KEY = "WHERE scan = ? AND kind = ? AND author = ? AND name = ?"


class StoreError(BadFileError):
    """The project file could not be read or written. Nothing in it has changed."""


class Record(NamedTuple):
    """Where a scan was last seen, and what it held."""

    id: str
    path: str
    name: str
    content: str
    bytes: int


class Key(NamedTuple):
    scan: str
    kind: str
    author: str
    name: str


@dataclass(frozen=True)
class Edit:
    title: str
    keys: tuple[Key, ...]


class Store:
    def __init__(self, folder: Path) -> None:
        """Open the project in a folder, and make it if there is none."""
        self.path = folder.absolute() / FILE_NAME
        try:
            if not self.path.exists():
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.path.touch()
        except OSError as error:
            raise StoreError(folder, f"cannot hold a project ({error.strerror})") from error
        with self._transaction(write=False) as db:
            fresh = _is_fresh(db)
        with self._transaction(write=fresh) as db:
            if _is_fresh(db):
                for statement in _SCHEMA:
                    db.execute(statement)
            if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise StoreError(self.path, "is not a faceviewer project")
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise StoreError(
                    self.path, "was written by a later version of faceviewer: upgrade to open it"
                )

    def records(self) -> list[Record]:
        with self._transaction(write=False) as db:
            rows = db.execute("SELECT * FROM scans").fetchall()
        return [Record(scan, json.loads(path), json.loads(name), *rest) for scan, path, name, *rest in rows]

    def remember(self, records: Iterable[Record]) -> None:
        with self._transaction() as db:
            _remember(db, records)

    def facts(self, scan: str | None = None) -> dict[Key, str]:
        with self._transaction(write=False) as db:
            rows = (
                db.execute("SELECT * FROM facts WHERE scan = ?", [scan])
                if scan
                else db.execute("SELECT * FROM facts")
            )
            return {Key(*row[:4]): row[4] for row in rows}

    def superseded(self) -> set[tuple[Key, str]]:
        """Every value that an edit has replaced."""
        with self._transaction(write=False) as db:
            rows = db.execute(
                "SELECT scan, kind, author, name, old FROM changes JOIN edits ON edit = id WHERE NOT undone"
            )
            return {(Key(*row[:4]), row[4]) for row in rows}

    def edit(
        self, editor: str, title: str, values: Mapping[Key, str | None], records: Iterable[Record] = ()
    ) -> None:
        """Set facts, or with None remove them, as one step that its editor can undo."""
        with self._transaction() as db:
            _remember(db, records)
            changes = [(key, old, new) for key, new in values.items() if (old := _value(db, key)) != new]
            if not changes:
                return
            db.execute(
                "DELETE FROM changes WHERE edit IN (SELECT id FROM edits WHERE editor = ? AND undone = 1)",
                [editor],
            )
            db.execute("DELETE FROM edits WHERE editor = ? AND undone = 1", [editor])
            edit = db.execute("INSERT INTO edits VALUES (NULL, ?, ?, 0)", [editor, title]).lastrowid
            rows = [(edit, *key, old, new) for key, old, new in changes]
            db.executemany("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            for key, _, new in changes:
                _set(db, key, new)

    def undo(self, editor: str) -> Edit | None:
        return self._replay(editor, undo=True)

    def redo(self, editor: str) -> Edit | None:
        return self._replay(editor, undo=False)

    def revision(self) -> tuple[object, ...]:
        """Changes with every edit, undo and change of scheme, whichever window made it."""
        with self._transaction(write=False) as db:
            scheme = "(SELECT value FROM settings WHERE name = 'scheme')"
            return tuple(
                db.execute(f"SELECT max(id), count(*), sum(undone * id), {scheme} FROM edits").fetchone()
            )

    def setting(self, name: str) -> str | None:
        with self._transaction(write=False) as db:
            return next(
                (value for (value,) in db.execute("SELECT value FROM settings WHERE name = ?", [name])), None
            )

    def set_setting(self, name: str, value: str) -> None:
        with self._transaction() as db:
            db.execute("REPLACE INTO settings VALUES (?, ?)", [name, value])

    def forget(self, scans: Collection[str], words: Collection[str]) -> None:
        """Erase scans with their history, and every setting that holds one of the `words` as JSON."""
        with self._transaction() as db:
            for table, column in ("scans", "id"), ("facts", "scan"), ("changes", "scan"):
                db.executemany(f"DELETE FROM {table} WHERE {column} = ?", [[scan] for scan in scans])
            db.execute("DELETE FROM edits WHERE id NOT IN (SELECT edit FROM changes)")
            db.executemany(
                "DELETE FROM settings WHERE instr(value, ?)", [[json.dumps(w)] for w in (*scans, *words)]
            )
        with self._connection() as db:
            db.execute("VACUUM")

    def copy_to(self, folder: Path) -> None:
        if (folder / FILE_NAME).exists():
            raise FaceError(f"{folder} already holds a project")
        with replacing(folder / FILE_NAME) as scratch, self._connection() as db:
            scratch.touch()
            with closing(sqlite3.connect(scratch)) as copy:
                db.backup(copy)

    def _replay(self, editor: str, *, undo: bool) -> Edit | None:
        order = "DESC" if undo else "ASC"
        with self._transaction() as db:
            found = db.execute(
                f"SELECT id, title FROM edits WHERE editor = ? AND undone = ? ORDER BY id {order}",
                [editor, not undo],
            ).fetchone()
            if found is None:
                return None
            keys = []
            for *place, old, new in db.execute(
                "SELECT scan, kind, author, name, old, new FROM changes WHERE edit = ?", [found[0]]
            ).fetchall():
                keys.append(key := Key(*place))
                expected, wanted = (new, old) if undo else (old, new)
                if _value(db, key) == expected:  # what someone else has changed since stays theirs
                    _set(db, key, wanted)
            db.execute("UPDATE edits SET undone = ? WHERE id = ?", [undo, found[0]])
            return Edit(found[1], tuple(keys))

    @contextmanager
    def _transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        with self._connection() as db, db:
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield db

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.stat()  # if its share has dropped out, SQLite must not start an empty file
            with closing(sqlite3.connect(self.path, timeout=10, isolation_level=None)) as db:
                db.execute("PRAGMA secure_delete = ON")
                yield db
        except (sqlite3.Error, OSError) as error:
            raise StoreError(self.path, f"cannot be used ({getattr(error, 'strerror', error)})") from error


def _is_fresh(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master").fetchone() is None


def _remember(db: sqlite3.Connection, records: Iterable[Record]) -> None:
    # As JSON, since a file name need not be valid Unicode.
    rows = [(r.id, json.dumps(r.path), json.dumps(r.name), r.content, r.bytes) for r in records]
    db.executemany("REPLACE INTO scans VALUES (?, ?, ?, ?, ?)", rows)


def _value(db: sqlite3.Connection, key: Key) -> str | None:
    return next((value for (value,) in db.execute(f"SELECT value FROM facts {_AT_KEY}", key)), None)


def _set(db: sqlite3.Connection, key: Key, value: str | None) -> None:
    if value is None:
        db.execute(f"DELETE FROM facts {_AT_KEY}", key)
    else:
        db.execute("REPLACE INTO facts VALUES (?, ?, ?, ?, ?)", [*key, value])
