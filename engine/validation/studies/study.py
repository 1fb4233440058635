"""A Study: the stored outcome of extra fitting, and the way that its folds are run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from engine.classifiers.entry import Choice, SettingValue
from engine.common.errors import InputError
from engine.jobs.control import Control
from engine.jobs.pool import Job, Outcome, Pool
from engine.validation.folds import Folds, make_folds
from engine.validation.forecast import fold_seconds, run_batch, worker_count
from engine.validation.plan import Scheme
from engine.validation.run import Run
from engine.validation.runner import make_workload

MOST_FOLDS = 5
_GROUPS_IN_FOLD = 3
StudyKind = Literal["complexity", "learning", "importance", "optimism"]
StudyScores = tuple[tuple[float | None, ...], ...]


@dataclass(frozen=True)
class Study:
    """Scores by point (a setting's value, a number of rows, or a column) and then by fold.

    For optimism, the points are the scores, and the draws stand for the folds.
    """

    kind: StudyKind
    choice: Choice
    metric: Literal["auc", "accuracy"]
    points: tuple[SettingValue, ...]
    held_out: StudyScores  # For importance, the fall in the score, by block of rows.
    training: StudyScores = ()
    setting: str = ""
    # For importance: sets of related columns, and the fall when each set is shuffled as one.
    sets: tuple[tuple[str, ...], ...] = ()
    together: StudyScores = ()
    test_to_train: float = 0.25  # Where the scores are by fold, its intervals allow for this.

    @property
    def subject(self) -> tuple[StudyKind, Choice, str]:
        return self.kind, self.choice, self.setting


def study_metric(run: Run) -> Literal["auc", "accuracy"]:
    return "accuracy" if run.plan.ranking == "accuracy" else "auc"


def study_folds(run: Run, most: int = MOST_FOLDS) -> tuple[Folds, list[int]]:
    """Choose a few of the run's own folds or, where those are too small to score, new ones."""
    folds = run.folds
    if folds.groups is not None and not folds.in_time_order:
        # Each fold needs several groups of a class, or it would miss what differs between them.
        fewest = run.test_design.sample.units_per_class.min()
        count = int(np.clip(fewest // _GROUPS_IN_FOLD, 2, MOST_FOLDS))
        scheme = Scheme("grouped", count, repeats=2 if count < 4 else 1)
        folds = make_folds(scheme, replace(run.problem.sample, groups=folds.groups), run.plan.seed)
        return folds, list(range(len(folds)))
    if folds.sizes.min() < 5 and not folds.in_time_order and len(folds) > 1:
        scheme = Scheme(folds=min(MOST_FOLDS, folds.count // 2))
        folds = make_folds(scheme, run.problem.sample, run.plan.seed)
    first = max(0, len(folds) - most) if folds.in_time_order else 0
    return folds, list(range(len(folds)))[first : first + most]


def gather(
    run: Run,
    choice: Choice,
    function: Callable[..., Any],
    points: Sequence[Any],
    label: str,
    pool: Pool,
    control: Control,
    most_folds: int = MOST_FOLDS,
    on_folds: bool = True,
) -> list[list[Any]]:
    """Call `function(work, choice, fold, point)` in the workers, for each point and fold.

    A function that draws its own rows is not `on_folds`, and is called once for each point.
    """
    folds, chosen = study_folds(run, most_folds) if on_folds else (run.folds, [0])
    jobs = [[Job(function, (choice, fold, point)) for fold in chosen] for point in points]
    cost = fold_seconds(run.problem, replace(run.plan, tune=False), folds, choice)
    answers: dict[Job, Any] = {}

    def deliver(outcome: Outcome) -> None:
        if outcome.error is not None:
            raise InputError(f"{label} could not be finished. {outcome.error}")
        answers[outcome.job] = outcome.value

    costs = {job: cost for by_fold in zip(*jobs, strict=True) for job in by_fold}
    work, workers = (
        make_workload(run.problem, run.plan, folds),
        worker_count(run.problem, pool.size),
    )
    run_batch(pool, work, costs, {"": label}, deliver, control, workers)
    return [[answers[job] for job in row] for row in jobs]


def stored(scores: Any) -> StudyScores:
    """Return the scores as plain values, with None for undefined."""
    return tuple(tuple(None if np.isnan(s) else float(s) for s in row) for row in scores)


def still_valid(studies: Sequence[Study], old: Run | None, new: Run) -> tuple[Study, ...]:
    """Return the studies that also hold for a new run: same rows and folds, same classifier."""
    if old is None or not old.has_data_of(new):
        return ()
    if not old.plan.shares_folds_with(new.plan):
        return ()
    return tuple(study for study in studies if study.choice in new.plan.fitted_choices)
