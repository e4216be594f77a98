"""Refusing a setting of the wrong kind, or out of its range."""

from collections.abc import Mapping
from dataclasses import fields
from math import inf
from numbers import Integral, Real
from typing import Any

from facecore.errors import FaceError

KIND_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}
_ACCEPTED = {int: Integral, float: Real}


def check_settings(settings: object, owner: Any, ranges: Mapping[str, tuple[float, float]]) -> None:
    """Each field of the dataclass `owner` is of its default's kind. A number with no range is 0 or more."""
    for field in fields(owner):
        name, value, kind = field.name, getattr(settings, field.name), type(field.default)
        low, high = ranges.get(name, (0, inf))
        if not issubclass(type(value), _ACCEPTED.get(kind, kind)):
            raise FaceError(f"the setting '{name}' must be {KIND_WORDS[kind]}, not {value!r}")
        if kind in _ACCEPTED and not low <= value <= high:
            limits = f"lie from {low} to {high}" if high < inf else f"be {low} or more"
            raise FaceError(f"the setting '{name}' must {limits}, not {value}")
