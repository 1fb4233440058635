"""Cases from a log: how long they take, and whether their intervals hold.

    python tests/benchmarks/logs.py speed [ROWS]
    python tests/benchmarks/logs.py intervals [TRIALS]

The goals are a million rows at six cut-offs in under 15 s and 2 GiB, at most 12 times the time
for ten times the rows, and intervals that hold at least 92% of the time.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from engine.classifiers.entry import Choice
from engine.data.steps.cases import Cases
from engine.data.steps.sequence import apply_steps
from engine.evaluation.analysis import Analysis
from engine.stats.metrics import AUC
from engine.stats.sample import Sample
from engine.validation.plan import AUTOMATIC
from engine.validation.run import FoldFacts, Result, Run
from engine.validation.runner import baseline_result
from tests.benchmarks.million import measured
from tests.benchmarks.quick_fits import logistic
from tests.log_support import orders
from tests.support import dataset_of, reviewed

INPUTS = ("count", "days_since_last", "days_since_first", "count_recent", "amount_mean")


def speed(rows=1_000_000):
    with tempfile.TemporaryDirectory() as folder:
        for size in (rows // 10, rows):
            path = Path(folder) / "log.csv"
            frame = orders(size // 6, 730)
            frame.sample(size, replace=len(frame) < size, random_state=0).to_csv(path, index=False)
            seconds, cpu, memory = measured(
                "inspect", path, "--cases", "customer", "date", "--ahead", 90
            )
            print(f"{size:,} rows: {seconds:.1f} s, {cpu:.1f} s of CPU, {memory:.2f} GiB")


def _values(dataset):
    return np.column_stack([np.log1p(dataset.column(name).values) for name in INPUTS])


def _without_signal(customers, days, seed):
    """Everyone orders at the same rate, so a history says nothing."""
    frame = orders(customers, days, seed)
    random = np.random.default_rng(seed)
    dates = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, days, len(frame)), "D")
    who = random.permutation(frame.customer.unique()[random.integers(0, customers, len(frame))])
    return frame.assign(customer=who, date=dates.strftime("%Y-%m-%d"))


def trial(frame, step, population):
    """Return the AUC, its interval, two true AUCs, and whether it is believed.

    Those are of the same models at the same cut-offs, and of the final model at the next one.
    """
    checked = reviewed(frame, target="again", selection={"steps": (step,)}, scheme=AUTOMATIC)
    problem, folds = checked.problem, checked.folds
    values, y_true = _values(problem.dataset)[problem.rows], problem.y_true
    training = np.ones((len(folds) + 1, len(values)))  # The last is the final model's.
    for fold in range(len(folds)):
        training[fold] = np.isin(np.arange(len(values)), folds.train(fold))
    predict = logistic(values, y_true, training)
    held_out = np.vstack([predict(fold, values[folds.test(fold)]) for fold in range(len(folds))])
    truths = []
    days = population.column("as_of").values
    tested = [folds.times[folds.test(fold)[0]] for fold in range(len(folds))]
    for fold, day in enumerate([*tested, days.max()]):
        rows = days == day
        sample = Sample(population.column("again").values[rows], 2)
        truths.append(AUC.of_probabilities(sample, predict(fold, _values(population)[rows])))
    facts = (FoldFacts(0, None, None),) * len(folds)
    result = Result("logistic", "fitted", Choice("logistic"), None, held_out, facts)
    run = Run(checked.plan, problem, checked.scheme, folds, ())
    analysis = Analysis(replace(run, results=(baseline_result(problem, folds), result)))
    best = analysis.best
    return (
        best.value(AUC),
        *best.interval(AUC),
        np.mean(truths[:-1]),
        truths[-1],
        bool(analysis.recommended),
    )


def intervals(trials=200):
    months = ("2023-04-01", "2023-06-01", "2023-08-01", "2023-10-01", "2023-12-01", "2024-02-01")
    for customers, as_of in ((150, months[:5]), (600, months[:5]), (300, months[3:5])):
        step, found = Cases("customer", "date", as_of, 60), []
        for make in (orders, _without_signal):
            population = apply_steps(
                dataset_of(make(20_000, 460, 10**6)), [replace(step, as_of=months)]
            ).dataset
            results = [
                trial(make(customers, 460, seed), step, population) for seed in range(trials)
            ]
            auc, low, high, truth, later, is_found = np.array(results).T
            found.append(is_found.mean())
            if make is orders:
                holds = ((low <= truth) & (truth <= high)).mean()
                holds_later = ((low <= later) & (later <= high)).mean()
                width = (high - low).mean() / (2 * 1.96 * (auc - truth).std())
        print(
            f"{customers} customers, {len(as_of)} cut-offs: holds {holds:.1%} "
            f"({holds_later:.1%} at the next), width over needed "
            f"{width:.2f}, found {found[0]:.1%}, found in noise {found[1]:.1%}"
        )


if __name__ == "__main__":
    {"speed": speed, "intervals": intervals}[sys.argv[1]](*map(int, sys.argv[2:]))
