"""Named parts that users can add to, from a notebook or from another package."""

from contextlib import suppress
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import Generic, TypeVar

from facecore.errors import FaceError

Part = TypeVar("Part")


class Registry(Generic[Part]):
    def __init__(self, kind: str, entry_point_group: str, built_in: dict[str, Part]) -> None:
        self._kind, self._group, self._built_in = kind, entry_point_group, built_in

    @cached_property
    def _parts(self) -> dict[str, Part | EntryPoint]:
        return {**self._built_in} | {point.name: point for point in entry_points(group=self._group)}

    def register(self, name: str, part: Part) -> None:
        """Add a part, or replace the one of that name."""
        self._parts[name] = part

    def names(self) -> list[str]:
        return list(self._parts)

    def loadable(self) -> list[Part]:
        """Every part but those of broken packages."""
        parts = []
        for name in self._parts:
            with suppress(FaceError):
                parts.append(self[name])
        return parts

    def __getitem__(self, name: str) -> Part:
        if name not in self._parts:
            raise FaceError(f"there is no {self._kind} named '{name}': choose from {', '.join(self._parts)}")
        part = self._parts[name]
        if isinstance(part, EntryPoint):  # loaded only now, so that a broken package spoils no other part
            try:
                loaded: Part = part.load()
            except Exception as error:
                raise FaceError(
                    f"the {self._kind} '{name}' cannot be loaded from {part.value} ({error!r})"
                ) from error
            return loaded
        return part
