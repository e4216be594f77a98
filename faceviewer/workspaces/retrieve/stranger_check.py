"""Whether the query's person is in the gallery at all. It has no widgets."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from facecore.retrieval.ranking import Ranking
from facecore.retrieval.strangers import PROBE_DEPTH, Calibration, Judgement, Presence, calibrate, probes
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job, Latest
from faceviewer.shell.session import Session
from faceviewer.workspaces.retrieve.search import Prepared, Search

MOST_CHANGED = 0.05  # the share of a gallery that may be mended or enrolled before it is probed again


class StrangerCheck(QObject):
    """Calibrates one search's verdicts. New labels need no new ranking."""

    changed = Signal()

    def __init__(self, session: Session, search: Search) -> None:
        super().__init__()
        self._session, self._search = session, search
        self._probed: dict[Item, object] = {}
        self._rankings: list[Ranking] | None = None
        self._calibration: Calibration | None = None
        self._probing, self._calibrating = Latest(session.jobs), Latest(session.jobs)

    def update(self) -> None:
        """Call it once the search has results, so that they never wait for it."""
        if prepared := self._search.prepared:
            changed = sum(self._probed.get(item) != state for item, state in prepared.states.items())
            changed += len(self._probed.keys() - prepared.states.keys())
            if changed > MOST_CHANGED * len(prepared.states):
                self._probe(prepared)

    def rest(self) -> None:
        """Stop, so that the next `update` starts again what is unfinished."""
        if self._rankings is None:
            self._probing.cancel()
            self._probed = {}

    def recalibrate(self) -> None:
        if (rankings := self._rankings) is not None:
            self._calibrating.start(lambda _: calibrate(rankings, self._session.labels()), self._take)

    def judgement(self) -> Judgement | None:
        """None while it is being worked out."""
        search = self._search
        if self._calibration and search.ranking and search.results:
            alone = search.count_of(search.results[0][0].person) == 1
            return self._calibration.judge(search.ranking, alone=alone)
        if self._probing.running or self._calibrating.running:
            return None
        return Judgement(Presence.UNSURE, "the calibration did not finish: Retrieve ▸ Rank Again carries on")

    def _probe(self, prepared: Prepared) -> None:
        index, title = prepared.index, "Measuring how close strangers come"

        def probe(job: Job) -> list[Ranking]:
            batch = replace(self._session.batch(job), settings=prepared.settings, jobs=1)
            entries = [item.corrected() for item in probes(list(prepared.states))]
            return [
                index.ranking(*found, PROBE_DEPTH) for found in batch.run(title, index.distances, entries)
            ]

        def take(rankings: list[Ranking]) -> None:
            self._rankings = rankings
            self.recalibrate()

        self._calibrating.cancel()
        self._probed, self._rankings, self._calibration = prepared.states, None, None
        self._probing.start(probe, take, title=title)

    def _take(self, calibration: Calibration) -> None:
        self._calibration = calibration
        self.changed.emit()
