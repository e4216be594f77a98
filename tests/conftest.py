from pathlib import Path

import pytest
from hypothesis import settings

from facecore.simulate.demo import write_demo

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the user's own cache, project or preferences."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FACEVIEWER_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """Three simulated people: `queries/`, `gallery/` and `labels.csv`. Copy what you mean to change."""
    folder = tmp_path_factory.mktemp("demo")
    write_demo(folder, people=3)
    return folder


@pytest.fixture(scope="session")
def real():
    folder = Path(__file__).parents[2] / "shared" / "data" / "real"
    if not folder.is_dir():
        pytest.skip("the real scans are not beside this checkout")
    return folder
