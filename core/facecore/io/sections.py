"""Files of named arrays in separately versioned sections. They never hold a pickle."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from facecore.arrays import Array, NamedArrays
from facecore.errors import BadFileError
from facecore.io.atomic import replacing


def write_sections(path: Path, sections: Mapping[str, NamedArrays], *, compress: bool = False) -> None:
    arrays = {f"{title}/{name}": array for title, part in sections.items() for name, array in part.items()}
    with replacing(path) as scratch, scratch.open("wb") as file:
        (np.savez_compressed if compress else np.savez)(file, allow_pickle=False, **arrays)


def read_sections(path: Path) -> dict[str, dict[str, Array]]:
    sections: dict[str, dict[str, Array]] = defaultdict(dict)
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            for key, array in archive.items():
                title, _, name = key.partition("/")
                sections[title][name] = array
    except OSError as error:
        raise BadFileError(path, f"cannot be read ({error.strerror or error})") from error
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, NotImplementedError) as error:
        raise BadFileError(path, "is damaged, or was not written by faceviewer") from error
    return dict(sections)
