import tracemalloc

import numpy as np
import pytest
from PIL import Image

from clips import write_video
from facecore.errors import BadFileError
from facecore.io.clips import find_clips, open_clip
from facecore.io.photos import write_picture_points
from facecore.io.videos import Video

POINTS = np.arange(20.0).reshape(10, 2)


def counting(count):
    """Frames that show their own number, as eight red stripes."""
    bits = np.unpackbits(np.arange(count, dtype=np.uint8)[:, None], axis=1)
    return list((bits[:, None, :, None] * np.uint8([255, 0, 0])).repeat(64, axis=1).repeat(16, axis=2))


def number(frame):
    return int(np.packbits(frame[32, 8::16, 0] > 128)[0])


def folder_of(folder, stems):
    folder.mkdir(parents=True)
    for stem, frame in zip(stems, counting(len(stems))):
        Image.fromarray(frame).save(folder / f"{stem}.png")
    return folder


@pytest.mark.parametrize(
    ("name", "codec"), [("é a.mp4", "mp4v"), ("a.avi", "MJPG"), ("a.mkv", "mp4v"), ("a.gif", "")]
)
def test_any_frame_of_a_video_in_any_order(tmp_path, name, codec):
    frames, rng = counting(150), np.random.default_rng(0)
    if codec:
        write_video(tmp_path / name, frames, codec)
    else:  # at a rate that varies
        first, *rest = map(Image.fromarray, frames)
        first.save(tmp_path / name, save_all=True, append_images=rest, duration=[20] * 100 + [200] * 50)
    video = Video(tmp_path / name)
    order = [*rng.integers(0, 150, 30), *range(149, 80, -1), 0, 149]
    assert len(video) == 150
    assert [number(video[index]) for index in order] == order


def test_a_video_is_never_in_memory_whole(tmp_path):
    frames = counting(250)
    video = Video(write_video(tmp_path / "a.mp4", frames))
    tracemalloc.start()
    shown = [number(frame) for frame in video]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert shown == list(range(250))
    assert peak < 40 * frames[0].nbytes


@pytest.mark.parametrize(("stems", "frames"), [(["000001", "000004"], [0, 3]), (["f0", "f4"], [0, 4])])
def test_a_videos_points_count_from_one_unless_there_is_a_zero(tmp_path, stems, frames):
    for stem in stems:
        write_picture_points(tmp_path / "a" / f"{stem}.pts", POINTS)
    clip = open_clip(write_video(tmp_path / "a.mp4", counting(5)))
    assert list(clip.given) == frames
    assert [clip.stems[index] for index in frames] == stems


def test_frames_come_in_counting_order_and_missing_points_keep_their_place(tmp_path):
    folder = folder_of(tmp_path / "a", ["f1", "F2", "f10"])
    write_picture_points(folder / "f1.pts", POINTS)
    write_picture_points(folder / "f10.pts", np.r_[POINTS[:-1], [[np.nan] * 2]])
    (folder / "notes.csv").write_text("who,when\n")
    clip = open_clip(folder)
    assert [number(frame) for frame in clip.frames] == [0, 1, 2]
    assert np.isnan(clip.tracks()).sum(axis=(1, 2)).tolist() == [0, 20, 2]


def test_named_points_may_come_in_any_order_or_be_left_out(tmp_path):
    folder = folder_of(tmp_path / "a", "abc")
    (folder / "a.csv").write_text("name,x,y\nsellion,1,2\npronasale,3,4\n")
    (folder / "c.csv").write_text("Name;X;Y\npogonion;7;8\nsellion;5;6\n")
    clip = open_clip(folder)
    assert clip.names == ("sellion", "pronasale", "pogonion")
    np.testing.assert_equal(clip.given[2], [[5, 6], [np.nan] * 2, [7, 8]])


def test_the_file_with_another_number_of_points_is_named(tmp_path):
    folder = folder_of(tmp_path / "a", "abc")
    for stem, count in zip("abc", (9, 10, 10)):
        write_picture_points(folder / f"{stem}.pts", POINTS[:count])
    with pytest.raises(BadFileError, match=r"a\.pts: has 9 points, but b\.pts has 10"):
        open_clip(folder)


@pytest.mark.parametrize(
    ("stem", "cause"), [("f9", "picture is missing"), ("x", "which frame"), ("g01", "same frame as f1")]
)
def test_points_that_fit_no_frame_of_the_video_are_named(tmp_path, stem, cause):
    for each in "f1", stem:
        write_picture_points(tmp_path / "a" / f"{each}.pts", POINTS)
    with pytest.raises(BadFileError, match=rf"{stem}\.pts: .*{cause}"):
        open_clip(write_video(tmp_path / "a.mp4", counting(5)))


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_cut_off_video_is_named(tmp_path, kept):
    whole = write_video(tmp_path / "a.mp4", counting(50)).read_bytes()
    (tmp_path / "a.mp4").write_bytes(whole[: int(kept * len(whole))])
    with pytest.raises(BadFileError, match=r"a\.mp4: is not a video that can be decoded"):
        open_clip(tmp_path / "a.mp4")


def test_clips_are_found_at_any_depth_and_a_videos_points_are_not_one(tmp_path):
    folder_of(tmp_path / "day" / "one", "ab")
    folder_of(tmp_path / ".hidden", "ab")
    write_video(tmp_path / "day" / "two.b.MP4", counting(3))
    for folder in "day/two.b", "tracks":
        write_picture_points(tmp_path / folder / "1.pts", POINTS)
    found = [(name, clip.name) for name, clip in find_clips(tmp_path)]
    assert found == [("day/one", "one"), ("day/two.b", "two.b.MP4"), ("tracks", "tracks")]
    assert find_clips(tmp_path / "tracks") == [("tracks", tmp_path / "tracks")]
