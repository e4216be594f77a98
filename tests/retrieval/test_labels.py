import pytest
from hypothesis import given
from hypothesis import strategies as st

from facecore import BadFileError, FaceError
from facecore.retrieval.labels import Labels, read_labels, write_labels
from facecore.retrieval.names import ByFileName
from facecore.retrieval.patterns import labels_from_folders, labels_from_pattern
from facecore.retrieval.splits import Role, listed_in, role_from_folders, split, with_side


def test_other_columns_are_kept_and_survive_writing(tmp_path):
    (tmp_path / "in.csv").write_text("Our study\nFile;Person;Age;Note\na.ply;007;31;\nb.ply;;4;=1+1\n")
    write_labels(tmp_path / "out.csv", read_labels(tmp_path / "in.csv"))
    labels = read_labels(tmp_path / "out.csv")
    assert labels.columns == ("age", "note")
    assert labels.cells("set/A.PLY") == {"person": "007", "age": "31"}
    assert (labels.person("b.ply"), labels.cell("b.ply", "note")) == (None, "=1+1")


def test_an_unlabelled_scan_does_not_borrow_its_namesakes_person():
    labels = Labels([("a.ply", {}), ("old/a.ply", "ann")])
    assert (labels.person("a.ply"), labels.person("old/a.ply")) == (None, "ann")


def test_names_may_lack_their_extension_but_not_have_another():
    files = ByFileName([("x/s.01.ply", 1), ("y/s.01.obj", 2)])
    assert [files.matching(name) for name in ("x/s.01", "s.01.obj", "x/s.01.obj", "s")] == [[1], [2], [], []]
    assert files.nearest("elsewhere/x/s.01.obj") == [1]
    assert ByFileName([("Zoe\u0308.ply", 1)]).matching("zo\u00eb.ply") == [1]


def test_folders_name_people_unless_they_name_a_split():
    names = ["ann/1.ply", "ann/gallery/2.ply", "queries/bo/1.ply", "loose.ply"]
    assert list(map(labels_from_folders(names).person, names)) == ["ann", "ann", "bo", None]
    with pytest.raises(FaceError, match="folder of their own"):
        labels_from_folders(["queries/1.ply", "gallery/2.ply"])


@pytest.mark.parametrize(
    ("pattern", "name", "cells"),
    [
        ("{person}_*", "set_1/bs007_E_HAPPY_0.ply", {"person": "bs007"}),
        ("?{person}d*", "S02463d452.obj", {"person": "02463"}),
        ("*-{Person}-{mood}", "x-12-glad.ply", {"person": "12", "mood": "glad"}),
        ("{person}/*/*", "all/ann/day 1/a.ply", {"person": "ann"}),
        ("{person} (*).ply", "A+B (2).PLY", {"person": "A+B"}),
    ],
)
def test_a_pattern_reads_a_name(pattern, name, cells):
    assert labels_from_pattern([name], pattern).cells(name) == cells


@pytest.mark.parametrize("pattern", ["*_*", "{person}_{person}", "{person}_{1}", "{person}+*"])
def test_a_useless_pattern_is_refused(pattern):
    with pytest.raises(FaceError, match="pattern"):
        labels_from_pattern(["a_b.ply"], pattern)


@pytest.mark.parametrize(
    ("roles", "queries", "gallery"),
    [("...", "012", "012"), ("q..", "0", "12"), (".g.", "02", "1"), ("qg.", "0", "1"), ("a..", "12", "12")],
)
def test_unmarked_scans_fill_the_side_that_has_no_marks(roles, queries, gallery):
    named = {role[0]: role for role in Role}
    assert split({str(i): named.get(mark) for i, mark in enumerate(roles)}) == (list(queries), list(gallery))


@given(st.sampled_from([None, *Role]), st.booleans())
def test_changing_one_side_leaves_the_other(role, on_it):
    changed = with_side(role, Role.QUERY, on_it)
    assert (changed in (Role.QUERY, Role.BOTH)) == on_it
    assert (changed in (Role.GALLERY, Role.BOTH)) == (role in (Role.GALLERY, Role.BOTH))


def test_the_innermost_telling_folder_gives_the_role():
    paths = "/gallery/set/Probes/ann/a.ply", "set/train/a.ply", "set/gallery.ply"
    assert list(map(role_from_folders, paths)) == [Role.QUERY, Role.ASIDE, None]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", '\ufeff# queries\r\n"x\\a.ply"\r\n\r\nB \r\ngone.ply'),
        ("list.csv", "x/a.ply\nb.ply\ngone.ply\n"),
        ("list.csv", "person;file\n1;x/a.ply\n2;b.ply\n3;gone.ply\n"),
    ],
)
def test_a_list_names_scans_and_says_which_are_missing(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert listed_in(tmp_path / name, [("x/a.ply", 1), ("y/a.ply", 2), ("b.ply", 3)]) == (
        [1, 3],
        ["gone.ply"],
    )


@pytest.mark.parametrize(("text", "cause"), [("a.ply", "several"), ("c.ply", "none of"), ("\n", "no file")])
def test_a_list_is_never_guessed_at(tmp_path, text, cause):
    (tmp_path / "list.txt").write_text(text)
    with pytest.raises(BadFileError, match=cause):
        listed_in(tmp_path / "list.txt", [("x/a.ply", 1), ("y/a.ply", 2)])


def test_a_photograph_may_be_named_without_its_extension():
    labels = Labels([("a", "Ann"), ("b.png", "Ben")])
    assert [labels.person(name) for name in ("set/a.JPG", "b", "b.ply")] == ["Ann", "Ben", None]
