"""Whether intervals and verdicts keep their word, on generated data whose truth is known.

python tests/benchmarks/simulation.py [--datasets 200] [--only WORDS] [--defaults]

Each world is drawn with a signal and as pure noise. The true score is that of the fitted model on
20,000 fresh rows. With --defaults, the classifiers are those that Run starts with.
"""

import argparse
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import numpy as np
from scipy.special import expit, ndtri

from engine.classifiers.entry import Choice
from engine.data.dataset import Column, Dataset
from engine.data.problem import build_problem
from engine.data.selection import ScoreColumn, Selection
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.jobs.pool import Job, Pool
from engine.stats.metrics import METRICS
from engine.validation import WARM_MODULES
from engine.validation.checked_plan import CheckedPlan, folds_for
from engine.validation.plan import DEFAULT_CHOICES, Plan, Scheme
from engine.validation.runner import run_plan
from tests.support import InProcess, fitted_on

QUICK = (
    Choice("logistic", (("regularisation", 1.0),)),
    Choice("naive-bayes"),
    Choice("tree", (("depth", 4), ("leaf", 5))),
)
DIRECTION = np.sqrt([0.5, 0.3, 0.2, 0, 0])
APART = np.sqrt(2) * ndtri(0.75)  # Standard deviations, for a best possible AUC of 0.75.
GROUPED, IN_TIME = Scheme("grouped", by="unit"), Scheme("time-ordered", 5, by="unit")
FRESH = 20_000


@dataclass(frozen=True)
class Rows:
    """Independent rows, with five normal columns that are shifted between the classes."""

    size: int
    shares: tuple[float, ...]
    scheme: Scheme = field(default_factory=Scheme)

    def draw(self, random, signal, fresh=False):
        count = FRESH if fresh else self.size
        y_true = random.choice(len(self.shares), count, p=self.shares)
        return self.columns(random, y_true, signal), y_true, np.arange(count)

    def columns(self, random, y_true, signal):
        if len(self.shares) == 2:
            centres = np.outer([0, APART], DIRECTION)
        else:
            centres = 0.6 * np.random.default_rng(0).normal(size=(len(self.shares), 5))
        return random.normal(size=(len(y_true), 5)) + signal * centres[y_true]


@dataclass(frozen=True)
class Drifting(Rows):
    """The share of positives and the last two columns wander with time, each in its own way."""

    def draw(self, random, signal, fresh=False):
        count = FRESH if fresh else self.size
        wander = np.zeros((count, 3))
        wander[0] = random.normal(size=3)
        for day in range(1, count):
            wander[day] = 0.98 * wander[day - 1] + random.normal(size=3) * 0.2
        y_true = (random.random(count) < expit(0.7 * wander[:, 0])).astype(int)
        values = self.columns(random, y_true, signal)
        values[:, 3:] += wander[:, 1:]
        return values, y_true, np.arange(count)


@dataclass(frozen=True)
class Groups:
    """Most of each column's variance lies between groups. Sizes vary unless `rows` is given."""

    size: int
    is_constant: bool  # One class to a group; else each group has its own share of positives.
    classes: int = 2
    apart: float = APART
    rows: int = 0
    between: float = 0.8
    scheme: Scheme = GROUPED

    def draw(self, random, signal, fresh=False):
        count = FRESH // 4 if fresh else self.size
        sizes = np.full(count, 4) if fresh else np.full(count, self.rows or 0)
        if not sizes.any():
            sizes = 2 + random.geometric(1 / 12, count)
        unit = np.repeat(np.arange(count), sizes)
        if self.is_constant:
            y_true = random.permutation(np.arange(count) % self.classes)[unit]
        else:
            y_true = (random.random(len(unit)) < expit(random.normal(size=count))[unit]).astype(int)
        values = np.sqrt(self.between) * random.normal(size=(count, 5))[unit]
        values += np.sqrt(1 - self.between) * random.normal(size=values.shape)
        centres = np.outer([0, self.apart], DIRECTION)
        if self.classes > 2:
            centres = 0.6 * np.random.default_rng(0).normal(size=(self.classes, 5))
        return values + signal * centres[y_true], y_true, unit


EVEN, RARE = (0.5, 0.5), (0.85, 0.15)
REPEATED, HOLD_OUT = Scheme(folds=5, repeats=3), Scheme("holdout", test_share=0.4)
WORLDS = {
    "100 rows": Rows(100, EVEN),
    "100 rows, 15% positive": Rows(100, RARE),
    "100 rows, 15% positive, 3 × 5 folds": Rows(100, RARE, REPEATED),
    "400 rows": Rows(400, EVEN),
    "400 rows, 15% positive": Rows(400, RARE),
    "400 rows, 3 × 5 folds": Rows(400, EVEN, REPEATED),
    "400 rows, 40% hold-out": Rows(400, EVEN, HOLD_OUT),
    "400 rows, 15% positive, 40% hold-out": Rows(400, RARE, HOLD_OUT),
    **{f"{count} groups, one class each": Groups(count, True) for count in (12, 40, 200)},
    **{f"{count} groups, classes vary": Groups(count, False) for count in (12, 40, 200)},
    "20 groups, classes vary, columns unrelated to the group": Groups(20, False, between=0),
    "60 groups of 8, 1.5 SD apart": Groups(60, True, apart=1.5, rows=8, between=0.95),
    "60 groups, 4 classes": Groups(60, True, 4),
    "600 rows in time order": Drifting(600, EVEN, IN_TIME),
    "300 rows, 6 classes": Rows(300, (0.4, 0.25, 0.15, 0.1, 0.06, 0.04)),
    "2,100 rows, classes of 92%, 4% and 4%, 40% hold-out": Rows(2100, (0.92, 0.04, 0.04), HOLD_OUT),
}


def problem_of(values, y_true, unit, with_score):
    columns = [Column(f"x{index}", "number", part) for index, part in enumerate(values.T)]
    names = tuple("abcdefgh"[: y_true.max() + 1])
    columns += [
        Column("marker", "number", 10 + values[:, 0]),
        Column("unit", "number", unit.astype(float)),
        Column("y", "category", y_true.astype(np.int32), names),
    ]
    scores = (ScoreColumn("marker"),) if with_score else ()
    selection = Selection("y", excluded=("unit", "marker"), scores=scores)
    return build_problem(Dataset("", tuple(columns), np.arange(len(y_true))), selection)


def true_scores(each, run, fresh):
    if each.result.source == "score":
        marker = fresh.column("marker").values
        probabilities, predicted = np.c_[-marker, marker], (marker >= each.cut).astype(int)
    else:
        # A hold-out speaks of its own model, and time order of the later ones.
        rows = np.arange(run.folds.count)
        if len(run.folds) == 1 or run.folds.in_time_order:
            rows = run.folds.train(len(run.folds) // 2)
        probabilities = fitted_on(run, each.result.choice, rows, fresh.inputs)
        probabilities = np.pad(probabilities, [(0, 0), (0, len(fresh.classes))])
        probabilities = probabilities[:, : len(fresh.classes)]
        predicted = probabilities.argmax(axis=1)
    right = predicted == fresh.y_true
    found = np.bincount(fresh.y_true, right) / np.bincount(fresh.y_true)
    sensitivity = found[1] if len(found) == 2 else found.mean()
    return {
        "auc": METRICS["auc"].of_probabilities(fresh.sample, probabilities),
        "accuracy": right.mean(),
        "sensitivity": sensitivity,
    }


def one_dataset(name, seed, choices):
    world, seen = WORLDS[name], []
    random = np.random.default_rng([seed, *name.encode()])
    for signal in (1, 0):
        values, y_true, unit = world.draw(random, signal)
        two = y_true.max() == 1
        problem = problem_of(values, y_true, unit, two)
        fresh = problem_of(*world.draw(random, signal, fresh=True), False)
        plan = Plan(problem.selection, choices, world.scheme, seed, positive="b" if two else None)
        run = run_plan(
            CheckedPlan(plan, problem, (), folds_for(problem, plan)), InProcess(), Control()
        )
        analysis = Analysis(run)
        for each in analysis.ranked:
            for key, value in true_scores(each, run, fresh).items():
                if interval := each.interval(METRICS[key]):
                    is_score = each.result.source == "score"
                    what = f"{'score ' if is_score else ''}{key} holds"
                    seen.append((what, interval[0] <= value <= interval[1]))
                    if key == "auc" and signal and not is_score:
                        seen.append(("auc width", interval[1] - interval[0]))
        seen.append(("signal found" if signal else "found in noise", bool(analysis.recommended)))
        if not signal:
            seen.append(("expected of noise", analysis.expected))
    return name, seen


COLUMNS = (
    *("auc holds", "accuracy holds", "sensitivity holds", "score auc holds"),
    *("auc width", "signal found", "found in noise", "expected of noise"),
)


def cell(what, values):
    if not values:
        return "–"
    is_share = "holds" in what or "found" in what
    return f"{np.mean(values):.1%}" if is_share else f"{np.mean(values):.3f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=200)
    parser.add_argument("--only", nargs="*", default=[""])
    parser.add_argument("--defaults", action="store_true")
    parser.add_argument("--workers", type=int)
    asked = parser.parse_args()
    tallies = defaultdict(list)

    def gather(outcome):
        if outcome.error:
            sys.exit(outcome.error)
        for what, value in outcome.value[1]:
            tallies[what] += [] if np.isnan(value) else [value]

    print("| World |", " | ".join(COLUMNS), "|")
    with Pool(asked.workers, WARM_MODULES) as pool:
        for name in (name for name in WORLDS if any(word in name for word in asked.only)):
            choices = DEFAULT_CHOICES if asked.defaults else QUICK
            jobs = [Job(one_dataset, (name, seed, choices)) for seed in range(asked.datasets)]
            tallies.clear()
            pool.run(jobs, gather, Control())
            print(f"| {name} |", " | ".join(cell(w, tallies[w]) for w in COLUMNS), "|", flush=True)
