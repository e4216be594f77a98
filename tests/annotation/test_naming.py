import pytest

from facecore.annotation.naming import read_mapping, renamed, suggest_mapping
from facecore.errors import BadFileError, FaceError
from facecore.io import Specimen
from facecore.landmarks import SCHEMES, Point

HERE = Point((1, 2, 3))
TWELVE = SCHEMES["12"]


def suggest(given, names=TWELVE):
    suggestion = suggest_mapping(Specimen.of((name, HERE) for name in given), names)
    return list(suggestion.values()), suggestion.certain


def test_known_names_are_certain_in_any_case_and_with_any_separator():
    assert suggest(["Alare R", "PRONASALE", "labiale-superius"]) == (
        ["alare_r", "pronasale", "labiale_superius"],
        True,
    )


def test_a_missing_point_needs_no_known_name():
    suggestion = suggest_mapping(Specimen("", {"sellion": HERE, "ear": Point(None)}), TWELVE)
    assert (dict(suggestion), suggestion.certain) == ({"sellion": "sellion", "ear": None}, True)


@pytest.mark.parametrize(
    ("given", "suggested"),
    [
        ("prn", "pronasale"),
        ("Tip of the nose", "pronasale"),
        ("ex_r", "exocanthion_r"),
        ("chL", "cheilion_l"),
        ("Inner left eye corner", "endocanthion_l"),
        ("gn", "gnathion"),
        ("ex", None),
        ("tragion", None),
    ],
)
def test_synonyms_are_only_offered(given, suggested):
    assert suggest([given]) == ([suggested], False)


def test_a_users_own_names():
    assert suggest(["Go", "go", "Ear Lobe"], ["go", "Go", "ear_lobe"]) == (["Go", "go", "ear_lobe"], True)
    assert suggest(["GO", "1.1", "prn"], ["go", "Go", "11", "nose tip"]) == ([None, None, "nose tip"], False)


def test_no_name_is_suggested_twice():
    assert suggest(["prn", "pronasale", "pronasale"]) == ([None, "pronasale", None], False)
    assert suggest(["prn", "nose tip"]) == ([None, None], False)


@pytest.mark.parametrize("pattern", ["", "{}", "F-{}", "F_1-{}", "S00{}"])
def test_order_is_offered_for_mere_numbers_of_the_right_count(pattern):
    assert suggest(map(pattern.format, range(12))) == (list(TWELVE), False)
    assert suggest(map(pattern.format, range(11))) == ([None] * 11, False)


def test_order_is_not_offered_for_other_names():
    assert suggest(["ear 1", "lip 1"], ["a", "b"]) == ([None, None], False)


def test_unnamed_points_are_never_certain():
    assert suggest(["", ""], ["1", "2"]) == (["1", "2"], False)


def test_renaming_swaps_keeps_and_leaves_out():
    a, b, c, d = (Point((n, 0, 0)) for n in range(4))
    result = renamed({"a": a, "b": b, "c": c, "d": d}, {"a": "b", "b": "a", "d": None, "e": "c"})
    assert list(result.items()) == [("b", a), ("a", b), ("c", c)]


def test_two_points_cannot_share_a_name():
    with pytest.raises(FaceError, match="'a' and 'b' would both be named 'b'"):
        renamed({"a": HERE, "b": HERE}, {"a": "b"})


def test_a_mapping_file(tmp_path):
    (tmp_path / "map.csv").write_text("Our names\nFrom;To\nprn;pronasale\near;\n")
    assert read_mapping(tmp_path / "map.csv") == {"prn": "pronasale", "ear": ""}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("from,to\n", "no names"),
        ("a,b\n", "header"),
        ("from,to\na,b\na,c\n", "line 3.*both"),
        ("from,to\n,b", "line 2"),
    ],
)
def test_bad_mapping_files(tmp_path, content, cause):
    (tmp_path / "map.csv").write_text(content)
    with pytest.raises(BadFileError, match=cause):
        read_mapping(tmp_path / "map.csv")
