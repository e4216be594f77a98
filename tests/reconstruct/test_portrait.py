from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from facecore import FaceError, Scan
from facecore.geometry.transforms import scaling
from facecore.io.photos import points_beside, read_photo
from facecore.landmarks import SCHEMES
from facecore.methods.photo.learner import TextureLearner
from facecore.model.face import fit_face
from facecore.model.files import builtin_face
from facecore.photo import Photo
from facecore.reconstruct.portrait.albedo import albedo_of
from facecore.reconstruct.portrait.camera import Camera
from facecore.reconstruct.portrait.light import log_opponents
from facecore.reconstruct.portrait.mask import mask_of
from facecore.reconstruct.portrait.meshes import error_map, textured
from facecore.reconstruct.portrait.morphable import fit_morphable, fit_points
from facecore.reconstruct.portrait.named_points import JAW_LINE
from facecore.reconstruct.portrait.pictures import pictures, relit
from facecore.reconstruct.portrait.reference import average_face, scanned_face
from facecore.reconstruct.portrait.shading import fit_shading
from facecore.reconstruct.portrait.shot import frame
from facecore.reconstruct.portrait.skin_colours import colours_at
from facecore.reconstruct.portrait.studio import aimed
from sitters import LAMP, bust, example, head, photographed, shape_error, shot, textured_model

MODEL = builtin_face()
SEVEN = (*SCHEMES["12"][:2], "pronasale", "cheilion_r", "cheilion_l", "sellion", "gnathion")


def fit(*shots, **options):
    return fit_morphable(shots, MODEL, albedo_of(MODEL), **options)


@cache
def frontal():
    return fit(shot())


def degrees(camera):
    return np.degrees(camera.parameters[:3])


def depth_error(scene, person=0):
    return np.nanmean(np.abs(error_map(scene, head(person))))


@settings(max_examples=15)
@given(seed=st.integers(0, 999))
def test_the_camera_has_the_derivatives_and_the_inverse_that_it_claims(seed):
    rng = np.random.default_rng(seed)
    camera, upright = (
        aimed(*rng.uniform([-80, -40, -180, 300], [80, 40, 180, 3000])),
        rng.normal(0, 40, (5, 3)),
    )
    points, pixels = camera.turned(upright), camera.project(camera.turned(upright))
    step = 1e-7 * rng.normal(size=7) * [1, 1, 1, 1, 1, 1, 1e-3]
    moved = Camera(camera.parameters + step, camera.centre)
    change = moved.project(moved.turned(upright)) - pixels
    assert camera.derivatives(points)[1] @ step == pytest.approx(change, abs=1e-9)
    assert camera.unproject(pixels, points[:, 2]) == pytest.approx(points)


def test_points_help_pixels_help_more_and_more_photographs_most():
    together = fit(*(shot(0, yaw) for yaw in (0, 30, -45)))
    scenes = frontal().scene(0), fit(shot(), pixels=False).scene(), frontal().scene(), together.scene()
    average, points, pixels, several = map(depth_error, scenes)
    assert several < pixels < 0.9 * points < 0.9 * average
    assert degrees(together.scene(shot=2).camera) == pytest.approx([-45, 4, -3], abs=2.5)


def test_the_light_is_found_and_the_cost_falls():
    found = frontal().scene().light.towards
    assert found @ LAMP.towards / np.linalg.norm(found) / np.linalg.norm(LAMP.towards) > 0.99
    start, after_points, end = (frontal().costs(step) for step in (0, frontal().stages.count("points"), -1))
    assert after_points["points"] < start["points"]
    assert sum(end.values()) < 0.3 * sum(after_points.values())


@settings(max_examples=12)
@given(yaw=st.integers(-60, 60), roll=st.integers(-180, 180), person=st.integers(0, 2))
def test_seven_points_give_the_pose_at_any_angle(yaw, roll, person):
    camera, landmarks = aimed(yaw, 0, roll), bust(person).landmarks
    points = {name.upper(): camera.project(camera.turned(landmarks[name])) for name in SEVEN}
    found = fit_points([frame(photographed()[0], points, MODEL)], MODEL)[-1].camera(0)
    assert np.trace(found.rotation @ camera.rotation.T) > 1 + 2 * np.cos(np.radians(12))


def test_a_smile_goes_into_the_expression():
    smiling = fit(shot(gesture="smile")).estimate.shape(0)[MODEL.identity.shape[2] :]
    resting, smile = frontal().estimate.shape(0)[MODEL.identity.shape[2] :], MODEL.gestures["smile"]
    assert abs(resting @ smile) < 0.3 * (smile @ smile) < smiling @ smile


def test_the_focal_length_comes_from_the_file_or_from_the_fit():
    photo, points = photographed(0, 30, distance=250)
    true = aimed(distance=250).focal
    assert fit(frame(photo, points, MODEL)).scene().camera.focal == pytest.approx(
        true, rel=0.5
    )  # 1000 is expected
    told = fit_points(
        [frame(replace(photo, focal=true), {n: points[n] for n in list(points)[30:40]}, MODEL)], MODEL
    )
    assert told[-1].camera(0).focal == pytest.approx(true, rel=0.15)
    assert fit_points([shot()], MODEL, perspective=False)[-1].camera(0).focal == np.inf


def test_the_jaw_line_may_follow_the_outline():
    (photo, points), face, camera = photographed(0, 40), bust(0), aimed(40, 4, -3)
    outline, skin = dict(points), camera.project(camera.turned(face.vertices))
    for name in JAW_LINE[10:]:
        x, y, _ = face.landmarks[name]
        row = skin[(np.abs(face.vertices[:, 1] - y) < 2) & (face.vertices[:, 0] > 0.4 * x)]
        outline[name] = row[row[:, 0].argmax()]
    assert max(np.linalg.norm(outline[name] - points[name]) for name in JAW_LINE) > 20
    fixed, sliding = (fit_points([frame(photo, marked, MODEL)], MODEL)[-1] for marked in (points, outline))
    assert degrees(sliding.camera(0)) == pytest.approx([40, 4, -3], abs=3)
    errors = [shape_error(mask_of(MODEL).vertices(estimate.shape(0)), 0) for estimate in (fixed, sliding)]
    assert errors[1] < 1.3 * errors[0]


def test_hair_and_glasses_are_outliers():
    photo, points = photographed()
    covered, row = photo.pixels.copy(), round(points["ibug_30"][1])
    covered[:65], covered[row - 3 : row + 3] = (40, 25, 15), (10, 10, 60)
    scene = fit(frame(Photo(covered), points, MODEL)).scene()
    rows = scene.pixels_of(scene.vertices)[:, 1]
    under = (scene.in_sight > 0.9) & ((rows < 62) | (np.abs(rows - row) < 2))
    assert np.median(scene.inlying[under]) < 0.05 < 0.6 < np.median(scene.inlying[~under])
    assert shape_error(scene.vertices, 0) < 1.25 * shape_error(frontal().scene().vertices, 0)


def test_a_large_grey_photograph_with_the_face_at_its_edge_gives_the_same_face():
    photo, points = photographed()
    large = np.zeros((2000, 3000, 3), np.uint8)
    large[:1230, :1280] = np.asarray(Image.fromarray(photo.pixels).convert("L").resize((1280, 1280)))[
        50:, :, None
    ]
    moved = {name: 5 * point + [2, 2 - 50] for name, point in points.items()}
    scene, small = (
        fit(one, perspective=False).scene() for one in (frame(Photo(large), moved, MODEL), shot())
    )
    assert shape_error(scene.vertices, 0) < 1.25 * shape_error(small.vertices, 0)
    assert scene.pixels_of(scene.landmarks["ibug_31"]) == pytest.approx(moved["ibug_31"], abs=8)


def swapped(points, *pairs):
    names = {one: other for pair in pairs for one, other in (pair, pair[::-1])}
    return {names.get(name, name): point for name, point in points.items()}


@pytest.mark.parametrize("yaw", [0, 50])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda p: {}, "no points"),
        (lambda p: dict(list(p.items())[:6]) | {"nose": p["pronasale"]}, "too few points: 6.*has nose"),
        (lambda p: p | {"gnathion": np.array([100, 300])}, "outside its 256 × 256 pixels: gnathion"),
        (lambda p: {name: point * [-1, 1] + [255, 0] for name, point in p.items()}, "left and right swapped"),
        (lambda p: swapped(p, SEVEN[3:5]), r"swapped \(cheilion_r and cheilion_l\)"),
        (lambda p: swapped(p, ("sellion", "gnathion")), "make no face|swapped"),
        (lambda p: {name: point / 256 for name, point in p.items()}, "give them in pixels"),
    ],
)
def test_bad_points_get_their_cause(spoil, cause, yaw):
    photo, points = photographed(0, yaw, names=SEVEN)
    with pytest.raises(FaceError, match=cause):
        frame(photo, spoil(points), MODEL)


@pytest.mark.parametrize("order", [1, 2])
def test_shading_improves_on_its_reference(order):
    found = fit_shading(shot(1), average_face(MODEL, albedo_of(MODEL)), order=order)
    assert found.stages[:4] == ["start", "light", "depth", "albedo"]
    assert len(found.scene().light.coefficients) == (order + 1) ** 2
    assert depth_error(found.scene(), 1) < 0.95 * depth_error(found.scene(0), 1)
    assert sum(found.costs().values()) < sum(found.costs(1).values()) < sum(found.costs(0).values())


def test_shading_starts_from_any_scan():
    own = scanned_face(head(0), fit_face(head(0), MODEL), albedo_of(MODEL))
    average = average_face(MODEL, albedo_of(MODEL))
    assert depth_error(fit_shading(shot(), own).scene()) < 0.7 * depth_error(
        fit_shading(shot(), average).scene()
    )


def test_the_error_map_shows_a_bump_and_ignores_size():
    scene = replace(frontal().scene(), vertices=bust(0).vertices)
    bump = 3 * np.exp(-np.sum((scene.vertices - bust(0).landmarks["metopion"]) ** 2, axis=1) / 150)
    gaps = error_map(
        replace(scene, vertices=scene.vertices + np.outer(bump, [0, 0, 1])), head(0).moved(scaling(1.05))
    )
    assert gaps[bump.argmax()] == pytest.approx(3, abs=0.6)
    assert np.nanmedian(np.abs(gaps)) < 0.2


def test_the_pictures_lie_over_the_photograph():
    made = pictures(frontal().scene(), 128)
    face = made["fit"][..., 3] > 0
    assert 0.2 < face.mean() < 0.6
    assert np.median(np.abs(made["fit"][face].astype(int) - made["photograph"][face])) <= 2
    assert made["light"][40, 90, 0] > made["light"][90, 40, 0]
    assert made["normals"][face][:, 2].mean() > 200


def test_a_face_lit_anew_from_the_front_is_symmetric():
    def lopsidedness(picture):
        return abs(picture[50:90, 40:55, :3].mean() - picture[50:90, -55:-40, :3].mean())

    scene = frontal().scene()
    even = relit(scene, replace(LAMP, towards=np.array([0, 0, 2.0])), pixels=128)
    assert lopsidedness(even) < 0.3 * lopsidedness(relit(scene, LAMP, pixels=128))


def test_the_texture_holds_the_photograph():
    scene = frontal().scene()
    scan, seen = textured(scene, 256), scene.vertices[scene.in_sight > 0.99][::20]
    from_picture, from_vertices = (colours_at(one, seen) for one in (scan, replace(scan, texture=None)))
    assert np.nanmedian(np.abs(from_picture - from_vertices)[:, 0]) < 0.02


def test_training_learns_the_colours_of_its_scans():
    learned, true = (
        albedo_of(textured_model()),
        [log_opponents(bust(person).albedo) for person in range(10, 19)],
    )
    assert np.median(np.abs(learned.mean - np.mean(true, axis=0))) < 0.01
    spread = np.linalg.norm(learned.modes[:, 0], axis=1)
    assert np.median(spread) == pytest.approx(np.median(np.std(true, axis=0, ddof=1)[:, 0]), rel=0.15)


def test_scans_without_colour_teach_no_texture():
    one = example(0)
    for colours in None, np.full_like(one.scan.colours, 180):
        with pytest.raises(FaceError, match="no colours"):
            TextureLearner().study(replace(one, scan=Scan(one.scan.vertices, one.scan.triangles, colours)))
    with pytest.raises(FaceError, match="coloured scans"):
        TextureLearner().learn([], MODEL)


def test_real_photographs_give_faces_near_to_people(real):
    for path in sorted((real / "london").glob("*.jpg"))[::10]:
        found = fit(frame(read_photo(path), points_beside(path), MODEL))
        assert found.costs()["shape"] < 80
        assert np.abs(degrees(found.scene().camera)).max() < 12
