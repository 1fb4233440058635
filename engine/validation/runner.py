"""Runs a CheckedPlan: the baseline, existing scores, results that still hold, and new fits.

What several classifiers need, as a blend needs its members, is fitted once. Under automatic
repeats, every classifier's first pass comes before any repeat, so that a verdict can come early.
"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.classifiers.catalogue import BASELINE, CLASSIFIERS, PLAIN_LOGISTIC, members_of
from engine.classifiers.entry import Choice
from engine.common import words
from engine.common.errors import Cancelled, InputError
from engine.common.libraries import library_versions
from engine.data.problem import Problem
from engine.jobs.control import Control
from engine.jobs.pool import Job, Outcome, Pool
from engine.stats.metrics import ACCURACY, AUC
from engine.validation.checked_plan import CheckedPlan
from engine.validation.fitting import FoldResult, Workload, fit_folds
from engine.validation.folds import Folds
from engine.validation.forecast import fold_seconds, run_batch, shape_of, worker_count
from engine.validation.leak_probe import columns_finding, near_perfect, score_finding
from engine.validation.plan import Plan
from engine.validation.recalibration import (
    Recalibrated,
    are_far_off,
    recalibrate,
    starting_thresholds,
)
from engine.validation.run import FirstPass, FoldFacts, Result, Run, choice_name

_LEAST_JOB_SECONDS = 0.03  # Tiny fits travel together.
_MOST_JOBS_EACH = 200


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
    passes = [_Gathering(each) for each in (first, run) if each]
    workers = worker_count(run.problem, pool.size)
    names = {choice.key: choice_name(choice, run.plan.classifiers) for choice in run.unfinished}
    jobs: dict[Job, float] = {}
    start = 0
    for gathering in passes:
        jobs |= gathering.jobs(start, workers)
        start = len(gathering.run.folds)

    def take(outcome: Outcome) -> None:
        shown = passes[0].run
        for gathering in passes:
            gathering.take(outcome)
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


class _Gathering:
    """Puts the folds of a run together as they arrive, and passes over those of other repeats."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._waiting = list(run.unfinished)
        self._folds: dict[Choice, dict[int, FoldResult]] = defaultdict(dict)
        self._recalibrated: dict[Choice, Recalibrated] = {}
        # Each fit goes by the name of a classifier that needs it: its own, if it is in the run.
        self._owners: dict[Choice, Choice] = {}
        for choice in sorted(self._waiting, key=lambda each: len(members_of(each))):
            for member in members_of(choice):
                self._owners.setdefault(member, choice)

    def jobs(self, first_fold: int, workers: int) -> dict[Job, float]:
        """Return each job from that fold on, with its cost.

        Quick classifiers come first, so rows appear early. Jobs are small, so cores end together.
        """
        run, count = self.run, len(self.run.folds)
        each = {fit: fold_seconds(run.problem, run.plan, run.folds, fit) for fit in self._owners}
        jobs = {}
        for fit in sorted(each, key=lambda fit: each[fit]):
            size = max(int(_LEAST_JOB_SECONDS / each[fit]), count // _MOST_JOBS_EACH)
            size = max(1, min(size, (count - first_fold) // workers))
            for start in range(first_fold, count, size):
                folds = range(start, min(start + size, count))
                jobs[Job(fit_folds, (fit, folds), self._owners[fit].key)] = each[fit] * len(folds)
        return jobs

    def take(self, outcome: Outcome) -> None:
        fit, folds = outcome.job.arguments
        if outcome.error is None:
            if folds.start >= len(self.run.folds):
                return
            self._folds[fit].update(zip(folds, outcome.value, strict=True))
        for choice in [each for each in self._waiting if fit in members_of(each)]:
            if outcome.error is not None:
                self._finish(choice, _failure(choice, self._owners[fit], outcome.error))
            elif all(len(self._folds[m]) == len(self.run.folds) for m in members_of(choice)):
                self._finish(choice, self._result(choice))

    def _finish(self, choice: Choice, result: Result) -> None:
        self._waiting.remove(choice)
        needed = {member for each in self._waiting for member in members_of(each)}
        for fit in set(self._folds) - needed:
            del self._folds[fit]
            self._recalibrated.pop(fit, None)
        self.run = self.run.adding(result)

    def _result(self, choice: Choice) -> Result:
        run = self.run
        by_fold = [
            [self._folds[member][fold] for member in members_of(choice)]
            for fold in range(len(run.folds))
        ]
        members = [self._held_out(member) for member in members_of(choice)]
        held_out = np.mean([each.predictions for each in members], axis=0)
        shape = shape_of(run.problem_of(choice), choice, int(np.median(run.folds.train_sizes)))
        settings = CLASSIFIERS[choice.classifier].values(dict(choice.settings), shape)
        if settings.get("most_columns", 0) >= shape.columns:
            del settings["most_columns"]  # It had no effect.
        sample = run.test_design.sample
        # Any other has been looked at, and mended if need be.
        is_unchecked = len(members) > 1 or choice.classifier == PLAIN_LOGISTIC
        return Result(
            choice.key,
            "fitted",
            choice,
            predictions=held_out,
            facts=tuple(map(_facts, by_fold)),
            settings=tuple(settings.items()),
            calibrations=tuple(each.calibration for each in members),
            is_miscalibrated=is_unchecked and are_far_off(held_out, sample),
            starting_thresholds=starting_thresholds(held_out, sample),
        )

    def _held_out(self, fit: Choice) -> Recalibrated:
        """Plain logistic regression is left as it is, since its odds ratios must stay its own."""
        if fit not in self._recalibrated:
            run, folds = self.run, self._folds[fit]
            raw = np.vstack([folds[fold].held_out for fold in range(len(run.folds))])
            if run.plan.calibrate or fit.classifier == PLAIN_LOGISTIC:
                self._recalibrated[fit] = Recalibrated(raw, ())
            else:
                self._recalibrated[fit] = recalibrate(raw, run.test_design)
        return self._recalibrated[fit]


def _facts(members: list[FoldResult]) -> FoldFacts:
    on_training = np.mean([each.on_training for each in members], axis=0)
    sample = members[0].training_sample
    auc = AUC.of_probabilities(sample, on_training)
    return FoldFacts(
        seconds=sum(each.seconds for each in members),
        train_accuracy=ACCURACY.of_probabilities(sample, on_training),
        train_auc=None if np.isnan(auc) else auc,
        tuned=members[0].tuned if len(members) == 1 else (),
        chosen=members[0].chosen if len(members) == 1 else None,
    )


def _failure(choice: Choice, owner: Choice, error: str) -> Result:
    if owner.classifier != choice.classifier:
        error = (
            f"It needs {words.mid_sentence(CLASSIFIERS[owner.classifier].name)}, which has none."
        )
    return Result(choice.key, "fitted", choice, error=error)
