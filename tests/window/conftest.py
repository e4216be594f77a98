import pytest

from driver import Driver
from facecore.io import write_scan
from faces import planted


@pytest.fixture
def start(qtbot):
    """Opens windows, and closes them after the test. `qtbot` fails the test on an error in any slot."""
    drivers = []

    def open_window(*paths, **options):
        drivers.append(Driver(*paths, **options))
        return drivers[-1]

    yield open_window
    for driver in drivers:
        driver.close()


@pytest.fixture
def scans(tmp_path):
    """Frontal scans of the planted people 0, 1 and 2."""
    for person in range(3):
        write_scan(tmp_path / "scans" / f"person{person}.ply", planted(person).scan)
    return tmp_path / "scans"
