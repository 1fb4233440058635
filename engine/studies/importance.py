"""Permutation importance: how far the held-out score falls when one column is shuffled."""

import numpy as np

from engine.classifiers.entry import Choice
from engine.common.arrays import Array, draw_rows
from engine.common.errors import InputError
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.studies.study import Study, gather, stored, study_metric
from engine.validation.fitting import Workload, fit_choice, scores
from engine.validation.run import Run

MOST_COLUMNS = 1000
MOST_TEST_ROWS = 3000
_SHUFFLES = 3


def importance(run: Run, choice: Choice, pool: Pool, control: Control) -> Study:
    names = tuple(column.name for column in run.problem.inputs)
    if len(names) > MOST_COLUMNS:
        raise InputError(
            f"Importance is measured for up to {MOST_COLUMNS:,} columns, and {len(names):,} are "
            "used. Leave some out under “Columns and rows…”."
        )
    metric = study_metric(run)
    falls = gather(run, choice, _falls, [metric == "auc"], "Important columns", pool, control)[0]
    return Study("importance", choice, metric, names, stored(np.transpose(falls)))


def _falls(work: Workload, choice: Choice, fold: int, by_auc: bool) -> Array:
    seed, test = work.seed_of(fold), work.folds.test(fold)
    model, _ = fit_choice(work, choice, work.folds.train(fold), work.fold_training(fold), seed)
    test = test[draw_rows(len(test), MOST_TEST_ROWS, seed)]
    raw, truth = work.inputs.raw[test], work.truth[test]
    intact = scores(truth, model.probabilities(raw))[by_auc]
    random, owner = np.random.default_rng(seed), work.inputs.owner
    falls = np.empty(owner.max() + 1)
    for column in range(len(falls)):
        shuffled, own = np.tile(raw, (_SHUFFLES, 1)), owner == column
        order = np.concatenate([random.permutation(len(raw)) for _ in range(_SHUFFLES)])
        shuffled[:, own] = raw[:, own][order]
        parts = np.split(model.probabilities(shuffled), _SHUFFLES)
        falls[column] = intact - np.mean([scores(truth, part)[by_auc] for part in parts])
    return falls
