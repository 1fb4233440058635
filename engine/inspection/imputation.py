"""Multiple imputation by chained equations (van Buuren, 2007), for odds ratios.

Each blank is drawn, in turn, from a regression on the other columns and on the class: a linear one
with normal errors for a number, and a logistic one for a category or a number with two values.
A Bayesian bootstrap of the units gives each regression its own uncertainty. The regressions are
weighted as the rows are.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.classifiers.inner_sample import draw_inner_sample
from engine.classifiers.likelihood import rough_probabilities
from engine.common.arrays import Array
from engine.model.encoding import Features
from engine.stats.sample import Sample

# That one regression learns from: a logistic one for many levels takes far longer.
_MOST_ROWS, _MOST_ROWS_FOR_LEVELS = 20_000, 4000
_FEWEST_FILLED = 20
_MOST_PREDICTORS = 60  # Besides the class.
_ROWS_PER_PREDICTOR = 5
_BURN_IN, _BETWEEN = 5, 2  # Rounds before the first imputation, and from one to the next.
_RIDGE = 0.01
_CLASS_SCALE = 5.0  # So that the penalty hardly touches the weights of the class.


@dataclass(frozen=True, eq=False)
class _Incomplete:
    """An input with blanks, in terms of the prepared columns."""

    columns: Array
    blank: Array  # Rows.
    learned_from: Array  # Rows.
    predictors: Array
    values: Array | None  # Unless it is a measure: those of its columns, for each of its levels,
    levels: Array | None  # and the level of each row that is learned from.


class Imputer:
    def __init__(self, features: Features, sample: Sample) -> None:
        self._sample = sample
        self._X = features.matrix("scaled").copy()
        self._classes = np.eye(sample.n_classes)[:, 1:] * _CLASS_SCALE
        self.has_blank = np.zeros(len(sample), bool)  # By row.
        found = list(self._find_blanks(features))
        # The prepared columns that only mark blanks, which are no longer needed.
        self.markers = np.array([at for _, _, markers in found for at in markers], np.int64)
        self._X[:, self.markers] = 0
        self._found = [(columns, is_blank) for columns, is_blank, _ in found]
        for _, is_blank in self._found:
            self.has_blank |= is_blank

    def _find_blanks(self, features: Features) -> Iterator[tuple[Array, Array, Array]]:
        """Yield each input's columns of values, which rows are blank, and its columns of markers.

        Where all the filled cells are alike, as with a tick or nothing, a blank is a value. So it
        is too where hardly any are filled, since draws from those would only echo the class.
        """
        preprocessor = features.preprocessor
        sources = preprocessor.sources("scaled")
        for position in np.flatnonzero(np.isnan(features.raw).any(axis=0)):
            is_blank, columns = np.isnan(features.raw[:, position]), sources == position
            filled = self._X[:, columns][~is_blank]
            if len(filled) >= _FEWEST_FILLED and (varies := np.ptp(filled, axis=0) > 0).any():
                own = np.flatnonzero(columns)
                yield own[varies], is_blank, own[~varies]

    @property
    def complete_cases(self) -> Array:
        """The prepared rows that have no blank."""
        return self._X[~self.has_blank]

    @property
    def _rounds(self) -> tuple[int, int]:
        return (_BURN_IN, _BETWEEN) if len(self._found) > 1 else (1, 1)

    @property
    def seconds(self) -> float:
        """A rough time for one imputation, on one slow core."""
        rows, width = len(self._X), min(self._X.shape[1], _MOST_PREDICTORS)
        seconds = 0.0
        for own, _ in self._found:
            cells = min(rows, _most_rows(own)) * width
            seconds += 1e-3 + 3e-8 * cells if len(own) == 1 else 5e-3 + 1e-7 * cells * len(own)
        return self._rounds[1] * seconds

    def imputations(self, count: int) -> Iterator[Array]:
        """Yield the prepared matrix, completed afresh each time. It is the same array each time."""
        random = np.random.default_rng(0)
        incomplete = [self._incomplete(*each) for each in self._found]
        first, later = self._rounds
        for rounds in (first, *[later] * (count - 1)):
            for each in incomplete * rounds:
                self._X[np.ix_(each.blank, each.columns)] = self._draw(each, random)
            yield self._X

    def _incomplete(self, columns: Array, is_blank: Array) -> _Incomplete:
        rows = np.flatnonzero(~is_blank)
        # Drawing by class does no harm, since the class is among the predictors.
        rows = rows[draw_inner_sample(self._sample.take(rows), _most_rows(columns), 0).rows]
        centred = self._X[rows] - self._X[rows].mean(axis=0)
        squares = np.einsum("ij,ij->j", centred, centred)
        related = ((centred.T @ centred[:, columns]) ** 2).sum(axis=1) / np.maximum(squares, 1e-9)
        others = np.setdiff1d(np.flatnonzero(squares > 1e-9), columns)
        most = min(_MOST_PREDICTORS, len(rows) // _ROWS_PER_PREDICTOR)
        predictors = others[np.argsort(-related[others], kind="stable")[:most]]
        values, levels = np.unique(self._X[np.ix_(rows, columns)], axis=0, return_inverse=True)
        if len(columns) == 1 and len(values) != 2:
            return _Incomplete(columns, np.flatnonzero(is_blank), rows, predictors, None, None)
        return _Incomplete(columns, np.flatnonzero(is_blank), rows, predictors, values, levels)

    def _predictors(self, each: _Incomplete, rows: Array) -> Array:
        classes = self._classes[self._sample.y_true[rows]]
        return np.column_stack(
            [np.ones(len(rows)), classes, self._X[np.ix_(rows, each.predictors)]]
        )

    def _draw(self, each: _Incomplete, random: np.random.Generator) -> Array:
        known, wanted = (self._predictors(each, at) for at in (each.learned_from, each.blank))
        counts = random.exponential(size=self._sample.n_units)
        counts = self._sample.weighed(counts[self._sample.unit_ids])[each.learned_from]
        counts /= counts.mean()
        if each.values is not None and each.levels is not None:
            return each.values[_draw_levels(known, each.levels, counts, wanted, random)]
        target = self._X[each.learned_from, each.columns[0]]
        weighted = known.T * counts
        squares = weighted @ known + _RIDGE * np.eye(known.shape[1])
        weights = np.linalg.solve(squares, weighted @ target)
        variance = counts @ (target - known @ weights) ** 2 / max(len(known) - len(weights), 1)
        return random.normal(wanted @ weights, np.sqrt(variance))[:, None]


def _most_rows(columns: Array) -> int:
    return _MOST_ROWS if len(columns) <= 2 else _MOST_ROWS_FOR_LEVELS


def _draw_levels(
    known: Array, levels: Array, counts: Array, wanted: Array, random: np.random.Generator
) -> Array:
    if not levels.any():
        return np.zeros(len(wanted), int)
    chances = rough_probabilities(known[:, 1:], levels, counts, wanted[:, 1:])
    below = chances.cumsum(axis=1)[:, :-1]
    return (below < random.random((len(wanted), 1))).sum(axis=1)
