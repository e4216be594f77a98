"""The reference face, which shows where each point belongs and from where it is best seen."""

import numpy as np
from PySide6.QtGui import QImage

from facecore.annotation.proposals import anchored
from facecore.arrays import Array
from facecore.geometry.normals import unit_vectors, vertex_normals
from faceviewer.shell.guide_face import GuideFace, picture_of
from faceviewer.shell.session import Session
from faceviewer.shell.theme import Theme
from faceviewer.workspaces.landmark.annotation import Annotation

SIDE = 148


class Guide(GuideFace):
    def __init__(self, session: Session, annotation: Annotation, theme: Theme) -> None:
        super().__init__(theme, SIDE, lambda: annotation.current, annotation.select)
        self._session = session
        self._places: dict[str, Array] = {}
        self._normals: dict[str, Array] = {}
        annotation.changed.connect(self.update)

    def prepare(self) -> None:
        """For the session's scheme."""
        model, scheme = self._session.settings.model, self._session.scheme

        def work(_: object) -> tuple[QImage, dict[str, Array], dict[str, Array]]:
            known, normals = anchored(scheme, model), vertex_normals(model.mean, model.triangles)
            places, facing = (dict(zip(known.names, known.anchors.on(v))) for v in (model.mean, normals))
            return picture_of(model), places, facing

        def done(result: tuple[QImage, dict[str, Array], dict[str, Array]]) -> None:
            picture, self._places, self._normals = result
            self.set_picture(picture)
            self.set_places(self._places)

        self._session.jobs.start(work, done)

    def best_view(self, name: str) -> tuple[Array, Array] | None:
        """Where the point lies on an average face, and the direction from which to look at it."""
        if name not in self._places:
            return None
        return self._places[name], unit_vectors(unit_vectors(self._normals[name]) + np.array([0, 0, 0.7]))
