import numpy as np
import pytest
from PIL import ExifTags, Image

from facecore import BadFileError
from facecore.io.colmap import find_models, read_cameras
from facecore.io.views import check_picture, read_view

CAMERAS = "# a comment\n5 PINHOLE 6 4 800 810 3 2\n"
# A quarter turn about y, for a camera at (3, -2, -1).
IMAGES = (
    "# a comment\n9 0.70710678 0 0.70710678 0 1 2 3 5 a b.png\n\n2 1 0 0 0 0 0 0 5 c.png\n1.5 2 -1 3 1 7\n"
)
PIXELS = np.random.default_rng(0).integers(0, 255, (4, 6, 3), np.uint8)


def model(folder, cameras=CAMERAS, images=IMAGES):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cameras.txt").write_bytes(cameras.encode())
    (folder / "images.txt").write_bytes(images.encode())
    return folder


@pytest.mark.parametrize(
    "images",
    [IMAGES, IMAGES.replace("\n\n", "\n"), "\ufeff" + IMAGES.replace("\n", "\r\n\r\n"), IMAGES.rstrip("\n")],
)
def test_poses_run_from_the_world_to_the_camera(tmp_path, images):
    cameras = read_cameras(model(tmp_path, images=images))
    assert list(cameras) == [tmp_path / "a b.png", tmp_path / "c.png"]
    camera = cameras[tmp_path / "a b.png"]
    assert np.allclose(camera.centre, [3, -2, -1])
    assert np.allclose(camera.gaze, [-1, 0, 0])


@pytest.mark.parametrize(
    ("line", "fy", "terms"),
    [
        ("SIMPLE_PINHOLE 640 480 800 310 250", 800, {}),
        ("PINHOLE 640 480 800 790 310 250", 790, {}),
        ("SIMPLE_RADIAL 640 480 800 310 250 .1", 800, {0: 0.1}),
        ("RADIAL 640 480 800 310 250 .1 .2", 800, {0: 0.1, 1: 0.2}),
        ("OPENCV 640 480 800 790 310 250 .1 .2 .01 .02", 790, {0: 0.1, 1: 0.2, 2: 0.01, 3: 0.02}),
        (
            "FULL_OPENCV 640 480 800 790 310 250 .1 0 0 0 .3 .2 .4 .5",
            790,
            {0: 0.1, 4: 0.3, 5: 0.2, 6: 0.4, 7: 0.5},
        ),
    ],
)
def test_each_lens_follows_colmaps_formula(tmp_path, line, fy, terms):
    camera = read_cameras(model(tmp_path, f"5 {line}"))[tmp_path / "c.png"]
    k1, k2, p1, p2, k3, k4, k5, k6 = (terms.get(place, 0) for place in range(8))
    u, v, q = 0.3, -0.2, 0.13
    d = (1 + k1 * q + k2 * q**2 + k3 * q**3) / (1 + k4 * q + k5 * q**2 + k6 * q**3)
    x = 800 * (u * d + 2 * p1 * u * v + p2 * (q + 2 * u * u)) + 310
    y = fy * (v * d + 2 * p2 * u * v + p1 * (q + 2 * v * v)) + 250
    (ray,) = camera.rays(np.array([[x, y]]) - 0.5)
    assert np.allclose(ray / ray[2], [u, v, 1], atol=2e-5)


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("cameras", "PINHOLE", "OPENCV_FISHEYE", "line 2: the camera model OPENCV_FISHEYE is not supported"),
        ("cameras", " 810", "", "fx fy cx cy, but 3 are given"),
        ("cameras", "800", "0", "must be positive"),
        ("cameras", "800", "nan", "not a finite number"),
        ("images", "3 5 a", "3 6 a", "a b.png has camera 6, which is not in cameras.txt"),
        ("images", "2 1 0 0 0", "2 0 0 0 0", "not a unit quaternion"),
        ("images", "c.png", "a b.png", "given twice"),
        ("images", " 5 c.png", "", "line 4 is not of the form"),
        ("images", IMAGES, "# nothing", "lists no pictures"),
    ],
)
def test_a_fault_names_its_file_and_cause(tmp_path, file, old, new, cause):
    texts = {"cameras": CAMERAS, "images": IMAGES}
    with pytest.raises(BadFileError, match=cause) as error:
        read_cameras(model(tmp_path, **texts | {file: texts[file].replace(old, new)}))
    assert error.value.path == tmp_path / f"{file}.txt"


def test_a_projects_model_finds_its_pictures(tmp_path):
    folder = model(tmp_path / "sparse/0")
    (tmp_path / "images").mkdir()
    (tmp_path / "images/c.png").touch()
    assert find_models(tmp_path) == find_models(folder / "images.txt") == [folder]
    assert tmp_path / "images/a b.png" in read_cameras(folder)


def test_a_binary_model_says_how_to_convert_it(tmp_path):
    (tmp_path / "cameras.bin").touch()
    with pytest.raises(BadFileError, match="model_converter"):
        read_cameras(*find_models(tmp_path))


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_are_taken_as_stored(tmp_path, suffix, orientation):
    camera, path = read_cameras(model(tmp_path))[tmp_path / "c.png"], tmp_path / f"c{suffix}"
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(PIXELS).save(path, exif=exif)
    check_picture(path, camera)
    assert (read_view(path, camera).pixels == PIXELS).all()


def test_a_picture_that_was_turned_since_is_refused(tmp_path):
    camera = read_cameras(model(tmp_path))[tmp_path / "c.png"]
    Image.fromarray(np.rot90(PIXELS)).save(tmp_path / "c.png")
    with pytest.raises(BadFileError, match=r"c\.png: has 4×6 pixels, but its camera .* has 6×4"):
        read_view(tmp_path / "c.png", camera)


def test_a_reduced_view_keeps_its_rays(tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "c.png")
    view = read_view(tmp_path / "c.png", read_cameras(model(tmp_path))[tmp_path / "c.png"])
    assert np.allclose(
        view.reduced(0.5).camera.rays(np.zeros((1, 2))), view.camera.rays(np.full((1, 2), 0.5))
    )
