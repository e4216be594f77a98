"""Files of named arrays in separately versioned sections. They never hold a pickle."""

import io
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from facecore.arrays import Array, NamedArrays
from facecore.errors import FaceError
from facecore.io.archives import open_zip
from facecore.io.atomic import replacing
from facecore.io.causes import check_file, naming


def write_sections(path: Path, sections: Mapping[str, NamedArrays], *, compress: bool = False) -> None:
    arrays = {f"{title}/{name}": array for title, part in sections.items() for name, array in part.items()}
    packed = io.BytesIO()  # on a file, zip would seek back for every array
    (np.savez_compressed if compress else np.savez)(packed, allow_pickle=False, **arrays)
    with replacing(path) as scratch:
        scratch.write_bytes(packed.getbuffer())


def read_sections(path: Path) -> dict[str, dict[str, Array]]:
    sections: dict[str, dict[str, Array]] = defaultdict(dict)
    with naming(path):
        check_file(path)
        try:
            with open_zip(path) as archive:
                for member in archive.infolist():
                    title, _, name = member.filename.removesuffix(".npy").partition("/")
                    with archive.open(member) as file:
                        sections[title][name] = np.lib.format.read_array(file, allow_pickle=False)
        except (FaceError, ValueError) as error:
            raise FaceError(f"is damaged, or was not written by faceviewer: {error}") from error
    return dict(sections)
