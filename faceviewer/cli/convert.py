"""`convert`."""

from pathlib import Path
from typing import Annotated

import typer

from faceviewer.cli.options import Units, check_apart, usage
from faceviewer.cli.scans import FORMATS
from faceviewer.cli.terminal import complain
from faceviewer.words import counted


def convert(
    context: typer.Context,
    source: Annotated[
        Path, typer.Argument(metavar="IN", help="A scan, a landmark file, or a folder of landmark files.")
    ],
    out: Annotated[Path, typer.Argument(help="Its extension decides the format. With --format, a folder.")],
    format: Annotated[str | None, typer.Option(metavar=FORMATS, help="Write a file for each scan.")] = None,
    scan: Annotated[
        Path | None, typer.Option(help="The points' scan: check them on it, and use its frame.")
    ] = None,
    mapping: Annotated[Path | None, typer.Option(help="A table from,to that renames the points.")] = None,
    scheme: Annotated[
        str | None, typer.Option(metavar="12|26|68|FILE", help="Keep these points, in this order.")
    ] = None,
    units: Units = None,
) -> None:
    """Convert landmarks between formats, or a scan to PLY, OBJ, STL or GLB."""
    from facecore import BadFileError
    from facecore.annotation.naming import read_mapping
    from facecore.annotation.schemes import load_scheme
    from facecore.io import is_scan, landmark_format, write_landmarks
    from facecore.io.writing import WRITTEN_SUFFIXES
    from facecore.project import conversion
    from facecore.project.analysis import Analysis
    from facecore.project.exports import alone, format_named
    from facecore.project.options import Options
    from facecore.project.overwriting import check_points_replaceable
    from faceviewer.cli.run import Run

    inputs = [Path(path) for path in (source, scan, mapping, scheme) if path]
    check_apart([out], inputs)
    to_scan = out.suffix.lower() in WRITTEN_SUFFIXES
    if not source.is_dir() and not landmark_format(source) and (to_scan or is_scan(source)):
        if format or scan or mapping or scheme or units:
            raise typer.BadParameter("the options are for landmarks, and IN is a scan")
        if not to_scan:
            raise typer.BadParameter(f"scans are written as {', '.join(WRITTEN_SUFFIXES)}")
        conversion.convert_scan(source, out)
        print(f"Wrote {out}")
        return
    with usage():
        options, kind = (
            Options(units),
            format_named(format) if format else landmark_format(out) or format_named(out.suffix),
        )
    new_names, names = read_mapping(mapping) if mapping else {}, load_scheme(scheme).names if scheme else None

    with Run(context, options) as run:
        analysis = Analysis(run.entries([scan])[0], run.batch.settings) if scan else None
        converter = conversion.Converter(kind, new_names, names, analysis, complain)
        files, specimens = conversion.landmark_files(source), []
        for file in files:
            try:
                specimens += [
                    converter.convert(file, specimen) for specimen in conversion.read_named(file, source)
                ]
            except BadFileError as error:
                run.bad_file(error)
        paths = conversion.split_paths(specimens, out, kind) if format else [out]
        check_apart(paths, [*inputs, *files])
        if format:
            for specimen, path in zip(specimens, paths):
                check_points_replaceable(path, [specimen.landmarks])
            for specimen, path in zip(specimens, paths):
                write_landmarks(path, [alone(specimen, path)])
        elif specimens:
            check_points_replaceable(out, [specimen.landmarks for specimen in specimens])
            joined = conversion.in_one_order(specimens)
            write_landmarks(out, joined if len(joined) > 1 else [alone(joined[0], out)])
        if specimens:
            print(f"Wrote the landmarks of {counted(len(specimens), 'scan')} to {out}")
