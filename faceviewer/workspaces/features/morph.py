"""One face turning into the other, each curve along its geodesic."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QPainter

from facecore import FaceError
from facecore.arrays import Array
from facecore.features.radial.inspection import polylines
from faceviewer.shell.loader import Loaded
from faceviewer.shell.player import Player
from faceviewer.viewport.display import Display
from faceviewer.viewport.pair import scale_of
from faceviewer.viewport.pair_marks import paint_curves
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.features.page import Bench, show
from faceviewer.workspaces.features.pairs import Paired, PairsPage
from faceviewer.workspaces.features.study import Worked, display_like

SHARES = np.linspace(0, 1, 21)
FRAME_MS = 90
SURFACE_CURVES = 120  # fewer would show as facets
CURVES = "Curves"


@dataclass(frozen=True, eq=False)
class Frames:
    """In the frame of the second scan's file."""

    paired: Paired
    faces: list[Display]
    lines: list[list[Array]]

    @classmethod
    def of(cls, paired: Paired, second: Loaded) -> "Frames":
        comparison, faces = paired.comparison, []
        fine = comparison.with_curves(max(SURFACE_CURVES, comparison.settings.curves)).morph
        for share in SHARES:
            if (surface := fine.surface(share)) is None:
                raise FaceError("these faces have too few curves in common for a morph")
            faces.append(display_like(second, surface.moved(paired.to_file)))
        return cls(paired, faces, [polylines(comparison.morph.curves(s), paired.to_file) for s in SHARES])


class MorphPage(PairsPage):
    title = "Morph"
    hint = "The slider moves every curve that both faces have along its geodesic."

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.views, self.player = [bench.view], Player(bench.context.theme, FRAME_MS)
        self.player.set_frames([f"{share:.0%} of the way" for share in SHARES])
        self.player.slider.setValue(0)
        self.player.frame_changed.connect(bench.redraw)
        self.switches[CURVES] = bench.switch(CURVES, on=False)
        self.frames: Frames | None = None
        self._frames = Worked[Frames](bench.context.session.jobs, bench.redraw)

    def update(self) -> None:
        self.compare()
        first, second, paired, view = self.bench.first, self.bench.second, self.paired, self.bench.view
        frames, loaded = None, second.loaded
        if paired and loaded:
            frames = self._frames.get((first.loaded, loaded), paired, lambda: Frames.of(paired, loaded))
        self.frames = frames
        self.player.setEnabled(frames is not None)
        if frames:
            show(view, frames.faces[self.player.frame], f"{first.name} → {second.name}", "")
        else:
            show(
                view,
                None,
                "",
                (self._frames.problem or "Following the geodesics…") if paired else self.remark.text(),
            )
        view.scale = scale_of(frames.paired.curves) if frames and self.switches[CURVES].isChecked() else None

    def lines(self, view: Viewport) -> list[Array]:
        return self.frames.lines[self.player.frame] if self.frames else []

    def paint(self, painter: QPainter, view: Viewport) -> None:
        if self.frames and view.scale:
            lines = self.lines(view)
            paint_curves(
                painter, view, lines, self.frames.paired.curves.distances[: len(lines)], view.scale, key=True
            )
        super().paint(painter, view)
