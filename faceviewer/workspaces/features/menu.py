"""The Features menu, and its keys."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox

from faceviewer.shell.actions import Action, Entries, Submenu
from faceviewer.shell.widgets import cycle
from faceviewer.workspaces.features.page import Page

if TYPE_CHECKING:
    from faceviewer.workspaces.features.workspace import FeaturesWorkspace


def features_menu(workspace: "FeaturesWorkspace") -> Entries:
    surfaces, player, session = workspace.surfaces, workspace.morph.player, workspace.session

    def next_of(text: str, field: QComboBox, key: str) -> Action:
        return Action(text, partial(cycle, field), [key], enabled=field.isVisible)

    def layer(page: Page, title: str) -> Action:
        switch = page.switches[title]
        return Action(title, switch.toggle, checked=switch.isChecked, enabled=switch.isVisible)

    def row(text: str, by: int, key: str) -> Action:
        return Action(text, lambda: workspace.page.step(by), [key], repeats=True)

    def playing() -> bool:
        return player.isVisible() and player.isEnabled()

    def chosen() -> bool:
        return bool(workspace.page.chosen)

    def has_scans() -> bool:
        return bool(session.items)

    scale = surfaces.scale
    return [
        *(
            Action(page.title, partial(workspace.show_page, page), [f"Alt+{number}"])
            for number, page in enumerate(workspace.pages, 1)
        ),
        None,
        Submenu("Layers", [layer(page, title) for page in workspace.pages for title in page.switches]),
        next_of("Next Step of Preprocessing", surfaces.step, "P"),
        Action(
            "Before the Step",
            surfaces.before.toggle,
            ["B"],
            surfaces.before.isChecked,
            lambda: surfaces.before.isVisible() and surfaces.before.isEnabled(),
        ),
        next_of("Next Colour", surfaces.colour, "C"),
        Action(
            "Next Scale",
            lambda: scale.setValue((scale.value() + 1) % (scale.maximum() + 1)),
            ["L"],
            enabled=lambda: scale.isVisible() and scale.isEnabled(),
        ),
        None,
        row("Next Row", 1, "N"),
        row("Previous Row", -1, "Shift+N"),
        Action("Zoom In on the Chosen One", lambda: workspace.page.zoom_in(), ["Z"], enabled=chosen),
        next_of("Next Orientation of the Daisy", workspace.points.orientation, "O"),
        Action("Choose None", lambda: workspace.page.choose(0), ["Esc"], enabled=chosen),
        None,
        next_of("Compare with the Next Scan", workspace.partner, "W"),
        Action("Swap the Two Faces", workspace.swap, ["X"], enabled=workspace.partner.isVisible),
        Action("Play or Pause the Morph", player.toggle, ["Space"], enabled=playing),
        Action("Morph a Step On", partial(player.step, 1), ["."], enabled=playing, repeats=True),
        Action("Morph a Step Back", partial(player.step, -1), [","], enabled=playing, repeats=True),
        None,
        Action("Reset the Setting", workspace.reset),
        Action("Open a Setting…", workspace.choose_setting),
        Action("Save the Setting…", workspace.save_setting),
        Action("Try the Setting in Retrieve", workspace.try_setting, ["T"], enabled=has_scans),
        None,
        Action("Export the Selected Scans' Features…", workspace.export, ["Ctrl+E"], enabled=has_scans),
        Action(
            "Export Every Scan's Features…", partial(workspace.export, everything=True), enabled=has_scans
        ),
    ]
