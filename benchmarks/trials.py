"""Inputs of any size for `everything.py`, cut from a scan set or a photo set."""

import shutil
from dataclasses import dataclass
from itertools import cycle, islice, product
from pathlib import Path

from sets import truths

from facecore.io import write_table
from facecore.project.batch import Batch, Observer
from facecore.project.entry import Entry, find_entries
from facecore.project.options import Options


@dataclass(frozen=True)
class Trial:
    folder: Path  # holds `gallery/` and, for ranking, `queries/`, `labels.csv` and `ranks.csv`
    out: Path
    model: Path | None

    def __truediv__(self, name: str) -> Path:
        return self.folder / name

    def entries(self) -> list[Entry]:
        return find_entries([self / "gallery"])[0]

    def batch(self) -> Batch:
        return Options(model=self.model).batch(Observer())


def copy(file: Path, folder: Path, stem: str = "") -> None:
    """With the points beside it."""
    folder.mkdir(parents=True, exist_ok=True)
    for each in file.parent.glob(f"{file.stem}.*"):
        shutil.copyfile(each, folder / f"{stem or file.stem}{each.suffix}")


def first(files: list[Path], count: int) -> list[Path]:
    """A file that came twice would come from the cache."""
    if len(files) < count:
        raise SystemExit(f"the set is too small: it has {len(files)} of the {count} files that are needed")
    return files[:count]


def labelled(source: Path, folder: Path, count: int) -> None:
    """One query, a gallery that starts with the same person, and a table of ranks."""
    people = {
        path: t["person"] for path, t in truths(source).items() if t["folder"] in ("queries", "gallery")
    }
    query, *gallery = first(sorted(people, key=people.get), count + 1)
    copy(query, folder / "queries")
    for file in gallery:
        copy(file, folder / "gallery")
    write_table(folder / "labels.csv", ("file", "person"), ((f.name, people[f]) for f in (query, *gallery)))
    ranks = ((query.name, file.name, rank, rank) for rank, file in enumerate(gallery, 1))
    write_table(folder / "ranks.csv", ("query", "gallery", "rank", "distance"), ranks)


def annotated(source: Path, folder: Path, count: int) -> None:
    for file in first(sorted(source.glob("train/*.ply")), count):
        copy(file, folder / "gallery")


def clip(source: Path, folder: Path, count: int, *, marked: int) -> None:
    for number, frame in enumerate(islice(cycle(sorted(source.glob("video/p0000/*.png"))), count)):
        copy(frame, folder / "gallery", f"frame{number:04d}")
        if number % marked:
            (folder / "gallery" / f"frame{number:04d}.pts").unlink()


def view_pairs(source: Path, folder: Path, count: int) -> None:
    pairs = product((3, 2, 4, 1, 5, 0), sorted(source.glob("views/*")))
    for number, (left, views) in enumerate(islice(cycle(pairs), count)):
        images, target = (views / "images.txt").read_text().split("\n\n"), folder / "gallery" / str(number)
        for name in "cameras.txt", *(line.split()[-1] for line in images[left : left + 2]):
            copy(views / name, target)
        (target / "images.txt").write_text("\n\n".join(images[left : left + 2]) + "\n\n")
