"""What is noted beside a model as it is fitted, so that its file alone can explain it."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from engine.common.arrays import Array, draw_rows
from engine.data.dataset import Column
from engine.data.schema import ColumnSchema
from engine.inspection.inference import Inference, infer
from engine.model.model import Model
from engine.model.summaries import QUANTILES, ColumnSummary
from engine.stats.splits import Labels


@dataclass(frozen=True, eq=False)
class Importance:
    """For each column, how far a held-out score falls when it is shuffled."""

    metric: str
    falls: Array


@dataclass(frozen=True, eq=False)
class TrainingSummary:
    summaries: tuple[ColumnSummary, ...]  # One for each input column.
    average: Array  # The chance of each class, over the training rows.
    inference: Inference | None = None  # Only of a logistic regression with no penalty.
    importance: Importance | None = None

    def fits(self, columns: Sequence[ColumnSchema], classes: int) -> bool:
        """Whether it can be about these columns, as that of a damaged file may not be."""
        return (
            len(self.summaries) == len(columns)
            and self.average.shape == (classes,)
            and (self.importance is None or self.importance.falls.shape == (len(columns),))
            and all(
                len(summary.quantiles) in (0, QUANTILES)
                and len(summary.shares) <= len(known.levels)
                and 0 <= summary.blank <= 1
                for summary, known in zip(self.summaries, columns, strict=True)
            )
        )


def summarise_training(
    model: Model, columns: Sequence[Column], labels: Labels, is_unpenalised: bool
) -> TrainingSummary:
    """From the rows that the model was fitted on, which are all those of `columns`."""
    pairs = zip(columns, model.encoding.encoders, strict=True)
    summaries = tuple(ColumnSummary.of(column, encoder) for column, encoder in pairs)
    inference = infer(model, columns, labels) if is_unpenalised else None
    return TrainingSummary(summaries, _average(model, columns, labels.y_true), inference)


def _average(model: Model, columns: Sequence[Column], y_true: Array) -> Array:
    """Of many rows, a sample of each class, weighted by the classes' true shares."""
    counts = np.bincount(y_true, minlength=len(model.classes))
    average = np.zeros(len(counts))
    for code in np.flatnonzero(counts):
        rows = np.flatnonzero(y_true == code)
        rows = rows[draw_rows(len(rows), max(200, 12_000 // len(counts)))]
        average += model.predict_proba(columns, rows).mean(axis=0) * counts[code] / len(y_true)
    return average


def guessed_summaries(model: Model, columns: Sequence[ColumnSchema]) -> tuple[ColumnSummary, ...]:
    """For a model of format 1, which knows only means, deviations and its levels' order of size."""
    preprocessor = model.encoding.preprocessor
    firsts = np.searchsorted(model.encoding.owners, np.arange(len(columns)))
    normal = np.array([NormalDist().inv_cdf((at + 0.5) / QUANTILES) for at in range(QUANTILES)])
    summaries = []
    for known, first in zip(columns, firsts, strict=True):
        if known.kind == "category":
            slots = preprocessor.slots[np.searchsorted(preprocessor.categories, first)][2:]
            weights = np.where(slots > 0, 1 / np.maximum(slots, 1), 1e-9)
            summaries.append(ColumnSummary.of_shares(weights / weights.sum()))
            continue
        place = np.searchsorted(preprocessor.numbers, first)
        scale = np.nan_to_num(preprocessor.scales[place], posinf=0)
        values = preprocessor.centres[place] + scale * normal
        if known.least is not None:
            values = np.clip(values, known.least, known.most)
        summaries.append(
            ColumnSummary.of_quantiles(values.round() if known.kind == "date" else values)
        )
    return tuple(summaries)
