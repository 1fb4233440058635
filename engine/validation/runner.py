"""Runs a CheckedPlan: the baseline, existing scores, results that still hold, and new fits."""

import platform
from contextlib import suppress
from dataclasses import replace

import numpy as np

import engine
from engine.classifiers.catalogue import BASELINE
from engine.classifiers.entry import Choice
from engine.common.errors import Cancelled, InputError
from engine.data.problem import Problem
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.validation.checked_plan import CheckedPlan, scheme_used
from engine.validation.fitting import Workload
from engine.validation.folds import Folds
from engine.validation.gathering import fit_unfinished
from engine.validation.leak_probe import columns_finding, near_perfect, score_finding
from engine.validation.plan import Plan
from engine.validation.run import Result, Run


def library_versions() -> dict[str, str]:
    from importlib.metadata import version

    libraries = {name: version(name) for name in ("scikit-learn", "numpy", "scipy")}
    return {"Foldwise": engine.__version__, "Python": platform.python_version(), **libraries}


def workload(problem: Problem, plan: Plan, folds: Folds) -> Workload:
    rows = problem.rows if len(problem) < len(problem.dataset) else slice(None)
    columns = tuple(each.bare(rows) for each in problem.inputs)
    sample = replace(problem.sample, groups=folds.groups, times=folds.times)
    return Workload(
        columns,
        sample,
        problem.classes,
        folds,
        plan.seed,
        plan.tune,
        plan.calibrate,
        problem.selection.column_sets,
    )


def baseline_result(problem: Problem, folds: Folds) -> Result:
    """Predict the class shares of all rows or, in time order, of those that are tested.

    Learned per fold, the most frequent class of balanced data is always the one that the test
    rows have fewest of (0% under leave-one-out), and noise would seem to beat it.
    """
    sample = problem.sample.take(folds.rows) if folds.in_time_order else problem.sample
    shares = sample.class_shares
    predictions = np.broadcast_to(shares, (len(folds.rows), len(shares)))
    return Result(BASELINE, "baseline", Choice(BASELINE), predictions=predictions)


def run_plan(checked: CheckedPlan, pool: Pool, control: Control, earlier: Run | None = None) -> Run:
    """Report the growing Run after each classifier. If cancelled, return what has finished."""
    if checked.folds is None:
        raise InputError(checked.error)
    plan, problem, folds = checked.plan, checked.problem, checked.folds
    run = Run(plan, problem, scheme_used(plan), folds, checked.findings, (), library_versions())
    run = _numbered(run, earlier)
    for result in (baseline_result(problem, folds), *_scores(run), *_unchanged(run, earlier)):
        run = run.adding(result)
    control.report(run)
    work = workload(problem, plan, folds)
    if run.unfinished:
        run = fit_unfinished(run, work, pool, control)
    with suppress(Cancelled, InputError):  # The results stand without it.
        run = _with_leak_findings(run, work, pool, control)
    return run


def _numbered(run: Run, earlier: Run | None) -> Run:
    if earlier is None or earlier.problem.source is not run.problem.source:
        return run
    if earlier.plan.fits_like(run.plan):
        return replace(run, label=earlier.label, number=earlier.number, tries=earlier.tries)
    return replace(run, number=earlier.tries + 1, tries=earlier.tries + 1)


def _with_leak_findings(run: Run, work: Workload, pool: Pool, control: Control) -> Run:
    findings = []
    for each in near_perfect(run):
        if each.result.score:
            findings.append(score_finding(each))
        else:
            findings.append(pool.call(columns_finding, work, each.auc, control=control))
    ordered = sorted([*run.findings, *findings], key=lambda finding: -finding.severity)
    return replace(run, findings=tuple(ordered))


def _scores(run: Run) -> list[Result]:
    rows = run.problem.rows[run.folds.rows]
    return [
        Result(
            run.plan.score_key(score.column),
            "score",
            score=score,
            predictions=run.problem.column(score.column).values[rows],
        )
        for score in run.plan.selection.scores
    ]


def _unchanged(run: Run, earlier: Run | None) -> list[Result]:
    if earlier is None or earlier.problem.source is not run.problem.source:
        return []
    if earlier.versions != run.versions or not earlier.plan.shares_folds_with(run.plan):
        return []
    done = {
        result.choice.bare: result
        for result in earlier.results
        if result.source == "fitted" and result.choice and result.error is None
    }
    return [
        replace(done[choice.bare], key=choice.key, choice=choice)
        for choice in run.unfinished
        if choice.bare in done
    ]
