"""`align` and `landmark`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faceviewer.cli.options import Paths, check_apart, check_folder, check_table, usage, with_options
from faceviewer.words import counted

if TYPE_CHECKING:
    from facecore.project.options import Options

FORMATS = "csv|pp|mrk.json|fcsv|ljson|pts|tps"


@with_options
def align(
    context: typer.Context,
    options: "Options",
    paths: Paths,
    out: Annotated[Path, typer.Option(help="The table of poses to write.")],
    meshes: Annotated[Path | None, typer.Option(help="A folder for upright copies, as PLY in mm.")] = None,
) -> None:
    """Find each scan's unit and upright pose."""
    from facecore import BadFileError
    from facecore.pose.verdict import Pose
    from facecore.project.analysis import Analysis
    from facecore.project.exports import mirrored_paths, write_upright
    from facecore.project.poses import pose_or_failure, write_poses
    from faceviewer.cli.run import Run

    check_table(out, "file,status,confidence")
    if meshes:
        check_folder(meshes)
    with Run(context, options) as run:
        entries = run.entries(paths)
        copies = mirrored_paths(entries, meshes, ".ply") if meshes else {}
        check_apart(copies.values(), (entry.path for entry in entries))

        def copy(analysis: Analysis) -> None:
            try:
                write_upright(copies[analysis.entry], analysis.subject.upright, analysis.pose)
            except BadFileError as error:  # the pose is good all the same
                run.bad_file(error)

        def pose(analysis: Analysis) -> Pose:
            if analysis.pose.matrix is None:
                run.no_face(analysis.entry, analysis.pose.verdict.reason)
            elif copies:
                copy(analysis)
            return analysis.pose

        results = [
            (entry.name, pose_or_failure(found)) for entry, found in run.batch.run("Aligning", pose, entries)
        ]
        write_poses(out, results)
        statuses = Counter(found.verdict.status for _, found in results)
        tally = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
        print(f"{counted(len(results), 'scan')}: {tally}. Wrote {out}")


@with_options
def landmark(
    context: typer.Context,
    options: "Options",
    paths: Paths,
    out: Annotated[Path, typer.Option(help="The folder to write a file for each scan in.")],
    scheme: Annotated[str, typer.Option(metavar="12|26|68|FILE", help="Which points.")] = "26",
    format: Annotated[str, typer.Option(metavar=FORMATS, help="Which program's files.")] = "csv",
) -> None:
    """Propose landmarks, in each file's own frame and unit."""
    from facecore.annotation.schemes import load_scheme
    from facecore.project.analysis import Analysis
    from facecore.project.exports import format_named, mirrored_paths, write_for_scan
    from faceviewer.cli.run import Run

    check_folder(out)
    if scheme.isdigit() and scheme not in ("12", "26", "68"):
        raise typer.BadParameter(f"there is no scheme of {scheme} points: choose 12, 26, 68 or a file")
    with usage():
        kind = format_named(format)
    chosen = load_scheme(scheme)
    with Run(context, options) as run:
        entries = run.entries(paths)
        files = mirrored_paths(entries, out, kind.suffix)

        def write(analysis: Analysis) -> bool:
            if analysis.pose.matrix is None:
                run.no_face(analysis.entry, analysis.pose.verdict.reason)
            write_for_scan(
                files[analysis.entry], analysis.entry, analysis.landmarks(chosen), keep_confirmed=True
            )
            return True

        written = sum(result is True for _, result in run.batch.run("Landmarking", write, entries))
        print(f"Wrote {counted(written, 'landmark file')} in {out}")
