"""Matching the names in a landmark file to those of a scheme. Only a person may confirm a guess."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from facecore.errors import BadFileError, FaceError
from facecore.io import Specimen, read_table
from facecore.io.landmarks.text import reading
from facecore.landmarks import SCHEMES, Landmarks, Point

# By standard name, less its side: the usual abbreviations, near relatives, and plain words in any order.
_SYNONYMS = {
    "exocanthion": ("ex", "exo", "ectocanthion", "outer canthus", "lateral canthus", "outer eye corner"),
    "endocanthion": ("en", "endo", "entocanthion", "inner canthus", "medial canthus", "inner eye corner"),
    "sellion": ("se", "n", "nasion", "nasal root", "nose root"),
    "pronasale": ("prn", "pn", "nose tip", "nosetip", "nasal tip"),
    "alare": ("al", "ala", "nose wing", "nose peak"),
    "subnasale": ("sn", "nose base"),
    "cheilion": ("ch", "chelion", "mouth corner", "lip corner"),
    "pogonion": ("pg", "pog", "chin", "chin tip", "chin middle"),
    "metopion": ("forehead",),
    "glabella": ("g", "gl"),
    "superciliare": ("sci", "brow", "eyebrow", "middle eyebrow"),
    "temple": (),
    "cheek": (),
    "jaw": (),
    "labiale_superius": ("ls", "labrale superius", "upper lip", "upper lip outer middle"),
    "labiale_inferius": ("li", "labrale inferius", "lower lip", "lower lip outer middle"),
    "sublabiale": ("sl",),
    "gnathion": ("gn", "me", "menton"),
}
_SIDES = {**dict.fromkeys(("r", "rt", "right"), "_r"), **dict.fromkeys(("l", "lt", "left"), "_l")}
_SEPARATORS = re.compile(r"[\s_.-]+")


@dataclass(frozen=True, eq=False)
class Suggestion(Mapping[str, str | None]):
    """For each of a file's points, in its order, the name suggested for it or None."""

    names: Mapping[str, str | None]
    certain: bool  # every point that has a position bears a known name, so nobody need confirm it

    def __getitem__(self, name: str) -> str | None:
        return self.names[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


def suggest_mapping(specimen: Specimen, names: Sequence[str]) -> Suggestion:
    """A name from the scheme `names`, or else a standard one, for each point. No name is suggested twice."""
    given = list(specimen.landmarks)
    found: dict[str, str] = {}
    certain = False
    if specimen.named:
        for known in names, SCHEMES["26"]:
            _match(found, given, known, key=str)
            _match(found, given, known, key=_spelling)
        certain = all(name in found for name, point in specimen.landmarks.items() if point.position)
    if not certain:
        _match(found, given, names, key=meaning)
        _match(found, given, SCHEMES["26"], key=meaning)
        if not found and len(given) == len(names) and _only_numbered(given):
            found = dict(zip(given, names))
    return Suggestion({name: found.get(name) for name in given}, certain)


def _match(
    found: dict[str, str], given: Iterable[str], known: Iterable[str], key: Callable[[str], str]
) -> None:
    """Add the pairs of still unmatched names that share a key with each other alone."""
    taken = set(found.values())
    sources = _by_unique_key([name for name in given if name not in found], key)
    targets = _by_unique_key([name for name in known if name not in taken], key)
    found.update((sources[shared], targets[shared]) for shared in sources.keys() & targets.keys() if shared)


def _by_unique_key(names: Sequence[str], key: Callable[[str], str]) -> dict[str, str]:
    keys = list(map(key, names))
    counts = Counter(keys)
    return {own: name for own, name in zip(keys, names) if counts[own] == 1}


def _spelling(name: str) -> str:
    """The name without case and separators, except that "1.1" stays apart from "11"."""
    return _SEPARATORS.sub("", re.sub(r"(?<=\d)[\s_.-]+(?=\d)", "/", name)).casefold()


def _words(name: str) -> frozenset[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return frozenset(re.findall(r"[^\W_]+", spaced.casefold())) - {"of", "the"}


_STEMS = {_words(synonym): stem for stem, synonyms in _SYNONYMS.items() for synonym in (stem, *synonyms)}


def meaning(name: str) -> str:
    """The standard name that a name is known to stand for, or an empty string."""
    words = _words(name)
    stem = _STEMS.get(words.difference(_SIDES))
    return stem + "".join(sorted({_SIDES[word] for word in words if word in _SIDES})) if stem else ""


def _only_numbered(names: Iterable[str]) -> bool:
    """Whether the names differ only by a number, like Slicer's "F-1" and Landmark Editor's "S000"."""
    matches = [re.fullmatch(r"(\D*)(?:\d+\D+)*\d+", name) for name in names]
    return all(matches) and len({match[1] for match in matches if match}) == 1


def renamed(landmarks: Landmarks, mapping: Mapping[str, str | None]) -> Landmarks:
    """A point that is mapped to None or "" is left out. One that is not mentioned keeps its name."""
    result: dict[str, Point] = {}
    origins: dict[str, str] = {}
    for old, point in landmarks.items():
        if new := mapping.get(old, old):
            if new in result:
                raise FaceError(f"the points {origins[new]!r} and {old!r} would both be named {new!r}")
            result[new], origins[new] = point, old
    return result


def read_mapping(path: str | Path) -> dict[str, str]:
    """The new name for each old one, from a CSV table with the columns `from` and `to`."""
    mapping: dict[str, str] = {}
    with reading(Path(path)):
        for row in read_table(Path(path), ("from", "to")):
            old, new = row["from"], row["to"]
            if not old:
                raise row.error(f"there is no name to map to {new!r}")
            if mapping.setdefault(old, new) != new:
                raise row.error(f"{old!r} is mapped to both {mapping[old]!r} and {new!r}")
    if not mapping:
        raise BadFileError(path, "maps no names")
    return mapping
