"""A model's card: what it is, what it needs, and how well it did in validation."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.common import words
from engine.common.errors import InputError
from engine.common.libraries import library_versions
from engine.common.wording import Wording
from engine.data.checks.personal import personal_filters
from engine.data.dataset import Column, ImportOptions
from engine.data.privacy import FEWEST_PEOPLE
from engine.data.schema import ColumnSchema
from engine.evaluation.analysis import Analysis
from engine.model.model import Model
from engine.model.recipe import Recipe
from engine.prediction.track_record import SeenRows, TrackRecord
from engine.stats.metrics import METRICS
from engine.validation.plan import Plan
from engine.validation.run import Run
from engine.validation.schemes import describe


@dataclass(frozen=True)
class Recalibration:
    """What a model's chances were fitted to, after it had been trained."""

    dataset: str
    rows: int
    has_slope: bool
    slope: float
    intercepts: tuple[float, ...]  # By class. That of the negative, or else the first, is 0.
    seen: SeenRows

    @property
    def source(self) -> str:
        return f"{words.counted(self.rows, 'row')} of {words.quoted(self.dataset)}"


@dataclass(frozen=True)
class ModelCard:
    """What a model is, and what it needs."""

    name: str
    choice: Choice
    plan: Plan
    import_options: ImportOptions
    dataset: str
    rows: int
    columns: tuple[ColumnSchema, ...]
    classes: tuple[str, ...]
    threshold: float | None
    scheme: str
    scores: dict[str, float | None]
    versions: dict[str, str]
    recipe: Recipe
    record: TrackRecord | None = None
    fingerprint: str = ""  # One hash of the training rows, where there is no track record.
    # The positions of the filters that name someone. None in a model from before they were noted,
    # whose columns may hold rare values too.
    personal_filters: tuple[int, ...] | None = None
    class_factors: tuple[float, ...] = ()  # They correct its chances to the plan's prevalence.
    recalibrations: tuple[Recalibration, ...] = ()  # In order. Its scores are the last one's.
    blend_calibration: tuple[float, ...] = ()  # Of a blend's mean, which no one member holds.

    @property
    def wording(self) -> Wording:
        """The words that it was made with. A model from an earlier release has only its target."""
        settled = self.plan.wording
        return replace(settled, target=settled.target or self.plan.selection.target)

    def title(self, column: str) -> str:
        """Return what results call one of its columns."""
        return self._labels.get(column, column)

    @cached_property
    def _labels(self) -> dict[str, str]:
        """By the columns' names. A label that several share tells nothing."""
        labelled = [each for each in self.columns if each.description and self.plan.use_labels]
        counts = Counter(each.description for each in labelled)
        return {each.name: each.description for each in labelled if counts[each.description] == 1}

    @property
    def recalibrated(self) -> str:
        """A clause to follow its training rows, if it was recalibrated."""
        sources = [each.source for each in self.recalibrations]
        return f", recalibrated on {', then on '.join(sources)}" if sources else ""

    @property
    def summary(self) -> str:
        scores = [
            f"{words.mid_sentence(METRICS[key].name)} {METRICS[key].show(value)}"
            for key in ("auc", "accuracy")
            if (value := self.scores.get(key)) is not None
        ]
        cut = "" if self.threshold is None else f", at threshold {_short(self.threshold)}"
        if self.class_factors and self.plan.prevalence:
            cut = f", corrected to a prevalence of {100 * self.plan.prevalence:g}%{cut}"
        validated = f"; validated {words.listed(scores)}" if scores else "; not validated"
        return (
            f"{self.name} for {words.quoted(self.wording.target)}, from "
            f"{self.wording.counted_cases(self.rows)}{self.recalibrated}{cut}{validated}"
        )

    @property
    def privacy_note(self) -> str:
        if CLASSIFIERS[self.choice.classifier].keeps_rows:
            return (
                "This method needs its training rows, so the file will contain them. "
                "Share it only where you could share the data."
            )
        if any(column.kind == "text" for column in self.columns):
            return (
                "The file will hold no training rows, but it will list the words that "
                f"{FEWEST_PEOPLE} or more rows of text share, which may include names."
            )
        return (
            "The file will hold no training rows: only column names, common categories, summaries "
            "and what was learned. Given a row in full, it can tell whether it probably learned "
            "from it."
        )

    def in_training_codes(self, inputs: Sequence[Column]) -> list[Column]:
        """Return new rows' inputs with the codes by which the training rows are recognised."""
        pairs = zip(self.columns, inputs, strict=True)
        return [schema.in_training_codes(column) for schema, column in pairs]

    def with_calibration_of(self, model: Model) -> "ModelCard":
        own = () if model.calibration is None else tuple(model.calibration.tolist())
        return replace(self, blend_calibration=own)

    def applied_to(self, model: Model) -> Model:
        """Give a fitted model its steps, inputs, positive class and threshold."""
        positive = self.plan.positive
        code = None if positive is None else self.classes.index(positive)
        calibration = np.array(self.blend_calibration) if self.blend_calibration else None
        model = replace(model, recipe=self.recipe, inputs=self.columns, calibration=calibration)
        return replace(
            model, positive=code, threshold=self.threshold, class_factors=self.class_factors
        )


def card_for(analysis: Analysis, key: str, columns: Sequence[str] = ()) -> ModelCard:
    """`columns` are those that the fitted model uses, where that is known."""
    analysis = analysis.narrowed(key, columns)
    card = brief_card_for(analysis, key)
    return replace(card, record=TrackRecord.of(analysis, analysis.evaluations[key]))


def require_fitted(analysis: Analysis, key: str) -> Choice:
    """Return the classifier of a result, or raise InputError if it has none to fit."""
    evaluation = analysis.evaluations[key]
    choice = evaluation.result.choice
    if choice is None or evaluation.result.source == "model":
        raise InputError(
            f"{words.quoted(analysis.name(evaluation))} was not fitted here, so there is no model "
            "to save. Select a classifier."
        )
    return choice


def brief_card_for(analysis: Analysis, key: str) -> ModelCard:
    """Return the card without its track record, which takes a while for many rows."""
    run, evaluation = analysis.narrowed(key).run, analysis.evaluations[key]
    choice = require_fitted(analysis, key)
    scores = {metric.key: evaluation.value(metric) for metric in METRICS.values()}
    problem, dataset = run.problem, run.problem.dataset
    return ModelCard(
        analysis.name(evaluation),
        choice,
        replace(run.settled_plan, wording=run.wording),
        dataset.asked,
        dataset.name,
        len(problem),
        tuple(ColumnSchema.of(each, problem.rows, run.folds.groups) for each in problem.inputs),
        problem.classes,
        None if math.isnan(evaluation.cut) else evaluation.cut,
        describe(run.scheme),
        {name: None if math.isnan(value) else value for name, value in scores.items()},
        library_versions(),
        Recipe.of(problem),
        personal_filters=personal_filters(problem),
        class_factors=class_factors_of(run),
    )


def class_factors_of(run: Run) -> tuple[float, ...]:
    return () if run.class_factors is None else tuple(run.class_factors.tolist())


def _short(threshold: float) -> str:
    """Write three digits of its distance from 0 or 1, so that 0.99996 is not shown as 1."""
    distance = min(abs(threshold), abs(1 - threshold)) or 1
    return np.format_float_positional(threshold, 2 - math.floor(math.log10(distance)), trim="-")
