"""The TrainedModel: one classifier fitted on all rows, whether just now or from a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.classifiers.catalogue import PLAIN_LOGISTIC
from engine.classifiers.entry import Choice
from engine.common.arrays import Array
from engine.data.dataset import Column, Dataset, ImportOptions
from engine.data.steps.base import OnNewData
from engine.data.steps.join import Join, joins_in
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.score_metrics import ScoreMetrics
from engine.inspection.explainer import Explainer
from engine.inspection.reasons import top_reasons
from engine.inspection.training_summary import Importance, TrainingSummary, summarise_training
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.model.model import Model
from engine.model.narrowing import chooses_columns, narrowed
from engine.model.raw_tables import missing_columns, missing_joins
from engine.model.required_columns import file_columns
from engine.prediction.final_model import FoldModels, fit_final_model
from engine.prediction.model_card import ModelCard, card_for, class_factors_of, require_fitted
from engine.prediction.ranking import RankedList
from engine.validation.fitting import Workload
from engine.validation.runner import make_workload
from engine.validation.studies.study import Study

# The tables for a model's joins, each by the digest of the table that it had in training.
Tables = Mapping[str, Dataset]


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """Explain, Predict, a model file, the report and every export are made from this."""

    card: ModelCard
    model: Model
    training_summary: TrainingSummary

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """It goes to a worker without what it has worked out and kept."""
        return TrainedModel, (self.card, self.model, self.training_summary)

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer(self.model, self.card.columns, self.training_summary)

    @cached_property
    def import_options(self) -> ImportOptions:
        """New data may be saved any way, but its dates and letter case mean what the old did."""
        card, asked = self.card, self.card.import_options
        is_turned = any(s.on_new_data is OnNewData.RESHAPE_IF_NEEDED for s in card.recipe.steps)
        names = None if is_turned else file_columns(card.recipe, card.columns)
        return ImportOptions(
            day_first=asked.day_first, keep_case=asked.keep_case, model_columns=names
        )

    def suits(self, analysis: Analysis) -> bool:
        """Whether it is corrected to the analysis's prevalence, on which its summaries depend."""
        return self.card.class_factors == class_factors_of(analysis.run)

    def read_as(self, analysis: Analysis, key: str) -> "TrainedModel":
        """Return the same fit, with the threshold, positive class and scores of this analysis."""
        card = card_for(analysis, key, [each.name for each in self.card.columns])
        return replace(self, card=card, model=card.applied_to(self.model))

    def with_importance(self, study: Study, analysis: Analysis) -> "TrainedModel":
        """Return it with the study's held-out importance, unless that is undefined anywhere."""
        found = Importance.of(study, [each.name for each in self.card.columns], analysis)
        if found is None:
            return self
        summary = replace(self.training_summary, importance=found)
        return replace(self, training_summary=summary)

    def own_inputs(self, inputs: Sequence[Column]) -> tuple[Column, ...]:
        """Return those of a run's inputs that this model takes. A short one takes only some."""
        names = {each.name for each in self.card.columns}
        return tuple(
            inputs if len(inputs) == len(names) else (c for c in inputs if c.name in names)
        )

    def reasons(
        self,
        ranked: RankedList,
        positions: Array,
        count: int,
        pool: Pool,
        control: Control,
        by_name: bool = False,
    ) -> list[Sequence[str]]:
        """Return the first reason of each of these positions in a list, then the second, etc.

        A column goes by its label where the plan uses labels, unless it is asked for `by_name`.
        """
        rows = ranked.rows[np.asarray(positions)]
        inputs = self.own_inputs(ranked.inputs)
        found = top_reasons(self.explainer, inputs, rows, count, pool, control, ranked.code)
        found = replace(found, use_labels=self.card.plan.use_labels and not by_name)
        return [found.texts(rank) for rank in range(count)]  # type: ignore[misc]

    @property
    def joins(self) -> list[Join]:
        return list(joins_in(self.card.plan.selection.steps).values())

    def table_options(self, join: Join) -> ImportOptions:
        """Return the options for reading the table of one of the model's joins."""
        names = tuple(name for name in join.columns_there if name not in join.keys)
        return replace(self.import_options, model_columns=names)

    def missing_columns(
        self, dataset: Dataset, renamed: Mapping[str, str], tables: Tables | None = None
    ) -> list[str]:
        card = self.card
        return missing_columns(card.recipe, card.columns, dataset, renamed, tables or {})

    def missing_tables(self, dataset: Dataset, tables: Tables | None = None) -> list[Join]:
        """Return the joins that neither `tables` nor the data's own columns can serve."""
        return missing_joins(self.card.recipe, self.card.columns, dataset, tables or {})


def fit(analysis: Analysis, key: str, pool: Pool, control: Control) -> TrainedModel:
    """Fit the classifier of the result `key` on all of the run's rows."""
    choice, run, evaluation = require_fitted(analysis, key), analysis.run, analysis.evaluations[key]
    work = make_workload(run.problem_of(choice), run.settled_plan, run.folds)
    uncorrected = evaluation
    if class_factors := class_factors_of(run):
        uncorrected = Evaluation(
            ScoreMetrics(run.test_design, evaluation.result, analysis.positive), None
        )
    arguments = work, choice, evaluation.result.calibration, FoldModels.of(uncorrected)
    model, training_summary, names = pool.call(
        fit_with_summary, *arguments, class_factors, control=control
    )
    card = card_for(analysis, key, names).with_calibration_of(model)
    return TrainedModel(card, card.applied_to(model), training_summary)


def fit_with_summary(
    work: Workload,
    choice: Choice,
    calibration: Sequence[float] = (),
    fold_models: FoldModels | None = None,
    class_factors: tuple[float, ...] = (),
) -> tuple[Model, TrainingSummary, list[str]]:
    """Return also the names of the model's columns, which a short one has chosen itself."""
    model = fit_final_model(work, choice, calibration, fold_models)
    if chooses_columns(model):
        model, kept = narrowed(model)
        work = replace(work, columns=tuple(work.columns[each] for each in kept))
    names = [column.name for column in work.columns]
    is_unpenalised = choice.classifier == PLAIN_LOGISTIC
    settings = dict(choice.settings)
    summary = summarise_training(model, work.columns, work.sample, is_unpenalised, settings)
    if not class_factors:
        return model, summary, names
    # The odds ratios are those of the rows. All else speaks of cases as they come in real use.
    model = replace(model, class_factors=class_factors)
    real = work.sample.with_class_shares(work.sample.class_shares * class_factors)
    in_use = summarise_training(model, work.columns, replace(real, follow_up=None), False, settings)
    return (
        model,
        replace(in_use, inference=summary.inference, is_weighted=summary.is_weighted),
        names,
    )
