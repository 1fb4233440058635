"""Made-up rows that stand for the training data, which a model does not keep."""

from collections.abc import Sequence

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column
from engine.data.schema import ColumnSchema
from engine.model.encoding import Features
from engine.model.model import Model
from engine.model.parts import Encoder
from engine.model.summaries import QUANTILES, ColumnSummary

_CANDIDATES = 32
_MOST_ROUNDS = 60
_NEAR_ENOUGH = 2e-4


def inputs_for(known: ColumnSchema, encoder: Encoder, values: Array) -> Array:
    """A row of raw inputs for each of these numbers, days or codes. NaN is a blank."""
    if known.kind == "category":
        values = np.nan_to_num(values, nan=-1).astype(np.int32)
    column = Column(known.name, known.kind, values)
    return np.atleast_2d(encoder.transform(column, np.arange(len(values)))).T


def made_up_rows(
    model: Model,
    columns: Sequence[ColumnSchema],
    summaries: Sequence[ColumnSummary],
    average: Array | None,
    count: int,
) -> Array:
    """Raw inputs. Each column runs evenly through its own spread, in an order of its own."""
    random = np.random.default_rng(0)
    every = zip(columns, model.encoding.encoders, summaries, strict=True)
    raw = np.hstack([_spread(*each, count)[random.permutation(count)] for each in every])
    return raw if average is None else _with_average(model, raw, average, random)


def _spread(known: ColumnSchema, encoder: Encoder, summary: ColumnSummary, count: int) -> Array:
    filled = count - round(count * summary.blank)
    along = (np.arange(filled) + 0.5) / max(filled, 1)
    places = (along * QUANTILES).astype(int)
    if known.kind == "text":
        raw = np.zeros((count, len(encoder.are_categories)))
        raw[:, -1] = np.nan  # A blank text has no length.
        for place, quantiles in enumerate(summary.inputs):
            raw[:filled, place] = np.random.default_rng(place).permutation(quantiles[places])
        return raw
    values = np.full(count, np.nan)
    if len(summary.shares):
        values[:filled] = np.searchsorted(np.cumsum(summary.shares), along)
    elif len(summary.quantiles):
        values[:filled] = summary.quantiles[places]
    return inputs_for(known, encoder, values)


def _with_average(model: Model, raw: Array, average: Array, random: np.random.Generator) -> Array:
    """Swaps cells within columns until the rows' mean chance is that of the training rows.

    Columns that go together in real rows do not in shuffled ones, and that shifts the mean.
    """
    owners, preprocessor = model.encoding.owners, model.encoding.preprocessor
    chances = model.of_features(Features(preprocessor, raw))
    for _ in range(_MOST_ROUNDS * max(1, len(raw) // 64)):
        gap = chances.mean(axis=0) - average
        if np.abs(gap).max() < _NEAR_ENOUGH:
            break
        pairs = random.integers(len(raw), size=(_CANDIDATES, 2))
        # From one column to half of them, since in a wide table one alone does little.
        shares = random.uniform(0, 0.5, (_CANDIDATES, 1, 1))
        is_swapped = (random.random((_CANDIDATES, 1, owners[-1] + 1)) < shares)[..., owners]
        swapped = np.where(is_swapped, raw[pairs[:, ::-1]], raw[pairs])
        after = model.of_features(Features(preprocessor, swapped.reshape(-1, raw.shape[1])))
        after = after.reshape(_CANDIDATES, 2, -1)
        gaps = gap + (after - chances[pairs]).sum(axis=1) / len(raw)
        best = int((gaps**2).sum(axis=1).argmin())
        if gaps[best] @ gaps[best] < gap @ gap:
            raw[pairs[best]] = swapped[best]
            chances[pairs[best]] = after[best]
    return raw
