"""Permutation importance: how far the held-out score falls when a column is shuffled."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.classifiers.entry import Choice
from engine.classifiers.inner_sample import draw_by_weight, draw_inner_sample
from engine.common.arrays import Array, draw_rows, ratio
from engine.common.errors import InputError
from engine.data.dataset import Column
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.model.encoding import Features
from engine.stats.sample import Sample
from engine.validation.fitting import Workload, fit_choice
from engine.validation.run import Run
from engine.validation.studies.study import MOST_FOLDS, Study, gather, stored, study_metric

MOST_COLUMNS = 1000
MOST_TEST_ROWS = 3000
_MOST_FOLDS = 10
_ENOUGH_ROWS = 5000  # Tested. Past that, five folds do.
_FEWEST_SHUFFLES, _MOST_SHUFFLES = 3, 10
_SHUFFLED_ROWS = 20_000  # In one fold, over all of its columns.
_BLOCKS = 40
Places = tuple[int, ...]
_CLOSE = 0.8
_SAMPLE_ROWS = 5000
_MOST_LEVELS = 12
_FEWEST_ROWS = 20


class _FoldFalls(NamedTuple):
    """Each array has a row for each column or set."""

    falls: Array  # NaN where the fold has no score.
    influences: Array  # How far each block of the tested rows moves the fall.
    blocks: Array  # Those that the fold's rows are in.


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
    most = _MOST_FOLDS if len(run.problem) < _ENOUGH_ROWS else MOST_FOLDS
    by_fold = gather(run, choice, _falls, [(metric, shuffled)], label, pool, control, most)[0]
    falls = _pseudo_values(by_fold, run.folds.groups is not None)
    return Study(
        "importance",
        choice,
        metric,
        names,
        stored(falls[: len(names)]),
        sets=tuple(tuple(names[place] for place in each) for each in sets),
        together=stored(falls[len(names) :]),
        test_to_train=0.0,
    )


def _falls(
    work: Workload, choice: Choice, fold: int, asked: tuple[str, list[Places]]
) -> _FoldFalls:
    metric, shuffled = asked
    seed = work.seed_of(fold)
    training, test = work.fold(fold)
    model = fit_choice(work, choice, work.folds.train(fold), training, seed).model
    rows = work.folds.test(fold)
    counted = np.flatnonzero(work.sample.take(rows).weighed(np.ones(len(rows))))
    if not len(counted):
        return _FoldFalls(np.full(len(shuffled), np.nan), np.zeros(0), counted)
    test, rows = test.take(counted), rows[counted]
    chosen = draw_rows(len(rows), MOST_TEST_ROWS, seed)
    if metric == "auc":  # Which the classes' shares do not change.
        chosen = draw_inner_sample(work.sample.take(rows), MOST_TEST_ROWS, seed).rows
    test, sample = test.take(chosen), work.sample.take(rows[chosen])
    block_ids = _block_ids(work.sample, work.seed + 1)[rows[chosen]]
    donors, pool = test, sample
    if sample.is_grouped:  # A fold holds few values of a column that is one for a whole group.
        donors = Features(test.preprocessor, np.vstack([test.raw, training.features.raw]))
        pool = work.sample.take(np.r_[rows[chosen], training.rows])
    random = np.random.default_rng(seed)
    count = _SHUFFLED_ROWS // (len(test) * len(shuffled))
    count = min(max(count, _FEWEST_SHUFFLES), _MOST_SHUFFLES)
    drawn = np.concatenate([_donor_rows(sample, pool, random) for _ in range(count)])
    score = _auc if metric == "auc" else _accuracy
    intact, intact_influence = score(sample, model.of_features(test)[None])
    forms = {member.form for member in model.members}
    falls, influences = [], []
    for places in shuffled:
        own = np.flatnonzero(np.isin(model.encoding.owners, places))
        probabilities = model.of_features(test.mixed(own, donors, drawn, forms))
        value, influence = score(sample, probabilities.reshape(count, len(test), -1))
        falls.append(intact - value)
        influences.append(sample.sum_by(block_ids, intact_influence - influence, _BLOCKS))
    return _FoldFalls(np.array(falls), np.array(influences), np.unique(block_ids))


def _block_ids(sample: Sample, seed: int) -> Array:
    """Go by periods only where there are dates enough. A log's cut-offs would make one block."""
    if sample.times is not None and len(np.unique(sample.times)) < _BLOCKS:
        sample = replace(sample, times=None)
    return sample.fold_ids(_BLOCKS, seed)


def _donor_rows(sample: Sample, pool: Sample, random: np.random.Generator) -> Array:
    """Return the row of the pool whose cell each row takes. A group takes all from one group.

    Otherwise a column that is steady within groups would be made noisy, and even a useless one
    would lower the score. Under weights, donors are drawn by weight.
    """
    if not sample.is_grouped:
        if sample.is_weighted:
            return draw_by_weight(sample, len(sample), random)
        return random.permutation(len(sample))
    sizes, in_order = pool.sum_by(pool.unit_ids), np.argsort(pool.unit_ids, kind="stable")
    donor = pool.unit_ids[draw_by_weight(pool, sample.n_units, random)][sample.unit_ids]
    if pool.weights is not None:
        along = (np.cumsum(sizes) - sizes)[donor] + random.uniform(0, sizes[donor])
        return in_order[np.cumsum(pool.weights[in_order])[:-1].searchsorted(along, "right")]
    return in_order[(np.cumsum(sizes) - sizes)[donor] + random.integers(sizes[donor])]


def _accuracy(sample: Sample, probabilities: Array) -> tuple[float, Array]:
    """Return the mean accuracy of several sets of probabilities, and each row's influence on it."""
    hits = (probabilities.argmax(axis=2) == sample.y_true).mean(axis=0)
    return sample.mean(hits), _influence(hits, sample, sample.n_units)


def _auc(sample: Sample, probabilities: Array) -> tuple[float, Array]:
    """Return their mean AUC, each class against the rest, and each row's influence on it.

    A row's influence follows from its placement among the rows of the other side, as in DeLong,
    DeLong and Clarke-Pearson (1988).
    """
    present = np.flatnonzero(sample.class_counts)
    if len(present) < 2:
        return np.nan, np.zeros(len(sample))
    codes = present[1:] if sample.n_classes == 2 else present
    auc, influence = 0.0, np.zeros(len(sample))
    for code in codes:
        is_case = sample.y_true == code
        cases, others = probabilities[:, is_case, code], probabilities[:, ~is_case, code]
        inside, outside = sample.take(is_case), sample.take(~is_case)
        of_cases = _placements(cases, others, outside)
        of_others = 1 - _placements(others, cases, inside)
        auc += inside.mean(of_cases)
        influence[is_case] += _influence(of_cases, inside, sample.units_per_class[code])
        influence[~is_case] += _influence(of_others, outside, outside.n_units)
    return auc / len(codes), influence / len(codes)


def _placements(own: Array, others: Array, of_others: Sample) -> Array:
    """Return the share of the others that each lies above, with ties as half, over all the sets."""
    total = np.zeros(own.shape[1])
    weights = of_others.weighed(np.ones(len(of_others)))
    for values, rest, order in zip(own, others, np.argsort(others), strict=True):
        below = np.r_[0, np.cumsum(weights[order])]
        total += below[rest[order].searchsorted(values, "left")]
        total += below[rest[order].searchsorted(values, "right")]
    return total / (2 * len(others) * of_others.total)


def _influence(values: Array, sample: Sample, n_units: int) -> Array:
    """Return each value's influence on their mean, with Bessel's correction for few units."""
    return (values - sample.mean(values)) / sample.total * np.sqrt(n_units / max(n_units - 1, 1))


def _pseudo_values(by_fold: list[_FoldFalls], is_grouped: bool) -> Array:
    """Return a value for each block of rows. Their mean is the fall, and their spread its error.

    These are the infinitesimal jackknife's pseudo-values. Forty blocks tell the error far more
    closely than a few folds do. But a fold's few groups may agree by luck, so under groups the
    error is at least the standard error of the folds' own falls.
    """
    scored = [each for each in by_fold if not np.isnan(each.falls).any()]
    if not scored:
        return by_fold[0].falls[:, None]
    blocks = np.unique(np.concatenate([each.blocks for each in scored]))
    influences = np.mean([each.influences[:, blocks] for each in scored], axis=0)
    falls = np.array([each.falls for each in scored])
    if is_grouped and len(scored) > 1:
        between = falls.std(axis=0, ddof=1) / np.sqrt(len(scored))
        influences *= np.fmax(ratio(between, np.linalg.norm(influences, axis=1)), 1)[:, None]
    return falls.mean(axis=0)[:, None] + np.sqrt(len(blocks) * (len(blocks) - 1)) * influences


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
