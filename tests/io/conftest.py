from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from facecore.errors import BadFileError
from facecore.io import read_scan


@pytest.fixture
def save(tmp_path):
    """Writes exactly the given text or bytes, and gives the path."""

    def save(name: str, content: str | bytes) -> Path:
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def refusal(capfd):
    """Gives the cause for which a file is refused, having checked that nothing was printed."""

    def refusal(path: Path) -> str:
        with pytest.raises(BadFileError) as caught:
            read_scan(path)
        assert caught.value.path == path
        assert capfd.readouterr() == ("", "")
        return caught.value.cause

    return refusal


@pytest.fixture
def paint(tmp_path):
    """Saves a picture with one colour above another."""

    def paint(name: str, top: str, bottom: str) -> Path:
        picture = Image.new("RGB", (8, 8), bottom)
        picture.paste(top, (0, 0, 8, 4))
        (tmp_path / name).parent.mkdir(exist_ok=True)
        picture.save(tmp_path / name)
        return tmp_path / name

    return paint


@pytest.fixture
def seen():
    """Gives the texture's colour at the middle of each triangle."""

    def seen(scan) -> list[tuple[int, ...]]:
        height, width, _ = scan.texture.image.shape
        u, v = scan.texture.uv.mean(axis=1).T
        pixels = scan.texture.image[np.int32((1 - v) * height), np.int32(u * width)]
        return [tuple(pixel) for pixel in pixels.tolist()]

    return seen
