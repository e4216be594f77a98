"""The Retrieve menu."""

from functools import partial
from typing import TYPE_CHECKING

from facecore import METHODS
from facecore.project.contest.sets import runs_for
from faceviewer.shell.actions import Action, Entries, Submenu

if TYPE_CHECKING:
    from faceviewer.workspaces.retrieve.workspace import RetrieveWorkspace


def retrieve_menu(workspace: "RetrieveWorkspace") -> Entries:
    cards, panel, match, arrivals = workspace.cards, workspace.panel, workspace.match, workspace.arrivals

    def result(text: str, key: str, by: int) -> Action:
        return Action(text, lambda: cards.pick((cards.row or 0) + by), [key], repeats=True)

    def method(name: str) -> Action:
        return Action(
            name,
            partial(workspace.use_method, name),
            checked=lambda: panel.method.currentText() == name,
            enabled=partial(_applies, workspace, name),
        )

    def has_query() -> bool:
        return workspace.session.current is not None

    def has_result() -> bool:
        return cards.result is not None

    return [
        Action("Next Query", partial(workspace.step_query, 1), ["Space", "Down"], enabled=has_query),
        Action("Previous Query", partial(workspace.step_query, -1), ["Backspace", "Up"], enabled=has_query),
        result("Next Result", "Right", 1),
        result("Previous Result", "Left", -1),
        Action("Next Result of the Same Person", workspace.next_right, ["N"], enabled=has_result),
        Action("Use the Result as the Query", workspace.query_with_result, ["Q"], enabled=has_result),
        None,
        Action("Mend the Result", partial(workspace.mend, False), ["M"], enabled=has_result),
        Action("Mend the Query", partial(workspace.mend, True), ["Shift+M"], enabled=has_query),
        None,
        Action("Search with a New Face…", lambda: arrivals.search_with(arrivals.choose()), enabled=has_query),
        Action("Enrol New Faces…", lambda: arrivals.enrol(arrivals.choose())),
        Action("Enrol the Query…", workspace.enrol_query, enabled=has_query),
        None,
        Submenu("Method", [method(name) for name in METHODS.names()]),
        Submenu("Compare With", comparisons(workspace)),
        Action("Methods Side by Side", workspace.turn_page, ["B"], checked=lambda: workspace.comparing),
        Action(
            "Explain the Match",
            lambda: match.set_explaining(not match.explains),
            ["E"],
            lambda: match.explains,
        ),
        Action("Adapt to This Gallery", panel.adapt.toggle, checked=panel.adapt.isChecked),
        Action("Rank Again", workspace.rank_again, ["F5"]),
        None,
        Action(
            "Present on the Whole Screen",
            lambda: workspace.present(not workspace.presenting),
            ["F11", "P"],
            lambda: workspace.presenting,
        ),
        Action(
            "End the Presentation",
            partial(workspace.present, False),
            ["Esc"],
            enabled=lambda: workspace.presenting,
        ),
    ]


def comparisons(workspace: "RetrieveWorkspace") -> list[Action]:
    def compare(name: str) -> Action:
        return Action(
            name,
            partial(workspace.toggle_compared, name),
            checked=lambda: name in workspace.compared,
            enabled=partial(_applies, workspace, name),
        )

    return [compare(name) for name in METHODS.names()]


def _applies(workspace: "RetrieveWorkspace", method: str) -> bool:
    return method in runs_for(workspace.session.kind)
