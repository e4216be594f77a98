"""Joining two copies of a project without losing a point of either."""

from itertools import count

from facecore.project.marks import holds_marks
from facecore.project.store import Key, Record, Store
from facecore.project.work import POINT


def merge(ours: Store, theirs: Store, their_title: str) -> tuple[dict[Key, str], list[Record], list[Key]]:
    """The facts and the scans that `ours` lacks, and the poses and units on which the two are at odds.

    Where one copy merely went on from the other's value, the later value stands. Where both changed an
    author's point, their whole set for that scan comes in under a second name.
    """
    ids, records = _matching_scans(ours.records(), theirs.records())
    mine, left_behind = ours.facts(), ours.superseded()
    other = {key._replace(scan=ids[key.scan]): value for key, value in theirs.facts().items()}
    moved_on = {(key._replace(scan=ids[key.scan]), value) for key, value in theirs.superseded()}

    news = {
        key: value
        for key, value in other.items()
        if mine.get(key) != value and (key, value) not in left_behind
    }
    clashes = {key for key in news if key in mine and (key, mine[key]) not in moved_on}
    split = {(key.scan, key.author) for key in clashes if key.kind == POINT}
    values = {
        key: value
        for key, value in news.items()
        if key not in clashes and (key.kind != POINT or (key.scan, key.author) not in split)
    }
    for scan, author in split:
        points = {key: value for key, value in other.items() if key[:3] == (scan, POINT, author)}
        values |= _under_second_name(points, their_title, mine | values)
    return (
        {key: value for key, value in values.items() if mine.get(key) != value},
        records,
        sorted(key for key in clashes if key.kind != POINT),
    )


def _under_second_name(points: dict[Key, str], title: str, taken: dict[Key, str]) -> dict[Key, str]:
    """Numbered where need be, since several copies' folders may have one name."""
    titles = (title if number == 1 else f"{title} {number}" for number in count(1))
    sets = (
        {key._replace(author=f"{key.author} ({t})"): value for key, value in points.items()} for t in titles
    )
    return next(
        named for named in sets if all(taken.get(key, value) == value for key, value in named.items())
    )


def _matching_scans(ours: list[Record], theirs: list[Record]) -> tuple[dict[str, str], list[Record]]:
    """Our id for each of theirs, and their scans that are new to us."""
    known, shared = {record.id for record in ours}, {record.id for record in theirs}
    by_content = {(r.content, holds_marks(r)): r.id for r in ours if r.id not in shared}
    ids = {r.id: r.id if r.id in known else by_content.pop((r.content, holds_marks(r)), r.id) for r in theirs}
    return ids, [record for record in theirs if ids[record.id] not in known]
