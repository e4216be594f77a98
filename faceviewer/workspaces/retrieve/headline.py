"""The answer in one line, above the faces."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLabel

from facecore.retrieval.strangers import Judgement, Presence
from faceviewer.shell.theme import Theme
from faceviewer.shell.widgets import column, label, row, tip
from faceviewer.words import sentence
from faceviewer.workspaces.retrieve.search import Search

QUESTION = "Who is this?"
_ICONS = {
    Presence.KNOWN: "account-check",
    Presence.STRANGER: "account-off",
    Presence.UNSURE: "account-question",
    None: "account-search",
}


class Headline:
    def __init__(self, theme: Theme) -> None:
        self._theme, self._icon, self._side = theme, QLabel(), 30
        self.title, self.reason, self.keys = label(role="heading"), label(role="muted"), label(role="muted")
        for line in self.title, self.reason, self.keys:
            line.setWordWrap(False)  # the faces below must not jump
        self.keys.setMinimumWidth(0)
        self.keys.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        words = column(self.title, self.reason, margin=0, spacing=0)
        self.widget = row(self._icon, words, self.keys, spacing=10, stretch=words)
        self.widget.setContentsMargins(12, 6, 12, 6)

    def show(self, title: str, reason: str = "", presence: Presence | None = None) -> None:
        icon = self._theme.icon(_ICONS[presence])
        self._icon.setPixmap(icon.pixmap(QSize(self._side, self._side), self._icon.devicePixelRatioF()))
        self.title.setText(title)
        self.reason.setText(reason or " ")
        self.reason.setToolTip(tip(reason))

    def show_verdict(self, search: Search, judgement: Judgement | None, enrolled_as: str | None) -> None:
        best_person, known = search.results[0][0].person, judgement and judgement.presence is Presence.KNOWN
        if enrolled_as and not search.count_of(enrolled_as) and not known:
            reason = "Nothing else in the gallery has this name, so no result is marked right."
            self.show(f"Enrolled as {enrolled_as}", reason, Presence.KNOWN)
            return
        if judgement is None:
            self.show(
                f"Closest: {best_person}" if best_person else QUESTION,
                "Checking whether it may be a stranger…",
            )
            return
        titles = {
            Presence.KNOWN: f"Probably {best_person or 'someone in the gallery'}",
            Presence.STRANGER: "Probably a stranger",
            Presence.UNSURE: "Cannot tell whether this is a stranger",
        }
        self.show(titles[judgement.presence], sentence(judgement.reason), judgement.presence)

    def set_large(self, large: bool) -> None:
        self._side = 48 if large else 30
        self.title.setProperty("role", "headline" if large else "heading")
        self.title.style().polish(self.title)
