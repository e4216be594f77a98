"""Zip and gzip files, which may unpack to far more than they take."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from facecore.errors import FaceError
from facecore.io.causes import check_size, cut_off

MAX_MEMBERS = 10_000
MAX_GZIP_BYTES = 100_000_000  # gzip states no size that can be trusted, so this much may be unpacked in vain
MAX_RATIO = 100  # scans and models pack to a third or a tenth
_HARMLESS_BYTES = 50_000_000
_END_RECORD, _END_REACH = b"PK\5\6", 66_000


@contextmanager
def open_zip(path: Path) -> Iterator[ZipFile]:
    """An archive whose members, all together, are within the limits. They cannot outgrow what they claim."""
    size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(max(size - _END_REACH, 0))
        _, found, record = file.read().rpartition(_END_RECORD)
        if not found:
            raise FaceError("is cut off or is not a zip file")
        if int.from_bytes(record[6:8], "little") > MAX_MEMBERS:  # even listing them would take long
            raise FaceError(f"holds more than {MAX_MEMBERS:,} files, which is the limit")
        try:
            with ZipFile(file) as archive:
                _check_members(archive, size)
                yield archive
        except (BadZipFile, zlib.error, EOFError) as error:
            raise FaceError(f"is damaged ({error})") from error


def _check_members(archive: ZipFile, size: int) -> None:
    members = archive.infolist()
    check_size(claimed := sum(member.file_size for member in members), verb="unpacks to")
    if claimed > max(MAX_RATIO * size, _HARMLESS_BYTES):
        raise FaceError(
            f"claims to unpack to {claimed // size:,} times its size, but the limit is {MAX_RATIO}"
        )
    if any(member.flag_bits & 1 for member in members):
        raise FaceError("is locked with a password: unpack it first")
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise FaceError("is packed by an unusual method: unpack it first")


def read_unpacked(path: Path, size: int = -1) -> bytes:
    """The bytes of a file, gzipped or not, whatever its name says. Or only so many of the first."""
    with path.open("rb") as file:
        if not file.peek().startswith(b"\x1f\x8b"):
            return file.read(size)
    try:
        with gzip.open(path) as packed:
            data = packed.read(MAX_GZIP_BYTES + 1 if size < 0 else size)
    except EOFError:
        raise cut_off("its packed data end early") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise FaceError(f"is damaged ({error})") from error
    if len(data) > MAX_GZIP_BYTES:
        raise FaceError(f"unpacks to over {MAX_GZIP_BYTES / 1e6:g} MB, which is the limit: unpack it first")
    return data
