"""One annotator's work on the scan in view. It has no widgets."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
from PySide6.QtCore import QObject, Signal

from facecore.annotation.proposals import overlaid
from facecore.arrays import Array
from facecore.geometry.transforms import transform
from facecore.landmarks import Landmarks, Point, Source, position_of
from facecore.project.store import StoreError
from facecore.project.work import Work
from faceviewer.shell.item import Item
from faceviewer.shell.loader import Loaded
from faceviewer.shell.session import Session
from faceviewer.words import counted
from faceviewer.workspaces.landmark.refit import Refit

# Without a pose these come first: any three that are not missing span the face.
POSING_POINTS = (
    "pronasale",
    "exocanthion_r",
    "exocanthion_l",
    "cheilion_r",
    "cheilion_l",
    "sellion",
    "pogonion",
)


class Annotation(QObject):
    changed = Signal()
    current_changed = Signal()
    finished = Signal()  # with this scan

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.loaded: Loaded | None = None
        self.current: str | None = None  # the point that a click places
        self.wants_blind = False
        self.across_scans = False  # one landmark on every scan, instead of every landmark on one scan
        self._last_jump: str | None = None
        self._peeked: set[tuple[str, Item]] = set()  # who has seen which scan other than blind
        self._refit, self._accept_after_refit = Refit(session), False
        self._refit.proposed.connect(self._refitted)
        self._refit.flagged.connect(self.changed)
        session.project_changed.connect(lambda: self.show(None))  # it belongs to the last scheme or annotator
        session.work_changed.connect(self._work_changed)

    @property
    def names(self) -> tuple[str, ...]:
        return self._session.scheme.names

    @property
    def blind(self) -> bool:
        assigned = self.loaded is not None and self._session.annotator in self.loaded.item.work.assigned
        return self.wants_blind or assigned

    @property
    def unswayed(self) -> bool:
        """Blind, and not just since a look at this scan's proposals."""
        return self.blind and not (
            self.loaded and (self._session.annotator, self.loaded.item) in self._peeked
        )

    @property
    def own(self) -> Landmarks:
        return self.loaded.item.work.by(self._session.annotator) if self.loaded else {}

    @property
    def points(self) -> dict[str, Point]:
        """What the annotator sees of each point of the scheme."""
        nothing = dict.fromkeys(self.names, Point(None, Source.PROPOSED))
        return overlaid(nothing if self.blind else self._refit.proposals or nothing, self.own)

    @property
    def others(self) -> dict[str, Landmarks]:
        by_author = self.loaded.item.work.points if self.loaded and not self.blind else {}
        return {author: points for author, points in by_author.items() if author != self._session.annotator}

    @property
    def outdated(self) -> set[str]:
        if self.loaded is None:
            return set()
        return self.loaded.item.work.outdated(self.loaded.record.content, self._session.annotator) & {
            *self.names
        }

    @property
    def flags(self) -> dict[str, str]:
        changed = dict.fromkeys(self.outdated, "the scan's file has changed since this was set")
        return (self.loaded.item.flags if self.loaded else {}) | changed

    def in_world(self, point: Point | None) -> Array | None:
        if self.loaded is None or point is None or point.position is None:
            return None
        return transform(self.loaded.display.to_world, np.array(point.position))

    def show(self, loaded: Loaded | None, start_at: str | None = None) -> None:
        same_scan = (
            loaded
            and self.loaded
            and loaded.item is self.loaded.item
            and loaded.display.posed == self.loaded.display.posed
        )
        self.loaded, self._accept_after_refit = loaded, False
        self._refit.open(loaded)
        if start_at in self.names:
            self.select(start_at)
        elif loaded and not ((self.across_scans or same_scan) and self.current in self.names):
            self.select(None if set(self.names) <= set(self.own) else self._next_open(None))
        else:
            self.select(self.current if self.current in self.names else None)

    def select(self, name: str | None) -> None:
        self.current = name
        if self.loaded and not self.blind:
            self._peeked.add((self._session.annotator, self.loaded.item))
        self.changed.emit()
        self.current_changed.emit()

    def step(self, by: int) -> None:
        start = self.names.index(self.current) if self.current in self.names else -1 if by > 0 else 0
        self.select(self.names[(start + by) % len(self.names)])

    def select_least_certain(self) -> None:
        """Of the open proposals; each further call goes on to the next."""
        open_points = {n: p for n, p in self.points.items() if p.position and not p.confirmed}
        order = sorted(
            open_points, key=lambda n: (not open_points[n].seen, -(open_points[n].uncertainty_mm or 0))
        )
        if order:
            again = self.current == self._last_jump and self.current in order
            self._last_jump = order[(order.index(str(self.current)) + 1) % len(order) if again else 0]
            self.select(self._last_jump)

    def place(self, place: Array) -> None:
        if self.current and self._store("Place", {self.current: self._new(place, self.unswayed)}):
            self._advance()

    def move(self, name: str, place: Array) -> None:
        """A point stays blind only if it has been so from the start."""
        self._store("Move", {name: self._new(place, self.unswayed and self.points[name].blind)})

    def mark_missing(self) -> None:
        if self.current and self._store("Mark as missing", {self.current: self._new(None, self.unswayed)}):
            self._advance()

    def clear(self) -> None:
        if self.current:
            self._store("Clear", {self.current: None})

    def toggle_lock(self) -> None:
        """Locking a proposal accepts it."""
        if self.current and ((point := self.points[self.current]).confirmed or point.position):
            kept = point if point.confirmed else self._stamped(point, Source.ACCEPTED)
            self._store(
                "Unlock" if point.locked else "Lock",
                {self.current: replace(kept, locked=not point.locked)},
                force=True,
            )

    def accept_current(self) -> None:
        if self.current is None:
            return
        point = self.points[self.current]
        if (
            point.confirmed
            or not point.position
            or self._store("Accept", {self.current: self._stamped(point, Source.ACCEPTED)})
        ):
            self._advance()

    def accept_all(self) -> None:
        """Accept the proposals on visible skin, and go on. Those on hidden skin stay proposals."""
        if self.loaded is None:
            return
        if self._refit.pending and not self.blind:
            self._accept_after_refit = True
            return
        item = self.loaded.item
        with suppress(StoreError):  # another window may have set a point a moment ago
            self._session.set_work(item, Work.of(self._session.project.store.facts(self.loaded.record.id)))
        points, outdated = self.points, self.outdated
        changes = {
            name: self._stamped(point, Source.ACCEPTED if point.seen else Source.PROPOSED)
            for name, point in points.items()
            if point.position and not point.confirmed and (name not in self.own or name in outdated)
        }
        changes |= {name: points[name] for name in outdated if points[name].confirmed}
        if self.across_scans:
            changes = {name: point for name, point in changes.items() if name == self.current}
        if not changes or self._store("Accept", changes, force=True):
            if hidden := sum(not point.confirmed for point in changes.values()):
                left = counted(hidden, "hidden point")
                self._session.message.emit(
                    f"{item.name}: left {left} unconfirmed. A click or A confirms one."
                )
            self.finished.emit()

    def _new(self, place: Array | None, blind: bool) -> Point:
        assert self.loaded
        position = None if place is None else position_of(transform(self.loaded.display.to_file, place))
        return self._stamped(Point(position, blind=blind), Source.PLACED)

    def _stamped(self, point: Point, source: Source) -> Point:
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        return replace(point, source=source, author=self._session.annotator, time=now)

    def _store(self, verb: str, changes: Mapping[str, Point | None], *, force: bool = False) -> bool:
        if (loaded := self.loaded) is None:
            return False
        if not force and any(self.points[name].locked for name in changes):
            self._session.message.emit(f"{', '.join(changes)} is locked; L unlocks it")
            return False
        title = f"{verb} {next(iter(changes)) if len(changes) == 1 else f'{len(changes)} points'}"
        author = self._session.annotator
        return self._session.edit(
            lambda project: project.set_points(author, title, {loaded.record: changes}), [loaded.item]
        )

    def _advance(self) -> None:
        if self.across_scans:
            self.finished.emit()
        else:
            self.select(self._next_open(self.current))

    def _next_open(self, after: str | None) -> str | None:
        start = self.names.index(after) + 1 if after in self.names else 0
        order, points = [*self.names[start:], *self.names[:start]], self.points
        if self.loaded and not self.loaded.display.posed:
            order = [name for name in POSING_POINTS if name in points] + order
        return next((name for name in order if not points[name].confirmed), None)

    def _work_changed(self, item: Item) -> None:
        if self.loaded and item is self.loaded.item:
            self._refit.follow(self.loaded)
            self.changed.emit()

    def _refitted(self) -> None:
        self.changed.emit()
        if self._accept_after_refit:
            self._accept_after_refit = False
            self.accept_all()
