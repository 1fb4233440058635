"""Forecasts time and memory: of a Plan before it is run, and of a batch of jobs as it runs."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import psutil

from engine.classifiers.catalogue import CLASSIFIERS, members_of
from engine.classifiers.entry import Choice, DataShape
from engine.common import words
from engine.data.problem import Problem
from engine.jobs.control import Control, Progress
from engine.jobs.pool import Job, Outcome, Pool
from engine.model.preprocessor import level_limit
from engine.validation.checked_plan import CheckedPlan
from engine.validation.fitting import INNER_FOLDS, Workload, candidates_for
from engine.validation.folds import Folds, make_folds
from engine.validation.plan import Plan, Scheme
from engine.validation.run import choice_name

LONG_SECONDS = 15 * 60
_SAMPLE = 5000
_ENCODING_SECONDS = 1e-8  # For each cell.
_WORKER_BYTES = 500_000_000  # Libraries, and the encoded folds that a worker keeps.


def shape_of(problem: Problem, choice: Choice, rows: int) -> DataShape:
    width = prepared_width(problem, CLASSIFIERS[choice.classifier].form == "scaled")
    rarest = int(problem.counts.min() * rows / len(problem))
    rows = min(rows, int(dict(choice.settings).get("most_rows") or rows))
    numbers = sum(column.kind == "number" for column in problem.inputs)
    return DataShape(rows, width, len(problem.classes), numbers, rarest)


def fold_seconds(problem: Problem, plan: Plan, folds: Folds, choice: Choice) -> float:
    entry, settings = CLASSIFIERS[choice.classifier], dict(choice.settings)
    if entry.members:
        return sum(fold_seconds(problem, plan, folds, each) for each in members_of(choice))
    shape = shape_of(problem.within(choice.column_set), choice, int(np.mean(folds.train_sizes)))
    columns = min(shape.columns, entry.values(settings).get("most_columns") or shape.columns)
    tried = len(candidates_for(entry, settings)) if plan.tune else 1
    fits = 1
    if tried > 1 or plan.calibrate:
        fits += (INNER_FOLDS - 1) * tried
    fitting = fits * entry.seconds(entry.values(settings, shape), replace(shape, columns=columns))
    return fitting + _ENCODING_SECONDS * shape.rows * shape.columns


@dataclass(frozen=True)
class CostWarning:
    message: str
    cheaper: Plan | None = None
    offer: str = ""


def cost_warning(checked: CheckedPlan, cores: int) -> CostWarning | None:
    """Return what to say before a run that would take very long or not fit in memory."""
    problem, plan = checked.problem, checked.plan
    if checked.folds is None or not plan.fitted_choices:
        return None
    stored = 8 * len(checked.folds.rows) * len(problem.classes) * len(plan.fitted_choices)
    needed, workers = worker_bytes(problem) + 3 * stored, worker_count(problem, cores)

    def times(plan: Plan, folds: Folds) -> dict[Choice, float]:
        return {
            choice: fold_seconds(problem, plan, folds, choice) * max(1, len(folds) / workers)
            for each in plan.fitted_choices
            for choice in members_of(each)
        }

    seconds = times(plan, checked.folds)
    if needed > free_bytes():
        message = (
            f"This run needs about {needed / 1e9:.1f} GB of memory, and "
            f"{free_bytes() / 1e9:.1f} GB "
            "is free. Close other programs, or use fewer rows or columns."
        )
    elif sum(seconds.values()) > LONG_SECONDS:
        slowest = choice_name(max(seconds, key=lambda each: seconds[each]), plan.classifiers)
        message = (
            f"This run may take about {words.duration(sum(seconds.values()))}. "
            f"The slowest is {words.mid_sentence(slowest)}."
        )
    else:
        return None
    cheaper, total = plan, sum(seconds.values())
    steps: list[str] = []
    for step, changed in _savings(plan, checked.scheme):
        trial = changed(cheaper)
        if trial != cheaper and (total > LONG_SECONDS or not steps):
            cheaper, steps = trial, [*steps, step]
            total = sum(times(cheaper, _folds_under(cheaper, checked, checked.folds)).values())
    if not steps:
        return CostWarning(message)
    return CostWarning(
        message, cheaper, f"With {words.listed(steps)}, about {words.duration(total)}."
    )


def _folds_under(plan: Plan, checked: CheckedPlan, folds: Folds) -> Folds:
    """Divide the checked rows again, by a plan with fewer folds or repeats."""
    scheme, used = plan.scheme, checked.scheme
    if scheme.key == "auto":
        scheme = Scheme(used.key, scheme.folds or used.folds, scheme.repeats or used.repeats)
    sample = replace(checked.problem.sample, groups=folds.groups, times=folds.times)
    return make_folds(scheme, sample, plan.seed)


def _savings(plan: Plan, used: Scheme) -> list[tuple[str, Callable[[Plan], Plan]]]:
    """List ways to save time, from the one that costs least in trust."""
    scheme = plan.scheme
    sampled = [
        choice
        for choice in plan.classifiers
        if CLASSIFIERS[choice.classifier].values(dict(choice.settings)).get("most_rows") == 0
    ]

    def sample(plan: Plan) -> Plan:
        for choice in sampled:
            plan = plan.with_setting(choice.key, "most_rows", _SAMPLE)
        return plan

    names = words.listed(words.mid_sentence(CLASSIFIERS[c.classifier].name) for c in sampled)
    plain = Scheme() if scheme.key == "leave-one-out" else scheme
    once = replace(plain, repeats=1) if used.repeats > 1 and used.key != "subsampling" else plain
    fewer = once
    if once.key not in ("holdout", "subsampling") and used.folds > 3:
        fewer = replace(once, folds=3)
    return [
        ("10 folds in place of leave-one-out", lambda p: replace(p, scheme=plain)),
        (f"a sample of {_SAMPLE:,} training rows for {names}", sample),
        ("no repeats", lambda p: replace(p, scheme=once)),
        ("no tuning", lambda p: replace(p, tune=False)),
        ("3 folds", lambda p: replace(p, scheme=fewer)),
    ]


def prepared_width(problem: Problem, one_hot: bool) -> int:
    categories = [column for column in problem.inputs if column.kind == "category"]
    most = level_limit(len(problem), len(categories)) if one_hot else 1
    widths = {"number": 1, "date": 7, "text": len(problem.classes) + 1}
    return sum(widths.get(each.kind) or min(len(each.levels), most) for each in problem.inputs)


def worker_bytes(problem: Problem) -> int:
    """Estimate the most memory that one worker needs."""
    per_row = 32 * prepared_width(problem, False) + 8 * prepared_width(problem, True)
    return _WORKER_BYTES + len(problem) * (per_row + 32 * len(problem.classes))


def free_bytes() -> int:
    return int(psutil.virtual_memory().available)


def worker_count(problem: Problem, cores: int) -> int:
    return max(1, min(cores, int(0.8 * free_bytes() // worker_bytes(problem))))


def run_batch(
    pool: Pool,
    work: Workload,
    costs: dict[Job, float],
    names: dict[str, str],
    deliver: Callable[[Outcome], None],
    control: Control,
    workers: int,
) -> None:
    """Run the jobs of `costs` in order. `names` says what to call each group of them."""
    left, start = dict(costs), time.monotonic()
    guessed: dict[str, float] = defaultdict(float)
    taken: dict[str, float] = defaultdict(float)

    def report() -> None:
        # A group's own jobs are the best guide to its pace, and all jobs so far the next best.
        overall = (sum(taken.values()) + 1) / (sum(guessed.values()) + 1)
        pace = {group: taken[group] / guessed[group] for group in guessed}
        seconds = sum(cost * pace.get(job.group, overall) for job, cost in left.items()) / workers
        spent, group = time.monotonic() - start, next(iter(left)).group
        control.report(Progress(spent / (spent + seconds + 1e-9), names[group], seconds, group))

    def arrive(outcome: Outcome) -> None:
        job = outcome.job
        if outcome.error is None:
            guessed[job.group] += costs[job] + 1e-9
            taken[job.group] += outcome.seconds
            left.pop(job, None)
        else:  # The rest of its group will not be run.
            for ended in [other for other in left if other.group == job.group]:
                del left[ended]
        deliver(outcome)
        if left:
            report()

    if costs:
        report()
        pool.run(costs, arrive, control, (work,), workers)
