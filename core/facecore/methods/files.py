"""A setting as a small TOML file: the run that it starts from, and that run's settings."""

import json
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from pathlib import Path
from types import UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

import numpy as np

from facecore.errors import BadFileError, FaceError
from facecore.features.ranges import KIND_WORDS
from facecore.io.atomic import replacing
from facecore.io.causes import unreadable
from facecore.methods import METHODS, Method

SUFFIX, RUN = ".toml", "run"
MOST_BYTES = 100_000


class Setting(NamedTuple):
    run: str  # the registered run that it starts from
    method: Method


def load_method(source: str | Path) -> Method:
    """A registered method by its name, or the one that a file describes."""
    return read_setting(Path(source)).method if is_setting(source) else METHODS[str(source)]


def is_setting(source: str | Path) -> bool:
    """Whether a file is meant. A registered name goes before a file, unless that has the extension."""
    if isinstance(source, Path):
        return True
    signs = source.lower().endswith(SUFFIX), Path(source).is_file()
    return all(signs) if source in METHODS.names() else any(signs)


def register_setting(path: Path) -> str:
    """Add it to `METHODS` under the file's name. That keeps its extension, so it displaces no run."""
    name = path.name if path.suffix.lower() == SUFFIX else path.name + SUFFIX
    METHODS.register(name, read_setting(path).method)
    return name


def run_names(sources: Iterable[str]) -> list[str]:
    """Names stay as they are, and files are registered."""
    words = [source.strip() for source in sources]
    files = {word: register_setting(Path(word)) for word in list(filter(is_setting, words))}
    if len({name.casefold() for name in files.values()}) < len(files):
        raise FaceError(f"runs go by their files' names, which must differ: {', '.join(files)}")
    return [files.get(word, word) for word in words]


def read_setting(path: Path) -> Setting:
    given = _parsed(path)
    if not isinstance(run := given.pop(RUN, None), str):
        raise BadFileError(path, f'names no run: it needs a line such as {RUN} = "salient-3"')
    try:
        base: Any = METHODS[run]
        kinds = _kinds(base)
        changes = {name: _checked(name, value, kinds, run) for name, value in given.items()}
        return Setting(run, replace(base, **changes) if changes else base)
    except (FaceError, TypeError, ValueError) as error:  # a method of a user's own may raise any of them
        raise BadFileError(path, str(error)) from error


def write_setting(path: Path, run: str, method: Method) -> None:
    """Every plain setting is written, so that the file outlasts a change to the run's defaults."""
    base = METHODS[run]
    if type(method) is not type(base):
        raise FaceError(f"this is no setting of {run}")
    lines = [f"# A setting for faceviewer's --method.\n{RUN} = {_written(run)}"]
    for name in _kinds(method):
        value = getattr(method, name)
        if text := _written(value):
            lines.append(f"{name} = {text}")
        elif value is not getattr(base, name):
            raise FaceError(f"the setting '{name}' cannot be saved: {value!r} is no plain value")
    if path.is_file() and path.stat().st_size:
        try:
            _parsed(path)[RUN]
        except (BadFileError, KeyError):
            raise BadFileError(path, "is not a setting, and would be overwritten") from None
    with replacing(path) as scratch:
        scratch.write_text("\n".join([*lines, ""]), encoding="utf-8")


def _parsed(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise BadFileError(path, "is too large to be a setting")
        return tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise unreadable(path, error) from error
    except UnicodeDecodeError as error:
        raise BadFileError(path, "is not UTF-8 text") from error
    except tomllib.TOMLDecodeError as error:
        raise BadFileError(path, f"is not TOML, with lines such as ratio = 0.7: {error}") from error


def _kinds(method: object) -> dict[str, Any]:
    """The type of each setting. A method that is no dataclass has none."""
    if not is_dataclass(method):
        return {}
    hints = {}
    with suppress(NameError):  # annotations in quotes may name what is out of reach
        hints = get_type_hints(type(method))
    return {f.name: hints.get(f.name, type(getattr(method, f.name))) for f in fields(method) if f.init}


def _checked(name: str, value: object, kinds: dict[str, Any], run: str) -> object:
    if name not in kinds:
        raise FaceError(f"{run} has no setting '{name}': it has {', '.join(kinds) or 'none'}")
    try:
        return _typed(value, kinds[name])
    except ValueError:
        raise FaceError(f"the setting '{name}' must be {_words(kinds[name])}, not {value!r}") from None


def _typed(value: Any, kind: Any) -> object:
    origin, parts = get_origin(kind) or kind, get_args(kind)
    if origin in (Union, UnionType):
        for part in parts:
            with suppress(ValueError):
                return _typed(value, part)
    elif origin in (tuple, list) and isinstance(value, list):
        return origin(_typed(each, parts[0]) if parts else each for each in value)
    elif type(value) is kind or (origin is Literal and value in parts):
        return value
    elif (type(value), kind) == (int, float) or (isinstance(kind, type) and issubclass(kind, Enum)):
        return kind(value)
    raise ValueError(value)


def _words(kind: Any) -> str:
    origin, parts = get_origin(kind) or kind, get_args(kind)
    if origin in (Union, UnionType):
        return " or ".join(_words(part) for part in parts if part is not type(None))
    if origin in (tuple, list):
        return f"a list, each {_words(parts[0])}" if parts else "a list"
    if origin is Literal or (isinstance(kind, type) and issubclass(kind, Enum)):
        return f"one of {', '.join(map(_written, parts or kind))}"
    return KIND_WORDS.get(kind, "set from Python")


def _written(value: object) -> str:
    """Empty for what TOML cannot hold."""
    if isinstance(value, Enum | np.generic):
        return _written(value.value if isinstance(value, Enum) else value.item())
    if isinstance(value, tuple | list):
        parts = list(map(_written, value))
        return f"[{', '.join(parts)}]" * all(parts)
    if isinstance(value, float):
        return repr(value)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, int | str) else ""
