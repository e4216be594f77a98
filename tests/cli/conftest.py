import pytest

from facecore.io import write_scan
from faces import planted
from faceviewer.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Gives a command's exit status, in a folder that holds `scans/a.ply`."""
    monkeypatch.chdir(tmp_path)
    write_scan(tmp_path / "scans/a.ply", planted().scan)

    def command(line, *more):
        with pytest.raises(SystemExit) as stop:
            main([*line.split(), *map(str, more)])
        return stop.value.code

    return command
