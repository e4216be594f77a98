"""The guide to the clicks: which point is wanted, and where it lies on an average face."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from facecore.landmarks import STANDARD
from facecore.model.files import builtin_face
from faceviewer.shell.guide_face import GuideFace, picture_of
from faceviewer.shell.widgets import button, column, label, row
from faceviewer.shell.workspace import Context
from faceviewer.words import counted
from faceviewer.workspaces.reconstruct.editor import PointEditor

SIDE = 116
_SIDES = {"_r": ", on the person's right", "_l": ", on the person's left"}
_WORDS = {point.name: point.description + _SIDES.get(point.name[-2:], "") for point in STANDARD}


class PointsPanel(QWidget):
    def __init__(self, context: Context, editor: PointEditor) -> None:
        super().__init__()
        self._editor, self._jobs = editor, context.session.jobs
        self.face = GuideFace(context.theme, SIDE, lambda: editor.current, editor.select)
        self.name, self.words = label(role="heading"), label(role="muted")
        self._missing = button("Missing  M", editor.mark_missing)
        self._accept = button("Accept  ⏎", editor.accept)
        self._missing.setToolTip("The picture does not show this point")
        self._accept.setToolTip("Vouch for the tracked points of this picture")
        words = column(self.name, self.words, None, margin=0, spacing=4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(row(self.face, words, stretch=words))
        layout.addWidget(row(self._missing, self._accept))
        editor.changed.connect(self._describe)

    def _describe(self) -> None:
        editor, name = self._editor, self._editor.current
        count = sum(mark.at is not None for mark in editor.points.values())
        self.name.setText(name or counted(count, "point"))
        if name is None:
            self.words.setText("Drag a point to correct it, or choose one on this face to place it.")
        else:
            self.words.setText(f"{_WORDS.get(name, 'This point')}. Click it in the picture.")
        self._missing.setEnabled(editor.editable and name is not None)
        self._accept.setEnabled(editor.editable and bool(editor.unconfirmed))
        if editor.subject:
            self._show_face()

    def _show_face(self) -> None:
        face = builtin_face()
        if not self.face.dots:  # it is drawn only once there is a picture to mark
            self._jobs.start(lambda _: picture_of(face), self.face.set_picture)
        places = dict(zip(face.landmark_names, face.landmark_anchors.at(face.mean)))
        self.face.set_places({name: places[name] for name in self._editor.names if name in places})
