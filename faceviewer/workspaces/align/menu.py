"""The Align menu, and its keys."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from faceviewer.shell.actions import Action, Entries
from faceviewer.shell.widgets import cycle
from faceviewer.workspaces.align.mender import Way

if TYPE_CHECKING:
    from faceviewer.workspaces.align.workspace import AlignWorkspace


def align_menu(workspace: "AlignWorkspace") -> Entries:
    watch, mender, pages = workspace.watch, workspace.mender, workspace.pages
    playback = watch.playback

    def playing(text: str, run: Callable[[], object], *keys: str, repeats: bool = False) -> Action:
        return Action(
            text, run, keys, enabled=lambda: playback.run is not None and not mender.way, repeats=repeats
        )

    def on_scan(text: str, run: Callable[[], object], *keys: str) -> Action:
        return Action(text, run, keys, enabled=lambda: workspace.session.current is not None)

    def next_hypothesis() -> None:
        watch.hypotheses.selectRow(
            (watch.hypotheses.currentIndex().row() + 1) % len(watch.hypotheses.cells.rows)
        )

    return [
        *(
            Action(pages.tabText(page), partial(pages.setCurrentIndex, page), [key])
            for page, key in enumerate("WCT")
        ),
        None,
        playing("Play or Pause", playback.toggle, "Space"),
        playing("Step On", partial(playback.step, 1), ".", repeats=True),
        playing("Step Back", partial(playback.step, -1), ",", repeats=True),
        playing("Next Hypothesis", next_hypothesis, "H"),
        on_scan("Next Layer", partial(cycle, watch.layer), "L"),
        on_scan("Next Initialiser", partial(cycle, workspace.initialiser), "I"),
        playing("Run ICP Again", workspace.run_again, "Ctrl+R"),
        playing("Save as an Animation…", workspace.save_animation),
        None,
        on_scan("Mark as Right", partial(workspace.mark, right=True), "Y"),
        on_scan("Mark as Wrong", partial(workspace.mark, right=False), "X"),
        None,
        playing("Use the Pose That Is Showing", mender.finish, "U"),
        *(
            on_scan(way.value.title().replace("The", "the"), partial(workspace.begin_mending, way), key)
            for way, key in zip(Way, "N3D")
        ),
        on_scan("Skip This Landmark", mender.skip, "M"),
        on_scan("Finish Dragging, or Watch This Card", workspace.enter, "Return", "Enter"),
        on_scan("Stop Mending", partial(mender.begin, None), "Esc"),
        on_scan("Back to the Automatic Pose", workspace.reset),
        on_scan("Import Poses…", workspace.import_poses),
    ]
