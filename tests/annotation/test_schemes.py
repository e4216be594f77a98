import pytest

from facecore.annotation.schemes import MAX_POINTS, Scheme, SchemePoint, load_scheme
from facecore.errors import BadFileError, FaceError
from facecore.landmarks import SCHEMES

TIP = SchemePoint("pronasale", "Tip of the nose", (0, 0, 0))


@pytest.fixture
def load(tmp_path):
    def load(name: str, content: str) -> Scheme:
        (tmp_path / name).write_bytes(content.encode())
        return load_scheme(str(tmp_path / name))

    return load


@pytest.mark.parametrize("spec", ["12", "26"])
def test_standard_schemes(spec):
    assert load_scheme(spec).names == SCHEMES[spec]
    assert load_scheme(spec).points[5] == TIP


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ears.txt", "\ufeffpronasale\r\n\r\n ear, left \r\n"),
        ("ears.txt", "Name\tDescription\npronasale\near, left\t\n"),
        ("ears.csv", 'pronasale\n"ear, left"\n'),
        ("ears.csv", "Our points;\nLabel;Notes\npronasale;\near, left;\n"),
    ],
)
def test_lists_of_names(load, name, content):
    assert load(name, content) == Scheme("ears", (TIP, SchemePoint("ear, left")))


def test_the_file_s_own_description_and_place_win(load):
    scheme = load("a.csv", "name;description;x;y;z\npronasale;Apex\nsellion;;0;40,5;-20\near;Lobe;70;0;-90\n")
    assert scheme.points == (
        SchemePoint("pronasale", "Apex", (0, 0, 0)),
        SchemePoint("sellion", "Deepest point of the nasal root", (0, 40.5, -20)),
        SchemePoint("ear", "Lobe", (70, 0, -90)),
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "\n", "is empty"),
        ("a.csv", "name\n", "no names"),
        ("a.txt", "a\nb\na\n", "'a' 2 times"),
        ("a.csv", "point,description\na,b\n", "no column 'name'"),
        ("a.csv", "name,description\n,b\n", "line 2: the point has no name"),
        ("a.csv", "name,x,y\na,1,2\n", "line 2: there is no z"),
        pytest.param("a.txt", "\n".join(map(str, range(MAX_POINTS + 1))), "more than 1,000", id="long"),
    ],
)
def test_bad_schemes(load, name, content, cause):
    with pytest.raises(BadFileError, match=cause):
        load(name, content)


def test_storing_a_scheme():
    scheme = Scheme("耳", (TIP, SchemePoint('"ear"')))
    assert Scheme.from_json(scheme.to_json()) == scheme
    with pytest.raises(FaceError, match="damaged"):
        Scheme.from_json("{}")
