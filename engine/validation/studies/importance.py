"""Permutation importance: how far the held-out score falls when a column is shuffled."""

from collections.abc import Callable, Sequence

import numpy as np

from engine.classifiers.entry import Choice
from engine.common.arrays import Array, defined_mean, draw_rows
from engine.common.errors import InputError
from engine.data.dataset import Column
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.model.encoding import Features
from engine.stats.metrics import METRICS
from engine.validation.fitting import Workload, fit_choice
from engine.validation.run import Run
from engine.validation.studies.study import Study, gather, stored, study_folds, study_metric

MOST_COLUMNS = 1000
MOST_TEST_ROWS = 3000
_SHUFFLES = 3
_PARTS = 10  # Of a lone fold, whose spread stands in for that between folds.
Places = tuple[int, ...]
_CLOSE = 0.8
_SAMPLE_ROWS = 5000
_MOST_LEVELS = 12
_FEWEST_ROWS = 20


def importance(run: Run, choice: Choice, pool: Pool, control: Control) -> Study:
    """Shuffle each column alone, and each set of related columns as one."""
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
    """Return a row for each column or set: one value or, if this is the only fold, several."""
    metric, shuffled = asked
    seed = work.seed_of(fold)
    training, test = work.fold(fold)
    model = fit_choice(work, choice, work.folds.train(fold), training, seed).model
    chosen = draw_rows(len(test), MOST_TEST_ROWS, seed)
    raw, sample = test.raw[chosen], work.sample.take(work.folds.test(fold)[chosen])
    # Under groups a fold holds few values of a column that is the same throughout a group.
    donors = raw if work.folds.groups is None else np.vstack([raw, training.features.raw])
    random = np.random.default_rng(seed)
    part = sample.fold_ids(min(_PARTS, len(sample)), seed) if len(work.folds) == 1 else None

    def scores(probabilities: Array) -> Array:
        def of(rows: Array | slice) -> float:
            return METRICS[metric].of_probabilities(sample.take(rows), probabilities[rows])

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
    """Return the jackknife's pseudo-values, whose mean is the score and spread its error."""
    whole = score(slice(None))
    if part is None or not part.any():
        return np.array([whole])
    left_out = np.array([score(part != each) for each in range(part.max() + 1)])
    return whole + part.max() * (defined_mean(left_out) - left_out)


def related_sets(columns: Sequence[Column], rows: Array) -> list[tuple[int, ...]]:
    """Return sets of columns, by position, in which each goes closely with some other.

    Closeness is Spearman's correlation for two numbers, the correlation ratio of ranks for a
    number and a category, and Cramér's V for two categories: all one formula.
    """
    from scipy.sparse.csgraph import connected_components

    rows = rows[draw_rows(len(rows), _SAMPLE_ROWS)]
    bases = {at: _basis(column, rows) for at, column in enumerate(columns)}
    bases = {at: basis for at, basis in bases.items() if basis.size}
    if len(bases) < 2 or len(rows) < _FEWEST_ROWS:
        return []
    widths = np.array([basis.shape[1] for basis in bases.values()])
    starts = np.cumsum(widths) - widths
    every = np.hstack(list(bases.values()))
    shared = np.add.reduceat(np.add.reduceat((every.T @ every) ** 2, starts), starts, axis=1)
    shared -= np.outer(widths, widths) / (len(rows) - 1)  # What luck alone would give.
    is_close = shared >= _CLOSE**2 * np.minimum.outer(widths, widths)
    count, which = connected_components(is_close, directed=False)
    places = np.array(list(bases))
    sets = (tuple(places[which == each].tolist()) for each in range(count))
    return [each for each in sets if len(each) > 1]


def _basis(column: Column, rows: Array) -> Array:
    """Return orthonormal, centred columns for a number's ranks or a category's commonest levels."""
    if column.kind == "text":
        return np.zeros((len(rows), 0))
    values = column.values[rows]
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    if column.kind == "category":
        parts = which[:, None] == np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
    else:
        ranks = (np.cumsum(counts) - counts / 2)[which]
        is_blank = np.isnan(values)
        parts = np.where(is_blank, np.count_nonzero(~is_blank) / 2, ranks)[:, None]
    axes, sizes, _ = np.linalg.svd(parts - parts.mean(axis=0), full_matrices=False)
    return axes[:, sizes > 1e-6].astype(np.float32)
