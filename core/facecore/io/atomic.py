"""Writing a file whole or not at all."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from facecore.errors import BadFileError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path with the same extension, which becomes `path` if the block ends well."""
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise BadFileError(path, f"cannot be written ({error.strerror or error})") from error
    finally:
        with suppress(OSError):
            scratch.unlink()
