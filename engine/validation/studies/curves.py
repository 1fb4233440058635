"""Training and held-out scores as one setting, or the number of training rows, varies."""

from typing import NamedTuple

import numpy as np

from engine.classifiers.catalogue import CLASSIFIERS, members_of
from engine.classifiers.entry import Choice, SettingValue
from engine.classifiers.training import blended, fit_model
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.stats.splits import stratified_fold_ids
from engine.validation.fitting import Fold, FoldScores, Workload, on_training_rows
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
    training: FoldScores
    held_out: FoldScores
    rows: int


def complexity_curve(run: Run, choice: Choice, setting: str, pool: Pool, control: Control) -> Study:
    entry = CLASSIFIERS[choice.classifier]
    if not entry.ladders:
        raise InputError(f"{entry.name} has no setting to vary. Select another classifier.")
    ladder = entry.ladders[setting]
    points = [(setting, value) for value in ladder]
    answers = gather(run, choice, _at_setting, points, "The complexity curve", pool, control)
    return _study("complexity", run, choice, ladder, answers, setting)


def learning_curve(run: Run, choice: Choice, pool: Pool, control: Control) -> Study:
    rows = study_folds(run)[0].train_sizes.max()
    least = max(10, 2 * len(run.problem.classes))
    used = [parts for parts in _PARTS_USED if rows * parts / _PARTS >= least or parts > 10]
    answers = gather(run, choice, _at_size, used, "The learning curve", pool, control)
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
    metric = study_metric(run)
    training = stored([[getattr(fold.training, metric) for fold in point] for point in answers])
    held_out = stored([[getattr(fold.held_out, metric) for fold in point] for point in answers])
    return Study(kind, choice, metric, points, held_out, training, setting)


def _at_setting(
    work: Workload, choice: Choice, fold: int, point: tuple[str, SettingValue]
) -> _Point:
    varied = Choice(choice.classifier, (*choice.settings, point))
    return _scored(work, varied, fold, work.fold(fold))


def learning_rows(work: Workload, fold: int, parts: int) -> Array:
    """So many twentieths of a fold's training rows."""
    rows = work.folds.train(fold)
    random = np.random.default_rng(work.seed_of(fold))
    if work.folds.groups is None:
        part = stratified_fold_ids(work.y_true[rows], _PARTS, random)
    else:  # More data means more subjects, so whole groups are added.
        groups = np.unique(work.folds.groups[rows], return_inverse=True)[1]
        part = random.permutation(groups.max() + 1)[groups] % _PARTS
    return rows[part < parts]


def _at_size(work: Workload, choice: Choice, fold: int, parts: int) -> _Point:
    encoded = work.encode(learning_rows(work, fold, parts), work.folds.test(fold))
    return _scored(work, choice, fold, encoded)


def _scored(work: Workload, choice: Choice, fold: int, encoded: Fold) -> _Point:
    """Untuned and uncalibrated, so that a curve shows one thing varying."""
    training, seed = encoded.training, work.seed_of(fold)
    fitted = [
        fit_model(CLASSIFIERS[each.classifier], dict(each.settings), training, seed)
        for each in members_of(choice)
    ]
    model = blended(fitted)
    held_out = FoldScores.of(work.y_true[work.folds.test(fold)], model.of_features(encoded.test))
    return _Point(FoldScores.of(*on_training_rows(model, training)), held_out, len(training.labels))
