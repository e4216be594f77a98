import numpy as np
import pytest

from facecore import BadFileError
from facecore.io import write_table
from facecore.project.entry import Entry
from facecore.project.poses import MATRIX, starts_for


def given(folder, rows, names):
    """By scan, the row that gave its start."""
    write_table(
        folder / "poses.csv",
        ("file", *MATRIX),
        ((row, *np.column_stack([np.eye(3), [number] * 3]).ravel()) for number, row in enumerate(rows)),
    )
    starts = starts_for([Entry(name, folder / name) for name in names], folder / "poses.csv")
    return {entry.name: rows[int(start[0, 3])] for entry, start in starts.items()}


def test_a_row_goes_to_one_scan(tmp_path):
    assert given(tmp_path, ["a.ply", "b"], ["a.ply", "x/a.ply", "x/b.ply"]) == {
        "a.ply": "a.ply",
        "x/b.ply": "b",
    }
    assert given(tmp_path, ["a.ply", "x/a.ply"], ["a.ply", "x/a.ply"]) == {
        "a.ply": "a.ply",
        "x/a.ply": "x/a.ply",
    }


def test_a_name_that_fits_two_is_refused(tmp_path):
    with pytest.raises(BadFileError, match=r"a\.ply could be x/a\.ply or y/a\.ply"):
        given(tmp_path, ["a.ply"], ["x/a.ply", "y/a.ply"])
    with pytest.raises(BadFileError, match=r"could both be the row of x/a\.ply"):
        given(tmp_path, ["a", "a.ply"], ["x/a.ply"])
