import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from facecore.errors import BadFileError
from facecore.io import read_landmarks, write_landmarks
from facecore.landmarks import STANDARD, positions
from facecore.project.sidecars import landmarks_beside

TURN = Rotation.from_euler("xyz", [20, 170, 80], degrees=True)
PLACES = {point.name: TURN.apply(point.typical) - 900 for point in STANDARD}
BOSPHORUS = {
    "Outer {} eye corner": "exocanthion_l",
    "Inner {} eye corner": "endocanthion_l",
    "Nose tip": "pronasale",
    "{} nose peak": "alare_l",
    "{} mouth corner": "cheilion_l",
    "Chin middle": "pogonion",
    "Ear lobe {}": "jaw_l",
}


def lm3(side, count=7):
    rows = [f"{own.format(side)}\n{' '.join(map(str, PLACES[name]))}\n" for own, name in BOSPHORUS.items()]
    return f"# Made up\n\n{count} landmarks:\n" + "".join(rows[:count])


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_profile_gets_standard_names_whoever_s_left_it_means(save, side):
    path = save("a.LM3", "\ufeff" + lm3(side).replace("\n", "\r\n").replace(".", ","))
    standard = list(BOSPHORUS.values())[:-1]
    assert list(read_landmarks(path)[0].landmarks) == [*standard, "Ear lobe left"]
    beside = landmarks_beside(save("a.abs.gz", "x"))
    assert np.array_equal(positions(beside), [PLACES[name] for name in standard])


def test_notes_may_stand_above_a_bosphorus_count_of_any_wording(save):
    text = (
        lm3("left")
        .replace("# Made up\n", "Made up\n*\n2 landmarks are hidden\n")
        .replace("7 landmarks:", "7")
    )
    assert read_landmarks(save("a.lm3", text)) == read_landmarks(save("b.lm3", lm3("left")))


def test_sides_are_not_guessed_from_too_few_points(save):
    names = list(read_landmarks(save("a.lm3", lm3("left", 3)))[0].landmarks)
    assert names == ["Outer left eye corner", "Inner left eye corner", "pronasale"]


def outline(one, other, count):
    """An ellipse through two corners, which starts at neither."""
    angles = 2 * np.pi * (np.arange(count)[:, None] + 3) / count
    ends = PLACES[one], PLACES[other]
    return (sum(ends) + (ends[0] - ends[1]) * np.cos(angles)) / 2 + TURN.apply([0, 4, 0]) * np.sin(angles)


def bnd(first, second):
    points = [
        *(outline(f"exocanthion_{side}", f"endocanthion_{side}", 8) for side in (first, second)),
        *(outline(f"superciliare_{side}", "glabella", 10) for side in (first, second)),
        outline("alare_l", "alare_r", 12),
        outline("cheilion_l", "cheilion_r", 20),
        outline("jaw_l", "jaw_r", 15),
    ]
    return "".join(f"{n}\t\t{x}\t{y}\t{z}\n" for n, (x, y, z) in enumerate(np.vstack(points)))


@pytest.mark.parametrize("sides", ["lr", "rl"])
def test_the_corners_of_bu_3dfe_outlines_get_standard_names(save, sides):
    assert len(read_landmarks(save("a_F3D.bnd", "A title\n" + bnd(*sides)))[0].landmarks) == 83
    beside = landmarks_beside(save("a_F3D.wrl", "x"))
    assert len(beside) == 6
    assert np.allclose(positions(beside), [PLACES[name] for name in beside])


@pytest.mark.parametrize("suffix", [".fcsv", ".pts", ".tps"])
@pytest.mark.parametrize("separator", [";", "\t"])
def test_rows_may_have_a_title_and_a_spreadsheet_s_separators(tmp_path, save, suffix, separator):
    write_landmarks(path := tmp_path / f"a{suffix}", read_landmarks(save("a.lm3", lm3("left"))))
    clean = positions(read_landmarks(path)[0].landmarks)
    text = path.read_text().replace("," if suffix == ".fcsv" else " ", separator).replace(".", ",")
    (specimen,) = read_landmarks(save(path.name, f"My study\n\n{text}{separator * 3}\n"))
    assert np.array_equal(positions(specimen.landmarks), clean)


def test_cuts_show_and_neither_is_written(tmp_path, save):
    for name, text in ("a.lm3", lm3("left")), ("a.bnd", bnd("l", "r")):
        with pytest.raises(BadFileError, match="cut off"):
            read_landmarks(save(name, "\n".join(text.splitlines()[:-1])))
        with pytest.raises(BadFileError, match="only read"):
            write_landmarks(tmp_path / name, read_landmarks(save(name, text)))
