"""The five views of the results."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QScrollArea, QSizePolicy

from facecore import FaceError
from facecore.arrays import Array
from facecore.retrieval import notes, tables
from facecore.retrieval.curves import CHARTS, Chart, curves_table, styles
from facecore.retrieval.groups import groupings
from facecore.retrieval.matrix import Matrix
from facecore.retrieval.measures import MEASURES
from facecore.retrieval.ranking import write_rankings
from facecore.retrieval.results import Results, Run
from faceviewer.shell.grid import Grid
from faceviewer.shell.plots import Curve, Plot
from faceviewer.shell.widgets import column, label
from faceviewer.shell.workspace import Context
from faceviewer.workspaces.evaluate.matrix_view import MatrixView
from faceviewer.workspaces.evaluate.page import Page


def _names(results: Results) -> list[str]:
    return [run.name for run in results.outcomes]


def _named(results: Results, name: str) -> Run:
    return next(run for run in results.outcomes if run.name == name)


class RunsPage(Page[tuple[tables.Table, list[str]]]):
    title, table_name = "Runs", "runs.csv"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.hint, self.grid = label(), Grid(context.theme, small_print=True)
        self.grid.setSizeAdjustPolicy(Grid.SizeAdjustPolicy.AdjustToContents)
        self.notes, self.key = label(), label(role="muted")
        below = QScrollArea(widgetResizable=True)
        below.setFrameShape(QScrollArea.Shape.NoFrame)
        below.setWidget(column(self.notes, self.key, None, margin=4, spacing=14))
        below.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        below.setMinimumHeight(90)
        self.lay_out(0, self.grid, below)

    def prepare(self, results: Results, *chosen: str) -> tuple[tables.Table, list[str]]:
        headline = notes.headline(results) or "Double-click a run to see its queries."
        return tables.runs_table(results), [
            headline,
            *map("\n\n".join, (notes.notes(results), notes.key(results))),
        ]

    def present(self, results: Results, content: tuple[tables.Table, list[str]]) -> None:
        self.grid.set_table(content[0])
        for field, text in zip((self.hint, self.notes, self.key), content[1]):
            field.setText(text)

    def write(self, path: Path, results: Results, *chosen: str) -> None:
        tables.runs_table(results).write(path)


class QueriesPage(Page[tables.Table]):
    title, table_name = "Queries", "queries.csv"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.grid = Grid(context.theme)
        self.grid.activated.connect(self.open)
        self.hint.setText("The worst come first. Double-click one to open it in Retrieve.")
        self.key = label(role="muted")
        self.lay_out(1, self.key, self.grid)

    def open(self) -> None:
        if row := self.grid.row:
            self.opened.emit(row["query"], row["run"])

    def options(self, results: Results) -> Sequence[Iterable[str]]:
        return [_names(results)]

    def prepare(self, results: Results, *chosen: str) -> tables.Table:
        return tables.queries_table(results, [run for run in results.outcomes if run.name in chosen])

    def present(self, results: Results, content: tables.Table) -> None:
        self.grid.set_table(content)
        if current := self.context.session.current:
            self.grid.pick("query", current.name)
        self.grid.scrollToTop()
        self.key.setText(notes.on_queries(results))

    def write(self, path: Path, results: Results, *chosen: str) -> None:
        self.prepare(results, *chosen).write(path)


class CurvesPage(Page[Chart]):
    title, table_name = "Curves", "curves.csv"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.plot = Plot(context.theme)
        self.plot.showGrid(True, True, 0.6)
        self.plot.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.035)
        self.plot.getAxis("left").setTickSpacing(0.2, 0.2)
        self.lay_out(1, self.plot)

    def options(self, results: Results) -> Sequence[Iterable[str]]:
        return [CHARTS]

    def prepare(self, results: Results, *chosen: str) -> Chart:
        return CHARTS[chosen[0]](results)

    def present(self, results: Results, content: Chart) -> None:
        style, places = styles(results), content.across(np.array(list(content.ticks))).tolist()
        self.plot.set_titles(content.x_title, content.y_title)
        self.plot.getAxis("bottom").setTicks([list(zip(places, content.ticks.values()))])
        self.plot.show_curves(
            [Curve(content.across(x), y, run.name, *style[run]) for run, (x, y) in content.curves.items()]
        )
        self.hint.setText(
            " ".join([*notes.on_chart(results, content), "A click in the legend hides a curve."])
        )

    def write(self, path: Path, results: Results, *chosen: str) -> None:
        curves_table([self.prepare(results, *chosen)]).write(path)


class GroupsPage(Page[tables.Table]):
    title, table_name = "Groups", "groups.csv"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.grid = Grid(context.theme, small_print=True)
        self.lay_out(2, self.grid)

    def options(self, results: Results) -> Sequence[Iterable[str]]:
        return groupings(results), reversed(MEASURES.values())

    def prepare(self, results: Results, *chosen: str) -> tables.Table:
        by, title = chosen
        measure = next(name for name in MEASURES if MEASURES[name] == title)
        return tables.breakdowns(results, by)[measure] if by else tables.Table({}, [])

    def present(self, results: Results, content: tables.Table) -> None:
        self.grid.set_table(content)
        by = self.chosen[0]
        self.hint.setText(notes.on_groups(results, by) if by else "Give the labels more columns to group by.")

    def write(self, path: Path, results: Results, *chosen: str) -> None:
        tables.groups_table(results, filter(None, chosen[:1])).write(path)


class DistancesPage(Page[tuple[Matrix, Array] | None]):
    title, table_name = "Distances", "ranks.csv"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.view = MatrixView(context.theme)
        self.view.opened.connect(lambda query: self.opened.emit(query, self.chosen[0]))
        self.hint.setText("A good run shows a light diagonal. Grey pairs were not compared.")
        self.lay_out(1, self.view)

    def options(self, results: Results) -> Sequence[Iterable[str]]:
        return [_names(results)]

    def prepare(self, results: Results, *chosen: str) -> tuple[Matrix, Array] | None:
        if not chosen[0]:
            return None
        matrix = Matrix.of(results.outcomes[_named(results, chosen[0])].lists, results.people)
        return matrix, matrix.picture()

    def present(self, results: Results, content: tuple[Matrix, Array] | None) -> None:
        self.view.setVisible(content is not None)
        if content:
            self.view.set_matrix(*content)

    def write(self, path: Path, results: Results, *chosen: str) -> None:
        if not chosen[0]:
            raise FaceError("no run gave any lists")
        write_rankings(path, results.outcomes[_named(results, chosen[0])].lists.rankings())
