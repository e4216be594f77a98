"""The initialisers side by side on one scan."""

from dataclasses import dataclass
from pathlib import Path

from facecore import INITIALISERS
from facecore.io import write_table
from facecore.io.tables import Cell
from facecore.pose.comparison import difference
from facecore.project.analysis import Analysis
from faceviewer.shell.jobs import Job, Latest
from faceviewer.shell.sheet import Card, Sheet
from faceviewer.shell.workspace import Context
from faceviewer.viewport.images import to_image
from faceviewer.workspaces.align.triage import error_text

SIDE = 200
HEADER = "initialiser status confidence reason apart_degrees apart_mm error_degrees error_mm"


@dataclass(frozen=True)
class _Outcome:
    card: Card
    cells: tuple[Cell, ...] = ()  # of the table, after the name and the status


class Comparison(Sheet):
    def __init__(self, context: Context) -> None:
        super().__init__(context.theme, SIDE, 3)
        self._running = Latest(context.session.jobs)
        self._outcomes: dict[str, _Outcome] = {}

    def compare(self, analysis: Analysis | None) -> None:
        self._running.cancel()
        names = [name for name in INITIALISERS.names() if name != "manual"] if analysis else []
        self._show({name: _Outcome(Card(name, None, "waiting", "", ())) for name in names})

        def work(job: Job) -> None:
            assert analysis
            for name in [*names, "manual"]:
                if job.cancelled() or (name == "manual" and analysis.pose_by(name).matrix is None):
                    return
                job.post(self._take, _outcome(analysis, name))

        if analysis:
            self._running.start(work)

    def save_table(self, path: Path) -> None:
        rows = ([o.card.title, o.card.status, *(o.cells or [None] * 6)] for o in self._outcomes.values())
        write_table(path, HEADER.split(), rows)

    def _take(self, outcome: _Outcome) -> None:
        self._show(self._outcomes | {outcome.card.title: outcome})

    def _show(self, outcomes: dict[str, _Outcome]) -> None:
        self._outcomes = outcomes
        self.set_cards([outcome.card for outcome in outcomes.values()])


def _outcome(analysis: Analysis, name: str) -> _Outcome:
    try:
        pose = analysis.pose_by(name)
    except Exception as error:  # a researcher's own initialiser must not hide the others
        return _Outcome(Card(name, None, "failed", "", (repr(error),)))
    verdict, apart, truth = pose.verdict, difference(pose, analysis.pose), analysis.pose_error(name)
    lines = [
        verdict.cause,
        f"{error_text(apart)} from that in use" * bool(apart and max(apart) > 0.05),
        f"{error_text(truth)} from landmarks" * bool(truth),
    ]
    picture = to_image(analysis.picture(pose, 2 * SIDE))
    gaps = (cell for gap in (apart, truth) for cell in ((round(x, 3) for x in gap) if gap else (None, None)))
    return _Outcome(
        Card(name, picture, verdict.status, f"{verdict.confidence:.2f}", tuple(filter(None, lines))),
        (round(verdict.confidence, 3), verdict.reason, *gaps),
    )
