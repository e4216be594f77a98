import json

import pytest

from facecore.errors import BadFileError
from facecore.io import LANDMARK_FORMATS, landmark_format, read_landmarks, scan_space
from facecore.io.landmarks import specimen, text
from facecore.landmarks import Point, Source

TIP = (0.5, 1.0, 131.0)
FCSV = "# Markups fiducial file version = 4.11\n# CoordinateSystem = {}\n"
ROW = "1,0.5,1,131,0,0,0,1,1,1,0,tip,,"


def markups(*controls, **more):
    return json.dumps({"markups": [{"type": "Fiducial", "controlPoints": controls, **more}]})


def places(specimen):
    return [(name, point.position) for name, point in specimen.landmarks.items()]


GROUP = {
    "landmarks": {"points": [TIP, [None] * 3]},
    "labels": [
        {"label": "nose", "mask": [0, 1]},
        {"label": "tip", "mask": [0]},
        {"label": "ear", "mask": [1]},
    ],
}
OLD_GROUPS = [
    {"label": "tip", "landmarks": [{"point": TIP}]},
    {"label": "ear", "landmarks": [{"point": None}]},
]
TIP_AND_MISSING_EAR = {
    "a.csv": "name,x,y,z\ntip,0.5,1,131\near,,,\n",
    "german.csv": "Study 7;;;\n;;;\nLabel;X (mm);Y (mm);Z (mm)\ntip;0,5;1;131\n;;;\near;NA;NA;NA\n",
    "tabs.CSV": "z\ty\tx\tname\tlabel\n131\t1\t0.5\ttip\tother\n\t\t\tear\n",
    "headless.csv": "\ntip;0,5;1;131\near;;;\n",
    "a.pp": '<!DOCTYPE PickedPoints>\n<PickedPoints><point name="tip" z="131" y="1" x="0.5"/>'
    '<point x="1" y="2" z="3" active="0" name="ear"/></PickedPoints>',
    "a.mrk.json": markups(
        {"label": "tip", "position": TIP},
        {"label": "ear", "position": [1, 2, 3], "positionStatus": "preview"},
    ),
    "nulls.MRK.JSON": markups({"label": "tip", "position": TIP}, {"label": "ear", "position": [None] * 3}),
    "a.fcsv": FCSV.format("LPS") + ROW + ",2,0\n2,1,2,3,0,0,0,1,1,1,0,ear,,,3,0\n",
    "1.ljson": json.dumps({"version": 1, "groups": OLD_GROUPS}),
    "2.ljson": json.dumps({"version": 2, **GROUP}),
    "3.ljson": json.dumps({"version": 3, "groups": {"face": GROUP}}),
    "a.pts": "Version 1.0\n2\ntip\t0.5  1 1.31e+002\n\near 9999 9999 9999\n",
}


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("name", TIP_AND_MISSING_EAR)
def test_a_point_and_a_missing_one(save, name, windows):
    content = TIP_AND_MISSING_EAR[name]
    (read,) = read_landmarks(save(name, "\ufeff" + content.replace("\n", "\r\n") if windows else content))
    assert list(read.landmarks.items()) == [("tip", Point(TIP)), ("ear", Point(None))]
    assert read.named


@pytest.mark.parametrize("content", ["0.5,1,131\n1,2,3\n", "x,y,z\n0.5,1,131\n1,2,3\n", "0,5;1;131\n1;2;3"])
def test_unnamed_points_are_numbered(save, content):
    (read,) = read_landmarks(save("a.csv", content))
    assert places(read) == [("1", TIP), ("2", (1, 2, 3))]
    assert not read.named


def test_repeated_names_are_kept_apart(save):
    (read,) = read_landmarks(save("a.csv", "name,x,y,z\na,1,0,0\na,2,0,0\na (2),3,0,0\n,4,0,0\n4,5,0,0\n"))
    assert list(read.landmarks) == ["a", "a (3)", "a (2)", "4 (2)", "4"]


def test_tps_scales_each_specimen_and_passes_over_curves(save):
    first, second = read_landmarks(
        save(
            "a.tps",
            "lm3=2\n-1 -1 -1\nNA NA NA\nCURVES=1\nPOINTS=1\n7 7 7\nCOMMENT=not ID=this\nid=one\nSCALE=0,5\n"
            "LM3=1\n0.5 1 131\nIMAGE=two.ply\nSCALE=\n",
        )
    )
    assert (first.name, first.named, places(first)) == ("one", False, [("1", (-0.5,) * 3), ("2", None)])
    assert (second.name, places(second)) == ("two.ply", [("1", TIP)])


def test_flat_tps_is_read_on_request(save):
    (read,) = read_landmarks(save("a.tps", "LM=2\n3 4\n-1 -1\n"), allow_flat=True)
    assert read.flat
    assert places(read) == [("1", (3, 4, 0)), ("2", None)]


@pytest.mark.parametrize(("said", "space"), [("0", "RAS"), ("1", "LPS"), ("RAS", "RAS"), ("lps,,,", "LPS")])
def test_fcsv_systems(save, said, space):
    (read,) = read_landmarks(save("a.fcsv", FCSV.format(said) + ROW))
    assert (read.space, places(read)) == (space, [("tip", TIP)])


def test_slicer_3_rows_start_with_the_label(save):
    (read,) = read_landmarks(save("a.fcsv", "# numPoints = 1\ntip,0.5,1,131,1,1\n"))
    assert (read.space, places(read)) == (None, [("tip", TIP)])


def test_point_lists_are_joined_in_the_first_one_s_system(save):
    lists = [
        {"type": kind, "coordinateSystem": system, "controlPoints": [{"label": "a", "position": [1, 2, 3]}]}
        for kind, system in [("Line", "LPS"), ("Fiducial", "RAS"), ("Fiducial", "LPS")]
    ]
    (read,) = read_landmarks(save("a.mrk.json", json.dumps({"markups": lists})))
    assert (read.space, places(read)) == ("RAS", [("a", (1, 2, 3)), ("a (2)", (-1, -2, 3))])


@pytest.mark.parametrize(
    ("description", "source"),
    [
        ("proposed; check this", Source.PROPOSED),
        ("placed too high", Source.IMPORTED),
        ("tip", Source.IMPORTED),
    ],
)
def test_descriptions_edited_in_slicer(save, description, source):
    (read,) = read_landmarks(save("a.mrk.json", markups({"position": TIP, "description": description})))
    assert read.landmarks["1"].source is source


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        *((f"empty.{key}", "", "is empty") for key in LANDMARK_FORMATS),
        *((f"wide.{key}", "name".encode("utf-16"), "UTF-8") for key in LANDMARK_FORMATS),
        ("a.json", "{}", "unknown extension"),
        ("a.csv", "name,x,y,z\n", "no landmarks"),
        ("a.csv", "name,x,y\na,1,2\n", "no column 'z'"),
        ("a.csv", "5.5,1,2,3\n", "needs a header"),
        ("a.csv", "name,x,y,z\na,1,2\n", "line 2: there is no z"),
        ("a.csv", "name,x,y,z\na,1,2,inf\n", "not a finite number"),
        ("a.csv", 'name,x,y,z\na,1,2,"1,234"\n', "ambiguous"),
        ("a.csv", "name,x,y,z,name\na,1,2,3,b\n", "two columns named 'name'"),
        ("a.csv", "file,name,x,y,z\nf,a,1,2,3\n,b,1,2,3\n", "empty 'file'"),
        ("a.pp", "<PickedPoints><point x=", "cut off"),
        ("a.pp", '<!DOCTYPE a [<!ENTITY b "c">]><PickedPoints/>', "entities"),
        ("a.pp", "<html/>", "not a MeshLab file"),
        (
            "a.pp",
            '<PickedPoints><point x="nan" y="1" z="1"/></PickedPoints>',
            "point 1: 'nan' is not a finite",
        ),
        ("a.mrk.json", '{"markups": [', "cut off"),
        pytest.param("a.mrk.json", "[" * 100_000, "nested too deeply", id="deep"),
        ("a.mrk.json", "[]", "other than an object"),
        ("a.mrk.json", '{"markups": [{"type": "Curve"}]}', "no point list"),
        ("a.mrk.json", markups({"position": [1, 2, float("nan")]}), "not a finite"),
        ("a.mrk.json", markups({"position": [1, 2, None]}), "not a number"),
        ("a.mrk.json", markups({"position": TIP, "positionStatus": "set"}), "the status 'set'"),
        ("a.mrk.json", markups(coordinateSystem="IJK"), "not LPS or RAS"),
        ("a.fcsv", FCSV.format("2") + ROW, "not LPS or RAS"),
        ("a.fcsv", FCSV.format("LPS") + "1,0.5,1,131,0,0", "line 3 is cut off"),
        ("a.ljson", '{"version": 4}', "version 4"),
        ("a.ljson", '{"version": 2, "landmarks": {"points": [[1, 2]]}}', "2D"),
        (
            "a.ljson",
            json.dumps({**GROUP, "version": 2, "labels": [{"label": "a", "mask": [-1]}]}),
            "not exist",
        ),
        ("a.pts", "version: 1\nn_points: 1\n{\n1 2\n}\n", "2D"),
        ("a.pts", "1\n1 2 3\n", "point cloud"),
        ("a.pts", "Version 1.0\n2\nS0 1 2 3\n", "cut off"),
        ("a.pts", "Version 1.0\n1\nS0 1 2", "line 3: a point needs 3"),
        ("a.tps", "LM=1\n1 2\n", "2D"),
        ("a.tps", "LM=1\n1 2 3\n", "'LM3='"),
        ("a.tps", "LM3=2\n1 2 3\nID=a\n", "cut off"),
        ("a.tps", "LM3=1\n1 2 3\nSCALE=0\n", "more than 0"),
        ("a.tps", "1 2 3\n", "not a TPS file"),
    ],
)
def test_refusals_name_the_cause(save, name, content, cause):
    path = save(name, content)
    with pytest.raises(BadFileError) as caught:
        read_landmarks(path)
    assert caught.value.path == path
    assert cause in caught.value.cause


@pytest.mark.parametrize("name", TIP_AND_MISSING_EAR)
def test_a_file_cut_anywhere_is_read_or_refused_in_plain_words(save, name):
    content = TIP_AND_MISSING_EAR[name]
    for length in range(len(content)):
        try:
            assert read_landmarks(save(name, content[:length]))
        except BadFileError as error:
            assert "Error" not in error.cause


@pytest.mark.parametrize(("module", "limit"), [(text, "MAX_BYTES"), (specimen, "MAX_POINTS")])
def test_limits(save, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(BadFileError, match="the limit"):
        read_landmarks(save("a.csv", TIP_AND_MISSING_EAR["a.csv"]))


def test_formats_go_by_the_whole_extension():
    assert landmark_format("a.b.MRK.Json") is LANDMARK_FORMATS["mrk.json"]
    assert landmark_format("a.fcsv") is LANDMARK_FORMATS["fcsv"]
    assert landmark_format("a.json") is None


@pytest.mark.parametrize(
    ("name", "content", "space"),
    [
        ("a.ply", "ply\r\nformat ascii 1.0\r\ncomment SPACE=RAS\r\nend_header\r\n", "RAS"),
        ("a.ply", "ply\ncomment space=ras\nend_header\ncomment SPACE=RAS", None),
        ("a.STL", b"3D Slicer output. SPACE=LPS".ljust(84, b"\0"), "LPS"),
        ("a.stl", b"\0" * 84 + b"SPACE=LPS", None),
        ("a.stl", "solid SPACE=RAS\nendsolid\n", "RAS"),
        ("a.obj", "# 3D Slicer output. SPACE=RAS\nv 0 0 0\n", "RAS"),
        ("a.obj", "v 0 0 0\n# SPACE=RAS\n", None),
        ("a.off", "# SPACE=RAS\n", None),
    ],
)
def test_the_tag_of_a_scan(save, name, content, space):
    assert scan_space(save(name, content)) == space
