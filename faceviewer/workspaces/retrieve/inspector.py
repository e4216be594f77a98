"""The method, the pair that is on show in figures and words, and what can be done with it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QScrollArea

from facecore import METHODS, FaceError
from facecore.methods import DEFAULT_METHOD
from facecore.pose.align import DEFAULT_INITIALISER
from facecore.project.contest.sets import runs_for
from faceviewer.shell.item import Item
from faceviewer.shell.widgets import button, choice, column, form, label, row
from faceviewer.workspaces.retrieve.cards import distance_text, mark_of
from faceviewer.workspaces.retrieve.match import Match
from faceviewer.workspaces.retrieve.search import Search

FIRST_METHODS = {"scans": DEFAULT_METHOD, "photographs": "photo-a"}


class Inspector(QScrollArea):
    def __init__(
        self,
        changed: Callable[[], object],
        mend: Callable[[bool], object],
        swap: Callable[[], object],
        enrol: Callable[[], object],
    ) -> None:
        """`mend` hears whether it is the query that is meant."""
        super().__init__(widgetResizable=True)
        self.method, self.adapt = choice([], lambda _: changed()), QCheckBox("Adapt to this gallery")
        self._chosen, self._kind = dict(FIRST_METHODS), "scans"
        self.adapt.setChecked(True)
        self.adapt.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.adapt.toggled.connect(lambda _: changed())
        self._summary, self.why = label(role="muted"), label(role="muted")
        self._sides = {side: label() for side in ("Query", "Result")}
        self.facts = self._sides | {title: label() for title in ("Rank", "Distance")}
        for field in self.facts.values():
            field.setWordWrap(False)
        self.mend_query = button("Mend query", lambda: mend(True))
        self.mend_result = button("Mend result", lambda: mend(False))
        self.list_methods(self._kind)
        self._swap, self.enrol = (
            button("Use the result as the query", swap),
            button("Enrol the query…", enrol),
        )
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidget(
            column(
                label("Method", "heading"),
                self.method,
                self.adapt,
                self._summary,
                label("Comparison", "heading"),
                form(dict(self.facts)),
                row(self.mend_query, self.mend_result),
                self._swap,
                self.enrol,
                label("Why", "heading"),
                self.why,
                None,
            )
        )

    def list_methods(self, kind: str) -> None:
        """Again on each visit, since a notebook may have added one. Each kind keeps its choice."""
        self._chosen[self._kind] = self.method.currentText() or self._chosen[self._kind]
        self._kind = kind
        self.method.clear()
        self.method.addItems(runs_for(kind))
        self.method.setCurrentText(self._chosen[kind])
        for one in self.mend_query, self.mend_result:
            one.setToolTip(f"Opens it in {'Align' if kind == 'scans' else 'Reconstruct'}")

    def describe(self, search: Search, match: Match, *, enrolled: bool) -> None:
        self._describe_method(search)
        query, result, place = search.query, match.cards.result, match.cards.row
        texts = {side: _about(search, item) for side, item in zip(self._sides, (query, result)) if item}
        if result and place is not None:
            rank = f"{place + 1:,} of {len(match.cards.results):,}"
            texts["Rank"] = ", ".join(filter(None, [rank, mark_of(query, result)]))
            texts["Distance"] = distance_text(match.cards.results[place][1])
        for title, field in self.facts.items():
            field.setText(texts.get(title, "—"))
        self.why.setText(match.why or ("—" if match.explains else "Retrieve ▸ Explain the Match is off."))
        self.mend_query.setEnabled(query is not None)
        self.mend_result.setEnabled(result is not None)
        self._swap.setEnabled(result is not None)
        self.enrol.setVisible(query is not None and not enrolled)

    def _describe_method(self, search: Search) -> None:
        try:
            method = METHODS[search.name]
        except FaceError:
            self._summary.clear()
            return
        adapted = " Adapted distances depend on the rest of the gallery." * (method.adapts and search.adapt)
        self._summary.setText(f"{method.summary}. Smaller distances are more alike.{adapted}")
        self.adapt.setVisible(method.adapts)


def _about(search: Search, item: Item) -> str:
    pose, initialiser = search.pose_of(item), search.prepared and search.prepared.settings.automatic
    own = f" by {initialiser}" * (initialiser not in (None, DEFAULT_INITIALISER) and not item.work.correction)
    status = f"pose {pose.verdict.status}{own}" if pose else item.status
    if item.work.clicks:
        status += ", with clicked points"
    return f"{item.name}\n{', '.join(filter(None, [item.person, status]))}"
