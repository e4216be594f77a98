import shutil

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from clips import filmed, write_video
from facecore.io import write_scan
from facecore.io.clips import open_clip
from facecore.project.cache import Cache
from facecore.project.entry import Entry
from facecore.project.marks import Mark, Marks, marks_on, with_marks
from facecore.project.materials import Kind, find_materials, forget, records_of, regrouped, sort_paths
from facecore.project.project import Project
from facecore.scan import Scan


def noise(path, seed=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.random.default_rng(seed).integers(0, 255, (16, 16, 3), np.uint8)).save(path)
    return path


def steady(folder, count=9):
    for number in range(count):
        noise(folder / f"f{number}.png")
    return folder


@pytest.fixture
def store(tmp_path):
    return Project(tmp_path / "project").store


def test_a_folder_is_sorted_into_photographs_clips_and_views(tmp_path):
    study = tmp_path / "study"
    for number in range(9):
        noise(study / "series" / f"IMG_{number}.jpg", number)  # numbered like frames, but all different
    steady(study / "frames")
    for number in 1, 5, 6:
        noise(study / "jerky" / f"Frame{number}.png", number)
    write_video(study / "talk.mp4", [np.zeros((32, 32, 3), np.uint8)] * 3)
    noise(study / "anna" / "images" / "a.png")
    (model := study / "anna" / "sparse" / "0").mkdir(parents=True)
    (model / "cameras.txt").write_text("1 SIMPLE_PINHOLE 16 16 20 8 8\n")
    (model / "images.txt").write_text("1 1 0 0 0 0 0 0 1 a.png\n\n")
    (tmp_path / "empty").mkdir()
    found, problems = find_materials([study, study / "talk.mp4", tmp_path / "empty", tmp_path / "gone.jpg"])
    assert [(each.kind, each.name) for each in found] == [
        (Kind.VIEWS, "anna"),
        (Kind.CLIP, "study/frames"),
        (Kind.CLIP, "study/jerky"),
        (Kind.CLIP, "study/talk.mp4"),
        *((Kind.PHOTOGRAPH, f"study/series/IMG_{number}.jpg") for number in range(9)),
    ]
    assert [problem.path.name for problem in problems] == ["empty", "gone.jpg"]
    assert regrouped(regrouped(found[1])[0]) == [found[1]]
    assert found[3].cover().shape == (32, 32, 3)


def test_a_scans_texture_is_no_photograph(tmp_path):
    scan, texture, photo = (
        tmp_path / "a" / "s.ply",
        noise(tmp_path / "a" / "s.png"),
        noise(tmp_path / "b/p.png"),
    )
    write_scan(scan, Scan(np.eye(3)))
    assert sort_paths([scan, texture, photo]) == ([scan], [photo])
    assert sort_paths([scan.parent, photo.parent]) == ([scan.parent], [photo.parent])


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(min_size=1), st.tuples(*[st.floats(0, 5000)] * 2), st.integers(0, 999))
def test_any_mark_on_a_video_comes_back_and_can_be_undone(tmp_path, store, name, at, frame):
    (video := tmp_path / "talk.mp4").write_bytes(b"frames")
    Marks(store, [video], video=True).write(store, "A", "Place", frame, {name: Mark(at)})
    assert Marks(store, [video], video=True).by_frame == {frame: {name: Mark(at)}}
    store.undo("A")
    assert Marks(store, [video], video=True).by_frame == {}


def test_marks_follow_a_moved_picture_and_are_set_aside_when_it_changes(tmp_path, store):
    photo = noise(tmp_path / "a.png")
    Marks(store, [photo]).write(store, "", "Place", 0, {"sellion": Mark((3, 4)), "pogonion": Mark(None)})
    moved, beside = shutil.copy(photo, tmp_path / "b.png"), {"pogonion": (1, 1), "pronasale": (2, 2)}
    points = Marks(store, [moved]).over(beside)
    assert {name: at.tolist() for name, at in points.items()} == {"pronasale": [2, 2], "sellion": [3, 4]}
    changed = Marks(store, [noise(photo, 1)])
    assert changed.by_frame[0]["sellion"].outdated
    assert changed.over({}) == {}


def test_marks_correct_a_clips_given_points(tmp_path, store):
    clip = open_clip(filmed().write(tmp_path / "clip"))
    marks_on(clip, store).write(store, "", "Move", 3, {"ibug_02": Mark((7, 8))})
    corrected = with_marks(clip, marks_on(clip, store))
    assert np.argwhere((corrected.tracks() != clip.tracks()) & np.isfinite(clip.tracks())).tolist() == [
        [3, 1, 0],
        [3, 1, 1],
    ]


def test_commands_with_a_project_use_the_clicks(tmp_path):
    project, photo = Project(tmp_path / "project"), noise(tmp_path / "a.png")
    photo.with_suffix(".csv").write_text("name,x,y\nsellion,1,1\npogonion,2,2\n")
    Marks(project.store, [photo]).write(project.store, "", "Move", 0, {"sellion": Mark((3, 4))})
    (entry,) = project.corrected([Entry("a.png", photo)])
    assert {name: at.tolist() for name, at in entry.points.items()} == {"sellion": [3, 4], "pogonion": [2, 2]}


def test_forgetting_leaves_no_trace_of_a_picture_even_after_it_was_moved(tmp_path, store):
    gone, kept, cache = noise(tmp_path / "secret.png"), noise(tmp_path / "kept.png", 1), Cache()
    for photo, name in (gone, "telltale"), (kept, "sellion"):
        (marks := Marks(store, [photo])).write(store, "", "Place", 0, {name: Mark((1, 2))})
        cache.get(marks.record(0).content, "description", lambda: {"a": np.zeros(1)})
    forget(store, records_of(store, find_materials([gone.rename(tmp_path / "moved.png")])[0]), cache)
    assert b"telltale" not in store.path.read_bytes()
    assert b"secret" not in store.path.read_bytes()
    assert list(Marks(store, [kept]).over({})) == ["sellion"]
    assert cache.usage()[0] == 1
