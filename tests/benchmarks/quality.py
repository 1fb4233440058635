"""The recommended classifier's AUC and log loss on test rows that choose nothing.

python tests/benchmarks/quality.py FOLDER [--repeats 1]

Each CSV file in FOLDER has a column `target`, and is cut into thirds by class. Foldwise runs on two
with its defaults, fits the classifier that it recommends, and is scored on the third. The time is
that of checking, validating, choosing and the final fit, with the workers already started.
"""

import argparse
import csv
import random
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import numpy as np

from engine import workflows
from engine.data.dataset import ImportOptions
from engine.data.reading.files import read_file
from engine.data.selection import Selection
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.prediction import trained_model
from engine.prediction.new_rows import NewRows
from engine.stats.metrics import AUC, LOG_LOSS
from engine.stats.sample import Sample
from engine.validation import WARM_MODULES
from engine.validation.checked_plan import check_plan
from engine.validation.plan import AUTOMATIC, Plan
from engine.validation.runner import run_plan


def thirds(path, folder):
    """Yield the training and the test file of each third, and the test rows' classes."""
    header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
    target = header.index("target")
    random.Random(0).shuffle(rows)
    rows.sort(key=lambda row: row[target])
    for third in range(3):
        sides = {"train": [row for at, row in enumerate(rows) if at % 3 != third]}
        sides["test"] = rows[third::3]
        for name, own in sides.items():
            random.Random(1).shuffle(own)
            with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([header, *own])
        yield folder / "train.csv", folder / "test.csv", [row[target] for row in sides["test"]]


def scores(trained, test, classes, pool):
    rows = NewRows(workflows.attach(test, ImportOptions(), pool, Control()))
    chances = workflows.predict(trained, rows, pool, Control()).predictions.probabilities
    names = trained.card.classes
    sample = Sample(np.array([names.index(each) for each in classes]), len(names))
    return [metric.of_probabilities(sample, chances) for metric in (AUC, LOG_LOSS)]


def trial(train, test, classes, repeats, pool):
    """Return the recommended key, and then its scores, the blend's, and the seconds."""
    start = time.perf_counter()
    plan = Plan(Selection("target"), scheme=replace(AUTOMATIC, repeats=repeats))
    analysis = Analysis(run_plan(check_plan(read_file(train), plan), pool, Control()))
    key = analysis.leader.key
    picked = trained_model.fit(analysis, key, pool, Control())
    seconds = time.perf_counter() - start
    blend = picked if key == "blend" else trained_model.fit(analysis, "blend", pool, Control())
    return key, [*scores(picked, test, classes, pool), *scores(blend, test, classes, pool), seconds]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=0)
    asked, table = parser.parse_args(), []
    print("| Table | AUC | Log loss | Blend's AUC | Blend's log loss | Seconds | Recommended |")
    with Pool(warm=WARM_MODULES) as pool, tempfile.TemporaryDirectory() as folder:
        pool.warm_up()
        time.sleep(3)
        for path in sorted(asked.folder.glob("*.csv")):
            each = [trial(*files, asked.repeats, pool) for files in thirds(path, Path(folder))]
            table.append(np.mean([figures for _, figures in each], axis=0))
            cells = [path.stem, *(f"{v:.4f}" for v in table[-1]), ", ".join(k for k, _ in each)]
            print(f"| {' | '.join(cells)} |", flush=True)
    print(f"| Mean | {' | '.join(f'{value:.4f}' for value in np.mean(table, axis=0))} | |")
