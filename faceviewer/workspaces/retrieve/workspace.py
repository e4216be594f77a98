"""The selected scan as a query against all the others."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from facecore import METHODS, FaceError
from facecore.methods import DEFAULT_METHOD
from facecore.project.analysis import Analysis
from facecore.project.search import Index
from facecore.retrieval.ranking import Ranking, write_rankings
from faceviewer.shell.actions import Action, Entries
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job, Latest
from faceviewer.shell.loader import Follower, Loaded
from faceviewer.shell.widgets import button, choice, column, form, label, row
from faceviewer.shell.workspace import NO_SCANS, Context, Workspace
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.retrieve.cards import Cards, distance_text


class RetrieveWorkspace(Workspace):
    title, icon, table_name = "Retrieve", "face-recognition", "ranks.csv"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.views = self.query_view, self.result_view = Viewport(context.theme), Viewport(context.theme)
        self.query_view.camera_changed.connect(self.result_view.set_camera)
        self.result_view.camera_changed.connect(self.query_view.set_camera)
        self.cards = Cards(context.theme)
        self.cards.picked.connect(self._compare)
        pair = row(*self.views, spacing=1)
        self.centre = column(pair, self.cards, margin=0, spacing=0, stretch=pair)

        self.method = choice(METHODS.names(), lambda _: self._start_over())
        self.method.setCurrentText(DEFAULT_METHOD)
        self.adapt = QCheckBox("Adapt to this gallery")
        self.adapt.setChecked(True)
        self.adapt.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.adapt.toggled.connect(self._start_over)
        self._summary = label(role="muted")
        self.facts = {title: label("—") for title in ("Query", "Result", "Rank", "Distance")}
        self._swap = button("Use the result as the query", self._query_with_result)
        self.inspector = column(
            label("Method", "heading"),
            self.method,
            self.adapt,
            self._summary,
            label(),
            label("Comparison", "heading"),
            form(dict(self.facts)),
            self._swap,
            None,
        )

        self.ranking: Ranking | None = None
        self._index: Index | None = None
        self._indexed: object = None
        self._indexing, self._searching = Latest(self.session.jobs), Latest(self.session.jobs)
        self._query = Follower(self.session, context.loader, self._show_query)
        self._result = Follower(self.session, context.loader, self._show_result)
        self.session.library_changed.connect(self._start_over)
        self.session.analysed.connect(self._start_over_if_outdated)
        self.session.jobs.ended.connect(self._notice_stop)
        self.session.query_requested.connect(self._open_query)

    def _open_query(self, item: Item, method: str) -> None:
        self.method.setCurrentText(method)
        self._start_over()
        self.session.select(item)
        self.context.switch_to(self.title)

    def actions(self) -> Entries:
        def step(text: str, key: str, by: int) -> Action:
            return Action(text, lambda: self.cards.pick((self.cards.row or 0) + by), [key], repeats=True)

        def method(name: str) -> Action:
            def use() -> None:
                self.method.setCurrentText(name)
                self._start_over()

            return Action(f"Method: {name}", use, checked=lambda: self.method.currentText() == name)

        return [
            step("Next Result", "Right", 1),
            step("Previous Result", "Left", -1),
            Action("Use the Result as the Query", self._query_with_result, ["Q"]),
            None,
            *map(method, METHODS.names()),
            Action("Adapt to This Gallery", self.adapt.toggle, checked=self.adapt.isChecked),
            Action("Rank Again", self._rank_again, ["F5"]),
        ]

    def refresh(self) -> None:
        method = METHODS[self.method.currentText()]
        adapted = " Adapted distances depend on the rest of the gallery." * (
            method.adapts and self.adapt.isChecked()
        )
        self._summary.setText(f"{method.summary}. Smaller distances are more alike.{adapted}")
        self.adapt.setEnabled(method.adapts)
        self._query.follow(self.session.current, NO_SCANS)
        self._search()

    def save_table(self, path: Path) -> None:
        if self.ranking is None:
            raise FaceError("there is no ranking yet")
        write_rankings(path, [self.ranking])

    def _start_over(self) -> None:
        self._indexing.cancel()
        self._index = self._indexed = None
        self.cards.set_results(())
        if self.active:
            self.refresh()

    def _start_over_if_outdated(self) -> None:
        if self._indexed != self._state():
            self._start_over()

    def _rank_again(self) -> None:
        self._indexed = None
        self.session.analyse()

    def _state(self) -> object:
        """All that the index depends on."""
        poses = [(item, item.content, item.pose) for item in self.session.items]
        return [
            (i, content, p and (p.unit, p.matrix is None or p.matrix.tobytes())) for i, content, p in poses
        ]

    def _search(self) -> None:
        query, items, index = self.session.current, self.session.items, self._index
        self._searching.cancel()
        self._wait("")
        if query is None:
            return
        if len(items) < 2:
            self._wait("Open more scans to search among.")
        elif not all(item.analysed for item in items):
            self._wait("Ranking starts when all the scans are analysed.")
        elif index is None:
            self._wait("Preparing the gallery…")
            if not self._indexing.running:
                self._build_index(items)
        else:

            def search(_: Job) -> Ranking:
                analysis = Analysis(query.corrected(), self.session.settings)
                return index.ranking(analysis.entry, index.distances(analysis))

            self._wait("Ranking…")
            self._searching.start(search, self._show_ranking, failed=lambda error: self._wait(str(error)))

    def _build_index(self, items: list[Item]) -> None:
        method, adapt = METHODS[self.method.currentText()], self.adapt.isChecked()

        def build(job: Job) -> Index:
            return Index([item.corrected() for item in items], method, self.session.batch(job), adapt=adapt)

        def built(index: Index) -> None:
            self._index = index
            self._search()

        self._indexed = self._state()
        self._indexing.start(
            build, built, title="Preparing the gallery", failed=lambda e: self._wait(f"{e}.")
        )

    def _notice_stop(self) -> None:
        waiting = self.result_view.message.startswith(("Ranking starts", "Preparing"))
        if waiting and not (self.session.busy or self._indexing.running):
            self._wait("Stopped. Retrieve ▸ Rank Again carries on.")

    def _wait(self, message: str) -> None:
        self.ranking = None
        self.cards.set_results(())
        self._result.follow(None, message)
        self._describe()

    def _show_ranking(self, ranking: Ranking) -> None:
        if not ranking.matches:
            self._wait("No face was found in the query.\nThe Align workspace shows why, and mends it.")
            return
        self.ranking, named = ranking, {item.name: item for item in self.session.items}
        self.cards.set_results([(named[name], distance) for name, distance in ranking.matches])

    def _compare(self) -> None:
        if (place := self.cards.row) is not None:
            self._result.follow(self.cards.results[place][0])
            self.context.loader.prefetch([item for item, _ in self.cards.results[place + 1 : place + 2]])
        self._describe()

    def _query_with_result(self) -> None:
        if self.cards.row is not None:
            self.session.select(self.cards.results[self.cards.row][0])

    def _show_query(self, loaded: Loaded | None, message: str) -> None:
        self._show(self.query_view, loaded, "Query", message)

    def _show_result(self, loaded: Loaded | None, message: str) -> None:
        self._show(self.result_view, loaded, f"#{(self.cards.row or 0) + 1}", message)

    def _show(self, view: Viewport, loaded: Loaded | None, role: str, message: str) -> None:
        view.show_scan(
            loaded.display if loaded else None, f"{role}: {loaded.item.name}" if loaded else "", message
        )
        self.supply_curvature(view)

    def _describe(self) -> None:
        texts = {"Query": self.session.current.name} if self.session.current else {}
        if (place := self.cards.row) is not None:
            item, distance = self.cards.results[place]
            rank = f"{place + 1:,} of {len(self.cards.results):,}"
            texts |= {"Result": item.name, "Rank": rank, "Distance": distance_text(distance)}
        for title, field in self.facts.items():
            field.setText(texts.get(title, "—"))
        self._swap.setEnabled(place is not None)
