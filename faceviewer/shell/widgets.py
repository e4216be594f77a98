"""Small pieces that the panels are made of. Text is always plain, never markup."""

from collections.abc import Callable, Iterable, Sequence
from html import escape

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QTabWidget,
    QWidget,
)


def label(text: str = "", role: str = "") -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    widget.setProperty("role", role)
    widget.setMinimumWidth(40)  # a long file name must not widen its panel
    return widget


def tip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so users' text must be made into markup that shows it."""
    return text and f"<p>{escape(text)}</p>"


def button(text: str, run: Callable[[], object], role: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("role", role)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: run())
    return widget


def choice(texts: Iterable[str], chosen: Callable[[int], object] | None = None) -> QComboBox:
    """`chosen` hears only of the user's own choices."""
    widget = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.addItems(list(texts))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if chosen:
        widget.activated.connect(chosen)
    return widget


def cycle(field: QComboBox | None) -> None:
    """Go on to the next choice, as if the user had picked it."""
    if field is not None and field.count():
        field.setCurrentIndex((field.currentIndex() + 1) % field.count())
        field.activated.emit(field.currentIndex())


def column(
    *parts: QWidget | None, margin: int = 12, spacing: int = 8, stretch: QWidget | None = None
) -> QWidget:
    """None is space that stretches."""
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, spacing, stretch)


def row(*parts: QWidget | None, margin: int = 0, spacing: int = 8, stretch: QWidget | None = None) -> QWidget:
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, spacing, stretch)


def tabs(pages: dict[str, QWidget]) -> QTabWidget:
    widget = QTabWidget(documentMode=True)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    for title, page in pages.items():
        widget.addTab(page, title)
    return widget


def form(named: dict[str, QWidget]) -> QWidget:
    widget = QWidget()
    layout = QFormLayout(widget, fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(8)
    for title, field in named.items():
        name = label(title, "muted")
        name.setWordWrap(False)
        name.setMinimumWidth(0)
        if isinstance(field, QLabel):
            name.setAlignment(Qt.AlignmentFlag.AlignTop)
        else:  # Qt centres a title on its field only up to 7/4 of the title's own height
            name.setContentsMargins(0, 2, 0, 2)
        layout.addRow(name, field)
    return widget


def show_rows(widget: QWidget, rows: Iterable[QWidget], shown: bool) -> None:
    """Show or hide some fields of a `form`, with their titles."""
    layout = widget.layout()
    assert isinstance(layout, QFormLayout)
    for field in rows:
        layout.setRowVisible(field, shown)


def fields(named: dict[str, QWidget]) -> QWidget:
    """A form that lines up with the inspector's others."""
    widget = form(named)
    for name in set(widget.findChildren(QLabel)) - set(named.values()):
        name.setMinimumWidth(name.fontMetrics().horizontalAdvance("Expression "))
    return widget


def _box(
    direction: QBoxLayout.Direction,
    parts: Sequence[QWidget | None],
    margin: int,
    spacing: int,
    stretch: QWidget | None,
) -> QWidget:
    widget = QWidget()
    layout = QBoxLayout(direction, widget)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        else:
            layout.addWidget(part, int(part is stretch))
    return widget


class TextField(QLineEdit):
    """While someone types, Enter and the arrows are not the workspace's keys."""

    def event(self, event: QEvent) -> bool:
        plain_key = (
            isinstance(event, QKeyEvent) and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        )
        if event.type() == QEvent.Type.ShortcutOverride and plain_key:
            event.accept()
            return True
        return super().event(event)
