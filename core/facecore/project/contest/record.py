"""What a contest was run on, and how."""

import platform
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata

from facecore.model.files import BUILTIN_PATH
from facecore.project.cache import _code_version
from facecore.project.contest.running import Contest
from facecore.retrieval.report import Record
from facecore.retrieval.tables import Table

INPUTS = {"file": "File", "role": "Role", "person": "Person", "sha256": "SHA-256"}
LIBRARIES = "faceviewer", "numpy", "scipy", "numba", "scikit-learn", "opencv-python-headless"


def record_of(contest: Contest, more: Mapping[str, str]) -> Record:
    scans, settings, contents = contest.scans, contest.batch.settings, contest.scans.contents
    model, asked, known = settings.model, *({e.name for e in part} for part in (scans.queries, scans.gallery))
    mended = settings.init == "manual" or (contest.corrected and not settings.init)
    facts = {
        **more,
        "Date": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        "Model": "the built-in face" if model.path == BUILTIN_PATH else model.path.name,
        "Model's fingerprint": model.fingerprint,
        "Training": "; ".join(contest.training) or "none here",
        "Initialiser": settings.init or "each method's own",
        "People's corrections": "used" if mended else "ignored",
        "Adapting to the gallery": "allowed" if contest.adapt else "off",
        "Units": ", ".join(sorted({entry.unit or "from each face's size" for entry in scans.entries})),
        "Cache": "used" if settings.cache else "not used",
        "Threads": str(contest.batch.jobs or "one for each core"),
        "Versions": ", ".join([*_versions(), f"Python {platform.python_version()}"]),
        "Library's source": f"SHA-256 {_code_version()}",
        "System": f"{platform.system()} on {platform.machine()}",
    }
    rows = [
        (
            n,
            "gallery" if n not in asked else "both" if n in known else "query",
            scans.people.get(n),
            contents.get(n),
        )
        for n in (entry.name for entry in scans.entries)
    ]
    rows += [(n, "train", scans.outsider(n), content) for n, content in model.trained_on.items()]
    return Record(scans.name, facts, Table(INPUTS, [dict(zip(INPUTS, row)) for row in rows]))


def _versions() -> Iterable[str]:
    for library in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            yield f"{library} {metadata.version(library)}"
