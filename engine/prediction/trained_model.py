"""Describes a run's classifier on a card, and fits it on all rows."""

import math
from dataclasses import replace

import numpy as np

from engine.classifiers.catalogue import CLASSIFIERS
from engine.common import words
from engine.common.errors import InputError
from engine.data.problem import Problem
from engine.data.schema import ColumnSchema
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.model.recipe import Recipe
from engine.prediction.record import TrackRecord
from engine.stats.metrics import METRICS
from engine.storage.model_file import SavedModel
from engine.storage.model_schema import ModelCard
from engine.validation.fitting import fit_with_summary
from engine.validation.folds import Folds
from engine.validation.runner import library_versions, workload
from engine.validation.schemes import describe


def card_for(analysis: Analysis, key: str) -> ModelCard:
    analysis = analysis.narrowed(key)
    card = brief_card_for(analysis, key)
    return replace(card, record=TrackRecord.of(analysis, analysis.evaluations[key]))


def brief_card_for(analysis: Analysis, key: str) -> ModelCard:
    """Without its track record, which takes a while for many rows."""
    run, evaluation = analysis.narrowed(key).run, analysis.evaluations[key]
    choice = evaluation.result.choice
    if choice is None or evaluation.result.source == "model":
        raise InputError(
            f"{words.quoted(analysis.name(evaluation))} was not fitted here, so there is no model "
            "to save. Select a classifier."
        )
    scores = {metric.key: evaluation.value(metric) for metric in METRICS.values()}
    dataset = run.problem.dataset
    return ModelCard(
        analysis.name(evaluation),
        choice,
        run.plan,
        dataset.asked,
        dataset.name,
        len(run.problem),
        _columns(run.problem),
        run.problem.classes,
        None if math.isnan(evaluation.cut) else evaluation.cut,
        describe(run.scheme),
        {name: None if math.isnan(value) else value for name, value in scores.items()},
        library_versions(),
        Recipe.of(run.problem),
    )


def _columns(problem: Problem) -> tuple[ColumnSchema, ...]:
    return tuple(ColumnSchema.of(column, problem.rows) for column in problem.inputs)


def summary(card: ModelCard) -> str:
    scores = [
        f"{words.mid_sentence(METRICS[key].name)} {METRICS[key].show(value)}"
        for key in ("auc", "accuracy")
        if (value := card.scores.get(key)) is not None
    ]
    cut = "" if card.threshold is None else f", at threshold {_short(card.threshold)}"
    validated = f"; validated {words.listed(scores)}" if scores else "; not validated"
    return (
        f"{card.name} for {words.quoted(card.plan.selection.target)}, from {card.rows:,} "
        f"rows{cut}{validated}"
    )


def _short(threshold: float) -> str:
    """With three digits of its distance from 0 or 1, so that 0.99996 is not shown as 1."""
    distance = min(abs(threshold), abs(1 - threshold)) or 1
    return np.format_float_positional(threshold, 2 - math.floor(math.log10(distance)), trim="-")


def privacy_note(card: ModelCard) -> str:
    if CLASSIFIERS[card.choice.classifier].keeps_rows:
        return (
            "This method needs its training rows, so the file will contain them. "
            "Share it only where you could share the data."
        )
    if any(column.kind == "text" for column in card.columns):
        return (
            "The file will hold no training rows, but it will list the words that two or more "
            "rows of text share, which may include names."
        )
    return (
        "The file will hold no training rows: only column names, categories, summaries and what "
        "was learned. Given a row in full, it can tell whether it probably learned from it."
    )


def fit_model(
    card: ModelCard, problem: Problem, folds: Folds, pool: Pool, control: Control
) -> SavedModel:
    work = workload(problem.within(card.choice.column_set), card.plan, folds)
    model, training_summary = pool.call(fit_with_summary, work, card.choice, control=control)
    return SavedModel(card, card.applied_to(model), training_summary)
