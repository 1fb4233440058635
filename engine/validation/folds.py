"""Divides rows into folds, and says what counts as independent among those tested."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.stats.sample import Sample
from engine.stats.splits import known_before
from engine.validation.plan import Scheme

MOST_FOLDS, MOST_REPEATS = 1000, 1000
_MOST_PREDICTIONS = 20_000_000


@dataclass(frozen=True, eq=False)
class Folds:
    """The test rows of every fold, end to end. Held-out predictions are kept in this order."""

    count: int  # Of the problem's rows.
    rows: Array
    sizes: Array
    repeat: Array  # Of each fold.
    groups: Array | None = None  # Per row, numbered from 0. Rows of a group are not independent.
    times: Array | None = None  # Per row, where the folds are in time order.
    horizon: float = 0  # How long after its time a row's class is known.

    @property
    def in_time_order(self) -> bool:
        return self.times is not None

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> Array:
        return np.r_[0, np.cumsum(self.sizes)]

    @cached_property
    def fold_of(self) -> Array:
        """The fold of each held-out prediction."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    @cached_property
    def once(self) -> Array:
        """The position of each row's first held-out prediction, in row order."""
        return np.unique(self.rows, return_index=True)[1]

    @property
    def repeats(self) -> int:
        return int(self.repeat[-1]) + 1

    def test(self, fold: int) -> Array:
        return self.rows[self.starts[fold] : self.starts[fold + 1]]

    def train(self, fold: int) -> Array:
        if self.times is not None:
            return np.flatnonzero(
                known_before(self.times, self.times[self.test(fold)].min(), self.horizon)
            )
        outside = np.ones(self.count, bool)
        outside[self.test(fold)] = False
        return np.flatnonzero(outside)

    @cached_property
    def train_sizes(self) -> Array:
        if self.in_time_order and self.horizon:
            return np.array([len(self.train(fold)) for fold in range(len(self))])
        if self.in_time_order:
            return self.count - len(self.rows) + self.starts[:-1]
        return self.count - self.sizes

    @property
    def test_to_train(self) -> float:
        return float(np.mean(self.sizes / np.maximum(self.train_sizes, 1)))


@dataclass(frozen=True, eq=False)
class TestDesign:
    """How a run's rows were tested."""

    folds: Folds
    sample: Sample  # With an entry for each held-out prediction.
    pure_folds: Array  # Whether each fold holds a single class, and so has no AUC of its own.

    @classmethod
    def of(cls, folds: Folds, all_rows: Sample) -> "TestDesign":
        """Take the tested rows from all of the problem's, and settle what their units are.

        Shuffled folds are alike, so one with a single class is no loss to the AUC. A period in
        time is like no other: if one has a single class, whole periods count as groups.
        """
        tested = replace(all_rows, groups=folds.groups).take(folds.rows)
        is_pure = np.count_nonzero(tested.counts_by(folds.fold_of, len(folds)), axis=1) < 2
        if folds.in_time_order and len(folds) > 1 and is_pure.any():
            tested = replace(tested, groups=folds.fold_of)
        return cls(folds, replace(tested, row_ids=folds.rows), is_pure)

    def within(self, entries: Array) -> "TestDesign":
        """Return some of the predictions, each of a different row, as one test."""
        sample = self.sample.one_test(entries)
        groups = None if self.folds.groups is None else sample.groups  # Periods are not kept.
        if self.sample.has_centres and sample.n_units == 1:
            groups = None  # Within one centre, its rows are what varies.
        return TestDesign.of(one_test(len(sample), groups), sample)

    @property
    def has_only_pure_folds(self) -> bool:
        """Whether no fold has an AUC of its own, as under leave-one-out."""
        return len(self.folds) > 1 and not self.sample.is_grouped and bool(self.pure_folds.all())

    @property
    def has_few_groups(self) -> bool:
        folds = self.folds
        by_periods = folds.in_time_order and len(folds) > 1 and self.pure_folds.any()
        if folds.groups is None or by_periods:
            return False
        return self.sample.class_with_too_few_groups is not None


def one_test(rows: int, groups: Array | None = None) -> Folds:
    """Return a single fold, in which every row is tested and none is learned from."""
    return _from_fold_ids([np.zeros(rows, int)], groups)


def make_folds(scheme: Scheme, sample: Sample, seed: int) -> Folds:
    """Divide a sample, which has groups or times only where the scheme goes by them."""
    _require_sense(scheme, len(sample), seed)
    random = np.random.default_rng(seed)
    if scheme.key == "all":
        return one_test(len(sample), sample.groups)
    if scheme.key == "leave-one-out":
        return _from_fold_ids([np.arange(len(sample))])
    if sample.times is not None and sample.horizon:
        return _after_horizon(sample, scheme.folds)
    if sample.times is not None:
        _require_dates(sample.times, scheme.folds)
        # The first block is only ever learned from.
        periods = sample.fold_ids(scheme.folds + 1, random)
        return _from_fold_ids([periods - 1], sample.groups, sample.times)
    repeats = range(1 if scheme.key == "holdout" else scheme.repeats)
    if scheme.key in ("holdout", "subsampling"):
        return _from_fold_ids([_hold_out(sample, scheme.test_share, random) for _ in repeats])
    if sample.is_grouped:
        _require_groups(sample.n_units, scheme.folds)
    return _from_fold_ids([sample.fold_ids(scheme.folds, random) for _ in repeats], sample.groups)


def _after_horizon(sample: Sample, n_folds: int) -> Folds:
    """Test each of the latest times by which some earlier row's class is known."""
    assert sample.times is not None
    days = np.unique(sample.times)
    days = days[days >= days[0] + sample.horizon][-n_folds:]
    if not len(days):
        raise InputError(
            f"No cut-off is {words.counted(round(sample.horizon), 'day')} after another, so none "
            "can be tested by a model of outcomes that were known by then. Use one cut-off, or "
            "set them further apart."
        )
    fold_ids = np.searchsorted(days, sample.times, "right") - 1
    folds = _from_fold_ids([fold_ids], sample.groups, sample.times)
    return replace(folds, horizon=sample.horizon)


def require_counts(folds: int, repeats: int) -> None:
    if not 2 <= folds <= MOST_FOLDS:
        raise InputError(f"Folds must be from 2 to {MOST_FOLDS:,}.")
    if not 1 <= repeats <= MOST_REPEATS:
        raise InputError(f"Repeats must be from 1 to {MOST_REPEATS:,}.")


def _require_sense(scheme: Scheme, rows: int, seed: int) -> None:
    is_one_step = scheme.key == "time-ordered" and scheme.folds == 1  # As two cut-offs give.
    require_counts(2 if is_one_step else scheme.folds, scheme.repeats)
    in_folds = scheme.key in ("k-fold", "grouped", "time-ordered")
    tests_per_repeat = 1 if in_folds else scheme.test_share
    for wrong, message in (
        (not 0 <= seed < 2**31, f"The seed must be from 0 to {2**31 - 1:,}."),
        (not 0 < scheme.test_share < 1, "The test share must be between 0 and 1, such as 0.1."),
        (rows < 4 and scheme.key != "all", f"{rows} rows are too few to learn from and test on."),
        (
            in_folds and rows < scheme.folds,
            f"{rows} rows are too few for {scheme.folds} folds. Use fewer folds, or more rows.",
        ),
        (
            rows * scheme.repeats * tests_per_repeat > _MOST_PREDICTIONS,
            f"That makes over {_MOST_PREDICTIONS:,} tests of a row. Use fewer repeats.",
        ),
    ):
        if wrong:
            raise InputError(message)


def _from_fold_ids(
    by_repeat: list[Array], groups: Array | None = None, times: Array | None = None
) -> Folds:
    """Build Folds from each repeat's fold of each row, with -1 for a row that it does not test."""
    rows = [np.argsort(ids, kind="stable")[np.count_nonzero(ids < 0) :] for ids in by_repeat]
    sizes = [np.bincount(ids[ids >= 0]) for ids in by_repeat]
    repeat = np.repeat(np.arange(len(by_repeat)), [len(each) for each in sizes])
    n_rows = len(by_repeat[0])
    return Folds(n_rows, np.concatenate(rows), np.concatenate(sizes), repeat, groups, times)


def _hold_out(sample: Sample, share: float, random: np.random.Generator) -> Array:
    is_test = sample.hold_out(share, random)
    if not is_test.any():
        raise InputError("Every class has only one row, so none can be kept for testing.")
    return np.where(is_test, 0, -1)


def _there_are_only(count: int, noun: str) -> str:
    verb = "is" if count == 1 else "are"
    return f"There {verb} only {words.counted(count, noun)}"


def _require_groups(n_groups: int, folds: int) -> None:
    if n_groups < folds:
        raise InputError(
            f"{_there_are_only(n_groups, 'group')}, too few for {folds} folds. Use fewer folds, or "
            "group by another column."
        )


def _require_dates(times: Array, folds: int) -> None:
    n_dates = len(np.unique(times))
    if n_dates <= folds:
        raise InputError(
            f"{_there_are_only(n_dates, 'different date')}, too few for {folds} steps in time. "
            "Use fewer folds, or another scheme."
        )
