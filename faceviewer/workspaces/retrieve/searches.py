"""The searches that are on show, and a few that were, in case they are wanted again."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal

from faceviewer.shell.session import Session
from faceviewer.workspaces.retrieve.search import Search
from faceviewer.workspaces.retrieve.stranger_check import StrangerCheck

KEPT_AT_REST = 2


class Searches(QObject):
    changed = Signal(object)  # the search
    judged = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._checks: dict[Search, StrangerCheck] = {}  # the least recently shown first
        self.shown: list[Search] = []
        session.library_changed.connect(self._drop_outlived)
        session.labels_changed.connect(self._recalibrate)
        session.jobs.ended.connect(self._notice_stops)

    def show(self, names: Sequence[str], *, adapt: bool) -> None:
        """Search with these methods for the selected scan. The first is the one that the user watches."""
        self.shown = [self._search(name, adapt) for name in names]
        resting = [search for search in self._checks if search not in self.shown]
        for search in resting:
            search.rest()
            self._checks[search].rest()
        for search in resting[:-KEPT_AT_REST]:
            self._drop(search)
        gallery, current = self._session.split()[1], self._session.current
        query = current if current in self._session.items else None  # the selection lags behind the library
        for search in self.shown:
            search.update(query, gallery, urgent=search is self.shown[0])

    def check(self, search: Search) -> StrangerCheck:
        return self._checks[search]

    def _search(self, name: str, adapt: bool) -> Search:
        search = next((s for s in self._checks if (s.name, s.adapt) == (name, adapt)), None)
        if search is None:
            search = Search(self._session, name, adapt=adapt)
            search.changed.connect(self.changed)
            self._checks[search] = StrangerCheck(self._session, search)
            self._checks[search].changed.connect(self.judged)
        self._checks[search] = self._checks.pop(search)
        return search

    def _drop(self, search: Search) -> None:
        self.shown = [other for other in self.shown if other is not search]
        self._checks.pop(search).rest()
        search.rest()

    def _drop_outlived(self) -> None:
        items = set(self._session.items)
        for search in [search for search in self._checks if search.outlives(items)]:
            self._drop(search)

    def _recalibrate(self) -> None:
        for check in self._checks.values():
            check.recalibrate()

    def _notice_stops(self) -> None:
        for search in self.shown:
            search.notice_stop()
        self.judged.emit()
