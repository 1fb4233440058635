"""Permutation importance: how far the held-out score falls when one column is shuffled."""

import numpy as np

from engine.classifiers.entry import Choice
from engine.common.arrays import Array, draw_rows
from engine.common.errors import InputError
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.model.encoding import Features
from engine.studies.study import Study, gather, stored, study_metric
from engine.validation.fitting import Scores, Workload, fit_choice
from engine.validation.run import Run

MOST_COLUMNS = 1000
MOST_TEST_ROWS = 3000
_SHUFFLES = 3


def importance(run: Run, choice: Choice, pool: Pool, control: Control) -> Study:
    names = tuple(column.name for column in run.problem.inputs)
    if len(names) > MOST_COLUMNS:
        raise InputError(
            f"Importance is measured for up to {MOST_COLUMNS:,} columns, and {len(names):,} are "
            "used. Leave some out on the Data page."
        )
    metric = study_metric(run)
    falls = gather(run, choice, _falls, [metric], "Important columns", pool, control)[0]
    return Study("importance", choice, metric, names, stored(np.transpose(falls)))


def _falls(work: Workload, choice: Choice, fold: int, metric: str) -> Array:
    seed = work.seed_of(fold)
    training, test = work.fold(fold)
    model = fit_choice(work, choice, work.folds.train(fold), training, seed).model
    chosen = draw_rows(len(test), MOST_TEST_ROWS, seed)
    raw, truth = test.raw[chosen], work.truth[work.folds.test(fold)[chosen]]
    # Under groups a fold holds few values of a column that is the same throughout a group.
    donors = raw if work.folds.groups is None else np.vstack([raw, training.features.raw])
    random = np.random.default_rng(seed)

    def score(probabilities: Array) -> float:
        return getattr(Scores.of(truth, probabilities), metric)

    intact = score(model.of_features(test.take(chosen)))
    falls = np.empty(len(work.columns))
    for column in range(len(falls)):
        own = np.flatnonzero(model.encoding.owners == column)
        drawn = [random.choice(len(donors), len(raw), replace=False) for _ in range(_SHUFFLES)]
        shuffled = np.tile(raw, (_SHUFFLES, 1))
        shuffled[:, own] = donors[np.ix_(np.concatenate(drawn), own)]
        probabilities = model.of_features(Features(test.preparation, shuffled))
        falls[column] = intact - np.mean(list(map(score, np.split(probabilities, _SHUFFLES))))
    return falls
