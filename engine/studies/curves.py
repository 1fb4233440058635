"""Training and held-out scores as one setting, or the number of training rows, varies."""

import numpy as np

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice, Value, Values
from engine.classifiers.model import Training, fit_model
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.studies.study import Study, StudyKind, gather, stored, study_folds, study_metric
from engine.validation.fitting import Workload, scores, training_scores
from engine.validation.folds import dealt
from engine.validation.run import Run

_PARTS = 20
_PARTS_USED = (1, 2, 4, 7, 10, 15, 20)
_Point = tuple[tuple[float, float], tuple[float, float], int]


def complexity_curve(run: Run, choice: Choice, setting: str, pool: Pool, control: Control) -> Study:
    ladder = CLASSIFIERS[choice.classifier].ladders[setting]
    points = [(setting, value) for value in ladder]
    answers = gather(run, choice, _at_setting, points, "The complexity curve", pool, control)
    return _study("complexity", run, choice, ladder, answers, setting)


def learning_curve(run: Run, choice: Choice, pool: Pool, control: Control) -> Study:
    rows = study_folds(run)[0].train_sizes.max()
    least = max(10, 2 * len(run.problem.classes))
    used = [parts for parts in _PARTS_USED if rows * parts / _PARTS >= least or parts > 10]
    answers = gather(run, choice, _at_size, used, "The learning curve", pool, control)
    sizes = tuple(round(float(np.mean([fold[2] for fold in point]))) for point in answers)
    return _study("learning", run, choice, sizes, answers)


def _study(
    kind: StudyKind,
    run: Run,
    choice: Choice,
    points: tuple[Value, ...],
    answers: list[list[_Point]],
    setting: str = "",
) -> Study:
    metric = study_metric(run)
    which = int(metric == "auc")
    training = stored([[fold[0][which] for fold in point] for point in answers])
    held_out = stored([[fold[1][which] for fold in point] for point in answers])
    return Study(kind, choice, metric, points, held_out, training, setting)


def _at_setting(work: Workload, choice: Choice, fold: int, point: tuple[str, Value]) -> _Point:
    return _scored(work, choice, dict([*choice.settings, point]), fold, work.fold_training(fold))


def _at_size(work: Workload, choice: Choice, fold: int, parts: int) -> _Point:
    rows = work.folds.train(fold)
    random = np.random.default_rng(work.seed_of(fold))
    if work.folds.groups is None or work.folds.in_time_order:
        part = dealt(work.truth[rows], _PARTS, random)
    else:  # More data means more subjects, so whole groups are added.
        groups = np.unique(work.folds.groups[rows], return_inverse=True)[1]
        part = random.permutation(groups.max() + 1)[groups] % _PARTS
    return _scored(work, choice, dict(choice.settings), fold, work.training(rows[part < parts]))


def _scored(
    work: Workload, choice: Choice, values: Values, fold: int, training: Training
) -> _Point:
    model = fit_model(CLASSIFIERS[choice.classifier], values, training, work.seed_of(fold))
    test = work.folds.test(fold)
    held_out = scores(work.truth[test], model.probabilities(work.inputs.raw[test]))
    return training_scores(model, training), held_out, len(training.truth)
