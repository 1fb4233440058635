"""Runs a CheckedPlan: the baseline, existing scores, results that still hold, and new fits.

Under automatic repeats, every classifier's first pass comes before any repeat, so that a verdict
can come early.
"""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np

from engine.classifiers.catalogue import BASELINE
from engine.classifiers.entry import Choice
from engine.common.errors import Cancelled, InputError
from engine.common.libraries import library_versions
from engine.data.problem import Problem
from engine.jobs.control import Control
from engine.jobs.pool import Job, Outcome, Pool
from engine.validation.checked_plan import CheckedPlan
from engine.validation.fitting import Workload
from engine.validation.fold_jobs import FoldJobs
from engine.validation.folds import Folds
from engine.validation.forecast import run_batch, worker_count
from engine.validation.gathering import Gathering
from engine.validation.leak_probe import columns_finding, near_perfect, score_finding
from engine.validation.plan import Plan
from engine.validation.run import FirstPass, Result, Run, choice_name


def make_workload(problem: Problem, plan: Plan, folds: Folds) -> Workload:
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


def run_plan(
    checked: CheckedPlan, pool: Pool, control: Control, earlier: Run | None = None, number: int = 1
) -> Run:
    """Report the growing Run after each classifier. If cancelled, return what has finished.

    Unless it only repeats the `earlier` run, it gets this number, or a higher one.
    """
    if checked.folds is None:
        raise InputError(checked.error)
    plan, problem, folds = checked.plan, checked.problem, checked.folds
    run = Run(plan, problem, checked.scheme, folds, checked.findings, (), library_versions())
    run = replace(_numbered(run, earlier, number), is_primary_late=_is_primary_late(run, earlier))
    run = _with_unfitted_results(run)
    for result in _unchanged(run, earlier):
        run = run.adding(result)
    control.report(run)
    work = make_workload(problem, plan, folds)
    if run.unfinished:
        run = fit_unfinished(run, work, pool, control)
    with suppress(Cancelled, InputError):  # The results stand without it.
        run = _with_leak_findings(run, work, pool, control)
    return run


def _numbered(run: Run, earlier: Run | None, number: int) -> Run:
    if earlier is None or earlier.problem.source is not run.problem.source:
        return replace(run, number=number)
    if earlier.plan.fits_like(run.plan):
        return replace(run, label=earlier.label, number=earlier.number, tries=earlier.tries)
    return replace(run, number=max(number, earlier.tries + 1), tries=earlier.tries + 1)


def _is_primary_late(run: Run, earlier: Run | None) -> bool:
    """Whether either side of the plan's primary comparison was seen before that was named."""
    named = set(run.plan.primary or ())
    if earlier is None or earlier.problem.source is not run.problem.source:
        return False
    if earlier.plan.selection.target != run.plan.selection.target:
        return False
    if named == set(earlier.plan.primary or ()):
        return earlier.is_primary_late
    return any(result.key in named and result.error is None for result in earlier.results)


def _with_unfitted_results(run: Run) -> Run:
    return replace(run, results=(baseline_result(run.problem, run.folds), *_scores(run)))


def _first_pass(run: Run) -> Run | None:
    """Return the run with only its first repeat, where the user did not ask for the others."""
    folds = run.folds
    has_fitted = any(result.source == "fitted" for result in run.results)
    if run.plan.scheme.repeats or folds.repeats == 1 or has_fitted:
        return None
    count = int(np.count_nonzero(folds.repeat == 0))
    first = replace(
        folds,
        rows=folds.rows[: folds.starts[count]],
        sizes=folds.sizes[:count],
        repeat=folds.repeat[:count],
    )
    return _with_unfitted_results(replace(run, scheme=replace(run.scheme, repeats=1), folds=first))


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
    if earlier is None or not earlier.has_data_of(run):
        return []
    if earlier.versions != run.versions or not earlier.plan.shares_folds_with(run.plan):
        return []
    if earlier.scheme != run.scheme:  # As when it was stopped after its first pass.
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


def fit_unfinished(run: Run, work: Workload, pool: Pool, control: Control) -> Run:
    """Report the growing Run after each classifier. If cancelled, return what has finished."""
    first = _first_pass(run)
    passes = [Gathering(each) for each in (first, run) if each]
    workers = worker_count(run.problem, pool.size)
    names = {choice.key: choice_name(choice, run.plan.classifiers) for choice in run.unfinished}
    fits = FoldJobs(run)
    jobs: dict[Job, float] = {}
    for start, end in pairwise([0, *(len(each.run.folds) for each in passes)]):
        jobs |= fits.jobs(range(start, end), workers)

    def take(outcome: Outcome) -> None:
        shown = passes[0].run
        for arrival in fits.arrivals(outcome):
            for gathering in passes:
                gathering.take(arrival)
        grown = passes[0].run
        if grown is shown:
            return
        # A nearly perfect result gets no verdict until it is known what lies behind it.
        has_verdict = first and not grown.unfinished and not near_perfect(grown)
        control.report(FirstPass(grown) if has_verdict else grown)

    with suppress(Cancelled):
        run_batch(pool, work, jobs, names, take, control, workers)
    whole = passes[-1].run
    return passes[0].run if whole.unfinished else whole
