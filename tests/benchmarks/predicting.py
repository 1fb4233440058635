"""Simulations behind the Predict page: the gain's interval, drift, falls and training rows.

    python tests/benchmarks/predicting.py [TRIALS]

Each trial validates and fits a real classifier on generated rows, and then applies it to others.
"""

import sys
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import engine.classifiers.warm  # noqa: F401  (loaded now, so that its threads can be limited)
from engine import workflows
from engine.classifiers.entry import Choice
from engine.data.dataset import Column, Dataset
from engine.data.groups import groups_for
from engine.data.problem import build_problem
from engine.data.selection import Selection
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.prediction.profit import validated_gains
from engine.validation.checked_plan import CheckedPlan
from engine.validation.folds import make_folds
from engine.validation.plan import Plan, Scheme
from engine.validation.runner import run_plan
from tests.support import InProcess

POOL = InProcess()
SHARES = (0.05, 0.2, 0.5)


def customers(rows, random, group=1, shift=0.0, signal=1.0):
    """With `group` above 1, rows share most of their values and their luck with their group."""
    owner = np.arange(rows) // group

    def drawn():
        own = random.normal(size=rows)
        return own if group == 1 else 0.9 * random.normal(size=rows)[owner] + 0.19**0.5 * own

    age, use, plan = drawn() + shift, drawn(), np.digitize(drawn(), [-0.3, 0.6, 1.8])
    spend = np.where(random.random(rows) < 0.1, np.nan, np.exp(3 + drawn() / 2).round(2))
    risk = signal * (1.1 * age - 0.6 * use + 0.7 * (plan == 0)) - 1.6 + 1.7 * drawn()
    columns = (
        Column("owner", "number", owner.astype(float)),
        Column("age", "number", (50 + 10 * age).round()),
        Column("use", "number", use.round(4)),
        Column("spend", "number", spend),
        Column("calls", "number", random.poisson(0.7, rows).astype(float)),
        Column("plan", "category", plan.astype(np.int32), ("a", "b", "c", "d")),
        Column("left", "category", (risk > 0).astype(np.int32), ("No", "Yes")),
    )
    return Dataset("customers", columns, np.arange(rows) + 2)


@dataclass
class Trial:
    rows: int
    seed: int
    key: str = "logistic"
    group: int = 1

    def __post_init__(self):
        self.random = np.random.default_rng([self.seed, self.rows, self.group])
        self.training = self.draw(self.rows)
        scheme = Scheme("grouped", 5, by="owner") if self.group > 1 else Scheme(folds=5)
        selection = Selection("left", excluded=("owner",))
        plan = Plan(selection, (Choice(self.key),), scheme, positive="Yes")
        problem = build_problem(self.training, selection)
        groups = groups_for(problem, "owner") if self.group > 1 else None
        folds = make_folds(scheme, replace(problem.sample, groups=groups), 0)
        with threadpool_limits(1):
            self.analysis = Analysis(
                run_plan(CheckedPlan(plan, problem, (), folds), POOL, Control())
            )
            self.model = workflows.fit(self.analysis, self.key, POOL, Control())

    def draw(self, rows, **unlike):
        return customers(rows, self.random, self.group, **unlike)

    def applied(self, rows, **unlike):
        return workflows.predict(self.model, self.draw(rows, **unlike), POOL, Control())

    def codes(self, rows, **unlike):
        return {each.code for each in self.applied(rows, **unlike).findings}

    @cached_property
    def population(self):
        return self.applied(50_000)

    def validated_covers(self, column=None):
        """Whether each interval holds what the final model gains, in the long run."""
        catch = validated_gains(self.analysis, self.analysis.evaluations[self.key], 1, column)
        y_true = _realised(self.population, column)
        tops = [(round(share * catch.rows), round(share * len(y_true))) for share in SHARES]
        return [catch.low[k] <= y_true[top - 1] * k / top <= catch.high[k] for k, top in tops]

    def new_covers(self, rows, column=None):
        """Whether each interval holds what acting on one new list really gains."""
        applied = self.applied(rows)
        catch = applied.gains(applied.predictions.ranked_list(1), column)
        y_true = _realised(applied, column)
        tops = [round(share * rows) for share in SHARES]
        return [catch.low[top] <= y_true[top - 1] <= catch.high[top] for top in tops]

    def notices(self, learned, rows):
        old, new = self.training.take(np.arange(learned)), self.draw(rows - learned)
        columns = tuple(
            Column(a.name, a.kind, np.r_[a.values, b.values], a.levels)
            for a, b in zip(old.columns, new.columns, strict=True)
        )
        mixed = Dataset("mixed", columns, np.arange(rows) + 2)
        findings = workflows.predict(self.model, mixed, POOL, Control()).findings
        return any(each.code == "training-rows" for each in findings)


def _realised(applied, column):
    ranked_list = applied.predictions.ranked_list(1)
    hits = ranked_list.dataset.column("left").values == 1
    worth = ranked_list.dataset.column(column).values if column else np.ones(len(hits))
    return np.cumsum((hits * np.nan_to_num(worth, nan=np.nanmedian(worth)))[ranked_list.order])


def measures(trial):
    large = {each.code for each in trial.population.findings}
    small, like = trial.codes(50), trial.codes(1000)
    return {
        "interval holds, validated rows": trial.validated_covers(),
        "  with each row's own worth": trial.validated_covers("spend"),
        "interval holds, new list of 1,000": trial.new_covers(1000),
        "  with each row's own worth ": trial.new_covers(1000, "spend"),
        "drift, like files of 50, 1,000, 50,000": [
            "drift" in each for each in (small, like, large)
        ],
        "drift, 1,000 rows moved 0.5 SD; 50 by 1 SD": [
            "drift" in trial.codes(1000, shift=0.5),
            "drift" in trial.codes(50, shift=1),
        ],
        "fall, like files": ["worse-than-validated" in each for each in (small, like, large)],
        "fall, 1,000 rows with half the signal": [
            "worse-than-validated" in trial.codes(1000, signal=0.5)
        ],
        "training rows, like files": ["training-rows" in each for each in (small, like, large)],
        "training rows, 20 among 200": [trial.notices(20, 200)],
    }


def main(trials=200):
    designs = [
        (200, "logistic", 1),
        (2000, "logistic", 1),
        (1000, "tree", 1),
        (1000, "logistic", 10),
    ]
    for rows, key, group in designs:
        found = [measures(Trial(rows, seed, key, group)) for seed in range(trials)]
        print(f"{key}, {rows:,} training rows in groups of {group}, {trials} trials")
        for name in found[0]:
            shares = np.mean([each[name] for each in found], axis=0)
            print(f"  {name:46}", *(f"{share:7.1%}" for share in shares), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
