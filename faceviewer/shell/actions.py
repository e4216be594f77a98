"""Actions as records. Every one has a menu entry, and the frequent ones a key."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu


@dataclass(frozen=True)
class Action:
    text: str
    run: Callable[[], object]
    keys: Sequence[str] = ()
    checked: Callable[[], bool] | None = None  # makes it a switch, which `run` flips
    enabled: Callable[[], bool] = lambda: True
    repeats: bool = False  # while its key is held


@dataclass(frozen=True)
class Submenu:
    text: str
    actions: Sequence[Action]


Entries: TypeAlias = Sequence[Action | Submenu | None]


def fill(menu: QMenu, actions: Entries) -> None:
    """None is a separator. An entry is greyed only while its menu shows; a key checks when pressed."""
    entries: list[tuple[Action, QAction]] = []
    for action in actions:
        if action is None:
            menu.addSeparator()
            continue
        if isinstance(action, Submenu):
            fill(menu.addMenu(action.text), action.actions)
            continue
        entry = QAction(action.text, menu, checkable=action.checked is not None, autoRepeat=action.repeats)
        entry.setShortcuts([QKeySequence(key) for key in action.keys])
        entry.triggered.connect(lambda _=False, action=action: action.enabled() and action.run())
        menu.addAction(entry)
        entries.append((action, entry))

    def refresh(shown: bool) -> None:
        for action, entry in entries:
            entry.setEnabled(not shown or action.enabled())
            entry.setChecked(bool(action.checked and action.checked()))

    menu.aboutToShow.connect(lambda: refresh(True))
    menu.aboutToHide.connect(lambda: refresh(False))
