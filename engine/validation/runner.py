"""Review -> Run: hands the folds to the pool, and gathers each classifier as it finishes."""

import platform
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

import engine
from engine.classifiers.catalogue import BASELINE, classifier
from engine.classifiers.entry import Choice
from engine.common.errors import Cancelled, InputError
from engine.data.dataset import Column
from engine.data.problem import Problem
from engine.jobs.control import Control
from engine.jobs.pool import Job, Outcome, Pool
from engine.metrics.splits import Labels
from engine.validation.batch import run_batch, worker_count
from engine.validation.fitting import Workload, fit_folds
from engine.validation.folds import Folds
from engine.validation.forecast import fold_seconds, shape_of
from engine.validation.giveaways import columns_finding, near_perfect, score_finding
from engine.validation.plan import Plan
from engine.validation.review import Review, scheme_used
from engine.validation.run import Result, Run, choice_name

_LEAST_JOB_SECONDS = 0.03  # Tiny fits travel together.
_MOST_JOBS_EACH = 200


def library_versions() -> dict[str, str]:
    from importlib.metadata import version

    libraries = {name: version(name) for name in ("scikit-learn", "numpy", "scipy")}
    return {"Foldwise": engine.__version__, "Python": platform.python_version(), **libraries}


def workload(problem: Problem, plan: Plan, folds: Folds) -> Workload:
    rows = problem.rows if len(problem) < len(problem.dataset) else slice(None)
    columns = tuple(Column(each.name, each.kind, each.values[rows]) for each in problem.inputs)
    labels = Labels(problem.truth, folds.groups, folds.moments)
    return Workload(columns, labels, problem.classes, folds, plan.seed, plan.tune, plan.calibrate)


def baseline_result(problem: Problem, folds: Folds) -> Result:
    """The null accuracy, from all rows or, in time order, from those that are tested.

    Learned per fold, the most frequent class of balanced data is always the one that the test
    rows have fewest of (0% under leave-one-out), and noise would seem to beat it.
    """
    truth = problem.truth[folds.rows] if folds.in_time_order else problem.truth
    shares = np.bincount(truth, minlength=len(problem.classes)) / len(truth)
    predictions = np.broadcast_to(shares, (len(folds.rows), len(shares)))
    return Result(BASELINE, "baseline", Choice(BASELINE), predictions=predictions)


def run_plan(review: Review, pool: Pool, control: Control, earlier: Run | None = None) -> Run:
    """Reports the growing Run after each classifier. Cancelled, it returns what has finished."""
    if review.folds is None:
        raise InputError(review.obstacle)
    plan, problem, folds = review.plan, review.problem, review.folds
    run = Run(plan, problem, scheme_used(plan), folds, review.findings, (), library_versions())
    for result in (baseline_result(problem, folds), *_scores(run), *_unchanged(run, earlier)):
        run = run.adding(result)
    control.report(run)
    work = workload(problem, plan, folds)
    if run.unfinished:
        run = _fitted(run, work, pool, control)
    with suppress(Cancelled, InputError):  # The results stand without it.
        run = _with_giveaways(run, work, pool, control)
    return run


def _with_giveaways(run: Run, work: Workload, pool: Pool, control: Control) -> Run:
    findings = [
        score_finding(each)
        if each.result.score
        else pool.call(columns_finding, work, each.auc, control=control)
        for each in near_perfect(run)
    ]
    ordered = sorted([*run.findings, *findings], key=lambda finding: -finding.severity)
    return replace(run, findings=tuple(ordered))


def _fitted(run: Run, work: Workload, pool: Pool, control: Control) -> Run:
    plan, problem, folds = run.plan, run.problem, run.folds
    choices = {choice.key: choice for choice in run.unfinished}
    workers = worker_count(problem, pool.size)
    costs = _jobs(run, workers)
    pieces: dict[str, dict[int, Any]] = defaultdict(dict)

    def deliver(outcome: Outcome) -> None:
        nonlocal run
        key = outcome.job.group
        if key not in choices:
            return
        if outcome.error is None:
            pieces[key].update(zip(outcome.job.arguments[1], outcome.value, strict=True))
            if len(pieces[key]) < len(folds):
                return
        run = run.adding(_result(run, choices.pop(key), pieces.pop(key, {}), outcome.error))
        control.report(run)

    names = {key: choice_name(choice, plan.classifiers) for key, choice in choices.items()}
    with suppress(Cancelled):
        run_batch(pool, work, costs, names, deliver, control, workers)
    return run


def _scores(run: Run) -> list[Result]:
    rows = run.problem.rows[run.folds.rows]
    taken = {BASELINE, *(choice.key for choice in run.plan.classifiers)}
    return [
        Result(
            score.column + " (column)" * (score.column in taken),
            "score",
            score=score,
            predictions=run.problem.column(score.column).values[rows],
        )
        for score in run.plan.selection.scores
    ]


def _unchanged(run: Run, earlier: Run | None) -> list[Result]:
    same_data = earlier is not None and earlier.problem.dataset is run.problem.dataset
    if earlier is None or not same_data or not earlier.plan.shares_folds_with(run.plan):
        return []
    if earlier.versions != run.versions:
        return []
    done = {
        replace(result.choice, copy=1): result
        for result in earlier.results
        if result.source == "fitted" and result.choice and result.error is None
    }
    return [
        replace(done[replace(choice, copy=1)], key=choice.key, choice=choice)
        for choice in run.unfinished
        if replace(choice, copy=1) in done
    ]


def _jobs(run: Run, workers: int) -> dict[Job, float]:
    """Quick classifiers first, so rows appear early; jobs are small, so cores end together."""
    count = len(run.folds)
    each = {c: fold_seconds(run.problem, run.plan, run.folds, c) for c in run.unfinished}
    jobs = {}
    for choice in sorted(each, key=lambda choice: each[choice]):
        size = max(int(_LEAST_JOB_SECONDS / each[choice]), count // _MOST_JOBS_EACH)
        size = max(1, min(size, count // workers))
        for start in range(0, count, size):
            folds = range(start, min(start + size, count))
            jobs[Job(fit_folds, (choice, folds), choice.key)] = each[choice] * len(folds)
    return jobs


def _result(run: Run, choice: Choice, pieces: dict[int, Any], error: str | None) -> Result:
    if error is not None:
        return Result(choice.key, "fitted", choice, error=error)
    probabilities, facts = zip(*(pieces[fold] for fold in sorted(pieces)), strict=True)
    shape = shape_of(run.problem, choice, int(np.median(run.folds.train_sizes)))
    settings = classifier(choice.classifier).values(dict(choice.settings), shape)
    return Result(
        choice.key, "fitted", choice, None, np.vstack(probabilities), facts, tuple(settings.items())
    )
