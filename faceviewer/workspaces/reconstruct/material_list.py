"""The list of photographs, clips and calibrated views, which the project remembers."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QItemSelectionModel, QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QVBoxLayout

from facecore import BadFileError
from facecore.project.cache import Cache
from facecore.project.materials import Kind, Material, find_materials, forget, records_of, regrouped
from facecore.project.store import Record
from faceviewer.shell import badges, dialogs
from faceviewer.shell.jobs import Latest
from faceviewer.shell.scan_list import Index
from faceviewer.shell.widgets import TextField, button, column, label
from faceviewer.shell.workspace import Context, OwnList
from faceviewer.words import counted
from faceviewer.workspaces.reconstruct.picture_view import reduced_image
from faceviewer.workspaces.reconstruct.strips import paint_fitted

SETTING = "materials"
_ICONS = {Kind.PHOTOGRAPH: "image-outline", Kind.CLIP: "filmstrip", Kind.VIEWS: "camera-burst"}
_NOUNS = {
    Kind.PHOTOGRAPH: ("photograph",),
    Kind.CLIP: ("clip",),
    Kind.VIEWS: ("set of views", "sets of views"),
}


class MaterialList(OwnList):
    picked = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._session = context, context.session
        self.materials: list[Material] = []
        self.shown: list[Material] = []
        self.current: Material | None = None
        self._covers: dict[Material, QImage | None] = {}
        self._covering, self._project = Latest(self._session.jobs), self._session.project
        self._names, self._count = QStringListModel(self), label(role="muted")
        self.search = TextField(placeholderText="Search by name or kind", clearButtonEnabled=True)
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.view = QListView(uniformItemSizes=True)
        self.view.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.view.setModel(self._names)
        self.view.setItemDelegate(_Row(self, context))
        self.view.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        layout = QVBoxLayout(self)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(column(self.search, self._count, margin=8, spacing=6))
        layout.addWidget(self.view, 1)
        self.rank = button("Rank the Photographs", lambda: self.send_to("Retrieve"))
        self.rank.setToolTip("They take the scans' place in Library, Retrieve and Evaluate")
        self._footer = column(self.rank, margin=8)
        layout.addWidget(self._footer)
        self._recall()
        self.search.textChanged.connect(lambda: self._refill(self.current))
        self.view.selectionModel().selectionChanged.connect(self._selected)
        self._session.project_changed.connect(self._follow_project)
        self._session.pictures_forgotten.connect(self._drop)

    @property
    def photographs(self) -> list[Path]:
        """Those that the search lets through."""
        return [material.path for material in self.shown if material.kind is Kind.PHOTOGRAPH]

    def send_to(self, title: str) -> None:
        """Make the photographs the library, and go to a workspace that compares them."""
        session, wanted = self._session, self.current and self.current.path

        def arrive() -> None:
            if session.kind == "photographs":
                session.select(next((i for i in session.items if i.entry.path == wanted), session.current))
                self._context.switch_to(title)

        if session.kind == "photographs" and session.sources == self.photographs:
            arrive()  # with the results that there are
        else:
            session.open(self.photographs, kind="photographs", then=arrive)

    def bring(self, material: Material) -> None:
        """Show it, whether or not it is listed yet."""
        listed = next((each for each in self.materials if each.path == material.path), material)
        if listed in self.shown:
            self.select(listed)
        else:
            self._set([*self.materials, listed], listed)

    def selected(self) -> list[Material]:
        return [self.shown[row] for row in sorted(i.row() for i in self.view.selectedIndexes())]

    def step(self, step: int) -> None:
        if self.shown:
            start = self.shown.index(self.current) + step if self.current in self.shown else 0
            self.select(self.shown[start % len(self.shown)])

    def select(self, material: Material | None) -> None:
        self.current = material
        if material in self.shown:
            index = self._names.index(self.shown.index(material))
            self.view.selectionModel().setCurrentIndex(
                index, QItemSelectionModel.SelectionFlag.ClearAndSelect
            )
        self.picked.emit()

    def add(self, paths: Sequence[Path], then: Callable[[], object]) -> None:
        def take(found: tuple[list[Material], list[BadFileError]]) -> None:
            if found[0]:
                self._set([*self.materials, *found[0]], found[0][0])
                then()
            if found[1]:
                self._session.problems.emit("Some paths gave no pictures.", list(map(str, found[1])))

        self._session.jobs.start(lambda _: find_materials(paths), take, title="Finding pictures")

    def remove(self, gone: Sequence[Material]) -> None:
        """Their points stay in the project."""
        unwanted = set(gone)
        after = self.materials[self.materials.index(self.current) :] if self.current else []
        left = [material for material in self.materials if material not in unwanted]
        self._set(left, next((m for m in [*after, *left[::-1]] if m not in unwanted), None))

    def regroup(self) -> None:
        if self.current and (new := regrouped(self.current)):
            old = {self.current, *regrouped(new[0])}
            self._set([*(material for material in self.materials if material not in old), *new], new[0])

    def forget(self) -> None:
        chosen, session, store = self.selected(), self._session, self._session.project.store
        question = (
            "Forget the person in these pictures? Their points and history are erased from the project, and"
            " their descriptions from the cache. This cannot be undone. Select all their pictures first."
        )
        if dialogs.ask(self, question, ["Forget", "Cancel"], [each.name for each in chosen]) != "Forget":
            return

        def erase(records: list[Record]) -> None:
            paths = {material.path for material in chosen}
            if (ranked := [i for i in session.items if i.entry.path in paths]) and not session.forget(ranked):
                return
            if session.edit(
                lambda project: forget(project.store, records, session.settings.cache or Cache())
            ):
                self.remove(chosen)
                session.pictures_forgotten.emit(
                    *([m.path for m in each] for each in (chosen, self.materials))
                )
                text = (
                    "Forgotten. These files were not touched, nor were exports and other copies of the"
                    " project. Scans that were made from them are forgotten in the Library."
                )
                dialogs.tell(self, text, [str(material.path) for material in chosen])

        session.jobs.start_writing(lambda _: records_of(store, chosen), erase, "Forgetting")

    def cover(self, material: Material) -> QImage | None:
        """Rows ask as they are painted, so only those in sight are read."""

        def read(_: object) -> QImage | None:
            with suppress(BadFileError):
                return reduced_image(material.cover(), 104)
            return None

        def take(image: QImage | None) -> None:
            self._covers[material] = image
            self._covering.cancel()
            self.view.viewport().update()

        if material not in self._covers and not self._covering.running:
            self._covering.start(read, take)
        return self._covers.get(material)

    def _set(self, materials: Sequence[Material], current: Material | None) -> None:
        self.materials = list(dict.fromkeys(materials))
        self._covers = {each: self._covers[each] for each in self.materials if each in self._covers}
        self._session.note(SETTING, [str(part) for m in self.materials for part in (m.kind, m.path, m.name)])
        self.search.clear()
        self._refill(current)

    def _drop(self, forgotten: list[Path]) -> None:
        if gone := [material for material in self.materials if material.path in forgotten]:
            self.remove(gone)

    def _follow_project(self) -> None:
        if self._session.project is not self._project:
            self._project = self._session.project
            self._recall()

    def _recall(self) -> None:
        words = self._session.recall(SETTING)
        stored = zip(words[::3], words[1::3], words[2::3])
        self.materials = [Material(Kind(kind), Path(path), name) for kind, path, name in stored]
        self._refill(self.current if self.current in self.materials else next(iter(self.materials), None))

    def _refill(self, current: Material | None) -> None:
        text = self.search.text().casefold()
        self.shown = [each for each in self.materials if text in f"{each.name} {each.kind}".casefold()]
        self._names.setStringList([material.name for material in self.shown])
        counts = ((sum(material.kind is kind for material in self.shown), kind) for kind in Kind)
        self._count.setText(", ".join(counted(n, *_NOUNS[kind]) for n, kind in counts if n) or "No pictures")
        self._footer.setVisible(len(self.photographs) > 1)
        self.select(current)

    def _selected(self) -> None:
        """When more are added to the selection, the one on show stays."""
        if chosen := self.selected():
            self.current = self.current if self.current in chosen else chosen[0]
            self.picked.emit()


class _Row(QStyledItemDelegate):
    def __init__(self, materials: MaterialList, context: Context) -> None:
        super().__init__(materials)
        self._list, self._theme = materials, context.theme

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(160, 62)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        material, colours = self._list.shown[index.row()], self._theme.colours
        area = option.rect.adjusted(6, 1, -6, -1)
        if option.state & QStyle.StateFlag.State_Selected:
            badges.paint_ground(painter, area, colours.selected)
        paint_fitted(
            painter, QRect(area.x() + 4, area.y() + 4, 52, 52), self._theme, self._list.cover(material)
        )
        line = QRect(area.left() + 64, area.top() + 10, area.width() - 68, 20)
        painter.setPen(QColor(colours.text))
        badges.paint_line(painter, line, material.name)
        icon = self._theme.glyph(_ICONS[material.kind], colours.muted, painter.device().devicePixelRatio())
        painter.drawPixmap(line.left(), line.bottom() + 4, icon)
        painter.setPen(QColor(colours.muted))
        folder = "" if "/" in material.name else f" in {material.path.parent.name}"  # tells namesakes apart
        badges.paint_line(painter, line.adjusted(18, 20, 0, 20), material.kind + folder)
