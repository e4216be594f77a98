"""The Model menu, and its keys."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from faceviewer.shell.actions import Action, Entries
from faceviewer.shell.player import Player
from faceviewer.shell.widgets import cycle
from faceviewer.workspaces.model.page import Page

if TYPE_CHECKING:
    from faceviewer.workspaces.model.workspace import ModelWorkspace


def model_menu(workspace: "ModelWorkspace") -> Entries:
    modes, quality, fit, training = workspace.modes, workspace.quality, workspace.fit, workspace.training

    def on(page: Page[Any], text: str, run: Callable[[], object], *keys: str) -> Action:
        return Action(text, run, keys, enabled=lambda: page.in_front and page.content is not None)

    def playing(text: str, run: Callable[[Player], object], key: str, *, repeats: bool = False) -> Action:
        def player() -> Player | None:
            return workspace.page.player if workspace.page.content is not None else None

        return Action(
            text,
            lambda: (one := player()) and run(one),
            [key],
            enabled=lambda: bool(player()),
            repeats=repeats,
        )

    def export(text: str, *, everything: bool) -> Action:
        def run() -> None:
            workspace.show_page(fit)
            fit.export(everything=everything)

        return Action(text, run, enabled=lambda: bool(workspace.session.items))

    def train() -> None:
        workspace.show_page(training)
        training.ask_to_train()

    return [
        *(
            Action(page.title, partial(workspace.show_page, page), [f"Alt+{number}"])
            for number, page in enumerate(workspace.pages, 1)
        ),
        None,
        Action("Next Part of the Model", partial(cycle, workspace.part), ["P"]),
        Action(
            "Next Layer",
            lambda: cycle(workspace.page.layer),
            ["L"],
            enabled=lambda: workspace.page.layer is not None,
        ),
        None,
        on(modes, "Random Face", modes.randomise, "N"),
        on(modes, "Mean Face", modes.reset, "M"),
        on(modes, "Next Expression", partial(cycle, modes.gesture), "E"),
        on(modes, "Next Ten Modes", partial(cycle, modes.sliders.bank), "T"),
        None,
        playing("Play or Pause", Player.toggle, "Space"),
        playing("Step On", lambda player: player.step(1), ".", repeats=True),
        playing("Step Back", lambda player: player.step(-1), ",", repeats=True),
        Action("Next Initialiser", partial(cycle, fit.init), ["I"], enabled=lambda: fit.in_front),
        None,
        Action("Train a Model…", train, enabled=lambda: training.can_train),
        Action("Stop Training", training.cancel, enabled=lambda: training.job is not None),
        Action(
            "Save the Trained Model Elsewhere…",
            training.ask_to_save,
            enabled=lambda: bool(training.content and training.content.unsaved),
        ),
        None,
        export("Export the Selected Scans' Fits…", everything=False),
        export("Export Every Scan's Fit…", everything=True),
        on(modes, "Save This Face as PLY…", partial(workspace.ask_to_write, "face.ply", modes.save_face)),
        on(
            quality,
            "Save the Training Scans' Table…",
            partial(workspace.ask_to_write, "training-scans.csv", quality.save_scans),
        ),
    ]
