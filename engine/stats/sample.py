"""The Sample: the classes of some rows, and which of those rows are independent.

Counting, averaging, splitting, resampling and effective sizes all go through it, so that how much
a row counts is decided in this one class.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.common.arrays import Array, cross_count, ratio
from engine.stats import splits
from engine.stats.censoring import FollowUp
from engine.stats.intervals import Estimate, Interval, Z, wilson
from engine.stats.splits import Split

FEWEST_GROUPS = 8  # That hold a class, before anything is recommended.
FEWEST_CENTRES, _MOST_CENTRES = 3, 60
_CENTRE_ROWS = 10  # Of each of two classes.
_MOST_BLOCKS = 1000
_ALIKE = 1e-9  # Weights that differ by less than this share are equal.
_WEIGHT_PLACES = 12  # So that weights in other units give the very same fits.
_BOOTSTRAP_BUDGET = 6_000_000  # Entries looked at; sets the number of draws on large data.
_FEWEST_DRAWS, _MOST_DRAWS = 10, 200


@dataclass(frozen=True, eq=False)
class Sample:
    """Each array has one entry for each row or, where rows are tested repeatedly, for each test.

    A *unit* is what counts as independent: a group where there are groups, and otherwise a row.
    Counts by code, sums and means are weighted. An entry's *influence* on a score is the score's
    derivative by its weight, so that a weighted sum of influences is what a unit adds.
    """

    y_true: Array  # Classes, numbered from 0.
    n_classes: int
    groups: Array | None = None  # Whole numbers from 0. There may be gaps.
    times: Array | None = None
    row_ids: Array | None = None  # The row of each entry, where a row may have several.
    horizon: float = 0  # How long after its time a row's class is known.
    weights: Array | None = None  # None where all rows count alike. Some may be 0.
    follow_up: FollowUp | None = None  # Where the weights allow for censoring.

    def weighted_by(self, weights: Array | None) -> "Sample":
        """Return it with these weights in the place of its own, scaled to a mean of 1.

        A weighted count is then on the scale of the rows, whatever the weights' own.
        """
        if weights is None or not len(weights) or np.ptp(weights) <= _ALIKE * weights.max():
            return replace(self, weights=None)
        return replace(self, weights=(weights / weights.mean()).round(_WEIGHT_PLACES))

    def followed(self, follow_up: FollowUp) -> "Sample":
        return replace(self, follow_up=follow_up).weighted_by(follow_up.weights())

    def for_training(self) -> tuple[Array, "Sample"]:
        """Return the entries that count, and their sample, with censoring estimated from these."""
        weights = self.follow_up.weights() if self.follow_up else self.weights
        if weights is None:
            return np.arange(len(self)), self
        entries = np.flatnonzero(weights)
        return entries, replace(self.take(entries), follow_up=None).weighted_by(weights[entries])

    def with_class_shares(self, shares: Array) -> "Sample":
        """Weight each class so that it has this share."""
        factors = np.nan_to_num(ratio(shares, self.class_shares))
        return replace(self, follow_up=None).weighted_by(self.weighed(factors[self.y_true]))

    @classmethod
    def unlabelled(cls, n_rows: int, groups: Array | None = None) -> "Sample":
        """Return a sample of rows whose classes are not known, as one class."""
        return cls(np.zeros(n_rows, np.int32), 1, groups)

    def __len__(self) -> int:
        return len(self.y_true)

    def take(self, entries: Array | slice) -> "Sample":
        others = (self.groups, self.times, self.row_ids, self.weights)
        groups, times, row_ids, weights = [
            None if values is None else values[entries] for values in others
        ]
        follow_up = self.follow_up and self.follow_up.take(entries)
        rest = groups, times, row_ids, self.horizon, weights, follow_up
        return Sample(self.y_true[entries], self.n_classes, *rest)

    def one_test(self, entries: Array | slice) -> "Sample":
        """Take entries that are each of a different row, as a sample with no repeats."""
        return replace(self, row_ids=None).take(entries)

    def one_vs_rest(self, code: int) -> "Sample":
        """Return a sample for counting alone: class 1 is this class, and 0 is all the others.

        It has no groups, times or repeats, so each entry counts as a row, with its weight.
        """
        return Sample((self.y_true == code).astype(np.int8), 2, weights=self.weights)

    @cached_property
    def once(self) -> Array:
        """The position of each row's first entry, in row order."""
        if self.row_ids is None:
            return np.arange(len(self))
        return np.unique(self.row_ids, return_index=True)[1]

    @property
    def n_rows(self) -> int:
        return len(self) if self.row_ids is None else len(self.once)

    # Counts and means. `draws` says how often each entry is in a resample.

    @property
    def is_weighted(self) -> bool:
        return self.weights is not None

    @cached_property
    def is_design_based(self) -> bool:
        """Whether it has groups, or weights that differ within a class.

        Its scores are then pooled over folds, and their errors come from whole units.
        """
        if self.weights is None or self.is_grouped:
            return self.is_grouped
        of_class = self.mean_by(self.y_true, self.weights, self.n_classes)[self.y_true]
        return not np.allclose(self.weights, of_class, rtol=1e-6, atol=0)

    def weighed(self, values: Array) -> Array:
        """Return each entry's value times its weight."""
        return values if self.weights is None else values * self.weights

    @cached_property
    def total(self) -> float:
        """The weight of all the entries."""
        return len(self) if self.weights is None else float(self.weights.sum())

    @cached_property
    def _row_weights(self) -> Array:
        return np.ones(self.n_rows) if self.weights is None else self.weights[self.once]

    @cached_property
    def class_counts(self) -> Array:
        """How many different rows each class has, less any that have no weight."""
        y_true = self.y_true if self.row_ids is None else self.y_true[self.once]
        if self.weights is not None:
            y_true = y_true[self._row_weights > 0]
        return np.bincount(y_true, minlength=self.n_classes)

    @cached_property
    def class_totals(self) -> Array:
        """The weight of each class's different rows."""
        if self.weights is None:
            return self.class_counts
        return np.bincount(self.y_true[self.once], self._row_weights, self.n_classes)

    @property
    def class_shares(self) -> Array:
        return self.class_totals / (self.class_totals.sum() or 1)

    def _drawn(self, draws: Array | None) -> Array | None:
        return self.weights if draws is None else self.weighed(draws)

    def counts_by(self, codes: Array, n_codes: int, draws: Array | None = None) -> Array:
        """Count the entries in a table with a row for each code and a column for each class."""
        return cross_count(codes, self.y_true, (n_codes, self.n_classes), self._drawn(draws))

    def confusion(self, predicted: Array, draws: Array | None = None) -> Array:
        """Count the entries by actual class (rows) and predicted class (columns)."""
        shape = self.n_classes, self.n_classes
        return cross_count(self.y_true, predicted, shape, self._drawn(draws))

    def sum(self, values: Array) -> float:
        return float(self.weighed(values).sum())

    def sum_by(self, codes: Array, values: Array | None = None, n_codes: int = 0) -> Array:
        """Add up the values for each code or, without values, count the entries."""
        return np.bincount(codes, self._drawn(values), n_codes)

    def mean(self, values: Array, draws: Array | None = None) -> float:
        weights = self._drawn(draws)
        if weights is None:
            return float(values.mean())
        return float(ratio(values @ weights, weights.sum()))

    def quantiles(self, values: Array, shares: Array) -> Array:
        """Under weights, each is the least value by which that share of the weight is reached."""
        if self.weights is None:
            return np.quantile(values, shares)
        return np.quantile(values, shares, weights=self.weights, method="inverted_cdf")

    def mean_by(self, codes: Array, values: Array, n_codes: int = 0) -> Array:
        """Average the values for each code. A code with no entries gets NaN."""
        return ratio(self.sum_by(codes, values, n_codes), self.sum_by(codes, None, n_codes))

    # Splitting.

    @property
    def is_grouped(self) -> bool:
        return self.groups is not None

    @property
    def in_time_order(self) -> bool:
        return self.times is not None

    def fold_ids(self, n_folds: int, seed: int | np.random.Generator) -> Array:
        """Give each row a fold: in time order, else by whole groups, else stratified by class.

        There are fewer than `n_folds` where the dates or the groups run out.
        """
        random = np.random.default_rng(seed)
        if self.times is not None:
            return splits.time_blocks(self.times, min(n_folds, len(np.unique(self.times))))
        if self.groups is not None:
            n_folds = min(n_folds, self.n_units)
            return splits.grouped_fold_ids(self.y_true, self.unit_ids, n_folds, random)
        return splits.stratified_fold_ids(self.y_true, n_folds, random)

    def split(self, n_folds: int, seed: int) -> list[Split]:
        """Return up to `n_folds` pairs of training and test rows; none if all rows are one unit."""
        # In time order, the first block is only ever learned from.
        fold_ids = self.fold_ids(n_folds + 1 if self.in_time_order else n_folds, seed)
        pairs = []
        for fold in range(fold_ids.max() + 1):
            is_training, is_test = fold_ids != fold, fold_ids == fold
            if self.times is not None:
                is_training = splits.known_before(
                    self.times, self.times[is_test].min(), self.horizon
                )
            if is_training.any():
                pairs.append(Split(np.flatnonzero(is_training), np.flatnonzero(is_test)))
        if self.in_time_order and not pairs:  # No row's class was known before another's time.
            return replace(self, times=None).split(n_folds, seed)
        return pairs

    def hold_out(self, share: float, random: np.random.Generator) -> Array:
        """Mark this share of each class's rows as test rows."""
        return splits.stratified_hold_out(self.y_true, share, random)

    # Units, and resampling them.

    @cached_property
    def unit_ids(self) -> Array:
        """The unit of each entry, numbered from 0 without gaps."""
        keys = self.row_ids if self.groups is None else self.groups
        if keys is None:
            return np.arange(len(self))
        return (np.cumsum(np.bincount(keys) > 0) - 1)[keys]

    @cached_property
    def n_units(self) -> int:
        return int(self.unit_ids.max()) + 1

    @cached_property
    def _unit_sizes(self) -> Array:
        return np.bincount(self.unit_ids[self.once], self._row_weights)

    @cached_property
    def _cells(self) -> tuple[Array, Array, Array]:
        """For each class that occurs in a unit: the unit, the class, and its weight there."""
        pairs = self.unit_ids[self.once].astype(np.int64) * self.n_classes + self.y_true[self.once]
        distinct, cells = np.unique(pairs, return_inverse=True)
        rows = np.bincount(cells, self._row_weights)
        distinct, rows = distinct[rows > 0], rows[rows > 0]
        return distinct // self.n_classes, distinct % self.n_classes, rows

    @cached_property
    def _squared_cell_sizes(self) -> Array:
        """For each class, the sum over units of the square of its rows there."""
        _, code, rows = self._cells
        return np.bincount(code, rows**2, self.n_classes)

    @cached_property
    def units_per_class(self) -> Array:
        if not self.is_grouped:
            return self.class_counts
        return np.bincount(self._cells[1], minlength=self.n_classes)

    @cached_property
    def has_centres(self) -> bool:
        """Whether most rows are in groups that are each large and mixed enough to be a test."""
        if not self.is_grouped or not FEWEST_CENTRES <= self.n_units <= _MOST_CENTRES:
            return False
        rows = replace(self, weights=None).take(self.once)
        counts = rows.counts_by(self.unit_ids[self.once], self.n_units)
        is_centre = (counts >= _CENTRE_ROWS).sum(axis=1) > 1
        is_spread = (np.count_nonzero(counts, axis=0) >= FEWEST_CENTRES) | ~counts.any(axis=0)
        is_most = 2 * counts[is_centre].sum() > self.n_rows
        return bool(is_centre.sum() >= FEWEST_CENTRES and is_most and is_spread.all())

    @cached_property
    def class_with_too_few_groups(self) -> int | None:
        """The class with the fewest groups, among those whose rows crowd into too few.

        A class that simply has few rows is not among them. Centres each hold a whole test.
        """
        if self.has_centres:
            return None
        n_units = self.units_per_class
        is_crowded = self.class_counts >= 2 * n_units
        scarce = np.flatnonzero(is_crowded & (n_units > 0) & (n_units < FEWEST_GROUPS))
        return int(scarce[n_units[scarce].argmin()]) if len(scarce) else None

    @property
    def n_blocks(self) -> int:
        return min(self.n_units, _MOST_BLOCKS)

    @cached_property
    def block_ids(self) -> Array:
        """What the jackknife leaves out in turn: each unit or, of very many, every 1,000th."""
        return self.unit_ids % _MOST_BLOCKS

    def bootstrap(self, n_scores: int) -> Iterator[Array]:
        """Yield how often each entry's unit is drawn, for a caller that takes `n_scores` a draw."""
        random, n_units = np.random.default_rng(0), self.n_units
        n_draws = np.clip(_BOOTSTRAP_BUDGET // (len(self) * n_scores), _FEWEST_DRAWS, _MOST_DRAWS)
        for _ in range(int(n_draws)):
            drawn = np.bincount(random.integers(n_units, size=n_units), minlength=n_units)
            yield drawn[self.unit_ids].astype(float)

    def sum_by_unit(self, values: Array) -> Array:
        if self.groups is None and self.row_ids is None:
            return self.weighed(values)
        return self.sum_by(self.unit_ids, values)

    def sandwich_error(self, influence: Array) -> Estimate:
        """Return a score's cluster-robust standard error, from each entry's influence on it.

        With s the centred influence summed within each of G units, its square is Σs² · G/(G − 1).
        """
        sums = self.sum_by_unit(influence - self.mean(influence))
        error = math.sqrt(sums @ sums * len(sums) / max(len(sums) - 1, 1))
        return Estimate(0, error, self.degrees_of_freedom)

    # Effective sizes: how many independent rows would give the same precision.

    @cached_property
    def kish_size(self) -> float:
        """The effective size if each group's rows were all alike: Kish's (Σm)² / Σm².

        Here m is a unit's rows, or their weight. It is the worst case, and needs no classes.
        """
        if not (self.is_grouped or self.is_weighted):
            return self.n_rows
        sizes = self._unit_sizes
        return float(sizes.sum() ** 2 / (sizes @ sizes or 1))

    @cached_property
    def effective_class_sizes(self) -> Array:
        """Each class's effective size, for a score that sets it against the other classes.

        It is n / (1 + ρ(m − 1)), by Kish's design effect. Here n is the class's rows, m is the
        mean over those of the class's rows in the same group, and ρ is how strongly the class
        goes with the group. So it is the rows where the classes mix freely within groups (ρ = 0),
        and about the groups where each group has one class (ρ = 1). Under weights w, the rows
        themselves count as (Σw)² / Σw².
        """
        inside = self.class_totals.astype(float)
        if not (self.is_grouped or self.is_weighted):
            return inside
        row_squares = np.bincount(self.y_true[self.once], self._row_weights**2, self.n_classes)
        if not self.is_grouped:
            return np.nan_to_num(ratio(inside**2, row_squares))
        unit, code, rows = self._cells
        sizes, squares = self._unit_sizes, self._squared_cell_sizes
        outside = inside.sum() - inside
        with_size = np.bincount(code, rows * sizes[unit], self.n_classes)
        outside_squares = sizes @ sizes - 2 * with_size + squares
        # The variance of the gap between the class's mean and the others', for a value drawn
        # once for each row, once for each class in each group, and once for each group.
        by_row = ratio(row_squares, inside**2) + ratio(row_squares.sum() - row_squares, outside**2)
        by_cell = ratio(squares, inside**2) + ratio(outside_squares, outside**2)
        by_group = by_cell - 2 * ratio(with_size - squares, inside * outside)
        correlation = np.nan_to_num(ratio(by_group - by_row, by_cell - by_row), nan=1.0)
        variance = row_squares + np.clip(correlation, 0, 1) * (squares - row_squares)
        return np.nan_to_num(ratio(inside**2, variance))

    @property
    def effective_size(self) -> float:
        """The classes' effective sizes, added up."""
        return float(self.effective_class_sizes.sum())

    def design_effect(self, residuals: Array) -> float:
        """Return what groups and weights multiply the variance of these residuals' mean by.

        That is Σ(each unit's sum of w r)² / Σ w r², with the weights w at a mean of 1.
        """
        residuals, weights = (
            residuals[self.once],
            self._row_weights / (self._row_weights.mean() or 1),
        )
        by_unit = np.bincount(self.unit_ids[self.once], weights * residuals)
        return float(by_unit @ by_unit) / max(float(weights @ residuals**2), 1e-12)

    def effective_size_of_rate(self, hits: Array) -> float:
        """Return the effective size of the share of hits, as Korn and Graubard define it.

        That is n / design effect · (z / t)², where t has one degree of freedom less than there
        are groups.
        """
        from scipy.special import stdtrit

        if not self.is_weighted and (not self.is_grouped or self.n_units == self.n_rows):
            return self.n_rows
        n_units, rate = self.n_units, self.mean(hits)
        if (
            n_units == 1 or not _ALIKE < rate < 1 - _ALIKE
        ):  # Nothing tells how alike a group's rows are.
            return self.kish_size
        seen = self.design_effect(hits - rate) * n_units / (n_units - 1)
        # A few groups may agree by luck, so the worst case counts as one more.
        design_effect = (n_units * max(1.0, seen) + self.n_rows / self.kish_size) / (n_units + 1)
        return float(self.n_rows / design_effect * (Z / stdtrit(n_units - 1, 0.975)) ** 2)

    def rate_interval(self, hits: Array) -> Interval:
        """Return Wilson's 95% interval of the share of hits, at that share's effective size."""
        return wilson(self.mean(hits), self.effective_size_of_rate(hits))

    @cached_property
    def degrees_of_freedom(self) -> float | None:
        """Satterthwaite's, for a mean over classes, with each class's groups counted as Kish does.

        It is None without groups or weights within a class, where errors are taken as normal.
        """
        if not self.is_design_based:
            return None
        is_present = self.class_counts > 0
        groups = self.class_totals[is_present] ** 2 / self._squared_cell_sizes[is_present]
        by_class = (1 / groups).sum() ** 2 / (1 / (groups**2 * np.maximum(groups - 1, 1))).sum()
        return float(max(2.0, min(by_class, self.kish_size - 1, self.n_blocks - 1)))
