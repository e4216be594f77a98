"""Running the command line as a user would, from an empty cache."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from time import perf_counter


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB at most"


def faceviewer(*words: object) -> Cost:
    with tempfile.TemporaryDirectory() as home:
        start, command = perf_counter(), [sys.executable, "-m", "faceviewer", *map(str, words)]
        process = subprocess.Popen(
            command, env=os.environ | {"FACEVIEWER_HOME": home}, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{' '.join(command[2:])} failed")
        return Cost(perf_counter() - start, usage.ru_maxrss / 1e3)
