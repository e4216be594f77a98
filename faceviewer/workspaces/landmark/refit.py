"""The proposals on the scan in view and the flags on its points, which follow each correction."""

from PySide6.QtCore import QObject, Signal

from facecore.annotation.checks import check
from facecore.annotation.proposals import propose
from facecore.landmarks import Landmarks
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job, Latest
from faceviewer.shell.loader import Loaded
from faceviewer.shell.session import Session


class Refit(QObject):
    proposed = Signal()
    flagged = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._running = session, Latest(session.jobs)
        self._expected: Landmarks = {}  # the proposals that know none of the annotator's points
        self.proposals: Landmarks = {}
        self.pending = False  # the proposals are about to follow a correction

    def open(self, loaded: Loaded | None) -> None:
        self._running.cancel()
        self.pending = False
        self._expected = self.proposals = (
            propose(loaded.analysis.subject, self._session.scheme) if loaded else {}
        )
        if loaded:
            self.follow(loaded)

    def follow(self, loaded: Loaded) -> None:
        scheme, expected, analysis = self._session.scheme, self._expected, loaded.analysis
        own = loaded.item.work.current(loaded.record.content, self._session.annotator)
        own = {name: own[name] for name in scheme.names if name in own}

        def work(job: Job) -> dict[str, str]:
            job.post(self._take_proposals, propose(analysis.subject, scheme, own))
            mm_per_unit = analysis.pose.mm_per_unit
            return check(own, expected, analysis.surface, mm_per_unit) if mm_per_unit else {}

        self.pending = bool(own)
        if own:
            self._running.start(work, lambda flags: self._take_flags(loaded.item, flags))
        else:
            self._running.cancel()
            self.proposals = expected
            self._take_flags(loaded.item, {})

    def _take_proposals(self, proposals: Landmarks) -> None:
        self.proposals, self.pending = proposals, False
        self.proposed.emit()

    def _take_flags(self, item: Item, flags: dict[str, str]) -> None:
        if flags != item.flags:
            for name in flags.keys() - item.flags.keys():
                self._session.message.emit(f"{name}: {flags[name]}")
            item.flags = flags
            self._session.item_changed.emit(item)
            self.flagged.emit()
