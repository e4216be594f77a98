"""Finding a scan's pictures and joining them into its one texture. Nothing here fails a scan."""

import os
import warnings
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path, PureWindowsPath

import numpy as np

from facecore.arrays import Array, frozen
from facecore.scan import Texture

FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM", "TGA")
GREY = 200  # for the parts of a textured scan that have no picture
MAX_ATLAS_SIDE = 8192  # pixels; graphics cards refuse much more


def find_beside(owner: Path, reference: bytes) -> Path | None:
    """The file that `owner` refers to, often by a path from another computer.

    Of an absolute path or an address only the name is used, so no other host is ever asked.
    """
    with suppress(OSError, ValueError):
        written = PureWindowsPath(os.fsdecode(reference).strip().strip('"'))  # takes either slash
        relative = owner.parent.joinpath(*written.parts)
        if not written.anchor and relative.is_file():
            return relative
        namesakes = (file for file in owner.parent.iterdir() if file.name.lower() == written.name.lower())
        return next(filter(Path.is_file, namesakes), None)
    return None


def load_picture(source: Path | bytes | None) -> Array | None:
    """The picture in a file or in memory, or None if it is missing or broken."""
    if source is None:
        return None
    from PIL import Image

    # Pillow's decoders raise many kinds of exception, and warn about large pictures.
    with suppress(Exception), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="PIL")
        with Image.open(BytesIO(source) if isinstance(source, bytes) else source, formats=FORMATS) as image:
            return np.asarray(image.convert("RGB"))
    return None


def make_texture(pictures: Sequence[Array | None], choice: Array, uv: Array) -> Texture | None:
    """One texture, given each triangle's picture number and its corners' uv (NaN if it has none)."""
    choice = np.where(np.isfinite(uv).all(axis=(1, 2)), choice, -1)
    tiles = [
        (picture, choice == n) for n, picture in enumerate(pictures) if picture is not None and n in choice
    ]
    if not tiles:
        return None
    picture, covered = tiles[0]
    if not covered.all():
        picture, uv = _atlas(tiles, uv)
    return Texture(frozen(picture), frozen(uv.astype(np.float32)))


def _atlas(tiles: Sequence[tuple[Array, Array]], uv: Array) -> tuple[Array, Array]:
    """The pictures on a square grid above a grey strip, and the uv moved to match."""
    from PIL import Image

    across, strip = int(np.ceil(np.sqrt(len(tiles)))), 4
    down = -(-len(tiles) // across)
    largest = np.max([picture.shape[1::-1] for picture, _ in tiles], axis=0)
    width, height = np.minimum(largest, (MAX_ATLAS_SIDE - strip) // across).tolist()
    atlas = Image.new("RGB", (across * width, down * height + strip), (GREY,) * 3)
    pixels = np.full(uv.shape, strip / 2)  # from the bottom left
    for number, (picture, covered) in enumerate(tiles):
        row, column = divmod(number, across)
        atlas.paste(Image.fromarray(picture).resize((width, height)), (column * width, row * height))
        # A tile cannot repeat, so bring each triangle home to the unit square.
        home = (uv[covered] - np.floor(uv[covered].mean(axis=1, keepdims=True))).clip(0, 1)
        inside = (home * (width, height)).clip(0.5, (width - 0.5, height - 0.5))
        pixels[covered] = inside + np.array([column * width, (down - 1 - row) * height + strip])
    return np.asarray(atlas), pixels / atlas.size
