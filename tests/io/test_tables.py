import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from facecore.errors import BadFileError
from facecore.io import read_table, write_table

COLUMNS = ["file", "distance"]


def read(path):
    return [(row["file"], row.number("distance")) for row in read_table(path, COLUMNS)]


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    rows = [
        ["=1+1.ply", -1.5],
        ["-é, b", np.float32("nan")],
        ["'a", None],
        ["@b", np.float64(0.1)],
        ["", 10**20],
    ]
    write_table(tmp_path / "a.csv", COLUMNS, iter(rows))
    assert (tmp_path / "a.csv").read_text("utf-8").splitlines() == [
        "file,distance",
        "'=1+1.ply,-1.5",
        '"\'-é, b",',
        "'a,",
        "'@b,0.1",
        f",{10**20}",
    ]


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rows=st.lists(
        st.tuples(
            st.text("'=+-@,;\"\r\n\t é1").map(str.strip).filter(bool), st.none() | st.floats(allow_nan=False)
        )
    )
)
def test_a_written_table_comes_back_exactly(tmp_path, rows):
    write_table(tmp_path / "a.csv", COLUMNS, rows)
    assert read(tmp_path / "a.csv") == rows


def test_an_interrupted_write_leaves_the_old_table(tmp_path, save):
    path = save("a.csv", "old")
    with pytest.raises(ZeroDivisionError):
        write_table(path, COLUMNS, (["a", 1 / n] for n in (1, 0)))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "text",
    [
        "file,distance\nZoë.ply,1.25\nb.ply",
        "\ufeffResults, May;;\r\n;;\r\nDistance;note;FILE\r\n1,250;x, y;Zoë.ply\r\n;;\r\n;;b.ply\r\n",
        " file \tdistance\n\n Zoë.ply \t1,25\t\t\nb.ply\t \n",
        'sep=,\r"file", "distance"\r"Zoë.ply", "1,25"\rb.ply,NaN\r',
    ],
)
def test_tables_as_people_save_them(save, text):
    assert read(save("a.csv", text)) == [("Zoë.ply", 1.25), ("b.ply", None)]


def test_rows_know_the_line_on_which_they_begin(save):
    path = save("a.csv", 'title\nfile,distance\n\n"two\nlines",1\nb,2\n')
    assert [row.line for row in read_table(path, COLUMNS)] == [4, 6]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("file,score\na,1\n", "has no column 'distance'"),
        ("file,distance,File\n", "two columns named 'file'"),
        ("file,distance\na,far\n", "line 2: the distance 'far' is not a number"),
        ('file,distance\na,"1,234"\n', "line 2: the distance '1,234' is ambiguous"),
        ("file,distance\na,1,5\n", "line 2: 3 cells under 2 columns"),
        ('file,distance\n"a,1\nb,2\n', "line 2: unexpected end of data"),
        ("file,distance\nZoë,1\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_faults_are_named(save, content, cause):
    with pytest.raises(BadFileError, match=cause):
        read(save("a.csv", content))


def test_a_missing_table_is_named(tmp_path):
    with pytest.raises(BadFileError, match="does not exist"):
        read(tmp_path / "a.csv")
