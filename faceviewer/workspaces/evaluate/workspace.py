"""Every chosen run on the open scans, scored against their labels."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QStackedWidget

from facecore import METHODS, FaceError
from facecore.project.contest.sets import LabelledSet
from faceviewer.shell import dialogs
from faceviewer.shell.actions import Action, Entries
from faceviewer.shell.item import Item
from faceviewer.shell.scan_list import LABEL_FILTERS, label_badge
from faceviewer.shell.widgets import button, column, label, tabs
from faceviewer.shell.workspace import NO_SCANS, Context, Workspace
from faceviewer.viewport.view import Viewport
from faceviewer.words import counted, sentence
from faceviewer.workspaces.evaluate import pages
from faceviewer.workspaces.evaluate.page import Page
from faceviewer.workspaces.evaluate.panel import Panel
from faceviewer.workspaces.evaluate.saving import Saving
from faceviewer.workspaces.evaluate.scoring import Scoring

HOW_TO_LABEL = (
    "In the Library workspace, Library ▸ Labels takes people\nfrom a table, from folders or from file names."
)
READY = "Choose the runs on the right, and press Evaluate.\n\nDrop another program's ranks.csv to score it."


class EvaluateWorkspace(Workspace):
    needs_scans = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.scoring, self.panel = Scoring(self.session), Panel(self.session.options.init)
        self.saving = Saving(context, self.scoring)
        self.runs, self.queries = pages.RunsPage(context), pages.QueriesPage(context)
        others = pages.CurvesPage(context), pages.GroupsPage(context), pages.DistancesPage(context)
        self.pages: list[Page[Any]] = [self.runs, self.queries, *others]
        self.tabs, self.views = tabs({page.title: page for page in self.pages}), [Viewport(context.theme)]
        self.centre = self._stack = QStackedWidget()
        self._stack.addWidget(self.views[0])
        self._stack.addWidget(self.tabs)

        self.summary, self.warning = label(role="muted"), label(role="banner")
        self.start = button("Evaluate", self._evaluate, "primary")
        self._load, self._save = (
            button("Load rankings…", self._ask_to_load),
            button("Save report…", self.saving.choose_report),
        )
        self.inspector = column(
            label("Runs", "heading"),
            self.summary,
            self.panel.widget,
            self.warning,
            self.start,
            self._load,
            self._save,
            stretch=self.panel.widget,
        )

        self._obstacle, self._known = NO_SCANS, False
        self.scoring.changed.connect(self._show)
        self.panel.far.valueChanged.connect(lambda percent: self.scoring.set_far(percent / 100))
        self.runs.grid.activated.connect(self._show_queries)
        self.queries.grid.selectionModel().currentRowChanged.connect(self._select_query)
        for page in self.pages:
            page.opened.connect(self._open_query)
        for signal in self.session.labels_changed, self.session.library_changed:
            signal.connect(self._forget_set)
        self.session.jobs.ended.connect(self._show_state)

    @property
    def page(self) -> Page[Any]:
        return self.pages[self.tabs.currentIndex()]

    @property
    def table_name(self) -> str:  # type: ignore[override]
        return self.page.table_name

    def actions(self) -> Entries:
        def scored() -> bool:
            return self.scoring.scored is not None

        def switch(text: str, box: QCheckBox) -> Action:
            return Action(text, box.toggle, checked=box.isChecked)

        return [
            Action("Evaluate the Chosen Runs", self._evaluate, ["F5"], enabled=self.start.isEnabled),
            Action("Choose All Runs", partial(self.panel.choose_all, True)),
            Action("Choose No Run", partial(self.panel.choose_all, False)),
            switch("Adapt to This Gallery", self.panel.adapt),
            switch("Use Corrected Poses", self.panel.corrected),
            None,
            *(
                Action(page.title, partial(self.tabs.setCurrentWidget, page), [f"Alt+{n}"], enabled=scored)
                for n, page in enumerate(self.pages, 1)
            ),
            Action("Open the Query in Retrieve", self.queries.open, ["Q"], enabled=self.queries.isVisible),
            None,
            Action("Load Other Programs' Rankings…", self._ask_to_load, enabled=self._load.isEnabled),
            Action("Unload Them", self.scoring.unload, enabled=lambda: bool(self.scoring.loaded)),
            None,
            Action("Save Report…", self.saving.choose_report, enabled=scored),
            Action("Save Report, Tables and Ranks…", self.saving.choose_folder, enabled=scored),
        ]

    def present_scans(self) -> None:
        self.context.scans.present(LABEL_FILTERS, label_badge)

    def refresh(self) -> None:
        if not self._known:
            self._known = True
            self.panel.offer(self.session.settings, self.session.kind)
            self._describe_set()
        if self.session.current and (self.queries.grid.row or {}).get("query") != self.session.current.name:
            self.queries.grid.pick("query", self.session.current.name)
        self._show_state()

    def save_table(self, path: Path) -> None:
        page, chosen = self.page, self.page.chosen
        self.saving.write(path, lambda scored: page.write(path, scored.results, *chosen))

    def take_drop(self, paths: Sequence[Path]) -> bool:
        tables = all(path.suffix.lower() == ".csv" for path in paths)
        if taken := self.active and tables and not self._obstacle:
            self.load(paths)
        return taken

    def load(self, paths: Sequence[Path]) -> None:
        self.scoring.load(paths, METHODS.names())

    def export(self, folder: Path) -> None:
        self.saving.export(folder)

    def _ask_to_load(self) -> None:
        if paths := dialogs.choose_files(self.context.window, "Tables with query,gallery,rank", [".csv"]):
            self.load(paths)

    def _evaluate(self) -> None:
        if (plan := self.panel.plan).runs:
            self.scoring.run(plan)
        else:
            self.session.message.emit("Choose at least one run")

    def _forget_set(self) -> None:
        self._known = False
        if self.active:
            self.refresh()

    def _describe_set(self) -> None:
        (queries, gallery), items = self.session.split(), self.session.items
        entries = [[item.entry for item in part] for part in (queries, gallery)]
        scans = LabelledSet("", entries[0], entries[1], {item.name: item.work.labels for item in items})
        asking = (
            f"{counted(len(queries), 'query', 'queries')} against {counted(len(gallery), self.session.noun)}"
        )
        if queries == gallery:
            asking = f"{counted(len(queries), self.session.noun)}, each against all the others"
        named = len(set(scans.people.values()))
        people = counted(named, "person", "people") if named else "no labels"
        self.summary.setText(f"{asking}; {people}.\nModel: {self.session.model_name}." if items else "")
        try:
            scans.check()
            self._obstacle = ""
        except FaceError as error:
            self._obstacle = f"{sentence(str(error))}\n\n{HOW_TO_LABEL}" if items else NO_SCANS

    def _show(self) -> None:
        results = self.scoring.scored.results if self.scoring.scored else None
        for page in self.pages:
            if page.results is not results:
                page.set_results(results)
        self._stack.setCurrentIndex(int(results is not None))
        self._show_state()

    def _show_state(self) -> None:
        scoring = self.scoring
        message = self._obstacle or (
            "Each run shows here as soon as it is done." if scoring.running else READY
        )
        if message != self.views[0].message:
            self.views[0].show_scan(None, message=message)
        self.start.setEnabled(not self._obstacle and not scoring.running)
        self._load.setEnabled(not self._obstacle)
        self._save.setEnabled(scoring.scored is not None)
        warning = f"{self.session.kind.capitalize()} have been edited since these runs." * scoring.outdated
        if scoring.own and len(scoring.own) < len(scoring.plan.runs) and not scoring.running:
            warning = f"Stopped after {len(scoring.own)} of {len(scoring.plan.runs)} runs."
        self.warning.setText(warning)
        self.warning.setVisible(bool(warning) and scoring.fits)

    def _item(self, name: object) -> Item | None:
        return next((item for item in self.session.items if item.name == name), None)

    def _show_queries(self) -> None:
        if chosen := self.runs.grid.row:
            self.queries.choices[0].setCurrentText(str(chosen["run"]))
            self.tabs.setCurrentWidget(self.queries)

    def _select_query(self) -> None:
        if (chosen := self.queries.grid.row) and (item := self._item(chosen["query"])):
            self.session.select(item)

    def _open_query(self, name: str, run: str) -> None:
        if item := self._item(name):
            self.context.show_query(item, run)
