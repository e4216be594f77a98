import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facecore.errors import BadFileError
from facecore.io import LANDMARK_FORMATS, Specimen, read_landmarks, write_landmarks
from facecore.landmarks import Point, Source

PROPOSAL = Point((0.5, 1, 131), Source.PROPOSED, "model", "2027-01-02T09:00:00Z", 1.5, seen=False)
FACE = Specimen("a.ply", {"nose tip": PROPOSAL, "ear": Point(None)})

awkward = st.sampled_from(["=1+1", "'=1", 'a "b", c', "<&>", "#1", "50%20", "鼻 尖", "a;b\tc", "NA", "LM3=1"])
names = awkward | st.text(st.characters(exclude_categories=["C", "Zl", "Zp"]), min_size=1).map(
    str.strip
).filter(bool)
places = st.tuples(*[st.floats(-1e6, 1e6)] * 3)
points = st.builds(
    Point,
    st.none() | places,
    st.sampled_from(Source),
    st.just("") | names,
    st.sampled_from(["", "2027-01-02T09:00:00+00:00"]),
    st.none() | st.floats(0, 100),
    st.booleans(),
)
sets = st.dictionaries(names, points, min_size=1, max_size=4).filter(
    lambda s: any(p.position for p in s.values())
)


@pytest.mark.parametrize("key", LANDMARK_FORMATS)
@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(landmarks=sets)
def test_round_trip(tmp_path_factory, key, landmarks):
    path = tmp_path_factory.getbasetemp() / f"round-trip.{key}"
    write_landmarks(path, [Specimen("", landmarks)])
    expected = [(name, point) for name, point in landmarks.items() if point.position or key != "fcsv"]
    if not LANDMARK_FORMATS[key].marks_proposals:
        expected = [(name, Point(point.position)) for name, point in expected]
    if key == "tps":
        expected = [(str(number), point) for number, (_, point) in enumerate(expected, 1)]
    assert list(read_landmarks(path)[0].landmarks.items()) == expected


@pytest.mark.parametrize(
    ("key", "lines"),
    [
        (
            "csv",
            [
                "name,x,y,z,source,author,time,uncertainty_mm,seen,file",
                "nose tip,0.5,1.0,131.0,proposed,model,2027-01-02T09:00:00Z,1.5,no,a.ply",
                "ear,,,,imported,,,,yes,a.ply",
            ],
        ),
        (
            "fcsv",
            [
                "# Markups fiducial file version = 4.11",
                "# CoordinateSystem = LPS",
                "# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID",
                "1,0.5,1.0,131.0,0,0,0,1,1,1,0,nose tip,"
                "proposed; unseen; uncertainty 1.5 mm; at 2027-01-02T09:00:00Z; by model,",
            ],
        ),
        ("pts", ["Version 1.0", "2", "nose%20tip 0.5 1.0 131.0", "ear 9999 9999 9999"]),
        ("tps", ["LM3=2", "0.5 1.0 131.0", "NA NA NA", "ID=a.ply"]),
    ],
)
def test_known_text(tmp_path, key, lines):
    write_landmarks(tmp_path / f"a.{key}", [FACE])
    assert (tmp_path / f"a.{key}").read_text().splitlines() == lines


def test_markups_say_missing_as_slicer_does(tmp_path):
    write_landmarks(tmp_path / "a.mrk.json", [FACE])
    (markup,) = json.loads((tmp_path / "a.mrk.json").read_text())["markups"]
    assert (markup["type"], markup["coordinateSystem"]) == ("Fiducial", "LPS")
    states = [(control["position"], control["positionStatus"]) for control in markup["controlPoints"]]
    assert states == [([0.5, 1, 131], "defined"), ("", "missing")]


@pytest.mark.parametrize("key", ["mrk.json", "fcsv"])
def test_the_system_is_a_label_on_unchanged_numbers(tmp_path, key):
    specimen = Specimen("", {"a": Point((1, 2, 3), locked=True)}, space="RAS")
    write_landmarks(tmp_path / f"a.{key}", [specimen])
    assert read_landmarks(tmp_path / f"a.{key}") == [specimen]


@pytest.mark.parametrize(
    ("own", "wanted", "x"),
    [
        ("RAS", "LPS", -1),
        ("RAS", None, -1),
        ("LPS", "RAS", -1),
        ("RAS", "RAS", 1),
        ("LPS", None, 1),
        (None, "RAS", 1),
    ],
)
def test_changing_the_system_is_a_half_turn(own, wanted, x):
    turned = Specimen("", {"a": Point((1, 2, 3)), "b": Point(None)}, space=own).in_space(wanted)
    assert turned == Specimen("", {"a": Point((x, 2 * x, 3)), "b": Point(None)}, space=wanted or "LPS")


@pytest.mark.parametrize("key", LANDMARK_FORMATS)
def test_numpy_numbers_are_written_as_numbers(tmp_path, key):
    point = Point(tuple(np.float32([0.5, 1, 2])), uncertainty_mm=np.float64(1.5))
    write_landmarks(tmp_path / f"a.{key}", [Specimen("", {"1": point})])
    assert read_landmarks(tmp_path / f"a.{key}")[0].landmarks["1"].position == (0.5, 1, 2)


def test_a_study_in_one_table(tmp_path):
    study = [FACE, Specimen("=b, c.ply", {"ear": Point((1, 2, 3), Source.ACCEPTED)})]
    write_landmarks(tmp_path / "a.csv", study)
    assert read_landmarks(tmp_path / "a.csv") == study


def test_tps_gives_every_specimen_the_same_rows(tmp_path):
    write_landmarks(tmp_path / "a.tps", [FACE, Specimen("b", {"ear": Point((1, 2, 3))})])
    _, second = read_landmarks(tmp_path / "a.tps")
    assert second == Specimen("b", {"1": Point(None), "2": Point((1, 2, 3))}, named=False)


@pytest.mark.parametrize(
    ("name", "specimens", "cause"),
    [
        ("a.pp", [FACE, FACE], "holds one scan"),
        ("a.csv", [FACE, FACE], "a name of its own"),
        ("a.csv", [], "no landmarks"),
        ("a.pts", [Specimen("", {"a": Point((0, math.inf, 0))})], "not finite"),
        ("a.pp", [Specimen("", {"a\x01": Point(None)})], "control character"),
        ("a.txt", [FACE], "unknown extension"),
    ],
)
def test_a_refusal_leaves_the_old_file(save, name, specimens, cause):
    path = save(name, "old")
    with pytest.raises(BadFileError, match=cause):
        write_landmarks(path, specimens)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
