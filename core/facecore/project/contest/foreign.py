"""Another program's ranked lists, as one more run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, count
from pathlib import Path

from facecore.errors import BadFileError
from facecore.project.contest.sets import LabelledSet
from facecore.project.entry import Entry, absolute, file_hash
from facecore.retrieval.lists import Lists
from facecore.retrieval.names import ByFileName
from facecore.retrieval.ranking import Match, Ranking, read_rankings
from facecore.retrieval.results import Run


def load_runs(paths: Iterable[Path], scans: LabelledSet, taken: Iterable[str]) -> list[Run]:
    """Named by the file's stem or, for a `ranks.csv`, its folder, with a number if that is `taken`."""
    runs, names = [], set(taken)
    for path in paths:
        stem = (path.stem.casefold() == "ranks" and absolute(path).parent.name) or path.stem
        choices = chain([stem], (f"{stem} ({number})" for number in count(2)))
        names.add(name := next(name for name in choices if name not in names))
        runs.append(_load(path, name, scans))
    return runs


def _load(path: Path, name: str, scans: LabelledSet) -> Run:
    """A query that the file leaves out has failed. A query in its own list is passed over."""
    as_query, as_match = _finder(path, scans.queries, "queries"), _finder(path, scans.gallery, "gallery")
    given: dict[str, Ranking] = {}
    for ranking in read_rankings(path):
        if given.setdefault(as_query(ranking.query), ranking) is not ranking:
            raise BadFileError(path, f"has two lists for {ranking.query}")

    def renamed() -> Iterator[Ranking]:
        for query in (entry.name for entry in scans.queries):
            matches = [Match(as_match(n), d) for n, d in given[query].matches] if query in given else []
            if len(dict(matches)) < len(matches):
                raise BadFileError(path, f"ranks one file twice for {query}")
            yield Ranking(query, tuple(match for match in matches if match.name != query))

    lists = Lists.of(renamed(), (entry.name for entry in scans.gallery))
    return Run(name, lists, summary="Lists from a file", source=f"{path.name}, SHA-256 {file_hash(path)}")


def _finder(path: Path, entries: Sequence[Entry], part: str) -> Callable[[str], str]:
    """The set's name for a file that is named with more folders, fewer, or no extension."""
    by_path = ByFileName((absolute(entry.path).as_posix(), entry.name) for entry in entries)
    by_name = ByFileName((entry.name, entry.name) for entry in entries)

    @cache
    def find(name: str) -> str:
        options = by_name.matching(name), by_path.matching(name)
        if only := next((names[0] for names in options if len(names) == 1), None):
            return only
        where = "could be any of several files in" if any(options) else "is not in"
        raise BadFileError(path, f"{name} {where} the set's {part}")

    return find
