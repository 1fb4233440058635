"""Permutation importance: how far the held-out score falls when a column is shuffled."""

from collections.abc import Callable

import numpy as np

from engine.classifiers.entry import Choice
from engine.common.arrays import Array, defined_mean, draw_rows
from engine.common.errors import InputError
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.model.encoding import Features
from engine.validation.fitting import FoldScores, Workload, fit_choice
from engine.validation.run import Run
from engine.validation.studies.related import related_sets
from engine.validation.studies.study import Study, gather, stored, study_folds, study_metric

MOST_COLUMNS = 1000
MOST_TEST_ROWS = 3000
_SHUFFLES = 3
_PARTS = 10  # Of a lone fold, whose spread stands in for that between folds.
Places = tuple[int, ...]


def importance(run: Run, choice: Choice, pool: Pool, control: Control) -> Study:
    """Of each column alone, and of each set of related columns shuffled as one."""
    inputs = run.problem.inputs
    names = tuple(column.name for column in inputs)
    if len(names) > MOST_COLUMNS:
        raise InputError(
            f"Importance is measured for up to {MOST_COLUMNS:,} columns, and {len(names):,} are "
            "used. Leave some out on the Data page."
        )
    metric = study_metric(run)
    sets = related_sets(inputs, run.problem.rows)
    shuffled = [*((place,) for place in range(len(names))), *sets]
    label = "Finding the drivers"
    falls = np.hstack(gather(run, choice, _falls, [(metric, shuffled)], label, pool, control)[0])
    folds = study_folds(run)[0]
    return Study(
        "importance",
        choice,
        metric,
        names,
        stored(falls[: len(names)]),
        sets=tuple(tuple(names[place] for place in each) for each in sets),
        together=stored(falls[len(names) :]),
        test_to_train=folds.test_to_train if len(folds) > 1 else 0.0,
    )


def _falls(work: Workload, choice: Choice, fold: int, asked: tuple[str, list[Places]]) -> Array:
    """A row for each column or set: one value or, where the fold is the only one, several."""
    metric, shuffled = asked
    seed = work.seed_of(fold)
    training, test = work.fold(fold)
    model = fit_choice(work, choice, work.folds.train(fold), training, seed).model
    chosen = draw_rows(len(test), MOST_TEST_ROWS, seed)
    raw, labels = test.raw[chosen], work.labels.take(work.folds.test(fold)[chosen])
    # Under groups a fold holds few values of a column that is the same throughout a group.
    donors = raw if work.folds.groups is None else np.vstack([raw, training.features.raw])
    random = np.random.default_rng(seed)
    part = labels.parts(min(_PARTS, len(labels)), seed) if len(work.folds) == 1 else None

    def scores(probabilities: Array) -> Array:
        def of(rows: Array | slice) -> float:
            return getattr(FoldScores.of(labels.y_true[rows], probabilities[rows]), metric)

        return _pseudo_values(of, part)

    intact = scores(model.of_features(test.take(chosen)))
    falls = []
    for places in shuffled:
        own = np.flatnonzero(np.isin(model.encoding.owners, places))
        drawn = [random.choice(len(donors), len(raw), replace=False) for _ in range(_SHUFFLES)]
        mixed = np.tile(raw, (_SHUFFLES, 1))
        mixed[:, own] = donors[np.ix_(np.concatenate(drawn), own)]
        probabilities = model.of_features(Features(test.preprocessor, mixed))
        falls.append(intact - np.mean(list(map(scores, np.split(probabilities, _SHUFFLES))), 0))
    return np.array(falls)


def _pseudo_values(score: Callable[[Array | slice], float], part: Array | None) -> Array:
    """The jackknife's, whose mean is the score and whose spread gives its error."""
    whole = score(slice(None))
    if part is None or not part.any():
        return np.array([whole])
    left_out = np.array([score(part != each) for each in range(part.max() + 1)])
    return whole + part.max() * (defined_mean(left_out) - left_out)
