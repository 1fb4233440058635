"""How each input column's training values were spread. A summary holds no row.

Shares and quantiles are weighted. What may be kept of a value goes by its rows.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Array, draw_rows
from engine.data.dataset import Column
from engine.data.privacy import blurred, fewest_rows
from engine.model.parts import Encoder
from engine.stats.sample import Sample

QUANTILES = 100
_MOST_TEXTS = 5000
_NONE = np.zeros(0)


@dataclass(frozen=True, eq=False)
class ColumnSummary:
    """Shares are of the cells that are filled in. What a kind has no use for is empty."""

    blank: float  # The share of all rows.
    quantiles: Array  # Of a number or date, blurred and rounded: at 0.5%, 1.5% and so on.
    at_most: Array  # The exact share at or below each of those.
    shares: Array  # Of a category, by level.
    inputs: Array  # Of a text: a row of quantiles for each of its encoder's inputs.

    @classmethod
    def of(cls, column: Column, encoder: Encoder, sample: Sample) -> "ColumnSummary":
        """Summarise all the rows of this column."""
        filled = np.flatnonzero(~column.blank)
        blank, own = sample.mean(column.blank), sample.take(filled)
        if not own.total:
            return cls(blank, _NONE, _NONE, _NONE, _NONE)
        if column.kind == "category":
            return cls(blank, _NONE, _NONE, own.sum_by(column.values[filled]) / own.total, _NONE)
        if column.kind == "text":
            drawn = draw_rows(len(filled), _MOST_TEXTS)
            if own.is_weighted:
                drawn = _places(np.cumsum(own.weighed(np.ones(len(own)))), len(drawn))
            inputs = encoder.transform(column, filled[drawn])
            return cls(blank, _NONE, _NONE, _NONE, _quantiles(np.sort(inputs)).round(4))
        values, fewest = column.values[filled], fewest_rows(len(column.values))
        if own.weights is None:
            return cls.of_numbers(np.sort(values), blank, fewest)
        order = np.argsort(values, kind="stable")
        return cls.of_numbers(values[order], blank, fewest, own.weights[order])

    @classmethod
    def of_numbers(
        cls, ascending: Array, blank: float, fewest: int, weights: Array | None = None
    ) -> "ColumnSummary":
        """Summarise values, of which none is kept unless the `fewest` rows share it."""
        if len(ascending) < fewest:
            return cls(blank, _NONE, _NONE, _NONE, _NONE)
        reached = np.cumsum(np.ones(len(ascending)) if weights is None else weights)
        quantiles = _rounded(blurred(ascending, _places(reached, QUANTILES), fewest))
        if not (ascending % 1).any():
            quantiles = quantiles.round()
        at_most = np.r_[0, reached][np.searchsorted(ascending, quantiles, "right")] / reached[-1]
        return cls(blank, quantiles, at_most, _NONE, _NONE)

    @classmethod
    def of_quantiles(cls, quantiles: Array) -> "ColumnSummary":
        at_most = np.searchsorted(quantiles, quantiles, "right") / len(quantiles)
        return cls(0.0, quantiles, at_most, _NONE, _NONE)

    @classmethod
    def of_shares(cls, shares: Array) -> "ColumnSummary":
        return cls(0.0, _NONE, _NONE, shares, _NONE)

    @property
    def typical(self) -> float:
        """The median, or the commonest level's code. NaN where most are blank, and for a text."""
        if self.blank > 0.5:
            return math.nan
        if len(self.shares):
            return float(self.shares.argmax())
        return float(self.quantiles[QUANTILES // 2]) if len(self.quantiles) else math.nan


def _places(reached: Array, count: int) -> Array:
    """Return so many rows, at even steps along the running total of their weights."""
    return np.searchsorted(reached, (np.arange(count) + 0.5) / count * reached[-1], "right")


def _quantiles(ordered: Array) -> Array:
    places = (np.arange(QUANTILES) + 0.5) / QUANTILES * ordered.shape[-1]
    return ordered[..., places.astype(int)]


def _rounded(quantiles: Array) -> Array:
    """Round to three figures of their spread."""
    spread = (quantiles[75] - quantiles[25]) or np.ptp(quantiles)
    if not 1e-200 < spread < 1e200:
        return quantiles
    return quantiles.round(2 - math.floor(math.log10(spread)))
