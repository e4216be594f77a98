"""The menus that every workspace shares."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from faceviewer.shell import dialogs
from faceviewer.shell.actions import Action, fill
from faceviewer.shell.help import show_about, show_keys
from faceviewer.shell.theme import DARK
from faceviewer.shell.view_actions import view_actions

if TYPE_CHECKING:
    from faceviewer.shell.window import MainWindow


def add_menus(window: "MainWindow", rail: Sequence[QAction]) -> dict[str, QMenu]:
    """Gives an empty, hidden menu for each workspace on the rail."""
    bar = window.menuBar()
    _fill_file(bar.addMenu("&File"), window)
    _fill_edit(bar.addMenu("&Edit"), window)
    view = bar.addMenu("&View")
    view.addActions(list(rail))
    dark = Action("Dark Theme", window.switch_theme, ["Ctrl+T"], checked=lambda: window.theme.colours is DARK)
    fill(view, [None, *view_actions(lambda: window.workspace), None, dark])
    own = {action.text(): bar.addMenu(action.text()) for action in rail}
    for menu in own.values():
        menu.menuAction().setVisible(False)
    keys = Action(
        "Keys and Mouse", lambda: show_keys(window, own[window.workspace.title], window.theme), ["F1"]
    )
    fill(bar.addMenu("&Help"), [keys, Action("About", lambda: show_about(window))])
    return own


def _fill_file(file: QMenu, window: "MainWindow") -> None:
    project, session = window.project_actions, window.session

    def save(name: str, write: Callable[[Path], None]) -> None:
        if path := dialogs.choose_target(window, "Save", name):
            before = set(session.jobs.active)
            write(path)
            if not any(job.writes for job in set(session.jobs.active) - before):  # or else that job reports
                session.message.emit(f"Wrote {path}")

    def save_table() -> None:
        save(window.workspace.table_name, window.workspace.save_table)

    fill(
        file,
        [
            Action("Open Folder…", project.open_folder, ["Ctrl+O"]),
            Action("Add Scans…", project.add_files, ["Ctrl+Shift+O"]),
        ],
    )
    recent = file.addMenu("Recent Folders")
    recent.aboutToShow.connect(lambda: project.fill_recent(recent))
    fill(
        file,
        [
            None,
            Action("New Project…", project.new_project),
            Action("Open Project…", project.open_project),
            Action("Save Project As…", project.save_project_as),
            Action("Merge a Project…", project.merge_project),
            None,
            Action("Use a Trained Model…", project.choose_model),
            Action(
                "Use the Built-in Face",
                lambda: session.use_model(None),
                checked=lambda: not session.options.model,
            ),
            None,
            Action("Save View as PNG…", lambda: save("view.png", window.save_view), ["Ctrl+P"]),
            Action("Save Table as CSV…", save_table, ["Ctrl+S"], enabled=lambda: window.workspace.has_table),
            None,
            Action("Quit", window.close, ["Ctrl+Q"]),
        ],
    )


def _fill_edit(edit: QMenu, window: "MainWindow") -> None:
    session, stack = window.session, window.workspaces

    def forget() -> None:
        (window.workspace.own_list or window.project_actions).forget()

    fill(
        edit,
        [
            Action("Undo", lambda: session.edits.replay(undo=True), ["Ctrl+Z"]),
            Action("Redo", lambda: session.edits.replay(undo=False), ["Ctrl+Shift+Z", "Ctrl+Y"]),
            None,
            Action("Next Scan", lambda: stack.listed.step(1), ["PgDown", "]"], repeats=True),
            Action("Previous Scan", lambda: stack.listed.step(-1), ["PgUp", "["], repeats=True),
            Action("Find Scan", lambda: stack.listed.search.setFocus(), ["Ctrl+F"]),
            None,
            Action("Forget This Person…", forget, enabled=lambda: bool(stack.listed.selected())),
        ],
    )
