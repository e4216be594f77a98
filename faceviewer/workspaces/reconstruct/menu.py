"""The Reconstruct menu, and its keys."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from facecore.project.materials import Kind
from faceviewer.shell.actions import Action, Entries, Submenu
from faceviewer.shell.player import Player
from faceviewer.shell.widgets import cycle
from faceviewer.workspaces.reconstruct.editor import PointEditor
from faceviewer.workspaces.reconstruct.page import Page

if TYPE_CHECKING:
    from faceviewer.workspaces.reconstruct.workspace import ReconstructWorkspace

NUDGES = {"Left": (-0.5, 0), "Right": (0.5, 0), "Up": (0, -0.5), "Down": (0, 0.5)}  # in pixels


def reconstruct_menu(workspace: "ReconstructWorkspace") -> Entries:
    materials, photograph, clip, stereo = (
        workspace.own_list,
        workspace.photograph,
        workspace.clip,
        workspace.stereo,
    )

    def on(
        part: Callable[[Page[Any, Any]], Any],
        text: str,
        run: Callable[[Any], object],
        *keys: str,
        held: bool = False,
    ) -> Action:
        """An action on a part of the page in front, where that has one."""

        def found() -> Any:
            return workspace.page and part(workspace.page)

        return Action(text, lambda: run(found()), keys, enabled=lambda: bool(found()), repeats=held)

    def only(
        one: Page[Any, Any], text: str, run: Callable[[], object], *keys: str, held: bool = False
    ) -> Action:
        return on(lambda page: page is one, text, lambda _: run(), *keys, held=held)

    def wipe(page: Page[Any, Any]) -> None:
        page.picture.wipe = {0.5: 0.02, 0.02: 0.98}.get(page.picture.wipe, 0.5)
        page.picture.update()

    def can_regroup() -> bool:
        one = materials.current
        return bool(one and (one.kind is Kind.PHOTOGRAPH or (one.kind is Kind.CLIP and one.path.is_dir())))

    def can_compare() -> bool:
        return len(materials.photographs) > 1

    def export(suffix: str) -> Action:
        text = f"Export the Mesh as {suffix[1:].upper()}…"
        return on(
            lambda page: page.result and suffix in page.formats and page, text, lambda p: p.export(suffix)
        )

    together = photograph.choices.together
    always, playing = partial(on, lambda page: page), partial(on, lambda page: page.player)
    editing = partial(on, lambda page: page.editor and page.editor.subject and page.editor)
    return [
        Action("Open Pictures…", workspace.choose_files, ["Ctrl+I"]),
        Action("Open a Folder of Pictures…", workspace.choose_folder),
        Action("Regroup the Folder: Clip or Photographs", materials.regroup, enabled=can_regroup),
        always("Remove from the List", lambda _: materials.remove(materials.selected())),
        always("Read and Reconstruct Again", lambda _: workspace.start_again(), "F5"),
        None,
        Submenu(
            "Points",
            [
                editing("Next Point", lambda editor: editor.step(1), "N", held=True),
                editing("Previous Point", lambda editor: editor.step(-1), "Shift+N", held=True),
                editing("Choose No Point", lambda editor: editor.select(None), "Esc"),
                editing("Mark as Missing", PointEditor.mark_missing, "M", "Del"),
                editing("Accept the Tracked Points", PointEditor.accept, "Return", "Enter"),
                editing("Discard the Clicks on This Picture", PointEditor.discard),
                editing("Hide or Show the Points", PointEditor.toggle_visible, "H"),
                *(
                    editing(f"Nudge {side}", partial(PointEditor.nudge, x=x, y=y), side, held=True)
                    for side, (x, y) in NUDGES.items()
                ),
            ],
        ),
        Submenu(
            "Picture",
            [
                always("Next Layer or Pair", lambda page: page.tiles.pick(page.tiles.number + 1), "L"),
                always(
                    "Previous Layer or Pair", lambda page: page.tiles.pick(page.tiles.number - 1), "Shift+L"
                ),
                always("Move the Wipe", wipe, "W"),
                always("Zoom In", lambda page: page.pictures.currentWidget().zoom(1.25), "Z", held=True),
                always(
                    "Zoom Out", lambda page: page.pictures.currentWidget().zoom(0.8), "Shift+Z", held=True
                ),
                always("Fit in the View", lambda page: page.pictures.currentWidget().go_home(), "0"),
                only(stereo, "Disparity or the Right Picture", partial(cycle, stereo.layer)),
            ],
        ),
        on(lambda page: page.method, "Next Method", cycle, "P"),
        on(lambda page: page.sight, "Next 3D View", cycle, "V"),
        None,
        playing("Play or Pause", Player.toggle, "Space"),
        playing("Step On", lambda player: player.step(1), ".", held=True),
        playing("Step Back", lambda player: player.step(-1), ",", held=True),
        only(clip, "Next Marked Frame", partial(clip.seek, "given"), "K"),
        only(clip, "Next Lost Frame", partial(clip.seek, "lost"), "U"),
        None,
        only(photograph, "Full or Weak Perspective", partial(cycle, photograph.choices.camera)),
        Action(
            "Fit the Selected as One Person",
            together.toggle,
            checked=together.isChecked,
        ),
        only(photograph, "Compare with a True Scan…", photograph.truth.choose_file),
        only(stereo, "Raise the Threshold", lambda: stereo.move_threshold(2), "T", held=True),
        only(stereo, "Lower the Threshold", lambda: stereo.move_threshold(-2), "Shift+T", held=True),
        None,
        Submenu(
            "Export",
            [
                *map(export, photograph.formats),
                only(clip, "Export the Tracks and Shapes…", clip.export),
                editing("Save This Picture's Points…", lambda _: workspace.save_points()),
            ],
        ),
        on(lambda page: page.result and page.formats and page, "Add to the Library…", Page.add_to_library),
        Action("Rank the Photographs", partial(materials.send_to, "Retrieve"), enabled=can_compare),
        Action("Evaluate the Photographs", partial(materials.send_to, "Evaluate"), enabled=can_compare),
    ]
