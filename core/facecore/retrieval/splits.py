"""Which scans ask and which are searched. A scan's role is its label in the column `split`."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import TypeVar

from facecore.errors import BadFileError
from facecore.io import read_table
from facecore.io.causes import unreadable
from facecore.retrieval.labels import FILE
from facecore.retrieval.names import ByFileName

SPLIT = "split"
Member = TypeVar("Member")


class Role(StrEnum):
    QUERY = "query"
    GALLERY = "gallery"
    BOTH = "both"
    ASIDE = "aside"


_WORDS = {
    **{role.value: role for role in Role},
    **dict.fromkeys(["queries", "probe", "probes"], Role.QUERY),
    **dict.fromkeys(["train", "training"], Role.ASIDE),
}


def role_named(word: str | None) -> Role | None:
    return _WORDS.get((word or "").casefold())


def split(roles: Mapping[Member, Role | None]) -> tuple[list[Member], list[Member]]:
    """The queries and the gallery. A side for which no scan is marked gets all that have no role."""

    def side(role: Role) -> list[Member]:
        marked = [member for member, its in roles.items() if its in (role, Role.BOTH)]
        return marked or [member for member, its in roles.items() if its is None]

    return side(Role.QUERY), side(Role.GALLERY)


def with_side(role: Role | None, side: Role, on_it: bool) -> Role | None:
    """The role of a scan that joins or leaves the queries or the gallery, and stays as it is on the other."""
    other = Role.GALLERY if side is Role.QUERY else Role.QUERY
    if role in (other, Role.BOTH):
        return Role.BOTH if on_it else other
    return side if on_it else None if role is side else role


def role_from_folders(path: str) -> Role | None:
    """By the innermost folder with a name such as `queries`, `gallery` or `train`."""
    roles = map(role_named, reversed(PurePosixPath(path).parent.parts))
    return next(filter(None, roles), None)


def listed_in(path: Path, members: Iterable[tuple[str, Member]]) -> tuple[list[Member], list[str]]:
    """The members, given with their paths, that a list of files names; and the names that fit none."""
    known, names = ByFileName(members), _read_list(path)
    found = {name: known.matching(name) for name in names}
    if vague := [name for name, matches in found.items() if len(matches) > 1]:
        raise BadFileError(path, f"{vague[0]} could be any of several scans: name its folder too")
    if not any(found.values()):
        raise BadFileError(path, f"names none of the scans; its first line is {names[0]}")
    listed = dict.fromkeys(matches[0] for matches in found.values() if matches)
    return list(listed), [name for name, matches in found.items() if not matches]


def _read_list(path: Path) -> Sequence[str]:
    """A name on each line, or a CSV table with the column `file`."""
    if path.suffix.lower() == ".csv":
        rows = read_table(path, [FILE], headless=lambda cells: [FILE, *[""] * (len(cells) - 1)])
        names = [row[FILE] for row in rows]
    else:
        try:
            names = [line.strip().strip('"') for line in path.read_text("utf-8-sig").splitlines()]
        except UnicodeDecodeError as error:
            raise BadFileError(path, "is not UTF-8 text") from error
        except OSError as error:
            raise unreadable(path, error) from error
    if not (names := [name for name in names if name and not name.startswith("#")]):
        raise BadFileError(path, "names no file")
    return names
