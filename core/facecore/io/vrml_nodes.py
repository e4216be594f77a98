"""The tree of nodes in a VRML 1 or 2 file."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.causes import check_count, cut_off
from facecore.io.large_texts import is_large, pieces
from facecore.io.lines import count_words, parse_numbers

MAX_WORDS = 200_000  # a list of numbers is one word; a scan has dozens
_SAMPLED = 16  # one piece in so many is counted

_STRING = rb'"(?:[^"\\]|\\.)*+"'
_COMMENT = re.compile(rb"(" + _STRING + rb")|#[^\r\n]*")
_NUMBERS = rb"[-+.\d](?:[-+.\d,\s]++|(?<=[\d.])[eE]|(?<=0)[xX][\da-fA-F]++)*+"
_WORD = re.compile(_STRING + rb"|" + _NUMBERS + rb"|[][{}]|[^][{},\s]+")


@dataclass(eq=False)
class Node:
    kind: str
    fields: dict[str, list[bytes]] = field(default_factory=dict)
    nodes: list["Node"] = field(default_factory=list)  # in order, of whichever field

    def find(self, *kinds: str) -> "Node":
        """The first of these kinds just below, or an empty node."""
        return next((node for node in self.nodes if node.kind in kinds), Node(""))

    def denies(self, name: str) -> bool:
        return self.fields.get(name) == [b"FALSE"]

    def indices(self, name: str) -> Array:
        return parse_numbers(b" ".join(self.fields.get(name, ())).replace(b",", b" "))

    def numbers(self, name: str, *default: float) -> Array:
        text = b" ".join(self.fields.get(name, ()))
        if b"." not in text and _has_decimal_commas(text[:10_000]):
            text = re.sub(rb"(?<=\d),(?=\d)", b".", text)
        values = parse_numbers(text.replace(b",", b" "))
        if default and len(values) not in (0, len(default)):
            raise FaceError(f"a {self.kind}'s {name} has {len(values)} numbers, not {len(default)}")
        return values if len(values) else np.array(default, float)

    def rows(self, name: str, width: int) -> Array:
        values = self.numbers(name)
        if len(values) % width:
            raise FaceError(f"a {self.kind} has {len(values):,} numbers, which do not make rows of {width}")
        return values.reshape(-1, width)

    def pixels(self) -> Array | None:
        """A PixelTexture's picture in colour: its size, then a number for each pixel from the bottom left."""
        with suppress(ValueError, OverflowError):
            words = b" ".join(self.fields.get("image", ())).replace(b",", b" ").split()
            width, height, channels, *values = (int(word, 0) for word in words)
            if channels in (3, 4) and values:
                packed = np.array(values, ">u4").view(np.uint8).reshape(height, width, 4)
                return packed[::-1, :, 4 - channels :][..., :3].copy()
        return None


def _has_decimal_commas(text: bytes) -> bool:
    """Commas are only spacing in VRML, but as such they would not stand inside most words, once in each."""
    inner = [len(re.findall(rb"\d,(?=[-\d])", word)) for word in text.split()]
    return max(inner, default=0) == 1 and 2 * sum(inner) > len(inner)


def parse_nodes(text: bytes) -> Node:
    """Fields are told from nodes by what follows them, so no node's definition need be known."""
    words = _words(_COMMENT.sub(rb"\1", text))
    above, named, values = [Node("Group")], dict[bytes, Node](), list[bytes]()
    for at, word in enumerate(words):
        if word == b"{":
            above.append(Node(words[at - 1].decode(errors="replace")))
        elif word == b"}":
            if len(above) == 1:
                raise FaceError("closes more braces than it opens")
            above[-2].nodes.append(above.pop())
        elif words[at - 1] == b"USE":
            above[-1].nodes += [named[word]] if word in named and named[word] not in above else []
        elif word[:1] in b'+-.0123456789"' or word in (b"TRUE", b"FALSE"):
            values.append(word)
        elif at > 1 and words[at - 2] == b"[" and words[at - 1][:1] in b"+-.0123456789" and word != b"]":
            raise FaceError(f"has {word[:20].decode(errors='replace')!r} in a list of numbers")
        elif word not in (b"[", b"]"):
            values = above[-1].fields[word.decode(errors="replace")] = []
        if word == b"{" and at > 2 and words[at - 3] == b"DEF":
            named[words[at - 2].strip()] = above[-1]
    if len(above) > 1:
        raise cut_off(f"it ends within a {above[-1].kind:.40} node")
    return above[0]


def check_lists(path: Path) -> None:
    """Refuse a large file whose lists are past the limits, before the slow work of parsing them."""
    last = opening = b""  # the piece before, and what leads up to the latest bracket
    points = triangles = 0
    for number, piece in enumerate(pieces(path) if is_large(path) else ()):
        if b"[" in piece or b"]" in piece:
            opening = (last[-100:] + piece[: max(piece.rfind(b"["), piece.rfind(b"]")) + 1])[-100:]
        elif number % _SAMPLED == 0:
            if re.search(rb"coordIndex\s*\[$", opening):
                triangles += _SAMPLED * (count_words(piece.replace(b",", b" ")) - 3 * piece.count(b"-1"))
            elif re.search(rb"\bCoordinate3?\s*{\s*point\s*\[$", opening):
                points += _SAMPLED * count_words(piece) // 3
            check_count(points=points, triangles=triangles, verb="has at least")
        last = piece


def _words(text: bytes) -> list[bytes]:
    words = []
    for found in _WORD.finditer(text):
        words.append(found[0])
        if len(words) > MAX_WORDS:
            raise FaceError(f"has over {MAX_WORDS:,} fields and nodes, which is the limit: export it as PLY")
    return words
