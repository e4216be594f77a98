import csv

import numpy as np
import pytest

from clips import filmed, shape_error, write_video
from facecore.io.clips import open_clip
from facecore.io.photos import write_picture_points
from facecore.landmarks import Source
from facecore.project.marks import as_marks, marks_on
from facecore.project.project import Project
from faceviewer.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Gives the exit status and the complaints, in a folder that holds the frames `in/a.1`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "300")
    filmed().write(tmp_path / "in" / "a.1", every=2)

    def command(line):
        with pytest.raises(SystemExit) as stop:
            main(["reconstruct", *line.split()])
        return stop.value.code, capsys.readouterr().err

    return command


def statuses(path):
    return [row["status"] for row in csv.DictReader(path.read_text().splitlines())]


def video_in(folder):
    for index, points in filmed().given(2).items():
        write_picture_points(folder / "talk" / f"{index + 1:03d}.pts", points)
    return write_video(folder / "talk.mp4", filmed().frames)


def test_tracked_points_go_on_into_motion(run, tmp_path):
    assert run("aam in --out in/tracked") == (0, "")
    assert np.abs(open_clip(tmp_path / "in/tracked/a.1").tracks() - filmed().tracks).mean() < 0.3
    assert run("motion in/tracked --out out") == (0, "")
    assert shape_error(np.load(tmp_path / "out/a.1.npy"), filmed().shapes) < 1.3


def test_a_video_gives_shapes_and_a_table_of_poses(run, tmp_path):
    video_in(tmp_path)
    assert run("aam-3d talk.mp4 --out out") == (0, "")
    assert shape_error(np.load(tmp_path / "out/talk.npy"), filmed().shapes) < 0.8
    table = np.genfromtxt(tmp_path / "out/talk-frames.csv", delimiter=",", names=True)
    assert np.abs(table["yaw"] - filmed().angles[:, 0]).max() < 3


def test_frames_without_points_are_named_and_left_empty(run, tmp_path):
    status, said = run("motion in --out in/out")
    assert status == 0 and "in 9 of 19 frames" in said and "f1, f3" in said
    assert np.isnan(np.load(tmp_path / "in/out/a.1.npy")).all(axis=(1, 2)).tolist() == [0, 1] * 9 + [0]


def test_a_damaged_frame_is_named_and_the_rest_is_written(run, tmp_path):
    (tmp_path / "in/a.1/f1.png").write_bytes(b"not a picture")
    status, said = run("aam in/a.1 --out out")
    assert status == 1 and "f1.png: is not a JPEG" in said
    assert statuses(tmp_path / "out/a.1-frames.csv")[:4] == ["given", "lost", "given", "tracked"]
    assert set(range(19)) - set(open_clip(tmp_path / "out/a.1").given) == {1}


def test_a_missing_picture_is_named(run, tmp_path):
    (tmp_path / "in/a.1/f4.png").unlink()
    status, said = run("aam in --out out")
    assert status == 1 and "f4.pts: its picture is missing" in said


def test_bad_clips_are_named_and_the_good_one_is_written(run, tmp_path):
    filmed(yaw=0, drawn=False).write(tmp_path / "in/still")
    filmed(drawn=False).write(tmp_path / "other/a.1")
    write_video(tmp_path / "in/bare.mp4", filmed().frames)
    (tmp_path / "empty").mkdir()
    status, said = run("motion in other empty absent.mp4 --out out")
    causes = "still: the head turns too little", "bare.mp4: no frame has points", "would replace that of"
    assert all(cause in said for cause in (*causes, "empty: holds no video", "absent.mp4: does not exist"))
    assert status == 1 and [file.name for file in (tmp_path / "out").glob("*.npy")] == ["a.1.npy"]


@pytest.mark.parametrize("line", ["in/a.1 --out in", "talk.mp4 --out .", "copy/talk.mp4 --out ."])
def test_tracked_points_never_go_among_given_ones(run, tmp_path, line):
    video_in(tmp_path), video_in(tmp_path / "copy")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.pts")}
    status, said = run(f"aam {line}")
    assert status == 1 and "given points lie" in said
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.pts")} == before


def test_the_real_clip_opens(real):
    clip = open_clip(real / "head-turn" / "head-turn.gif")
    assert len(clip.frames) == 23 and clip.frames[22].shape == (270, 480, 3)


def test_a_frame_that_was_marked_in_a_project_counts_as_given(run, tmp_path):
    clip, store = open_clip(tmp_path / "in/a.1"), Project(tmp_path / "project").store
    clicks = as_marks(zip(clip.names, filmed().tracks[1]), Source.PLACED)
    marks_on(clip, store).write(store, "", "Click", 1, clicks)
    assert run("aam in --out out --project project") == (0, "")
    assert statuses(tmp_path / "out/a.1-frames.csv")[:4] == ["given", "given", "given", "tracked"]
    assert run("stereo in --out out --project project")[0] == 2
