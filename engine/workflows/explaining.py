"""Giving a model its held-out drivers."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from engine.common.arrays import defined_mean
from engine.common.errors import InputError
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.reporting.selection import ResultSelection
from engine.workflows.running import study

if TYPE_CHECKING:
    from engine.prediction.trained_model import TrainedModel


def can_test_drivers(focus: ResultSelection) -> bool:
    """Whether the selected classifier's columns are few enough to shuffle one by one."""
    from engine.validation.studies.importance import MOST_COLUMNS

    is_fitted = focus.chosen.result.source == "fitted"
    return (
        is_fitted
        and len(focus.analysis.run.problem_of(focus.chosen.result.choice).inputs) <= MOST_COLUMNS
    )


def with_drivers(
    saved: TrainedModel, focus: ResultSelection, pool: Pool, control: Control
) -> TrainedModel:
    """The selected classifier's model, ready to be saved. Drivers not yet found are found now."""
    from engine.inspection.training_summary import Importance

    training_summary = saved.training_summary
    if not can_test_drivers(focus):
        return saved
    try:
        found = focus.study("importance") or study("importance", focus, pool, control)
    except InputError:  # The model is no worse for it, and “explain” says what it lacks.
        return saved
    falls = dict(zip(found.points, defined_mean(np.array(found.held_out, float), 1), strict=True))
    own = np.array([falls[known.name] for known in saved.explainer.columns])
    if np.isnan(own).any():
        return saved
    training_summary = replace(training_summary, importance=Importance(found.metric, own))
    return replace(saved, training_summary=training_summary)
