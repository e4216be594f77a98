"""Plots in the theme's colours."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from math import ceil

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPen

from facecore.arrays import Array
from faceviewer.shell.theme import Theme


@dataclass(frozen=True, eq=False)
class Curve:
    x: Array
    y: Array  # NaN leaves a gap
    name: str = ""  # for the legend
    colour: str = ""  # by default, the theme's accent
    dashes: Sequence[float] = ()  # strokes and gaps, in line widths


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Titled axes that the mouse does not move. Show curves, or add any of pyqtgraph's items."""

    def __init__(self, theme: Theme, x_title: str = "", y_title: str = "") -> None:
        super().__init__(enableMenu=False)
        self.theme, self._titles = theme, (x_title, y_title)
        self.shown: Sequence[Curve] = ()
        self._drawn: list[pg.PlotDataItem] = []
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.getPlotItem().setContentsMargins(4, 10, 16, 4)
        self.key = self.addLegend(offset=(-8, -8), verSpacing=-4)
        for side in "bottom", "left":
            # Only here: once an axis has a title, this call multiplies its small numbers by a thousand.
            self.getAxis(side).enableAutoSIPrefix(False)
        self.getViewBox().sigResized.connect(self._fit_key)
        theme.changed.connect(self.restyle)
        Plot.restyle(self)

    def set_titles(self, x_title: str, y_title: str) -> None:
        if (x_title, y_title) != self._titles:
            self._titles = x_title, y_title
            self.restyle()

    def show_curves(self, curves: Sequence[Curve]) -> None:
        """In place of the last ones. A click on a curve's sample in the legend hides it."""
        colours, self.shown = self.theme.colours, curves
        for item in self._drawn:
            self.removeItem(item)
        self._drawn = [
            self.plot(
                curve.x,
                curve.y,
                name=escape(curve.name) or None,
                pen=_pen(curve.colour or colours.accent, curve.dashes),
                connect="finite",
                antialias=True,
            )
            for curve in curves
        ]
        self.key.setVisible(any(curve.name for curve in curves))
        self._fit_key()
        self.getViewBox().updateAutoRange()  # or else the first paint would do it, and ask for another

    def restyle(self) -> None:
        colours = self.theme.colours
        self.setBackground(colours.window)
        for side, title in zip(("bottom", "left"), self._titles):
            axis = self.getAxis(side)
            axis.setZValue(-1000)  # it draws the grid, which belongs under the curves
            axis.setPen(colours.line)
            axis.setTextPen(colours.muted)
            axis.setStyle(maxTextLevel=0, maxTickLevel=0, autoReduceTextSpace=False)
            axis.setLabel(escape(title), color=colours.text)
        self.key.setLabelTextColor(colours.text)
        self.key.setBrush(colours.panel)
        self.key.setPen(colours.line)
        self.show_curves(self.shown)

    def _fit_key(self) -> None:
        """A legend that is taller than the plot is broken into columns."""
        if self.key.items and self.key.parentItem() is self.getViewBox():
            line = self.key.items[0][1].minimumHeight() + self.key.layout.verticalSpacing()
            rows = max((self.getViewBox().height() - 24) // max(line, 16), 1)
            self.key.setColumnCount(ceil(len(self.key.items) / rows))
            self.key.layout.activate()
            self.key.resize(0, 0)  # to the least that it needs; by itself it only ever grows


def _pen(colour: str, dashes: Sequence[float]) -> QPen:
    pen: QPen = pg.mkPen(colour, width=2, dash=list(dashes) or None)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)  # square caps would all but close the gaps
    return pen
