"""The demo in the window."""

from facecore.geometry.icp_steps import is_compiled
from facecore.project.folders import cache_folder
from facecore.retrieval.labels import PERSON, read_labels
from facecore.retrieval.splits import SPLIT, role_from_folders
from facecore.simulate.demo import write_demo
from faceviewer.shell.labelling import relabel
from faceviewer.shell.loader import FIRST_RUN
from faceviewer.shell.window import MainWindow


def show_demo(window: MainWindow) -> None:
    folder = cache_folder() / "demo"
    window.show_banner(
        "Demo: these people and their scanner are simulated. File ▸ Open Folder opens your own scans."
    )
    window.project_actions.in_demo = True
    window.switch_to("Retrieve")
    window.workspace.views[0].show_scan(None, "", "Simulating people…" if is_compiled() else FIRST_RUN)

    def opened(_: object) -> None:
        if window.project_actions.in_demo:
            window.session.open([folder / "queries", folder / "gallery"], then=label)

    def label() -> None:
        labels = read_labels(folder / "labels.csv")
        cells = {
            item: {PERSON: labels.person(item.name), SPLIT: role_from_folders(item.entry.path.as_posix())}
            for item in window.session.items
        }
        relabel(window.session, "Label the demo", cells)

    window.session.jobs.start(lambda _: write_demo(folder), opened, title="Simulating people")
