"""`stereo`, from folders that hold COLMAP models."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from facecore.annotation.schemes import load_scheme
from facecore.errors import BadFileError, FaceError
from facecore.io import write_scan
from facecore.io.colmap import find_models, read_cameras
from facecore.io.progress import Progress, unwatched
from facecore.io.views import Camera, check_picture
from facecore.project.analysis import Analysis, Settings
from facecore.project.batch import Observer
from facecore.project.entry import Entry, absolute
from facecore.project.exports import write_for_scan
from facecore.project.overwriting import check_mesh_replaceable, check_points_replaceable
from facecore.project.reconstructions.request import Reconstructor, Request
from facecore.reconstruct.stereo import Stereo, reconstruct
from facecore.scan import Scan
from facecore.units import ARBITRARY

DEFAULT_JOBS = 2  # each model takes some hundreds of megabytes
COMMENT = "a surface made by faceviewer from calibrated views"


def stereo(request: Request) -> list[Path]:
    batch = replace(request.batch, jobs=request.batch.jobs or DEFAULT_JOBS)

    def work(analysis: Analysis) -> Path:
        folder, path = analysis.entry.path, request.out / f"{analysis.entry.name}.ply"
        check_points_replaceable(path.with_suffix(".csv"), [])
        check_mesh_replaceable(path, COMMENT, "result")
        mesh = reconstruct_folder(folder, batch.observer).mesh()
        write_mesh(path, mesh, batch.settings, batch.observer)
        return path

    return list(batch.successes("Reconstructing", work, find_folders(request.paths, batch.observer)).values())


def reconstruct_folder(folder: Path, observer: Observer, progress: Progress = unwatched) -> Stereo:
    """The observer hears of each picture that cannot be used, and the work goes on without it."""
    cameras = _with_pictures(read_cameras(folder), observer)
    while True:
        try:
            return reconstruct(cameras, progress)
        except BadFileError as error:
            observer.bad_file(error)
            del cameras[error.path]
        except FaceError as error:
            raise BadFileError(folder / "images.txt", str(error)) from error


def write_mesh(path: Path, mesh: Scan, settings: Settings, observer: Observer) -> None:
    """A PLY file, with its proposed landmarks beside it. They never replace a person's own."""
    analysis, file = Analysis(Entry(path.name, mesh, ARBITRARY), settings), Entry(path.name, path)
    landmarks = analysis.landmarks(load_scheme("26"))
    check_points_replaceable(path.with_suffix(".csv"), [landmarks])
    write_scan(path, replace(mesh, sizeless=True), COMMENT)
    write_for_scan(path.with_suffix(".csv"), file, landmarks)
    if analysis.pose.matrix is None:
        observer.no_face(file, analysis.pose.verdict.reason)


def find_folders(paths: Iterable[Path], observer: Observer) -> list[Entry]:
    """Each model's folder once, with the name of its results. Names that would clash get numbers."""
    found: dict[Path, Entry] = {}
    uses = Counter[str]()
    for path in paths:
        try:
            folders = find_models(path)
        except BadFileError as error:
            observer.bad_file(error)
            continue
        for folder in (folder for folder in folders if absolute(folder) not in found):
            name = _name(absolute(folder), absolute(path))
            while uses[name.casefold()]:
                uses[name.casefold()] += 1
                name = f"{name}-{uses[name.casefold()]}"
            uses[name.casefold()] = 1
            found[absolute(folder)] = Entry(name, folder)
    return list(found.values())


def _name(model: Path, given: Path) -> str:
    """Its path below the one given. A model in a project's `sparse/` or `sparse/0/` takes the project's."""
    sparse = next((folder for folder in (model, model.parent) if folder.name == "sparse"), None)
    project = sparse.parent if sparse and (sparse == model or model.name.isdigit()) else model
    return project.relative_to(given).as_posix() if given in project.parents else project.name or "stereo"


def _with_pictures(cameras: dict[Path, Camera], observer: Observer) -> dict[Path, Camera]:
    problems = {}
    for path, camera in cameras.items():
        try:
            check_picture(path, camera)
        except BadFileError as error:
            problems[path] = error
    if len(problems) == len(cameras):
        first = next(iter(problems.values()))
        raise BadFileError(first.path, f"{first.cause}; no picture in images.txt can be used")
    for problem in problems.values():
        observer.bad_file(problem)
    return {path: camera for path, camera in cameras.items() if path not in problems}


RUNS: dict[str, Reconstructor] = {"stereo": stereo}
