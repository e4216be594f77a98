"""The inspector, which explains a pose and offers the ways to mend it."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from facecore.pose.verdict import Verdict
from faceviewer.shell.widgets import button, column, form, label, row, tabs
from faceviewer.words import sentence
from faceviewer.workspaces.align.mender import Way
from faceviewer.workspaces.align.triage import error_text

if TYPE_CHECKING:
    from faceviewer.workspaces.align.workspace import AlignWorkspace

COMPARING = "Each card is this scan as one initialiser poses it. Watch one to see why, or to use its pose."
SORTING = "Each card is a scan in the pose that is in use. Watch one to see why, or to mend it."


class Inspector:
    def __init__(self, workspace: "AlignWorkspace") -> None:
        self._workspace, watch = workspace, workspace.watch
        self.name, self.in_use, self.verdict = label(role="heading"), label(), label(role="muted")
        self._use_shown = button("Use the pose that is showing", workspace.mender.finish)
        why = column(
            form({"Initialiser": workspace.initialiser, "Show": watch.layer}),
            self.verdict,
            watch.hypotheses,
            self._use_shown,
            stretch=watch.hypotheses,
        )
        icp = column(
            workspace.parameters.widget,
            button("Run again", workspace.run_again, "primary"),
            button("Save as an animation…", workspace.save_animation),
            None,
        )
        mend = column(
            label("ICP finishes the job. The pose is stored at once, and Ctrl+Z undoes it.", "muted"),
            *(button(way.value, partial(workspace.begin_mending, way)) for way in Way),
            label("The pose in use", "muted"),
            self._marks(),
            button("Back to the automatic pose", workspace.reset),
            None,
        )
        self.tools = tabs({"Why": why, "ICP": icp, "Mend": mend})
        self._hint, self._sorting = label(role="muted"), self._marks()
        self._on_cards = column(
            self._hint, button("Watch  ⏎", workspace.enter, "primary"), self._sorting, None
        )
        self._on_cards.hide()
        heading = column(self.name, self.in_use)
        self._body = column(self.tools, self._on_cards, margin=0)
        self.widget = column(heading, self._body, margin=0, spacing=0, stretch=self._body)

    def describe(self) -> None:
        workspace, item = self._workspace, self._workspace.session.current
        self._body.setEnabled(item is not None)
        self._use_shown.setEnabled(workspace.watch.playback.run is not None)
        self._hint.setText(SORTING if workspace.sorting else COMPARING)
        self._sorting.setVisible(workspace.sorting)
        self.tools.setVisible(workspace.watching)
        self._on_cards.setVisible(not workspace.watching)
        self.name.setText(item.name if item else "")
        lines = []
        if item:
            lines.append(f"In use: {_words(item.pose.verdict)}" if item.pose else sentence(item.problem))
        if item and item.error:
            lines.append(f"Voting is {error_text(item.error)} from the landmarks.")
        self.in_use.setText("\n".join(lines))
        alignment = workspace.watch.alignment
        own = _words(alignment.pose.verdict) if alignment else ""
        self.verdict.setText(f"{workspace.initialiser.currentText()}: {own}")
        self.verdict.setVisible(own not in self.in_use.text())

    def _marks(self) -> QWidget:
        mark = self._workspace.mark
        return row(
            button("Mark right", partial(mark, right=True)), button("Mark wrong", partial(mark, right=False))
        )


def _words(verdict: Verdict) -> str:
    return f"{verdict.status}, confidence {verdict.confidence:.2f}. {sentence(verdict.reason)}".strip()
