"""Ranking a gallery by its curves."""

from collections.abc import Sequence

import numpy as np

from facecore.arrays import Array, NamedArrays
from facecore.features.radial.pairing import mean_distance
from facecore.memo import built_once
from facecore.methods.radial.comparison import Comparison
from facecore.methods.radial.face import Face
from facecore.methods.radial.settings import Fan, RadialSettings

AT_ONCE = 1000  # gallery scans; it bounds the memory that a query takes


class RadialGallery:
    """Distances are in radians. Those beyond a short list have π added, so that they follow it."""

    def __init__(self, descriptions: Sequence[NamedArrays], settings: RadialSettings) -> None:
        self._descriptions, self._settings = descriptions, settings
        self._size_known = np.array([bool(description["size_known"]) for description in descriptions])
        self._fans = built_once(self._cut)
        self._fans(bool(self._size_known.any()))

    def distances(self, query: NamedArrays) -> Array:
        face, settings = Face.of(query), self._settings
        distances = self._without_icp(face)
        if settings.short_list:
            distances += np.pi
            for index in np.argsort(distances, kind="stable")[: settings.short_list]:
                distances[index] = Comparison.of(face, Face.of(self._descriptions[index]), settings).distance
        return distances

    def _without_icp(self, face: Face) -> Array:
        settings, both_known = self._settings, self._size_known & face.size_known
        distances = np.empty(len(both_known))
        for sized in np.unique(both_known).tolist():
            views = [settings.fan(view) for view in settings.views(face if sized else face.sizeless)]
            chosen = np.flatnonzero(both_known == sized)
            for part in np.split(chosen, range(AT_ONCE, len(chosen), AT_ONCE)):
                distances[part] = mean_distance(settings.pair_distances(views, self._fans(sized)[part]))
        return distances

    def _cut(self, sized: bool) -> Fan:
        faces = map(Face.of, self._descriptions)
        return Fan.stacked([self._settings.fan(face if sized else face.sizeless) for face in faces])
