"""The initialisers side by side on one scan."""

from facecore import INITIALISERS
from facecore.pose.comparison import difference
from facecore.project.analysis import Analysis
from faceviewer.shell.jobs import Job, Latest
from faceviewer.shell.sheet import Card, Sheet
from faceviewer.shell.workspace import Context
from faceviewer.viewport.images import to_image
from faceviewer.workspaces.align.triage import error_text

SIDE = 200


class Comparison(Sheet):
    def __init__(self, context: Context) -> None:
        super().__init__(context.theme, SIDE, 3)
        self._running = Latest(context.session.jobs)

    def compare(self, analysis: Analysis | None) -> None:
        names = INITIALISERS.names() if analysis else []
        self.set_cards([Card(name, None, "waiting", "", ()) for name in names])

        def take(index: int, card: Card) -> None:
            self.set_cards([*self.cards[:index], card, *self.cards[index + 1 :]])

        def work(job: Job) -> None:
            for index, name in enumerate(names):
                if analysis and not job.cancelled():
                    job.post(take, index, _card(analysis, name))

        self._running.start(work)


def _card(analysis: Analysis, name: str) -> Card:
    try:
        pose = analysis.pose_by(name)
    except Exception as error:  # a researcher's own initialiser must not hide the others
        return Card(name, None, "failed", "", (repr(error),))
    apart, truth = difference(pose, analysis.pose), analysis.pose_error(name)
    lines = [
        pose.verdict.cause,
        f"{error_text(apart)} from that in use" * bool(apart and max(apart) > 0.05),
        f"{error_text(truth)} from landmarks" * bool(truth),
    ]
    picture = to_image(analysis.picture(pose, 2 * SIDE))
    return Card(
        name, picture, pose.verdict.status, f"{pose.verdict.confidence:.2f}", tuple(filter(None, lines))
    )
