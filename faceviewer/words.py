"""Wording that the commands and the window share."""

from facecore.errors import BadFileError, FaceError


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def sentence(phrase: str) -> str:
    return phrase and f"{phrase[0].upper()}{phrase[1:]}."


def worded(error: BaseException) -> str:
    """For a view, which has little room: a file goes by its name alone."""
    if isinstance(error, BadFileError):
        return f"{error.path.name}: {error.cause}."
    return sentence(str(error)) if isinstance(error, FaceError) else f"Something went wrong: {error!r}"
