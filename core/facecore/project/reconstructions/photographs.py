"""`3dmm` and `shading`, from photographs to files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from facecore.errors import BadFileError, FaceError
from facecore.io import Specimen, read_landmarks, write_landmarks, write_scan
from facecore.io.textured import MM_PER_FILE_UNIT, write_textured
from facecore.landmarks import SCHEMES, Point, Source, position_of
from facecore.project.analysis import Analysis, Settings
from facecore.project.batch import guarded, progress_for
from facecore.project.entry import Entry, find_entries
from facecore.project.exports import mirrored_paths
from facecore.project.overwriting import check_points_replaceable
from facecore.project.reconstructions.request import Reconstructor, Request
from facecore.reconstruct.portrait.albedo import albedo_of
from facecore.reconstruct.portrait.meshes import coloured, textured
from facecore.reconstruct.portrait.morphable import check_count, fit_morphable
from facecore.reconstruct.portrait.reference import Reference, average_face, scanned_face
from facecore.reconstruct.portrait.scene import Scene
from facecore.reconstruct.portrait.shading import fit_shading

AUTHOR = "reconstruction"  # of the landmarks, by which an earlier result is known


def morphable(request: Request) -> list[Path]:
    model, entries = request.batch.settings.model, _photographs(request)
    fit = partial(
        fit_morphable,
        model=model,
        albedo=albedo_of(model),
        perspective=request.perspective,
        pixels=request.pixels,
    )
    if not request.same_person:
        return _each(request, entries, lambda analysis: fit([analysis.sitter.shot]).scene())
    check_count(len(entries))
    shots = request.batch.successes("Reading", lambda analysis: analysis.sitter.shot, entries)
    if not shots:
        return []
    together, usable = fit(list(shots.values()), progress=progress_for(request.batch.observer)), list(shots)
    return _each(request, usable, lambda analysis: together.scene(shot=usable.index(analysis.entry)))


def shading(request: Request) -> list[Path]:
    reference = reference_face(request.batch.settings, request.reference)

    def scene_of(analysis: Analysis) -> Scene:
        shot = analysis.sitter.shot
        return fit_shading(shot, reference, order=request.order, perspective=request.perspective).scene()

    return _each(request, _photographs(request), scene_of)


def reference_face(settings: Settings, scan: Path | None = None) -> Reference:
    """The face in a scan file, or else the model's average."""
    albedo = albedo_of(settings.model)
    if scan is None:
        return average_face(settings.model, albedo)
    analysis = Analysis(Entry(scan.name, scan), settings, appearance=True)
    found = guarded(lambda given: scanned_face(given.subject.upright, given.subject.fit, albedo), analysis)
    if isinstance(found, BadFileError):
        raise found
    return found


def write_scene(path: Path, scene: Scene, *, with_picture: bool = True) -> None:
    """The mesh, with its 26 landmarks in a table beside it. Only a PLY can do without the picture."""
    table, unit = path.with_suffix(".csv"), MM_PER_FILE_UNIT.get(path.suffix.lower(), 1)
    landmarks = {
        name: Point(position_of(scene.landmarks[name] / unit), Source.PROPOSED, AUTHOR)
        for name in SCHEMES["26"]
    }
    check_points_replaceable(table, [landmarks])
    if path.exists() and not _is_result(table):
        raise BadFileError(path, "is not an earlier result, and may be a scan: delete it to have it replaced")
    for other in (path.with_suffix(suffix) for suffix, each in MM_PER_FILE_UNIT.items() if each != unit):
        if other.exists():
            cause = f"would share {table.name} with {other.name}, which has another unit: write it elsewhere"
            raise BadFileError(path, cause)
    write_landmarks(table, [Specimen("", landmarks)])
    if with_picture:
        write_textured(path, replace(textured(scene), sizeless=True))
    else:
        write_scan(path, replace(coloured(scene), sizeless=True))


def _is_result(table: Path) -> bool:
    return table.is_file() and all(p.author == AUTHOR for p in read_landmarks(table)[0].landmarks.values())


def _photographs(request: Request) -> list[Entry]:
    entries, problems = find_entries(request.paths, "photographs")
    for problem in problems:
        request.batch.observer.bad_file(problem)
    return request.project.corrected(entries) if request.project else entries


def _each(request: Request, entries: Sequence[Entry], scene_of: Callable[[Analysis], Scene]) -> list[Path]:
    paths = mirrored_paths(entries, request.out, f".{request.textured or 'ply'}")

    def work(analysis: Analysis) -> Path:
        path = paths[analysis.entry]
        if request.reference and path.resolve() == request.reference.resolve():
            raise FaceError("its result would replace the reference face")
        write_scene(path, scene_of(analysis), with_picture=request.textured is not None)
        return path

    return list(request.batch.successes("Reconstructing", work, entries).values())


RUNS: dict[str, Reconstructor] = {"3dmm": morphable, "shading": shading}
