"""What a contest was run on, and how."""

import platform
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata

from facecore.errors import BadFileError
from facecore.io.picture_points import points_file
from facecore.model.files import BUILTIN_PATH
from facecore.project.cache import code_version
from facecore.project.contest.running import Contest
from facecore.project.contest.sets import LabelledSet
from facecore.project.entry import file_hash
from facecore.retrieval.report import Record
from facecore.retrieval.tables import Table

INPUTS = {"file": "File", "role": "Role", "person": "Person", "sha256": "SHA-256"}
LIBRARIES = "faceviewer", "numpy", "scipy", "numba", "scikit-learn", "opencv-python-headless"


def record_of(contest: Contest, more: Mapping[str, str]) -> Record:
    scans, settings, model = contest.scans, contest.batch.settings, contest.batch.settings.model
    mended = settings.init == "manual" or (contest.corrected and not settings.init)
    if scans.kind == "photographs":
        mended = any(entry.points for entry in scans.entries)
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
        "Library's source": f"SHA-256 {code_version()}",
        "System": f"{platform.system()} on {platform.machine()}",
    }
    rows = [dict(zip(INPUTS, row)) for row in _inputs(scans, model.trained_on)]
    return Record(scans.name, facts, Table(INPUTS, rows))


def _inputs(scans: LabelledSet, trained_on: Mapping[str, str]) -> Iterable[tuple[str | None, ...]]:
    asked, known = ({entry.name for entry in part} for part in (scans.queries, scans.gallery))
    for entry in scans.entries:
        role = "gallery" if entry.name not in asked else "both" if entry.name in known else "query"
        yield entry.name, role, scans.people.get(entry.name), scans.contents.get(entry.name)
        if scans.kind == "photographs" and (points := points_file(entry.path)):
            with suppress(BadFileError):  # the runs name it
                yield entry.name, "its points", None, file_hash(points)
    for name, content in trained_on.items():
        yield name, "train", scans.outsider(name), content


def _versions() -> Iterable[str]:
    for library in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            yield f"{library} {metadata.version(library)}"
