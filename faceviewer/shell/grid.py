"""A table of results, with small print under its figures. A click on a heading sorts it."""

from collections.abc import Iterable, Mapping, Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from facecore.retrieval.tables import Table, Value, shown
from faceviewer.shell.eliding import around, elide
from faceviewer.shell.scan_list import Index
from faceviewer.shell.theme import Theme

PAD, LINE, WIDEST = 6, 26, 240


class Grid(QTableView):
    def __init__(self, theme: Theme, *, small_print: bool = False) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.cells = _Cells(self)
        self.setModel(self.cells)
        self.setItemDelegate(_CellPainter(self, theme))
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(LINE + 12 * small_print)
        heading = self.horizontalHeader()
        heading.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom)
        heading.setStyleSheet(f"QHeaderView::section {{ padding: 4px {PAD - 2}px; }}")
        heading.setResizeContentsPrecision(100)
        heading.setHighlightSections(False)
        heading.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        heading.setSortIndicatorShown(False)

    def set_table(self, table: Table) -> None:
        self.cells.set_table(table)
        self._spread()

    def set_rows(self, titles: Sequence[str], rows: Iterable[Sequence[Value]]) -> None:
        """For a table whose columns go by their titles."""
        self.set_table(Table(dict(zip(titles, titles)), [dict(zip(titles, row)) for row in rows]))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def _spread(self) -> None:
        """Columns as wide as their contents, with the spare room shared evenly."""
        self.resizeColumnsToContents()
        count = self.cells.columnCount()
        spare = max(self.viewport().width() - self.horizontalHeader().length(), 0)
        for column in range(count):
            self.setColumnWidth(column, self.columnWidth(column) + spare // count)

    @property
    def row(self) -> Mapping[str, Value] | None:
        index = self.currentIndex()
        return self.cells.rows[index.row()] if index.isValid() else None

    def pick(self, column: str, value: Value) -> None:
        for number, row in enumerate(self.cells.rows):
            if row.get(column) == value:
                self.selectRow(number)


class _Cells(QAbstractTableModel):
    def __init__(self, parent: Grid) -> None:
        super().__init__(parent)
        self._sorted: tuple[str, bool] = "", False  # the column, and whether it falls
        self.set_table(Table({}, []))

    def set_table(self, table: Table) -> None:
        self.beginResetModel()
        self._table, self._columns, (column, falling) = table, list(table.titles), self._sorted
        values = [(v[0] if isinstance(v := row.get(column), tuple) else v, row) for row in table.rows]
        filled = [pair for pair in values if pair[0] is not None and pair[0] == pair[0]]
        filled.sort(key=lambda pair: pair[0] or 0, reverse=falling)
        self.rows = [row for _, row in filled] + [row for v, row in values if v is None or v != v]
        self.endResetModel()

    def texts(self, index: Index) -> tuple[str, str]:
        return shown(self.rows[index.row()].get(self._columns[index.column()]))

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.rows)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self._columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        return self.texts(index)[0] if role == Qt.ItemDataRole.DisplayRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole or orientation != Qt.Orientation.Horizontal:
            return None
        name, (column, falling) = self._columns[section], self._sorted
        title, half = self._table.titles[name], len(self._table.titles[name]) // 2
        if half > 3 and " " in title:  # on two lines, so that the columns stay narrow
            gap = min((at for at, letter in enumerate(title) if letter == " "), key=lambda at: abs(at - half))
            title = f"{title[:gap]}\n{title[gap + 1 :]}"
        return title + (" ▾" if falling else " ▴") * (name == column)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if 0 <= column < len(self._columns):
            self._sorted = self._columns[column], order == Qt.SortOrder.DescendingOrder
            self.set_table(self._table)


class _CellPainter(QStyledItemDelegate):
    def __init__(self, grid: Grid, theme: Theme) -> None:
        super().__init__(grid)
        self._grid, self._theme = grid, theme
        self._small = QFont(grid.font())
        self._small.setPixelSize(10)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        fonts = QFontMetrics(option.font), QFontMetrics(self._small)
        width = max(font.horizontalAdvance(text) for font, text in zip(fonts, self._grid.cells.texts(index)))
        return QSize(min(width + 2 * PAD + 1, WIDEST), LINE)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        (text, aside), colours = self._grid.cells.texts(index), self._theme.colours
        area = option.rect.adjusted(PAD, 5, -PAD, -4)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.selected))
        painter.setPen(QColor(colours.line))
        painter.drawLine(option.rect.topLeft(), option.rect.topRight())
        painter.setPen(QColor(colours.text))
        cells = self._grid.cells
        others = (
            cells.texts(cells.index(row, index.column()))[0]
            for row in around(range(cells.rowCount()), index.row())
        )
        painter.drawText(
            area, Qt.AlignmentFlag.AlignTop, elide(painter.fontMetrics(), text, area.width(), others)
        )
        painter.setPen(QColor(colours.muted))
        painter.setFont(self._small)
        painter.drawText(area, Qt.AlignmentFlag.AlignBottom, aside)
        painter.restore()
