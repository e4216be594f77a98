"""`rank` and `evaluate`."""

import json as json_format
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faceviewer.cli.options import check_table, usage, with_options
from faceviewer.words import counted

if TYPE_CHECKING:
    from facecore.project.options import Options

NoAdapt = Annotated[
    bool, typer.Option("--no-adapt", help="Keep each distance independent of the rest of the gallery.")
]
Far = Annotated[float, typer.Option(help="The false-accept rate for verification: 0.01 is 1%.")]


@with_options
def rank(
    context: typer.Context,
    options: "Options",
    queries: Annotated[Path, typer.Argument(help="A scan, or a folder of scans, to identify.")],
    gallery: Annotated[Path, typer.Argument(help="The scans to search. No scan retrieves itself.")],
    out: Annotated[Path, typer.Option(help="The table of ranks to write.")],
    method: Annotated[
        str,
        typer.Option(metavar="NAME|FILE", help="One that `faceviewer methods` lists, or a saved setting."),
    ] = "fused",
    top: Annotated[int | None, typer.Option(min=1, help="Keep only this many for each query.")] = None,
    no_adapt: NoAdapt = False,
    query_list: Annotated[
        Path | None, typer.Option(help="Take only the queries that this file lists.")
    ] = None,
    gallery_list: Annotated[Path | None, typer.Option(help="The same for the gallery.")] = None,
) -> None:
    """Rank the gallery for each query."""
    from facecore.methods.files import load_method
    from facecore.project.search import Index
    from facecore.retrieval.ranking import write_rankings
    from faceviewer.cli.run import Run

    check_table(out, "query,gallery,rank")
    with usage():
        chosen = load_method(method)
    with Run(context, options) as run:
        asked = run.listed(queries, query_list, chosen.accepts)
        known = run.listed(gallery, gallery_list, chosen.accepts)
        index = Index(known, chosen, run.batch, adapt=not no_adapt)
        write_rankings(out, index.rank(asked, top))
        print(
            f"Ranked {counted(len(index), 'scan')} for {counted(len(asked), 'query', 'queries')}. Wrote {out}"
        )
        if chosen.adapts and not no_adapt:
            print("The distances are adapted to this gallery as a whole; --no-adapt turns that off.")


def evaluate(
    ranks: Annotated[Path, typer.Argument(help="A table with the columns query,gallery,rank,distance.")],
    labels: Annotated[Path, typer.Option(help="A table file,person, or a pattern such as {person}_*.")],
    gallery: Annotated[
        Path | None, typer.Option(help="The gallery; needed for lists that are cut short.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print one line of JSON.")] = False,
    far: Far = 0.01,
) -> None:
    """Score ranked lists against known identities."""
    import facecore
    from facecore.retrieval.verification import check_far, percent

    with usage():
        check_far(far)
    scores = facecore.evaluate(ranks, labels, gallery)
    rate = scores.verification(far)
    if json:
        measures = {name: value for name, value in vars(scores).items() if name != "pairs"}
        print(json_format.dumps(measures | {"far": far, "verification": rate}))
        return
    verification = "none: it needs whole lists of several people, with distances that rise along them"
    if scores.pairs:
        too_few = "" if scores.pairs.resolves(far) else ", which is less than one pair here"
        verification = f"{rate:.4f} at a false-accept rate of {percent(far)}{too_few}"
    lines = {
        "Queries": f"{scores.queries:,}",
        "Recognition rate": f"{scores.rr:.4f}",
        "First tier": f"{scores.tier1:.4f}",
        "Second tier": f"{scores.tier2:.4f}",
        "Recall": f"{scores.recall:.4f}",
        "MAP": "none, as the lists are cut short" if scores.map is None else f"{scores.map:.4f}",
        "Verification rate": verification,
        "Failed, and counted as wrong": ", ".join(scores.failed),
        "Left out, as their person is not in the gallery": ", ".join(scores.not_in_gallery),
        "Unlabelled, and counted as strangers": ", ".join(scores.unlabelled),
    }
    print("\n".join(f"{title + ':':<18} {text}" for title, text in lines.items() if text))
