"""The list of scans, with thumbnails and badges."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from PySide6.QtCore import (
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    QStringListModel,
    Qt,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from facecore.retrieval.splits import Role
from faceviewer.shell import badges
from faceviewer.shell.eliding import around
from faceviewer.shell.item import Item
from faceviewer.shell.session import Session
from faceviewer.shell.theme import Theme
from faceviewer.shell.widgets import TextField, choice, column, label
from faceviewer.words import counted

Index: TypeAlias = QModelIndex | QPersistentModelIndex
Filters: TypeAlias = Mapping[str, Callable[[Item], bool]]
EVERYTHING = "Show all"
POSE_FILTERS: Filters = {EVERYTHING: lambda _: True, "Need attention": lambda item: item.needs_attention}
QUERIES = "Marked as queries"
LABEL_FILTERS: Filters = {
    **POSE_FILTERS,
    QUERIES: lambda item: item.role in (Role.QUERY, Role.BOTH),
    "Marked as gallery": lambda item: item.role in (Role.GALLERY, Role.BOTH),
    "Set aside": lambda item: item.role is Role.ASIDE,
    "With no person": lambda item: item.person is None,
}


def pose_badge(item: Item) -> tuple[str, str]:
    return item.status, item.unit


def label_badge(item: Item) -> tuple[str, str]:
    """With the person and the role, where there are any, in place of the unit."""
    return item.status, " · ".join(filter(None, [item.role, item.person])) or item.unit


class ScanList(QWidget):
    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__()
        self._session = session
        self.shown: list[Item] = []
        self.badge: Callable[[Item], tuple[str, str]] = pose_badge
        self._filters = POSE_FILTERS
        self._rows: dict[Item, int] = {}
        self._row: int | None = None
        self._stride = 0  # how many rows the selection last moved by
        self._names = QStringListModel(self)
        self.search = TextField(placeholderText="Search by name or person", clearButtonEnabled=True)
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.filter = choice(self._filters, lambda _: self.refill())
        self._count = label(role="muted")
        self.view = _List(uniformItemSizes=True)
        self.setMinimumWidth(160)
        self.view.setModel(self._names)
        self.view.setItemDelegate(_Row(self, theme))
        self.view.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.view.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        layout = QVBoxLayout(self)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(column(self.search, self.filter, self._count, margin=8, spacing=6))
        layout.addWidget(self.view, 1)

        self.search.returnPressed.connect(self.view.setFocus)
        self.search.textChanged.connect(self.refill)
        self.view.selectionModel().selectionChanged.connect(self._picked)
        session.library_changed.connect(self.refill)
        session.project_changed.connect(self.refill)
        session.selection_changed.connect(self._follow_selection)
        session.item_changed.connect(self._update)
        session.work_changed.connect(self._update)
        session.labels_changed.connect(self._update_all)

    def present(self, filters: Filters, badge: Callable[[Item], tuple[str, str]]) -> None:
        """Each workspace says what matters about a scan."""
        chosen, self._filters, self.badge = self.filter.currentText(), filters, badge
        self.filter.clear()
        self.filter.addItems(list(filters))
        self.choose(chosen)

    def choose(self, title: str) -> None:
        self.filter.setCurrentText(title)
        self.refill()

    def selected(self) -> list[Item]:
        return [
            self.shown[row] for row in sorted(i.row() for i in self.view.selectionModel().selectedIndexes())
        ]

    def following(self, step: int = 1) -> list[Item]:
        """The shown scans after the current one, round to those before it."""
        items, current = self._session.items[::step], self._session.current
        start = items.index(current) + 1 if current in items else 0
        return [item for item in items[start:] + items[:start] if item in self._rows and item is not current]

    def upcoming(self) -> list[Item]:
        """The next in the same direction, for someone who is going through the list row by row."""
        return self.following(self._stride)[:1] if abs(self._stride) == 1 else []

    def step(self, step: int) -> None:
        for item in self.following(step)[:1]:
            self._session.select(item)

    def refill(self) -> None:
        self.shown = self._wanted(self._session.items)
        self._rows = {item: row for row, item in enumerate(self.shown)}
        self._names.setStringList([item.name for item in self.shown])
        total = counted(len(self._session.items), self._session.noun)
        self._count.setText(
            total if len(self.shown) == len(self._session.items) else f"{len(self.shown):,} of {total}"
        )
        self._follow_selection()

    def _wanted(self, items: Sequence[Item]) -> list[Item]:
        text, passes = self.search.text().casefold(), self._filters[self.filter.currentText()]
        return [
            i
            for i in items
            if passes(i) and (text in i.name.casefold() or text in (i.person or "").casefold())
        ]

    def _update_all(self) -> None:
        """Several scans that are selected stay so, unless the list changes."""
        if self._wanted(self._session.items) != self.shown:
            self.refill()
        self.view.viewport().update()

    def _update(self, item: Item) -> None:
        if bool(self._wanted([item])) != (item in self._rows):
            self.refill()
        elif item in self._rows:
            self.view.update(self._names.index(self._rows[item]))

    def _picked(self) -> None:
        if len(items := self.selected()) == 1:
            self._session.select(items[0])

    def _follow_selection(self) -> None:
        row = self._rows.get(self._session.current) if self._session.current else None
        if row != self._row:
            self._stride, self._row = 0 if row is None or self._row is None else row - self._row, row
        if row is None:
            self.view.clearSelection()
        elif self.selected() != [self._session.current]:
            flag = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.view.selectionModel().setCurrentIndex(self._names.index(row), flag)


class _List(QListView):
    """While it has the focus, Up and Down choose a scan and do not nudge a point."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(
                event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down)
                and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
            )
            return True
        return super().event(event)


class _Row(QStyledItemDelegate):
    def __init__(self, scans: ScanList, theme: Theme) -> None:
        super().__init__(scans)
        self._scans, self._theme = scans, theme

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(160, 62)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item, area = self._scans.shown[index.row()], option.rect.adjusted(6, 1, -6, -1)
        if option.state & QStyle.StateFlag.State_Selected:
            badges.paint_ground(painter, area, self._theme.colours.selected)
        badges.paint_thumbnail(
            painter, QRect(area.left() + 4, area.top() + 4, 52, 52), self._theme, item.thumbnail
        )
        line = QRect(area.left() + 64, area.top() + 10, area.width() - 68, 20)
        painter.setPen(QColor(self._theme.colours.text))
        badges.paint_line(
            painter, line, item.name, (other.name for other in around(self._scans.shown, index.row()))
        )
        badges.paint_badge(painter, line.translated(0, 20), self._theme, *self._scans.badge(item))
