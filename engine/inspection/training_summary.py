"""What is noted beside a model as it is fitted, so that its file alone can explain it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.classifiers.catalogue import BLANKS
from engine.classifiers.entry import SettingValues
from engine.common.arrays import Array, draw_rows
from engine.data.dataset import Column
from engine.data.schema import ColumnSchema
from engine.evaluation.analysis import Analysis
from engine.evaluation.studies import rank_drivers, under_verdict
from engine.inspection.inference import Inference, infer
from engine.model.model import Model
from engine.model.summaries import QUANTILES, ColumnSummary
from engine.stats.sample import Sample
from engine.validation.studies.study import Study


@dataclass(frozen=True, eq=False)
class Importance:
    """For each column, how far a held-out score falls when it is shuffled."""

    metric: str
    falls: Array
    named: Array | None = None  # The columns whose fall is more than luck, where that is known.

    def names_only(self, count: int) -> bool:
        """Whether all that it names are among so many columns."""
        return self.named is None or bool(np.isin(self.named, np.arange(count)).all())

    @classmethod
    def of(cls, study: Study, columns: Sequence[str], analysis: Analysis) -> "Importance | None":
        """Return the study's falls for these columns, or None if any is undefined."""
        by_column = {each.columns[0]: each.value for each in rank_drivers(study)}
        falls = np.array([by_column[name] for name in columns])
        if np.isnan(falls).any():
            return None
        ranked = under_verdict(rank_drivers(study, together=True), analysis)
        clear = (each.columns[0] for each in ranked if each.is_clear)
        named = [columns.index(name) for name in clear if name in columns]
        return cls(study.metric, falls, np.array(named, np.int64))


@dataclass(frozen=True, eq=False)
class TrainingSummary:
    summaries: tuple[ColumnSummary, ...]  # One for each input column.
    average: Array | None  # The chance of each class, over the training rows.
    inference: Inference | None = None  # Only of a logistic regression with no penalty.
    importance: Importance | None = None
    is_weighted: bool = False  # Whether the model was fitted under weights.

    @property
    def is_estimated(self) -> bool:
        """Whether it was guessed from the model's weights, without the training rows."""
        return self.average is None

    def fits(self, columns: Sequence[ColumnSchema], classes: int) -> bool:
        """Whether it can be about these columns, as that of a damaged file may not be."""
        return (
            len(self.summaries) == len(columns)
            and (self.average is None or self.average.shape == (classes,))
            and (self.importance is None or self.importance.falls.shape == (len(columns),))
            and (self.importance is None or self.importance.names_only(len(columns)))
            and all(
                len(summary.quantiles) in (0, QUANTILES)
                and len(summary.shares) <= len(schema.levels)
                and 0 <= summary.blank <= 1
                for summary, schema in zip(self.summaries, columns, strict=True)
            )
        )


def summarise_training(
    model: Model,
    columns: Sequence[Column],
    sample: Sample,
    is_unpenalised: bool,
    settings: SettingValues | None = None,
) -> TrainingSummary:
    """Summarise the rows that the model was fitted on, which are all those of `columns`.

    A censored row's inputs are known, so it counts in their spreads, by its sampling weight alone.
    """
    spread = sample.weighted_by(sample.follow_up.sampling_weights) if sample.follow_up else sample
    pairs = zip(columns, model.encoding.encoders, strict=True)
    summaries = tuple(ColumnSummary.of(column, encoder, spread) for column, encoder in pairs)
    imputes = (settings or {}).get(BLANKS.key, BLANKS.default) == BLANKS.default
    inference = infer(model, columns, sample, imputes) if is_unpenalised else None
    return TrainingSummary(
        summaries, _average(model, columns, sample), inference, is_weighted=sample.is_weighted
    )


def _average(model: Model, columns: Sequence[Column], sample: Sample) -> Array:
    """Return the mean probabilities, from a draw of each class weighted by its true share."""
    y_true, counts = sample.y_true, sample.class_counts
    average = np.zeros(len(counts))
    for code in np.flatnonzero(counts):
        rows = np.flatnonzero(sample.weighed(y_true == code))
        rows = rows[draw_rows(len(rows), max(200, 12_000 // len(counts)))]
        chances, weights = model.predict_proba(columns, rows), sample.take(rows).weights
        average += np.average(chances, axis=0, weights=weights) * sample.class_shares[code]
    return average
