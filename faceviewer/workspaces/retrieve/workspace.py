"""The selected scan as a query against the gallery."""

from collections.abc import Sequence
from pathlib import Path

from facecore import FaceError
from facecore.project.contest.sets import runs_for
from facecore.retrieval.ranking import write_rankings
from faceviewer.shell.actions import Entries, fill
from faceviewer.shell.item import Item
from faceviewer.shell.scan_list import LABEL_FILTERS, QUERIES, label_badge
from faceviewer.shell.widgets import tabs
from faceviewer.shell.workspace import Context, Workspace
from faceviewer.workspaces.retrieve.arrivals import Arrivals
from faceviewer.workspaces.retrieve.cards import mark_of
from faceviewer.workspaces.retrieve.headline import QUESTION
from faceviewer.workspaces.retrieve.inspector import FIRST_METHODS, Inspector
from faceviewer.workspaces.retrieve.match import Match
from faceviewer.workspaces.retrieve.menu import comparisons, retrieve_menu
from faceviewer.workspaces.retrieve.search import Search
from faceviewer.workspaces.retrieve.searches import Searches
from faceviewer.workspaces.retrieve.side_by_side import SideBySide, write_lists

KEYS = "Space: next query   ← →: results   E: explain   B: side by side   Esc: leave"


class RetrieveWorkspace(Workspace):
    table_name = "ranks.csv"
    needs_scans = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.searches, self.arrivals = Searches(self.session), Arrivals(context)
        self.match, self.side_by_side = Match(context), SideBySide(context.theme)
        self.views, self.cards = self.match.pair.views, self.match.cards
        self.centre = self.pages = tabs(
            {"Match": self.match.widget, "Methods side by side": self.side_by_side}
        )
        self.inspector = self.panel = Inspector(
            self.refresh, self.mend, self.query_with_result, self.enrol_query
        )
        self.compared, self.presenting = {*FIRST_METHODS.values(), "icp", "photo-m"}, False
        self._filter = ""  # of the scan list, before the presentation
        self._detour: tuple[Item | None, Item] | None = None  # the query, and the scan that went to Align
        fill(self.side_by_side.menu, comparisons(self))

        self.pages.currentChanged.connect(self.refresh)
        self.side_by_side.picked.connect(self._pick_result)
        self.side_by_side.opened.connect(self.turn_page)
        self.match.changed.connect(self._describe)
        self.match.scan_shown.connect(self.supply_curvature)
        self.searches.changed.connect(self._show)
        self.searches.judged.connect(self._announce)
        context.theme.changed.connect(self._announce)
        self.session.library_changed.connect(self._list_methods)
        for signal in self.session.library_changed, self.session.labels_changed, self.session.analysed:
            signal.connect(self._refresh_if_active)

    @property
    def search(self) -> Search | None:
        """That of the chosen method."""
        return next(iter(self.searches.shown), None)

    @property
    def comparing(self) -> bool:
        return self.pages.currentWidget() is self.side_by_side

    def actions(self) -> Entries:
        return retrieve_menu(self)

    def present_scans(self) -> None:
        self.context.scans.present(LABEL_FILTERS, label_badge)

    def set_active(self, active: bool) -> None:
        if active:
            self._list_methods()
            query, mended = self._detour or (None, None)
            if self.session.current is mended and query in self.session.items:
                self.session.select(query)
            self._detour = None
        else:
            self.present(False)
        super().set_active(active)

    def refresh(self) -> None:
        chosen = self.panel.method.currentText()
        others = [
            name
            for name in runs_for(self.session.kind)
            if self.comparing and name in self.compared - {chosen}
        ]
        self.searches.show([chosen, *others], adapt=self.panel.adapt.isChecked())
        self._show(self.search)

    def take_drop(self, paths: Sequence[Path]) -> bool:
        return self.active and self.arrivals.offer(paths)

    def take_scan(self, item: Item, choice: str) -> None:
        self._list_methods()
        self.panel.method.setCurrentText(choice)
        self._detour = None
        self.session.select(item)
        self.pages.setCurrentWidget(self.match.widget)

    def save_table(self, path: Path) -> None:
        if not any(search.ranking for search in self.searches.shown):
            raise FaceError("there is no ranking yet")
        if self.comparing:
            write_lists(path, self.searches.shown)
        else:
            write_rankings(path, [search.ranking for search in self.searches.shown if search.ranking])

    def use_method(self, name: str) -> None:
        self.panel.method.setCurrentText(name)
        self._refresh_if_active()

    def toggle_compared(self, name: str) -> None:
        self.compared ^= {name}
        self.pages.setCurrentWidget(self.side_by_side)
        self.refresh()

    def turn_page(self) -> None:
        self.pages.setCurrentIndex(1 - self.pages.currentIndex())

    def step_query(self, step: int) -> None:
        if queries := self.session.split()[0]:
            current = self.session.current
            place = queries.index(current) + step if current in queries else min(step, 0)
            self.session.select(queries[place % len(queries)])

    def next_right(self) -> None:
        marks = [mark_of(self.session.current, item) for item, _ in self.cards.results]
        if rows := [row for row, mark in enumerate(marks) if mark == "right"]:
            self.cards.pick(next((row for row in rows if row > (self.cards.row or 0)), rows[0]))
        else:
            self.session.message.emit("No result is labelled with the query's person")

    def query_with_result(self) -> None:
        self.session.select(self.cards.result or self.session.current)

    def enrol_query(self) -> None:
        if self.session.current:
            self.arrivals.enrol([self.session.current.entry.path])

    def mend(self, the_query: bool) -> None:
        query = self.session.current
        if item := query if the_query else self.cards.result:
            self._detour = query, item
            self.match.prefer(query, self.cards.result)
            prepared = self.search and self.search.prepared
            self.set_active(False)  # or else the result would be ranked as a query
            self.context.show_pose(item, prepared.settings.automatic if prepared else "")
            self.session.message.emit("When it is mended, go back to Retrieve: the list is ranked again")

    def rank_again(self) -> None:
        if self.search:
            self.searches.check(self.search).rest()
        self.session.analyse()
        self.refresh()

    def present(self, presenting: bool) -> None:
        if presenting == self.presenting:
            return
        self.presenting = presenting
        self.context.set_presenting(presenting)
        self.pages.tabBar().setVisible(not presenting)
        self.match.set_presenting(presenting)
        self.views[0].setFocus()
        scans = self.context.scans  # a presenter's remote sends Page Down, which steps through this list
        if presenting:
            self._filter = scans.filter.currentText()
        marked = presenting and any(map(LABEL_FILTERS[QUERIES], self.session.items))
        scans.choose(QUERIES if marked else self._filter)
        self._announce()

    def _list_methods(self) -> None:
        self.panel.list_methods(self.session.kind)

    def _pick_result(self, method: str, result: Item) -> None:
        self.compared.add(self.panel.method.currentText())  # its list stays on show
        self.match.prefer(self.session.current, result)
        self.use_method(method)
        self.cards.pick_item(result)

    def _show(self, search: Search | None) -> None:
        if not (self.active and search and search in self.searches.shown):
            return
        if self.comparing:
            self.side_by_side.show_searches(self.searches.shown)
        if search is self.search:
            if search.results and not self.comparing:
                self.searches.check(search).update()
            self.match.show_search(search)
            self._describe()
            self._announce()

    def _describe(self) -> None:
        if self.search:
            self.panel.describe(self.search, self.match, enrolled=bool(self._enrolled_as(self.search.query)))
            if self.comparing:
                self.side_by_side.follow(self.search.name, self.cards.row)

    def _enrolled_as(self, item: Item | None) -> str | None:
        return item.person if item and item in self.session.split()[1] else None

    def _announce(self) -> None:
        search, headline = self.search, self.match.headline
        headline.keys.setText(f"Ranked by {search.name}\n{KEYS}" if search and self.presenting else "")
        if search and search.results:
            judgement = self.searches.check(search).judgement()
            headline.show_verdict(search, judgement, self._enrolled_as(search.query))
        else:
            invitation = f"Drop a {self.session.noun} on the window to search with it, or to enrol it."
            headline.show(QUESTION, search.note if search and search.working else invitation)
