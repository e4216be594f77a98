"""Messages for the terminal."""

import sys


def complain(message: str) -> None:
    print(f"faceviewer: {message}", file=sys.stderr)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
