"""Placing and moving the points of one picture. Each change is stored before it is shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QObject, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from facecore.arrays import Array
from facecore.landmarks import SCHEMES, Source
from facecore.project.marks import Mark, Marks, as_marks
from facecore.project.project import Project
from faceviewer.shell.session import Session
from faceviewer.shell.theme import DARK
from faceviewer.viewport import captions
from faceviewer.viewport.dots import DOT, paint_dot
from faceviewer.viewport.markers import Marker, paint_marker, paint_ring
from faceviewer.workspaces.reconstruct.picture_view import PictureView

# The first seven span the face, so that a fit can begin with them.
_FIRST = "exocanthion_r", "exocanthion_l", "sellion", "pronasale", "cheilion_r", "cheilion_l", "pogonion"
GUIDED = tuple(dict.fromkeys([*_FIRST, *SCHEMES["12"]]))
REACH_PIXELS = 9
MANY = 30  # more points than this are drawn smaller
_LOOKS = {
    Source.PLACED: ("placed", Marker.PLACED),
    Source.ACCEPTED: ("accepted", Marker.ACCEPTED),
    Source.PROPOSED: ("tracked", Marker.PROPOSED),
    Source.IMPORTED: ("from its file", None),
}


@dataclass(frozen=True, eq=False)
class Subject:
    """The picture whose points are shown."""

    marks: Marks
    stem: str
    frame: int = 0
    given: Mapping[str, Array] = field(default_factory=dict)  # by the file beside it
    tracked: Mapping[str, Array] = field(default_factory=dict)
    asked: Sequence[str] = GUIDED  # the points that the guide goes through

    @property
    def own(self) -> dict[str, Mark]:
        return self.marks.by_frame.get(self.frame, {})


class PointEditor(QObject):
    changed = Signal()  # what there is to show
    edited = Signal()  # what is stored
    touched = Signal()

    def __init__(self, session: Session, view: PictureView) -> None:
        super().__init__(view)
        self._session, self._view = session, view
        self.subject: Subject | None = None
        self.points: dict[str, Mark] = {}
        self.current: str | None = None
        self.visible = True
        self._held: QPointF | None = None  # where the current point is being dragged to
        view.tool = self
        view.decorators.append(self._paint)
        self.changed.connect(view.update)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*(self.subject.asked if self.subject else ()), *self.points]))

    @property
    def unconfirmed(self) -> dict[str, Mark]:
        return {n: mark for n, mark in self.points.items() if mark.outdated or mark.source is Source.PROPOSED}

    @property
    def editable(self) -> bool:
        return self.subject is not None and self._view.picture is not None and self.visible

    @property
    def asking(self) -> bool:
        return self.current is not None and self.current not in self.points

    @property
    def placing(self) -> bool:
        """Whether a point is being asked for, or dragged."""
        return self._held is not None or self.asking

    @property
    def prompt(self) -> str:
        return f"Click {self.current} · scroll zooms · Esc stops" if self.asking else ""

    def show(self, subject: Subject | None) -> None:
        """On another picture, the guide starts by itself unless something else has given points."""
        before, self.subject = self.subject, subject
        self._gather()
        if not (before and subject and (before.marks, before.frame) == (subject.marks, subject.frame)):
            unaided = subject and not subject.given and not self.unconfirmed
            self.current, self._held = self._first_open() if unaided else None, None
        self.changed.emit()

    def select(self, name: str | None) -> None:
        self.current = name
        self.changed.emit()

    def guide(self) -> None:
        self.select(self._first_open())

    def step(self, by: int) -> None:
        names = self.names
        start = names.index(self.current) + by if self.current in names else min(by, 0)
        self.select(names[start % len(names)])

    def toggle_visible(self) -> None:
        self.visible = not self.visible
        self.changed.emit()

    def mark_missing(self) -> None:
        if self.current and self._set(f"Mark {self.current} as missing", self.current, None):
            self.select(self._next_open())

    def nudge(self, x: float, y: float) -> None:
        if self.current and (at := self.points.get(self.current, Mark(None)).at):
            self._set(f"Nudge {self.current}", self.current, QPointF(at[0] + x, at[1] + y))

    def accept(self) -> None:
        self._store(
            "Accept the points", {n: Mark(m.at, Source.ACCEPTED) for n, m in self.unconfirmed.items()}
        )

    def discard(self) -> None:
        if self.subject and self._store("Discard the points", dict.fromkeys(self.subject.own)):
            self.select(None if self.points else self._first_open())

    def click(self, at: QPointF, *, plain: bool) -> None:
        """It places a point that is being asked for. Otherwise it may choose the one under it."""
        if not (plain and self.editable):
            return
        name, near = self.current, self._near(at)
        if near and not self.placing:
            self.select(near)
        elif name and self._set(f"Place {name}", name, self._view.unproject(at)):
            self.select(self._next_open())

    def grab(self, at: QPointF, keys: Qt.KeyboardModifier) -> bool:
        if near := self._near(at) if self.editable and keys == Qt.KeyboardModifier.NoModifier else None:
            self.touched.emit()
            self.select(near)
        return near is not None

    def drag(self, at: QPointF, *, released: bool) -> None:
        self._held = None if released else at
        if released and self.current:
            self._set(f"Move {self.current}", self.current, self._view.unproject(at))
        self.changed.emit()

    def hover(self, at: QPointF | None) -> None:
        if at and self.editable and self.placing:
            self._view.setCursor(Qt.CursorShape.CrossCursor)

    def _gather(self) -> None:
        subject, self.points = self.subject, {}
        if subject:
            self.points = as_marks(subject.tracked.items(), Source.PROPOSED) | subject.own
            self.points |= as_marks(subject.given.items(), Source.IMPORTED)
            self.points |= {name: mark for name, mark in subject.own.items() if not mark.outdated}

    def _next_open(self) -> str | None:
        """After a point of the guide, it goes on. After any other, it does not start."""
        return self._first_open() if self.subject and self.current in self.subject.asked else None

    def _first_open(self) -> str | None:
        return next((name for name in self.names if name not in self.points), None)

    def _near(self, at: QPointF) -> str | None:
        placed = {name: mark.at for name, mark in self.points.items() if mark.at}
        gaps = {name: (self._view.project(place) - at).manhattanLength() for name, place in placed.items()}
        return min(gaps, key=gaps.__getitem__) if min(gaps.values(), default=99) <= REACH_PIXELS else None

    def _set(self, title: str, name: str, at: QPointF | None) -> bool:
        """Correcting a tracked frame vouches for its other points too, so that they hold still."""
        if at is not None and not (self._view.picture and self._view.picture.area.contains(at)):
            self._session.message.emit("That is outside the picture")
            return False
        rest = {n: Mark(m.at, Source.ACCEPTED) for n, m in self.points.items() if m.source is Source.PROPOSED}
        return self._store(title, {**rest, name: Mark(None if at is None else (at.x(), at.y()))})

    def _store(self, title: str, new: Mapping[str, Mark | None]) -> bool:
        subject, session = self.subject, self._session

        def write(project: Project) -> None:
            assert subject
            subject.marks.write(project.store, session.annotator, title, subject.frame, new)

        self.touched.emit()
        if not (self.editable and new and session.edit(write)):
            return False
        self._gather()
        self.changed.emit()
        self.edited.emit()
        return True

    def _paint(self, painter: QPainter) -> None:
        key = {}
        for name, mark in self.points.items() if self.visible else ():
            if mark.at:
                word, marker = ("picture changed", Marker.FLAGGED) if mark.outdated else _LOOKS[mark.source]
                key[word] = partial(self._paint_mark, painter, marker)
                chosen = name == self.current
                at = (chosen and self._held) or self._view.project(mark.at)
                key[word](at)
                if chosen:
                    paint_ring(painter, at, 9)
        captions.paint_key(painter, self._view.rect(), self._view.theme.colours, key)

    def _paint_mark(self, painter: QPainter, marker: Marker | None, at: QPointF) -> None:
        if marker is None:
            paint_dot(painter, QColor(DARK.warning), DOT, at)
            return
        size = 0.55 if len(self.points) > MANY and marker is not Marker.PLACED else 0.85
        painter.save()
        painter.translate(at)
        painter.scale(size, size)
        paint_marker(painter, QPointF(), marker)
        painter.restore()
