"""Training and held-out scores as one setting, or the number of training rows, varies."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.classifiers.catalogue import CLASSIFIERS, SHORT, members_of
from engine.classifiers.entry import Choice, SettingValue
from engine.classifiers.training import blended, fit_member
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.stats.metrics import METRICS, Metric
from engine.validation.fitting import Fold, Workload, on_training_rows
from engine.validation.run import Run
from engine.validation.studies.study import (
    Study,
    StudyKind,
    gather,
    stored,
    study_folds,
    study_metric,
)

_PARTS = 20
_PARTS_USED = (1, 2, 4, 7, 10, 15, 20)


class _Point(NamedTuple):
    training: float
    held_out: float
    rows: int


def complexity_curve(run: Run, choice: Choice, setting: str, pool: Pool, control: Control) -> Study:
    entry = CLASSIFIERS[choice.classifier]
    if not entry.ladders:
        raise InputError(f"{entry.name} has no setting to vary. Select another classifier.")
    ladder = _column_counts(run, choice) if entry.key == SHORT else entry.ladders[setting]
    points = [(study_metric(run), setting, value) for value in ladder]
    answers = gather(run, choice, _at_setting, points, "The complexity curve", pool, control)
    return _study("complexity", run, choice, ladder, answers, setting)


def _column_counts(run: Run, choice: Choice) -> tuple[SettingValue, ...]:
    """Return the numbers of columns that a short model can have, with the one that it chose."""
    entry = CLASSIFIERS[choice.classifier]
    values = entry.values(dict(choice.settings))
    names = [each.name for each in run.problem_of(choice).inputs]
    least = max(sum(name in values["always"].split("\n") for name in names), 1)
    most = max(min(len(names), values["most"] or len(names)), least)
    usual = [each.usual_column_count for each in run.results if each.choice == choice]
    counts = (int(each) for each in (*entry.ladder, *usual) if each)
    return tuple(sorted({min(max(each, least), most) for each in counts}))


def learning_curve(run: Run, choice: Choice, pool: Pool, control: Control) -> Study:
    rows = study_folds(run)[0].train_sizes.max()
    least = max(10, 2 * len(run.problem.classes))
    used = [parts for parts in _PARTS_USED if rows * parts / _PARTS >= least or parts > 10]
    points = [(study_metric(run), parts) for parts in used]
    answers = gather(run, choice, _at_size, points, "The learning curve", pool, control)
    sizes = tuple(round(float(np.mean([fold.rows for fold in point]))) for point in answers)
    return _study("learning", run, choice, sizes, answers)


def _study(
    kind: StudyKind,
    run: Run,
    choice: Choice,
    points: tuple[SettingValue, ...],
    answers: list[list[_Point]],
    setting: str = "",
) -> Study:
    training = stored([[fold.training for fold in point] for point in answers])
    held_out = stored([[fold.held_out for fold in point] for point in answers])
    return Study(kind, choice, study_metric(run), points, held_out, training, setting)


def _at_setting(
    work: Workload, choice: Choice, fold: int, point: tuple[str, str, SettingValue]
) -> _Point:
    metric, setting, value = point
    varied = Choice(choice.classifier, (*choice.settings, (setting, value)))
    return _fit_and_score(work, varied, fold, work.fold(fold), METRICS[metric])


def learning_rows(work: Workload, fold: int, parts: int) -> Array:
    """Return so many twentieths of a fold's training rows."""
    rows = work.folds.train(fold)
    random = np.random.default_rng(work.seed_of(fold))
    sample = work.sample.take(rows)
    if sample.is_grouped:  # More data means more subjects, so whole groups are added.
        part = random.permutation(sample.n_units)[sample.unit_ids] % _PARTS
    else:
        part = replace(sample, times=None).fold_ids(_PARTS, random)
    return rows[part < parts]


def _at_size(work: Workload, choice: Choice, fold: int, point: tuple[str, int]) -> _Point:
    metric, parts = point
    encoded = work.encode(learning_rows(work, fold, parts), work.folds.test(fold))
    return _fit_and_score(work, choice, fold, encoded, METRICS[metric])


def _fit_and_score(
    work: Workload, choice: Choice, fold: int, encoded: Fold, metric: Metric
) -> _Point:
    """Fit untuned and uncalibrated, so that a curve shows one thing varying."""
    training, seed = encoded.training, work.seed_of(fold)
    fitted = [
        fit_member(CLASSIFIERS[each.classifier], dict(each.settings), training, seed)
        for each in members_of(choice)
    ]
    model = blended(fitted)
    tested = work.sample.take(work.folds.test(fold))
    return _Point(
        metric.of_probabilities(*on_training_rows(model, training)),
        metric.of_probabilities(tested, model.of_features(encoded.test)),
        len(training.sample),
    )
