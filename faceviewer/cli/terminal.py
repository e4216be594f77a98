"""Messages for the terminal."""

import sys


def complain(message: str) -> None:
    print(f"faceviewer: {message}", file=sys.stderr)
