"""`reconstruct`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from faceviewer.cli.options import Jobs, Model, check_folder, usage
from faceviewer.words import counted

BOTH = "3dmm", "shading"


def reconstruct(
    context: typer.Context,
    method: Annotated[str, typer.Argument(metavar="3dmm|shading|motion|aam|aam-3d|stereo")],
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Pictures, videos or folders.")],
    out: Annotated[Path, typer.Option(help="The folder to write in.")],
    same_person: Annotated[
        bool, typer.Option("--same-person", help="3dmm: all the photographs share one shape and texture.")
    ] = False,
    points_only: Annotated[
        bool, typer.Option("--points-only", help="3dmm: shape the face by its points, not by the pixels.")
    ] = False,
    order: Annotated[int, typer.Option(min=1, max=2, help="shading: the order of the light.")] = 1,
    reference: Annotated[
        Path | None, typer.Option(help="shading: a scan to start from. By default, the model's average face.")
    ] = None,
    camera: Annotated[Literal["full", "weak"], typer.Option(help="3dmm, shading: the perspective.")] = "full",
    textured: Annotated[
        Literal["ply", "obj", "glb"] | None,
        typer.Option(help="3dmm, shading: write this format, with a picture as its texture."),
    ] = None,
    project: Annotated[
        Path | None, typer.Option(help="Use the points that people clicked in this project.")
    ] = None,
    model: Model = None,
    jobs: Jobs = None,
) -> None:
    """Make 3D faces from photographs."""
    from facecore.project.options import Options
    from facecore.project.project import Project
    from facecore.project.reconstructions import RECONSTRUCTORS, Request
    from faceviewer.cli.run import Run

    check_folder(out)
    with usage():
        options, chosen = Options(model=model, jobs=jobs), RECONSTRUCTORS[method]
    for option, given, takers in (
        ("--same-person", same_person, ("3dmm",)),
        ("--points-only", points_only, ("3dmm",)),
        ("--order", order != 1, ("shading",)),
        ("--reference", reference, ("shading",)),
        ("--camera", camera != "full", BOTH),
        ("--textured", textured, BOTH),
    ):
        if given and method not in takers:
            raise typer.BadParameter(f"{option} is for {' and '.join(takers)}, not for {method}")
    if project and method == "stereo":
        raise typer.BadParameter("--project gives clicked points, and stereo uses none")
    with Run(context, options) as run:
        request = Request(
            paths,
            out,
            run.batch,
            Project(project, create=False) if project else None,
            perspective=camera == "full",
            textured=textured,
            same_person=same_person,
            pixels=not points_only,
            order=order,
            reference=reference,
        )
        print(f"Wrote {counted(len(chosen(request)), 'result')} in {out}")
