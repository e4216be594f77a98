"""Which scans are to do, done or flagged for the annotator."""

from functools import partial

from facecore import BadFileError
from facecore.project.analysis import Analysis
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job, Latest
from faceviewer.shell.scan_list import POSE_FILTERS, Filters
from faceviewer.shell.session import Session

ASSIGNED = "Assigned to me"


class Queue:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._checking = Latest(session.jobs)
        self._checked: dict[Item, object] = {}

    @property
    def filters(self) -> Filters:
        states = {state.capitalize(): partial(self._is, state) for state in ("to do", "done", "flagged")}
        return {**POSE_FILTERS, **states, ASSIGNED: self.is_assigned}

    def is_assigned(self, item: Item) -> bool:
        return self._session.annotator in item.work.assigned

    def lacks(self, item: Item, name: str | None = None) -> bool:
        """Whether the annotator has yet to deal with one point, or with any."""
        own = item.work.by(self._session.annotator)
        return not item.problem and any(
            each not in own for each in ([name] if name else self._session.scheme.names)
        )

    def badge(self, item: Item) -> tuple[str, str]:
        if item.problem:
            return item.status, ""
        own, names = item.work.by(self._session.annotator), self._session.scheme.names
        hidden = sum(name in own and not own[name].confirmed for name in names)
        count = f"{sum(name in own for name in names) - hidden}/{len(names)}" + f", {hidden} hidden" * bool(
            hidden
        )
        if item.content and item.work.outdated(item.content, self._session.annotator) & set(names):
            return "flagged", "file changed"
        return "flagged" if item.flags else "to do" if self.lacks(item) else "done", count

    def check_all(self) -> None:
        """Flag the points of scans that are not in view, wherever they or their scan have changed."""
        session, scheme, author = self._session, self._session.scheme, self._session.annotator
        states = {
            item: (item.work.by(author), item.content, item.work.unit, scheme) for item in session.items
        }
        stale = {
            i.entry: i
            for i, state in states.items()
            if (state[0] or i.flags) and self._checked.get(i) != state
        }

        def flags(found: Analysis) -> dict[str, str]:
            item = stale[found.entry]
            own = item.work.current(found.content, author)
            points = {name: own[name] for name in scheme.names if name in own}
            return Analysis(item.corrected(), session.settings).flags(points, scheme)

        def take(item: Item, found: dict[str, str] | BadFileError) -> None:
            if item.work.by(author) == states[item][0] and not isinstance(found, BadFileError):
                self._checked[item], item.flags = states[item], found
                session.item_changed.emit(item)

        def work(job: Job) -> None:
            for entry, found in session.batch(job).run("Checking points", flags, list(stale)):
                job.post(take, stale[entry], found)

        self._checked = {item: state for item, state in self._checked.items() if item in states}
        if stale:
            self._checking.start(work, title="Checking points" * (len(stale) > 20))

    def _is(self, state: str, item: Item) -> bool:
        return self.badge(item)[0] == state
