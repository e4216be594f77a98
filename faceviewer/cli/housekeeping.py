"""`methods`, `cache` and `--version`."""

from typing import Annotated

import typer

from faceviewer.words import counted


def methods() -> None:
    """List the recognition methods and the pose initialisers."""
    from facecore import INITIALISERS, METHODS, FaceError

    print("Methods (--method)")
    for name in METHODS.names():
        try:
            print(f"  {name:<14} {METHODS[name].accepts:<12} {METHODS[name].summary}")
        except FaceError as error:
            print(f"  {name:<14} {error}")
    print(f"Pose initialisers (--init)\n  {', '.join(INITIALISERS.names())}")


def cache(clear: Annotated[bool, typer.Option("--clear", help="Delete the cached results.")] = False) -> None:
    """Show or empty the cache. It never holds people's work."""
    from facecore.project.cache import Cache

    results = Cache()
    if clear:
        results.clear()
    count, size = results.usage()
    megabytes = f"{size / 1e6:.1f} MB of at most {results.cap_bytes / 1e6:,.0f} MB"
    print(f"{results.folder}: {counted(count, 'result')}, {megabytes}")


def version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print(f"faceviewer {metadata.version('faceviewer')}")
        raise typer.Exit
