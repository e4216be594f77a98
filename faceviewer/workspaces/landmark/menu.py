"""The Landmark menu, and its keys."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from facecore.annotation.schemes import load_scheme
from faceviewer.shell.actions import Action, Entries, Submenu
from faceviewer.workspaces.landmark.annotators import ask_for_assignment

if TYPE_CHECKING:
    from faceviewer.workspaces.landmark.workspace import LandmarkWorkspace

NUDGE_MM, LONG_NUDGE_MM = 0.2, 1.0
DIRECTIONS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, 1), "Down": (0, -1)}


def landmark_menu(workspace: "LandmarkWorkspace") -> Entries:
    annotation, session = workspace.annotation, workspace.session

    def key(text: str, run: Callable[[], object], *keys: str, repeats: bool = False) -> Action:
        return Action(text, run, keys, enabled=lambda: annotation.loaded is not None, repeats=repeats)

    def scheme(name: str) -> Action:
        return Action(
            f"Scheme: {name} Points",
            partial(workspace.set_scheme, name),
            checked=lambda: session.scheme == load_scheme(name),
        )

    def ready() -> bool:
        return bool(session.annotator and session.items)

    return [
        key("Accept and Open the Next Scan", annotation.accept_all, "Return", "Enter"),
        key("Accept This Point", annotation.accept_current, "A"),
        key("Least Certain Point", annotation.select_least_certain, "U"),
        key("Next Point", partial(annotation.step, 1), "Space", ".", repeats=True),
        key("Previous Point", partial(annotation.step, -1), "Shift+Space", ",", repeats=True),
        key("Mark as Missing", annotation.mark_missing, "M"),
        key("Lock or Unlock", annotation.toggle_lock, "L"),
        key("Clear the Point", annotation.clear, "Del", "Backspace"),
        Submenu(
            "Nudge",
            [
                key(
                    f"Nudge {side} {mm:g} mm",
                    partial(workspace.tool.nudge, x * mm, y * mm),
                    shift + side,
                    repeats=True,
                )
                for shift, mm in (("", NUDGE_MM), ("Shift+", LONG_NUDGE_MM))
                for side, (x, y) in DIRECTIONS.items()
            ],
        ),
        None,
        key("Best View of the Point", workspace.turn_to_point, "V"),
        Action("Turn to Each Point", workspace.turning.toggle, ["T"], workspace.turning.isChecked),
        Action("Blind", workspace.blind.toggle, ["B"], workspace.blind.isChecked),
        Action(
            "Point by Point, Across Scans",
            lambda: workspace.set_across(not annotation.across_scans),
            ["P"],
            lambda: annotation.across_scans,
        ),
        None,
        scheme("12"),
        scheme("26"),
        Action("Load a Scheme…", workspace.choose_scheme),
        None,
        Action("Import Landmarks…", workspace.importer.choose, ["Ctrl+I"], enabled=ready),
        Action("Export Landmarks…", workspace.exporter.choose, ["Ctrl+E"], enabled=ready),
        None,
        Action("Change Annotator…", lambda: session.set_annotator("")),
        Action("Assign a Second Annotator…", partial(ask_for_assignment, workspace.context), enabled=ready),
        Action(
            "Agreement Between Annotators…",
            lambda: workspace.agreement_report().present(),
            enabled=lambda: ready() and not workspace.exporter.blind,
        ),
    ]
