"""Times a whole process, and watches the memory of it and its workers."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Measured:
    seconds: float
    largest_process: float  # GiB.
    answer: dict

    @property
    def results(self):
        return {each["classifier"]: each for each in self.answer["results"]}


def measure(*command, environment=None):
    with tempfile.TemporaryFile() as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            list(map(str, command)),
            stdout=output,
            stderr=subprocess.DEVNULL,
            env=os.environ | (environment or {}),
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, *(p.memory_info().rss for p in (process, *process.children(True))))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.2)
        seconds = time.perf_counter() - start
        output.seek(0)
        return Measured(seconds, peak / 2**30, json.load(output))


def foldwise(file, *flags):
    return measure(sys.executable, ROOT / "main.py", "run", file, "--json", *flags)
