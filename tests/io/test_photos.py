import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import ExifTags, Image

from facecore import BadFileError
from facecore.io.photos import find_photos, points_beside, read_photo, write_picture_points

RAMP = np.arange(24 * 32).reshape(24, 32) % 256


def tagged(**tags):
    exif = Image.Exif()
    for name, value in tags.items():
        (exif if name == "Orientation" else exif.get_ifd(ExifTags.IFD.Exif))[ExifTags.Base[name]] = value
    return exif


@pytest.mark.parametrize("suffix", [".png", ".TIF"])
@pytest.mark.parametrize(("kind", "white"), [(np.uint8, 255), (np.uint16, 65535), (np.uint16, 4095)])
def test_grey_of_any_depth_keeps_its_tones(tmp_path, suffix, kind, white):
    Image.fromarray((RAMP * white // 255).astype(kind)).save(path := tmp_path / f"a{suffix}")
    assert np.array_equal(read_photo(path).pixels, np.dstack([RAMP] * 3))


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_a_picture_is_turned_as_its_exif_says(tmp_path, suffix):
    Image.fromarray(RAMP.astype(np.uint8)).save(path := tmp_path / f"a{suffix}", exif=tagged(Orientation=6))
    assert np.array_equal(read_photo(path).pixels[..., 0], np.rot90(RAMP, -1))


@pytest.mark.parametrize(
    ("tags", "focal"),
    [
        ({"FocalLengthIn35mmFilm": 72}, 120),
        ({"FocalLength": 50.0, "FocalPlaneXResolution": 25.4 * 2}, 100),
        ({"FocalLength": 50.0, "FocalPlaneXResolution": 25.4 * 20, "ExifImageWidth": 600}, 120.185),
        ({"FocalLength": 50.0, "FocalLengthIn35mmFilm": 0}, None),
    ],
)
def test_the_focal_length_comes_in_pixels(tmp_path, tags, focal):
    Image.new("RGB", (60, 40)).save(path := tmp_path / "a.jpg", exif=tagged(**tags))
    assert read_photo(path).focal == (focal and pytest.approx(focal, rel=1e-4))


def test_bad_pictures_are_refused_with_the_cause(tmp_path, monkeypatch):
    Image.fromarray(RAMP.astype(np.uint8)).save(whole := tmp_path / "whole.jpg")
    (tmp_path / "cut.jpg").write_bytes(whole.read_bytes()[:-60])
    (tmp_path / "text.png").write_text("hello")
    (tmp_path / "empty.png").touch()
    causes = {"cut.jpg": "cut off", "text.png": "not a JPEG", "empty.png": "empty", "no.png": "not exist"}
    for name, cause in causes.items():
        with pytest.raises(BadFileError, match=f"{name}: .*{cause}"):
            read_photo(tmp_path / name)
    monkeypatch.setattr("facecore.io.photos.MAX_PIXELS", 100)
    with pytest.raises(BadFileError, match="megapixels"):
        read_photo(whole)


def test_photographs_are_found_at_any_depth(tmp_path):
    (tmp_path / "b").mkdir()
    for name in "b/two.JPG", "one.png", "one.pts", ".hidden.png", "scan.ply":
        (tmp_path / name).write_text("x")
    assert list(find_photos(tmp_path)) == ["b/two.JPG", "one.png"]


@given(points=arrays(float, (68, 2), elements=st.floats(-100, 9000)))
def test_points_come_back_as_written(tmp_path_factory, points):
    folder = tmp_path_factory.getbasetemp()
    write_picture_points(folder / "written.pts", points)
    read = points_beside(folder / "written.png")
    assert read["ibug_31"] == pytest.approx(points[30], abs=1e-3)
    assert np.allclose(list(read.values()), points, atol=1e-3)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "name,x,y\nsellion,1.5,2\npronasale,3,4\ngnathion,,\n"),
        ("a.CSV", "\ufeffMy points\r\n\r\nLabel;Y;X\r\nsellion;2;1,5\r\n;;\r\npronasale;4;3\r\n"),
        ("a.csv", "sellion\t1.5\t2\npronasale\t3\t4"),
        ("a.pts", "version: 1\r\nn_points:  2\r\n{\r\n2.5 3\r\n\r\n4\t5}"),
        ("a.PTS", "2,5 3\n4, 5\n"),
    ],
)
def test_points_are_read_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    assert np.array_equal(list(points_beside(tmp_path / "a.jpg").values()), [[1.5, 2], [3, 4]])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.pts", "version: 1\nn_points: 3\n{\n1 2\n", "cut off"),
        ("a.pts", "Version 1.0\n1\nS0 1 2 3\n", "line 2"),
        ("a.csv", "name,x,y,z\nsellion,1,2,3\n", "3D points"),
        ("a.csv", "name,x,y\nsellion,1,2\nsellion,3,4\n", "line 3: there are two"),
        ("a.csv", "name,x,y\nsellion,1,\n", "line 2"),
    ],
)
def test_bad_points_are_refused_with_the_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(BadFileError, match=f"{name}: .*{cause}"):
        points_beside(tmp_path / "a.jpg")
