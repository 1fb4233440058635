"""Scores a million new rows by boosting from the command line, and writes them as CSV.

    python tests/benchmarks/million.py [ROWS]

The goal is under 30 s and 2 GiB, counting the workers' memory too.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.csv

MAIN = Path(__file__).resolve().parents[2] / "main.py"


def customers(rows, seed):
    """An ID, 12 columns of numbers and 8 of categories."""
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(12, rows))
    codes = random.integers(6, size=(8, rows))
    levels = pa.array(["north", "south", "east", "west", "by post", "on the web"])
    columns = {"id": pa.array([f"C{number:07}" for number in range(rows)])}
    columns |= {f"amount {at}": (50 + 10 * each).round(2) for at, each in enumerate(numbers)}
    columns |= {f"kind {at}": levels.take(each) for at, each in enumerate(codes)}
    risk = numbers[:4].sum(axis=0) + numbers[4] * numbers[5] + (codes[:3] == 0).sum(axis=0) - 2
    left = np.where(risk + random.logistic(size=rows) > 0, "Yes", "No")
    return pa.table(columns | {"left": left})


def measured(*flags):
    """Seconds on the clock, seconds of CPU, and the most GiB that all its processes held."""
    start, peak, used = time.perf_counter(), 0, {}
    process = psutil.Popen([sys.executable, MAIN, *map(str, flags)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
            used |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
        with suppress(psutil.TimeoutExpired):
            process.wait(0.1)
    return time.perf_counter() - start, sum(used.values()), peak / 2**30


def main(rows=1_000_000):
    with tempfile.TemporaryDirectory() as name:
        old, new, model, out = (Path(name) / each for each in ("a.csv", "b.csv", "m", "out.csv"))
        pyarrow.csv.write_csv(customers(min(rows, 50_000), 0), old)
        measured("run", old, "--classifiers", "boosting", "--folds", 2, "--save-model", model)
        table = customers(rows, 1)
        for label, columns in (("without", table.drop_columns("left")), ("with", table)):
            pyarrow.csv.write_csv(columns, new)
            seconds, cpu, memory = measured("predict", model, new, "--out", out)
            with out.open("rb") as file:
                assert sum(1 for _ in file) == rows + 1
            out.unlink()
            print(
                f"{rows:,} rows {label} outcomes: {seconds:.1f} s, "
                f"{cpu:.1f} s of CPU, {memory:.2f} GiB"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
