import pytest

from facecore.project.entry import Entry
from facecore.project.marks import Mark, Marks
from facecore.project.project import Project
from sitters import write_photo


def label(project, entry, person):
    project.attach([entry])
    project.set_labels("", "Label", {project.record(entry): {"person": person}})


def click(project, entry, _):
    Marks(project.store, [entry.path]).write(project.store, "", "Click", 0, {"pronasale": Mark((7, 8))})


@pytest.mark.parametrize("steps", [(label, click), (click, label)])
@pytest.mark.parametrize("apart", [False, True])
def test_labels_and_clicks_both_survive_any_order_a_merge_and_a_move(tmp_path, steps, apart):
    entry = Entry("anna.png", write_photo(tmp_path / "anna.png"))
    ours, theirs = Project(tmp_path / "ours"), Project(tmp_path / "theirs")
    for step, project in zip(steps, (ours, theirs if apart else ours)):
        step(project, entry, "Anna")
    ours.merge("", theirs)
    moved = Entry("a.png", entry.path.rename(tmp_path / "a.png"))
    work = Project(ours.folder).attach([moved])[moved]
    assert (work.labels, work.clicks) == ({"person": "Anna"}, {"pronasale": (7, 8)})
