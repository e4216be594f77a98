"""The query beside one result, with the method's explanation, above the strip of results."""

from concurrent.futures import CancelledError
from typing import Any

from PySide6.QtCore import QObject, Signal

from facecore import METHODS, FaceError
from facecore.methods.explanation import Explanation
from facecore.methods.protocol import Explains
from facecore.project.analysis import Analysis
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job, Latest
from faceviewer.shell.loader import Follower, Loaded
from faceviewer.shell.portrait import Portrait
from faceviewer.shell.widgets import column, label
from faceviewer.shell.workspace import NO_SCANS, Context
from faceviewer.viewport.pair import PairView
from faceviewer.viewport.view import Viewport
from faceviewer.words import sentence
from faceviewer.workspaces.retrieve.cards import Cards
from faceviewer.workspaces.retrieve.headline import Headline
from faceviewer.workspaces.retrieve.search import Search


class Match(QObject):
    changed = Signal()  # the result that is picked, or its explanation
    scan_shown = Signal(Viewport)

    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self._context, self._session = context, context.session
        self.headline, self.pair = Headline(context.theme), PairView(context.theme)
        self.cards = Cards(context.theme, 116)
        self._caption = label(role="banner")  # for an audience, who see no inspector
        self.widget = column(
            self.headline.widget, self.pair, self._caption, self.cards, margin=0, spacing=0, stretch=self.pair
        )
        self._caption.hide()
        self.why = ""  # the explanation in words, or why there is none
        self.explains = True
        self._search: Search | None = None
        self._wanted: tuple[Item | None, Item | None] = None, None  # a query, and the result to pick for it
        self._explaining = Latest(self._session.jobs)
        self._query = Follower(self._session, context.loader, self._show_query)
        self._result = Follower(self._session, context.loader, self._show_result)
        self.portraits = [Portrait(self._session, view) for view in self.pair.views]
        self.cards.picked.connect(self._compare)

    def show_search(self, search: Search) -> None:
        """A list that comes back after a repair opens at the same result."""
        fresh = search is not self._search or search.results is not self.cards.results or not search.results
        self._search = search
        self._query.follow(search.query, NO_SCANS)
        self.portraits[0].show(search.query, f"Query: {search.query.name}" if search.query else "")
        self.cards.show_search(search)
        if fresh and search.results:
            self.cards.pick_item(self._wanted[1] if self._wanted[0] is search.query else None)
        elif fresh:
            self._compare()

    def prefer(self, query: Item | None, result: Item | None) -> None:
        self._wanted = query, result

    def set_explaining(self, explains: bool) -> None:
        self.explains = explains
        self._compare()

    def set_presenting(self, presenting: bool) -> None:
        self.headline.set_large(presenting)
        self._caption.setVisible(presenting)

    def _compare(self) -> None:
        search, place, result = self._search, self.cards.row, self.cards.result
        if search is None:
            return
        self._result.follow(result, "" if search.results else search.note)
        self.portraits[1].show(result, f"#{(place or 0) + 1}: {result.name}" if result else "")
        if place is not None:
            self._wanted = search.query, result if place else None
            self._context.loader.prefetch([item for item, _ in self.cards.results[place + 1 : place + 2]])
        self._explain(search, result)

    def _explain(self, search: Search, result: Item | None) -> None:
        self._explaining.cancel()
        query, prepared = search.query, search.prepared
        if not (self.explains and query and result and prepared):
            self._take("", None, pending=self.explains and search.working)
            return
        if not isinstance(method := METHODS[search.name], Explains):
            self._take(f"The method {search.name} gives no explanation.", None)
            return

        def explain(job: Job) -> Explanation:
            job.give_way()  # someone who steps through the results waits for none of these
            if job.cancelled():
                raise CancelledError
            pair = [Analysis(item.corrected(), prepared.settings) for item in (query, result)]
            subjects: list[Any] = [each.sitter if query.is_photograph else each.subject for each in pair]
            return method.explain(*subjects)

        def fail(error: Exception) -> None:
            cause = str(error) if isinstance(error, FaceError) else repr(error)
            self._take(sentence(f"this pair cannot be explained: {cause}"), None)

        self._take("Working it out…", None, pending=True)
        self._explaining.start(explain, lambda found: self._take(found.summary, found), failed=fail)

    def _take(self, why: str, explanation: Explanation | None, *, pending: bool = False) -> None:
        self.why = why
        self._caption.setText(why)
        self.pair.explain(explanation, pending=pending)
        self.changed.emit()

    def _show_query(self, loaded: Loaded | None, message: str) -> None:
        self._show(self.pair.query, loaded, "Query", message)

    def _show_result(self, loaded: Loaded | None, message: str) -> None:
        self._show(self.pair.other, loaded, f"#{(self.cards.row or 0) + 1}", message)

    def _show(self, view: Viewport, loaded: Loaded | None, role: str, message: str) -> None:
        caption = f"{role}: {loaded.item.name}" if loaded else ""
        self.pair.show_scan(view, loaded.display if loaded else None, caption, message)
        self.scan_shown.emit(view)
