"""Every feature through the library, the command line and the window, on a small input and on ten times that.

xvfb-run -s "-screen 0 1920x1200x24" python benchmarks/everything.py SCAN_SET PHOTO_SET [--peers]

Each time runs from files and an empty cache, with the loops already compiled. A command's time includes its
start. In the window it runs from opening the files until each of them has been shown with its result.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import perf_counter

import trials
import window_trials as window
from commands import faceviewer
from PySide6.QtWidgets import QApplication
from trials import Trial

import facecore
from facecore.io import read_landmarks, write_landmarks
from facecore.project.contest.holding import hold
from facecore.project.contest.running import Contest
from facecore.project.contest.sets import read_set
from facecore.project.features import Runs, write_features
from facecore.project.fitting import fitting_method, write_fits
from facecore.project.options import Options
from facecore.project.reconstructions import RECONSTRUCTORS, Request
from faceviewer.application import prepare_process

PEERS = {  # by script, the set that it takes
    "pose_speed": "scans", "icp_speed": "scans", "curvature_speed": None, "reading_speed": None,
    "rank_speed": "scans", "salient_speed": "scans", "radial_speed": None, "registration_speed": "scans",
    "photo_speed": "photos", "stereo": "photos", "video": "photos",
}  # fmt: skip


@dataclass(frozen=True)
class Feature:
    title: str
    count: int  # in the small input
    unit: str
    write_input: Callable[[Path, int], None]
    command: str  # {} is the input's folder
    library: Callable[[Trial], object]
    window: Callable[[window.Driver, Trial], object] | None
    trained: bool = False


def convert(trial: Trial) -> list[None]:
    files = (trial / "gallery").glob("*.csv")
    return [write_landmarks(trial.out / f"{file.stem}.pp", read_landmarks(file)) for file in files]


def contest(trial: Trial) -> object:
    match = Contest(read_set(trial.folder, Options()), trial.batch())
    return hold(match, ["fused"], [], 0.01, trial.out, {}).runs


def features(scans: Path, photos: Path) -> Iterator[Feature]:
    labelled, annotated = partial(trials.labelled, scans), partial(trials.annotated, scans)
    calls = {  # the library's, and the window's workspace with the key of its page
        "align": (lambda t: facecore.align(t / "gallery"), "Align", ""),
        "landmark": (lambda t: facecore.landmark(t / "gallery"), "Landmark", ""),
        "features": (lambda t: write_features(t.entries(), Runs.named(()), t.batch(), t.out), "Features", ""),
        "fit": (
            lambda t: write_fits(t.entries(), fitting_method("fused"), t.batch(), t.out),
            "Model",
            "Alt+4",
        ),
    }
    for name, (call, workspace, key) in calls.items():
        browse = partial(window.browse, workspace=workspace, key=key)
        yield Feature(name, 2, "scans", labelled, f"{name} {{}}/gallery --out OUT", call, browse)
    yield Feature(
        "train", 3, "scans", annotated, "train {}/gallery --out OUT",
        lambda t: facecore.train(t / "gallery", t.out), window.train_in,
    )  # fmt: skip
    yield Feature("convert", 3, "files", annotated, "convert {}/gallery OUT --format pp", convert, None)

    def rank(method: str, trial: Trial) -> object:
        return facecore.rank(trial / "queries", trial / "gallery", method, model=trial.model)[0].matches

    for method in "fused", "icp", "salient-3", "radial-2", "morphable-1", "robust-pca-1", "photo-a":
        kind = "photographs" if method.startswith("photo") else "scans"
        yield Feature(
            f"rank {method}", 2, kind,
            partial(trials.labelled, scans if kind == "scans" else photos),
            f"rank {{}}/queries {{}}/gallery --method {method} --out OUT",
            partial(rank, method), partial(window.rank_in, method=method, kind=kind),
            trained=method.startswith(("morphable", "robust")),
        )  # fmt: skip
    yield Feature(
        "evaluate", 2, "scans", labelled, "evaluate {}/ranks.csv --labels {}/labels.csv",
        lambda t: facecore.evaluate(t / "ranks.csv", t / "labels.csv"), partial(window.score_in, runs=[]),
    )  # fmt: skip
    yield Feature(
        "contest fused", 2, "scans", labelled, "contest {} --runs fused --out OUT",
        contest, partial(window.score_in, runs=["fused"]),
    )  # fmt: skip

    def reconstruct(method: str, trial: Trial) -> object:
        return RECONSTRUCTORS[method](Request([trial / "gallery"], trial.out, trial.batch()))

    for method, count, unit, write in (
        ("3dmm", 1, "photographs", trials.labelled),
        ("shading", 1, "photographs", trials.labelled),
        ("motion", 16, "frames", partial(trials.clip, marked=1)),
        ("aam", 16, "frames", partial(trials.clip, marked=5)),
        ("aam-3d", 16, "frames", partial(trials.clip, marked=5)),
        ("stereo", 1, "pairs of views", trials.view_pairs),
    ):
        yield Feature(
            f"reconstruct {method}", count, unit, partial(write, photos),
            f"reconstruct {method} {{}}/gallery --out OUT",
            partial(reconstruct, method), partial(window.reconstruct_in, method=method),
        )  # fmt: skip


def timed(feature: Feature, work: Callable[[], object]) -> float:
    began = perf_counter()
    if not work():
        raise SystemExit(f"{feature.title} gave no result")
    return perf_counter() - began


def by_library(feature: Feature, trial: Trial) -> float:
    return timed(feature, partial(feature.library, trial))


def by_command(feature: Feature, trial: Trial) -> float:
    words = [trial.out if word == "OUT" else word.format(trial.folder) for word in feature.command.split()]
    return faceviewer(*words, *(["--model", trial.model] if trial.model else [])).seconds


def by_window(feature: Feature, trial: Trial) -> float | None:
    if not feature.window:
        return None
    with closing(window.Driver(model=trial.model)) as driver:
        return timed(feature, partial(feature.window, driver, trial))


def measure(chosen: list[Feature], scans: Path, times: int, scratch: Path) -> Iterator[list[str]]:
    """The rows of the table."""
    model = scratch / "model.npz"

    def afresh(way: Callable[[Feature, Trial], float | None], feature: Feature, folder: Path) -> str:
        with tempfile.TemporaryDirectory(dir=scratch) as home:
            os.environ["FACEVIEWER_HOME"] = home
            seconds = way(feature, Trial(folder, Path(home, "out"), model if feature.trained else None))
        return "" if seconds is None else f"{seconds:.2f}"

    if any(feature.trained for feature in chosen):
        trials.annotated(scans, scratch / "train", 5)
        facecore.train(scratch / "train", model, cache=False)
    for feature in chosen:
        counts = sorted({feature.count, feature.count * times})
        folders = [scratch / feature.title / str(count) for count in counts]
        for folder, count in zip(folders, counts):
            feature.write_input(folder, count)
        afresh(by_library, feature, folders[0])  # loads the compiled loops
        ways = by_library, by_command, by_window
        cells = (
            ", ".join(filter(None, (afresh(way, feature, f) for f in folders))) or "none" for way in ways
        )
        yield [feature.title, f"{feature.unit}: {', '.join(map(str, counts))}", *cells]


def compare_with_peers(sets: dict[str, Path]) -> list[str]:
    """Gives the scripts that failed."""
    failed = []
    for script, takes in PEERS.items():
        print(f"\n{script}.py", flush=True)
        words = [sys.executable, Path(__file__).with_name(f"{script}.py"), *([sets[takes]] if takes else [])]
        if subprocess.run(words).returncode:
            failed.append(script)
    return failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scans", type=Path, help="a set from simulation/make_scans.py")
    parser.add_argument("photos", type=Path, help="a set from simulation/make_photos.py")
    parser.add_argument("--times", type=int, default=10, help="how much larger the second input is")
    parser.add_argument(
        "--only", nargs="+", default=[], help="the rows with one of these words in their title"
    )
    parser.add_argument("--peers", action="store_true", help="also run the scripts that compare with peers")
    given = parser.parse_args()
    chosen = [
        f for f in features(given.scans, given.photos) if not given.only or {*given.only} & {*f.title.split()}
    ]

    _application = QApplication(["faceviewer", "-style", "fusion"])
    prepare_process()
    line = "| {:<19} | {:<21} | {:>15} | {:>15} | {:>15} |".format
    print(line("Feature", "Inputs", "Library, s", "Command line, s", "Window, s"))
    print(line(*("-" * width for width in (19, 21, 15, 15, 15))))
    with tempfile.TemporaryDirectory() as scratch:
        for row in measure(chosen, given.scans, given.times, Path(scratch)):
            print(line(*row), flush=True)
        os.environ["FACEVIEWER_HOME"] = scratch
        if given.peers and (failed := compare_with_peers(vars(given))):
            raise SystemExit(f"These failed, perhaps for lack of the bench extra: {', '.join(failed)}")


if __name__ == "__main__":
    main()
