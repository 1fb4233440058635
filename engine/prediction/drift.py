"""Predicted rows, set against what their model keeps of its training."""

import numpy as np

from engine.prediction.changes import Changes, EffectiveSizes, chance_change
from engine.prediction.column_changes import column_change
from engine.prediction.predictions import Predictions
from engine.prediction.trained_model import TrainedModel
from engine.stats.shift import independent_rows


def changes_in(saved: TrainedModel, predictions: Predictions) -> Changes | None:
    """Judge the rows inside the model's filters. A model with no track record gives None."""
    card, record = saved.card, saved.card.record
    rows = np.flatnonzero(~predictions.outside)
    if record is None or saved.training_summary.is_estimated or not len(rows):
        return None
    new_rows = independent_rows(len(rows), predictions.groups(rows))
    if predictions.is_grouped and predictions.group_column is None:
        new_rows = min(new_rows, max(1, len(rows) / record.group_size))
    inputs = predictions.inputs
    if len(rows) < len(predictions.rows):
        inputs = tuple(column.take(rows) for column in inputs)
    sizes = EffectiveSizes(card.rows / record.group_size, new_rows)
    every = zip(
        saved.training_summary.summaries, saved.model.encoding.encoders, inputs, strict=True
    )
    columns = [column_change(*each, sizes) for each in every]
    sizes = EffectiveSizes(record.tested / record.group_size, new_rows)
    chances, means = {}, {}
    for code, name in enumerate(predictions.card.classes):
        if card.plan.positive in (None, name):
            old, new = record.chances[code], predictions.probabilities[rows, code]
            chances[name] = chance_change(name, old, new, sizes)
            means[name] = old.mean, float(new.mean())
    return Changes.judged(columns, chances, means, len(rows))
