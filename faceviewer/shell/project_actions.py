"""Opening scans, and the actions on the project as a whole."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu, QWidget

from facecore import BadFileError, FaceError
from facecore.io import LANDMARK_SUFFIXES, SCAN_SUFFIXES, find_scans, landmark_format, split_suffix
from facecore.project.entry import absolute
from facecore.project.materials import sort_paths
from facecore.project.project import Project, default_project_folder, is_project
from facecore.project.store import FILE_NAME, StoreError
from faceviewer.shell import dialogs
from faceviewer.shell.scan_list import ScanList
from faceviewer.shell.session import Session
from faceviewer.words import counted

RECENT_FOLDERS = 8


def sound(project: Project) -> Project:
    """SQLite finds damage only where it reads, so read it all before relying on it."""
    store = project.store
    _ = project.scheme, store.records(), store.facts(), store.revision(), store.superseded()
    return project


def usual_project(preferences: QSettings) -> tuple[Project, str]:
    """The one last used or else, with a remark, the first default one that works."""
    default = default_project_folder()
    last, trouble = Path(str(preferences.value("project", default))), ""
    for folder in last, default, *(default.with_name(f"project-{number}") for number in range(2, 10)):
        try:
            project = sound(Project(folder, create=folder is not last or last == default))
            return project, trouble and f"{trouble}. It is left as it is, and new work goes to {folder}."
        except BadFileError as error:
            trouble = trouble or str(error)
    raise FaceError(f"{trouble}; --project names another folder to keep your work in")


class ProjectActions:
    def __init__(
        self,
        window: QWidget,
        session: Session,
        scans: ScanList,
        preferences: QSettings,
        banner: Callable[[str], None],
    ) -> None:
        self._window, self._session, self._scans, self._preferences = window, session, scans, preferences
        self._banner = banner
        self.in_demo = False  # the demo has a project of its own, which is no place for real work
        self._session.edits.rescue = self._rescue
        self._session.pictures_forgotten.connect(lambda gone, left: self._drop_recent(gone, left))

    def open(self, paths: Sequence[Path], *, add: bool = False) -> None:
        """Scans, pictures and folders of them, or a project."""
        if landmarks := [path for path in paths if landmark_format(path) and path.is_file()]:
            paths = [path for path in paths if path not in landmarks]
            if not paths:  # beside scans they are only sidecars
                self._session.landmarks_offered.emit(landmarks)
        if not paths:
            return
        if paths[0].name == FILE_NAME:
            self._use(Project(paths[0].parent))
        elif is_project(paths[0]):
            self._use(Project(paths[0]))
            if find_scans(paths[0]):
                self._session.open(paths)
        else:
            add = add and not self.in_demo
            self._leave_demo()
            self._session.jobs.start(lambda _: sort_paths(paths), lambda kinds: self._offer(*kinds, add=add))
        folders = [str(absolute(path)) for path in paths if path.is_dir()]
        self._set_recent([*folders, *self._recent()])

    def open_pictures(self, paths: Sequence[Path]) -> None:
        self._leave_demo()
        self._offer([], list(paths))

    def open_folder(self) -> None:
        if folder := dialogs.choose_folder(self._window, "Open a folder of scans"):
            self.open([folder])

    def add_files(self) -> None:
        self.open(dialogs.choose_files(self._window, "Add scans", SCAN_SUFFIXES), add=True)

    def fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for name in self._recent():
            menu.addAction(name.replace("&", "&&"), partial(self.open, [Path(name)]))
        if menu.isEmpty():
            menu.addAction("No folders yet").setEnabled(False)

    def new_project(self) -> None:
        if folder := dialogs.choose_folder(self._window, "Choose a folder to keep the new project in"):
            if is_project(folder):
                raise FaceError(f"{folder} already holds a project: use Open Project")
            self._use(Project(folder), keep_scans=True)

    def open_project(self) -> None:
        if folder := dialogs.choose_folder(self._window, "Open a project"):
            self._use(Project(folder, create=False))

    def save_project_as(self) -> None:
        if folder := dialogs.choose_folder(self._window, "Choose a folder to copy the project to"):
            sound(self._session.project).store.copy_to(folder)
            self._use(Project(folder), keep_scans=True)

    def merge_project(self) -> None:
        if folder := dialogs.choose_folder(self._window, "Choose the project to take work from"):
            other, counts = Project(folder, create=False), []
            if self._session.edit(
                lambda project: counts.append(project.merge(self._session.annotator, other))
            ):
                self._session.report(f"Merged {counted(counts[0][0], 'change')} from {folder}.", counts[0][1])

    def choose_model(self) -> None:
        if path := dialogs.choose_file(self._window, "Choose a model that training wrote"):
            self._session.use_model(path)

    def check_writable(self) -> None:
        """Say so now, not after the first click."""
        self._session.edit(lambda project: project.store.set_setting("writable", "true"))

    def forget(self) -> None:
        items, kind = self._scans.selected(), self._session.kind
        question = (
            f"Forget the person in these {kind}? Their points, history, thumbnails and descriptions are"
            f" erased from the project and the cache. This cannot be undone. Select all their {kind} first."
        )
        if dialogs.ask(self._window, question, ["Forget", "Cancel"], [i.name for i in items]) != "Forget":
            return
        originals = [absolute(item.entry.path) for item in items]
        if not self._session.forget(items):
            return
        self._drop_recent(originals, [absolute(item.entry.path) for item in self._session.items])
        suffixes = [*LANDMARK_SUFFIXES, ".mtl", ".jpg", ".png"]
        beside = [
            file
            for path in originals
            for s in suffixes
            if (file := path.with_name(split_suffix(path.name)[0] + s)).exists()
        ]
        model = self._session.options.model
        dialogs.tell(
            self._window,
            f"Forgot {counted(len(items), self._session.noun)}. These files were not touched, nor were"
            " exports and other copies of the project. Opening an original again analyses it again.",
            [
                *map(str, dict.fromkeys(originals + beside)),
                f"The model {model}" if model else "The built-in face holds nobody's scans.",
            ],
        )

    def _offer(self, scans: list[Path], pictures: list[Path], *, add: bool = False) -> None:
        if scans:
            self._session.open(scans, add=add)
            self._session.scans_offered.emit()
        if pictures:
            self._session.pictures_offered.emit(pictures, not scans)

    def _leave_demo(self) -> None:
        if self.in_demo:
            project, remark = usual_project(self._preferences)
            self._use(project, remark=remark)

    def _use(self, project: Project, *, keep_scans: bool = False, remark: str = "") -> None:
        sound(project)
        self.in_demo = False
        self._banner(remark)
        self._session.use_project(project, keep_scans=keep_scans)
        self._preferences.setValue("project", str(project.folder))
        self.check_writable()

    def _rescue(self, error: StoreError) -> bool:
        elsewhere, again = "Save Elsewhere…", "Try Again"
        text = f"Your work cannot be saved.\n\n{error}\n\nEverything before this step is safe."
        answer = dialogs.ask(self._window, text, [elsewhere, again, "Cancel"])
        if answer == elsewhere and (
            folder := dialogs.choose_folder(self._window, "Choose a folder for the project")
        ):
            try:
                self._move_work_to(folder)
            except FaceError as second:
                return self._rescue(StoreError(folder, str(second)))
        return answer in (elsewhere, again)

    def _move_work_to(self, folder: Path) -> None:
        """If the old project is damaged or out of reach, what the window holds of it is carried over."""
        session, old, remark = self._session, self._session.project, ""
        try:
            sound(old).store.copy_to(folder)
            project = Project(folder)
        except FaceError:
            project, records = Project(folder), {}
            for item in session.items:
                with suppress(BadFileError):
                    records[old.record(item.entry)] = item.work
            project.scheme = session.scheme
            project.take_in(session.annotator, records)
            remark = (
                f"Work on the open scans was carried over. Merge {old.folder} for the rest when it is back."
            )
        self._use(project, keep_scans=True, remark=remark)

    def _drop_recent(self, forgotten: Sequence[Path], remaining: Sequence[Path]) -> None:
        """A folder's name may be that of the person."""
        emptied, used = ({str(f) for p in paths for f in (p, *p.parents)} for paths in (forgotten, remaining))
        self._set_recent([name for name in self._recent() if name not in emptied - used])

    def _recent(self) -> list[str]:
        return [name for name in str(self._preferences.value("recent", "")).split("\n") if name]

    def _set_recent(self, names: list[str]) -> None:
        self._preferences.setValue("recent", "\n".join(list(dict.fromkeys(names))[:RECENT_FOLDERS]))
