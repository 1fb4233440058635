"""Whether intervals and verdicts keep their word, on generated data whose truth is known.

python tests/benchmarks/simulation.py [--datasets 200] [--only WORDS] [--cache FOLDER] [--defaults]

Each world is drawn with a signal and as pure noise. The true score is that of the fitted model on
20,000 fresh rows. The fits are quick ones in NumPy or, with --defaults, those that Run starts
with; the intervals and tests are always the program's own. With --cache, the predictions are kept,
so that another interval can be tried without fitting again.
"""

import argparse
import pickle
import sys
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import numpy as np

from engine.evaluation.comparison import compare
from engine.stats.intervals import Z
from engine.stats.metrics import AUC, METRICS
from tests.benchmarks.markers import MARKERS, marker_is_found
from tests.benchmarks.trials import default_trial, trial_of
from tests.benchmarks.worlds import WORLDS

HELD = ("auc", "accuracy", "sensitivity", "gap", "score")
HEADINGS = (
    *("Data", "Datasets", "AUC", "Accuracy", "Sensitivity", "Gap in AUC", "A score's AUC"),
    *("AUC width", "Over needed", "Gap's, over needed", "Found", "Found in noise"),
)


def kept_trial(name, seed, signal, asked):
    make = default_trial if asked.defaults else trial_of
    if not asked.cache:
        return make(name, seed, signal)
    path = asked.cache / f"{name} {seed} {signal}{' defaults' if asked.defaults else ''}.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps(make(name, seed, signal)))
    return pickle.loads(path.read_bytes())


def intervals_of(trial, analysis):
    """Yield what each interval is of, whose it is, the estimate, the interval and the truth."""
    first, *others = (analysis.evaluations[key] for key in trial.predictions)
    for each in (first, *others):
        for metric in (METRICS[key] for key in HELD[:3]):
            truth = trial.truth[each.key][metric.key]
            yield metric.key, each.key, each.value(metric), each.interval(metric), truth
    for each in others:
        gap = compare(first, each, AUC)
        truth = trial.truth[first.key]["auc"] - trial.truth[each.key]["auc"]
        yield "gap", each.key, gap.value, gap.interval, truth
    if score := analysis.evaluations.get("marker"):
        yield "score", "marker", score.value(AUC), score.interval(AUC), trial.truth["marker"]["auc"]


def summary(by_result):
    """Return the share that hold, the mean width, and the mean of each one's over that needed.

    The width needed is that of a normal interval from the errors' root mean square.
    """
    figures = []
    for key, records in by_result.items():
        value, low, high, truth = np.array(records).T
        if key == "marker":  # It is the same in every dataset, and their mean is more exact.
            truth = truth.mean()
        width, needed = np.mean(high - low), 2 * Z * np.sqrt(np.mean((value - truth) ** 2))
        figures.append((np.mean((low <= truth) & (truth <= high)), width, width / needed))
    return np.mean(figures, axis=0) if figures else np.full(3, np.nan)


def cell(value, form):
    return "–" if np.isnan(value) else format(value, form)


def world_row(name, asked):
    seen, found = defaultdict(lambda: defaultdict(list)), np.zeros(2)
    for seed in range(asked.datasets):
        for signal in (1, 0):
            trial = kept_trial(name, seed, signal, asked)
            analysis = trial.analysis()
            found[signal] += bool(analysis.is_testable and analysis.beat_baseline)
            for what, key, value, interval, truth in (
                intervals_of(trial, analysis) if signal else ()
            ):
                if interval:
                    seen[what][key].append((value, *interval, truth))
    figures = {what: summary(seen[what]) for what in HELD}
    return [
        *(cell(figures[what][0], ".1%") for what in HELD),
        cell(figures["auc"][1], ".3f"),
        *(cell(figures[what][2], ".2f") for what in ("auc", "gap")),
        *(cell(count / asked.datasets, ".1%") for count in found[::-1]),
    ]


def marker_row(name, asked):
    found = (
        np.mean([marker_is_found(name, seed, signal) for seed in range(asked.datasets)])
        for signal in (1, 0)
    )
    return [*["–"] * 8, *(cell(share, ".1%") for share in found)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=200)
    parser.add_argument("--only", nargs="*", default=[""])
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--defaults", action="store_true")
    asked = parser.parse_args()
    if asked.cache:
        asked.cache.mkdir(parents=True, exist_ok=True)
    print("|", " | ".join(HEADINGS), "|")
    print("|---" * len(HEADINGS) + "|")
    for names, row in ((WORLDS, world_row), (MARKERS, marker_row)):
        for name in (name for name in names if any(word in name for word in asked.only)):
            print(f"| {name} | {asked.datasets:,} |", " | ".join(row(name, asked)), "|", flush=True)
