import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facecore import BadFileError
from facecore.landmarks import Point, Source
from facecore.project.cache import Cache
from facecore.project.entry import find_entries
from facecore.project.project import Project
from facecore.project.store import Key, Store


def study(folder, salt=""):
    folder.mkdir()
    for name in "alpha", "beta":
        (folder / f"{name}.xyz").write_text(name + salt)
    return find_entries([folder])[0]


def place(project, entry, x, author="A"):
    project.set_points(author, "Place", {project.record(entry): {"tip": Point((x, 0, 0), Source.PLACED)}})


def found(project, folder):
    """The x of each author's point on each scan, on opening the project afresh."""
    works = Project(project.folder).attach(find_entries([folder])[0])
    return {(e.name, by): p["tip"].position[0] for e, work in works.items() for by, p in work.points.items()}


@pytest.fixture
def scans(tmp_path):
    return tmp_path / "scans"


@pytest.fixture
def alpha(scans):
    return study(scans)[0]


@pytest.fixture
def project(tmp_path, alpha):
    project = Project(tmp_path / "project")
    place(project, alpha, 1)
    return project


@settings(max_examples=15)
@given(
    st.lists(
        st.sampled_from(["undo", "redo"])
        | st.tuples(st.sampled_from("ab"), st.sampled_from(["1", "2", None])),
        max_size=15,
    )
)
def test_undo_and_redo_walk_a_list_of_states(tmp_path_factory, steps):
    store, states, at = Store(tmp_path_factory.mktemp("store")), [{}], 0
    for step in steps:
        if step in ("undo", "redo"):
            getattr(store, step)("A")
            at = max(at - 1, 0) if step == "undo" else min(at + 1, len(states) - 1)
        else:
            change = {Key("scan", "point", "A", step[0]): step[1]}
            store.edit("A", "Edit", change)
            if (state := {k: v for k, v in (states[at] | change).items() if v}) != states[at]:
                states, at = [*states[: at + 1], state], at + 1
        assert store.facts() == states[at]


def test_work_follows_a_moved_folder_and_a_renamed_scan(project, scans, tmp_path):
    moved = scans.rename(tmp_path / "moved")
    assert found(project, moved) == {("alpha.xyz", "A"): 1}
    (moved / "alpha.xyz").rename(moved / "gamma.xyz")
    assert found(project, moved) == {("gamma.xyz", "A"): 1}


def test_another_study_with_the_same_names_gets_nothing(project, tmp_path):
    study(tmp_path / "other", "salt")
    assert found(project, tmp_path / "other") == {}


def test_points_on_changed_content_are_kept_flagged_and_unused(project, alpha):
    alpha.path.write_text("scanned again")
    place(project, alpha, 5, "B")
    assert project.work(alpha).outdated(alpha.content(), "A") == {"tip"}
    assert project.corrected([alpha])[0].landmarks["tip"].position == (5, 0, 0)


def test_a_dropped_share_loses_nothing(project, alpha, scans, tmp_path):
    record, away = project.record(alpha), scans.rename(tmp_path / "away")
    project.set_points("A", "Place", {record: {"tip": Point((2, 0, 0))}})
    away.rename(scans)
    away = project.folder.rename(away)
    with pytest.raises(BadFileError, match="cannot be used"):
        place(project, alpha, 3)
    away.rename(project.folder)
    assert found(project, scans) == {("alpha.xyz", "A"): 2}


def test_two_windows_keep_each_others_work(project, alpha, scans):
    place(Project(project.folder), alpha, 2, "B")
    project.store.undo("A")
    assert found(project, scans) == {("alpha.xyz", "B"): 2}


def test_merging_keeps_every_conflicting_set_once(project, alpha, scans, tmp_path):
    copies = [Project(shutil.copytree(project.folder, tmp_path / place / "copy")) for place in "xyz"]
    for x, copy in enumerate(copies, 2):
        place(copy, alpha, x)
    assert [project.merge("A", copy)[0] for copy in copies * 2] == [1, 1, 1, 0, 0, 0]
    assert {by: x for (_, by), x in found(project, scans).items()} == {"A": 2, "A (copy)": 3, "A (copy 2)": 4}


def test_forgetting_leaves_no_byte(project, alpha, scans):
    cache, traces = Cache(), ["alpha", "123.456", alpha.content()]
    place(project, alpha, 123.456)
    place(project, find_entries([scans])[0][1], 7)
    cache.get(alpha.content(), "thumbnail", lambda: {"image": np.ones(3)})
    alpha.path.write_text("scanned again")
    place(project, alpha, 2)
    project.forget([alpha], cache)
    stored = b"".join(file.read_bytes() for file in project.folder.iterdir())
    assert [trace for trace in [*traces, alpha.content()] if trace.encode() in stored] == []
    assert cache.usage() == (0, 0)
    assert found(project, scans) == {("beta.xyz", "A"): 7}


@pytest.mark.parametrize("pragma", ["query_only = ON", "max_page_count = 1"])
def test_a_read_only_or_full_store_says_so_and_keeps_its_work(project, alpha, scans, monkeypatch, pragma):
    def limited(*args, connect=sqlite3.connect, **keywords):
        return connect(*args, **keywords).execute(f"PRAGMA {pragma}").connection

    monkeypatch.setattr(sqlite3, "connect", limited)
    with pytest.raises(BadFileError, match=r"readonly|full"):
        place(project, alpha, 2, "B" * 10_000)
    assert found(project, scans) == {("alpha.xyz", "A"): 1}


def test_later_and_damaged_files_are_refused(project):
    with closing(sqlite3.connect(project.store.path)) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(BadFileError, match="later version"):
        Project(project.folder)
    project.store.path.write_text("damage" * 100)
    with pytest.raises(BadFileError, match="not a database"):
        Project(project.folder)
