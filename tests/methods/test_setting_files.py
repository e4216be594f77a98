from dataclasses import dataclass, is_dataclass, replace
from enum import StrEnum
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import facecore
from facecore import METHODS, BadFileError, FaceError
from facecore.methods.files import load_method, register_setting, write_setting
from faces import planted


class Norm(StrEnum):
    ONE = "one"
    TWO = "two"


@dataclass(frozen=True)
class Own:
    weight: float = 1
    title: str = ""
    bands: tuple[int, ...] = (1, 2)
    side: Literal["left", "right"] = "left"
    norm: Norm = Norm.ONE
    limit: float | None = None
    hook: object = print


@pytest.fixture(autouse=True)
def own(monkeypatch):
    monkeypatch.setitem(vars(METHODS), "_parts", METHODS._parts | {"own": Own()})


def test_every_run_comes_back_from_its_file(tmp_path):
    for name in METHODS.names():
        write_setting(tmp_path / "run.toml", name, METHODS[name])
        assert load_method(tmp_path / "run.toml") == METHODS[name]
        assert is_dataclass(METHODS[name])


def test_any_plain_value_comes_back(tmp_path):
    texts = st.lists(st.sampled_from('a"\\\n\té#=😀')).map("".join)

    @settings(max_examples=30)
    @given(st.floats(allow_nan=False), texts, st.lists(st.integers(-9, 9)), st.none() | st.floats(0, 1))
    def check(weight, title, bands, limit):
        method = Own(weight, title, tuple(bands), "right", Norm.TWO, limit)
        write_setting(tmp_path / "own.toml", "own", method)
        assert load_method(str(tmp_path / "own.toml")) == method

    check()
    with pytest.raises(FaceError, match="'hook' cannot be saved"):
        write_setting(tmp_path / "own.toml", "own", Own(hook=len))


def test_a_file_from_notepad_needs_only_what_differs(tmp_path):
    (tmp_path / "mine.txt").write_bytes(b'\xef\xbb\xbf# strict\r\nrun = "salient-4"\r\n\r\nborder_mm = 8\r\n')
    assert load_method(str(tmp_path / "mine.txt")) == replace(METHODS["salient-4"], border_mm=8.0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ratio = 0.7", "names no run"),
        ('run = "salient"', "no method named 'salient'"),
        ('run = "salient-3"\nrato = 0.7', "no setting 'rato': it has .*ratio"),
        ('run = "icp"\nratio = 0.7', "it has none"),
        ('run = "salient-3"\nratio = "0.7"', "'ratio' must be a number, not '0.7'"),
        ('run = "salient-3"\npoints = true', "'points' must be a whole number"),
        ('run = "radial-1"\nelastic = 1', "must be true or false"),
        ('run = "radial-1"\ncurves = 2', "must lie from 4 to 360"),
        ('run = "radial-1"\nshare = 0,5', "is not TOML.*line 2"),
        ('run = "own"\nside = "up"', 'one of "left", "right"'),
        ('run = "own"\nnorm = "three"', 'one of "one", "two"'),
        ('run = "own"\nbands = [1, "2"]', "a list, each a whole number"),
        ("#" * 200_000, "too large"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(BadFileError, match=f"bad.toml: .*{cause}"):
        load_method(tmp_path / "bad.toml")


def test_a_setting_replaces_no_other_file_and_no_run(tmp_path):
    (tmp_path / "notes.toml").write_text("title = 'mine'")
    with pytest.raises(BadFileError, match="would be overwritten"):
        write_setting(tmp_path / "notes.toml", "icp", METHODS["icp"])
    write_setting(tmp_path / "salient-3", "salient-3", replace(METHODS["salient-3"], ratio=0.5))
    assert METHODS[register_setting(tmp_path / "salient-3")].ratio == 0.5
    assert load_method("salient-3").ratio == 0.7


def test_rank_takes_a_file(tmp_path):
    method = replace(METHODS["radial-1"], curves=12)
    write_setting(tmp_path / "few.toml", "radial-1", method)
    by_file, by_value, plain = (
        facecore.rank({"a": planted(0).scan}, {"b": planted(1).scan}, each)[0].matches[0].distance
        for each in (tmp_path / "few.toml", method, "radial-1")
    )
    assert by_file == by_value != plain
