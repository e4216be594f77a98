"""A labelled set of queries and a gallery, and the folder that holds one."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from facecore.errors import BadFileError, FaceError
from facecore.io import find_scans
from facecore.io.causes import unreadable
from facecore.io.photos import find_photos, is_photo
from facecore.memo import lazy
from facecore.methods import METHODS
from facecore.methods.protocol import Kind
from facecore.project.entry import Entry, find_entries
from facecore.project.options import Options
from facecore.retrieval.labels import PERSON, Labels
from facecore.retrieval.measures import NOTHING_TO_FIND
from facecore.retrieval.names import ByFileName
from facecore.retrieval.patterns import load_labels
from facecore.retrieval.results import family
from facecore.retrieval.splits import SPLIT, Role, role_named, split

MOST_PAIRS = 100_000_000  # over all the runs; each takes about 20 bytes


@dataclass(frozen=True, eq=False)
class LabelledSet:
    """A name means one scan. A scan that is both a query and in the gallery has the same name in both."""

    name: str
    queries: Sequence[Entry]
    gallery: Sequence[Entry]
    cells: Mapping[str, Mapping[str, str]]  # each scan's labels by column, the person's among them
    others: Labels = field(default_factory=lambda: Labels(()))  # of scans outside it, such as training's
    train: Path | None = None

    @lazy
    def entries(self) -> list[Entry]:
        return list({entry.name: entry for entry in [*self.queries, *self.gallery]}.values())

    @lazy
    def columns(self) -> dict[str, dict[str, str]]:
        columns: dict[str, dict[str, str]] = {PERSON: {}}
        for entry in self.entries:
            for column, text in self.cells.get(entry.name, {}).items():
                if text and column != SPLIT:
                    columns.setdefault(column, {})[entry.name] = text
        return columns

    @property
    def people(self) -> Mapping[str, str]:
        return self.columns[PERSON]

    @lazy
    def contents(self) -> dict[str, str]:
        """The hash of each file that can be read."""
        contents = {}
        for entry in self.entries:
            with suppress(BadFileError):
                contents[entry.name] = entry.content()
        return contents

    def outsider(self, name: str) -> str | None:
        """Who is in a scan outside the set. None too if the name fits scans of several people."""
        with suppress(FaceError):
            return self.others.person(name)
        return None

    @property
    def kind(self) -> str:
        return self.gallery[0].kind if self.gallery else "scans"

    def check(self, runs: int = 1) -> None:
        """Refuse, before any work is done, what could not be scored."""
        people, known = self.people, {entry.name for entry in self.gallery}
        if not any(query.name in people for query in self.queries):
            raise FaceError("the labels name none of the queries")
        scans = Counter(people.get(name) for name in known)
        if not any(scans[people[q.name]] > (q.name in known) for q in self.queries if q.name in people):
            raise FaceError(NOTHING_TO_FIND)
        if (pairs := len(self.queries) * len(self.gallery) * runs) > MOST_PAIRS:
            raise FaceError(
                f"these runs would compare {pairs:,} pairs, and the limit is {MOST_PAIRS:,}:"
                " choose fewer runs or fewer queries"
            )


def runs_for(kind: str, wanted: Iterable[str] | None = None) -> list[str]:
    """By default, all that accept this kind of input. `salient` stands for all of `salient-*`."""
    fitting = [name for name in METHODS.names() if accepted_by(name) in (kind, None)]
    chosen = fitting if wanted is None else []
    for word in (word.strip() for word in wanted or () if word.strip() not in ("", "none")):
        if not (named := [name for name in fitting if word in (name, family(name))]):
            raise FaceError(f"no run for {kind} is named '{word}': choose from {', '.join(fitting)}")
        chosen += named
    return list(dict.fromkeys(chosen))


def kind_for(wanted: Iterable[str]) -> Kind:
    """What to take from a folder that has both kinds: photographs, if only their runs are wanted."""
    words = set(map(str.strip, wanted))
    kinds = {accepted_by(name) for name in METHODS.names() if words & {name, family(name)}}
    return "photographs" if kinds == {"photographs"} else "scans"


def accepted_by(name: str) -> str | None:
    """None for a method that cannot be loaded: its run will say why."""
    try:
        return METHODS[name].accepts
    except FaceError:
        return None


def read_set(
    folder: Path, options: Options, labels_file: Path | None = None, preferred: Kind = "scans"
) -> LabelledSet:
    """`queries/` and `gallery/` if it has both; otherwise all but `train/`, split as the labels say."""
    try:
        children = {child.name.casefold(): child for child in sorted(folder.iterdir())}
    except OSError as error:
        raise unreadable(folder, error) from error
    parts = {role: path for name, path in children.items() if (role := role_named(name)) and path.is_dir()}
    every = (name for find in (find_scans, find_photos) for name in find(folder))
    labels = load_labels(labels_file or children.get("labels.csv", folder / "labels.csv"), every)
    train = parts.get(Role.ASIDE)
    if Role.QUERY in parts and Role.GALLERY in parts:
        asked, known = (_files(parts[role], preferred) for role in (Role.QUERY, Role.GALLERY))
        if is_photo(asked[0]) != is_photo(known[0]):
            raise BadFileError(folder, "its queries and its gallery must both be scans, or both photographs")
        roots = [parts[Role.QUERY], parts[Role.GALLERY]]
    else:
        asked, known = _split_by_labels(folder, _files(folder, preferred, but=train), labels, parts)
        roots = [folder]
    places = {file.resolve(): file for file in known}
    asked = list(dict.fromkeys(places.get(file.resolve(), file) for file in asked))  # a link is its target
    paths = {file: file.relative_to(folder).as_posix() for file in [*asked, *known]}
    names = {f: f.relative_to(root).as_posix() for f in paths for root in roots if f.is_relative_to(root)}
    names = names if len(set(names.values())) == len(names) else paths
    entries = dict(zip(paths, options.corrected([Entry(names[file], file) for file in paths])))
    rows = ByFileName((name, name) for name, _ in labels.rows)
    claimed = {row for path in paths.values() for row in rows.matching(path)}
    return LabelledSet(
        folder.resolve().name,
        [entries[file] for file in asked],
        [entries[file] for file in known],
        {names[file]: labels.cells(path) for file, path in paths.items()},
        Labels((name, cells) for name, cells in labels.rows if name not in claimed),
        train,
    )


def _files(folder: Path, preferred: Kind, but: Path | None = None) -> list[Path]:
    """Those that `rank` would take. Failing that, any photographs: a project may hold their points."""
    kinds: list[Kind | None] = [None, "photographs"]
    for kind in kinds:
        found = find_entries([folder], kind, preferred=preferred)[0]
        if files := [entry.path for entry in found if but not in entry.path.parents]:
            return files
    raise BadFileError(folder, "holds no scans and no photographs")


def _split_by_labels(
    folder: Path, files: Sequence[Path], labels: Labels, parts: Mapping[Role, Path]
) -> tuple[list[Path], list[Path]]:
    def role(file: Path) -> Role | None:
        given = role_named(labels.cell(file.relative_to(folder).as_posix(), SPLIT))
        return given or next((role for role, part in parts.items() if part in file.parents), None)

    asked, known = split({file: role(file) for file in files})
    return asked or known, known or asked
