"""Fitting a model on all rows, saving it and opening it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engine.common.files import Guard
from engine.data.dataset import Dataset, ImportOptions
from engine.data.problem import Problem
from engine.data.steps.kinds import Append, Join, Transpose
from engine.data.steps.sequence import apply_steps
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.jobs.pool import Pool

if TYPE_CHECKING:
    from engine.storage import model_file
    from engine.storage.model_schema import ModelCard

# For a model's joins, each by the digest of the table that it had in training.
Tables = Mapping[str, Dataset]


class ModelDescription(NamedTuple):
    name: str
    rows: int
    privacy: str  # What its file would tell of the data.


@dataclass(frozen=True)
class SavedModel:
    """A model that is ready to predict, whether from a file or just fitted."""

    content: "model_file.SavedModel"
    summary: str
    options: ImportOptions  # For reading new data.

    @property
    def card(self) -> "ModelCard":
        return self.content.card

    def missing_columns(
        self, dataset: Dataset, renamed: Mapping[str, str], tables: Tables | None = None
    ) -> list[str]:
        from engine.prediction.matching import missing_columns

        return missing_columns(self.card, dataset, renamed, tables or {})

    def missing_tables(self, dataset: Dataset, tables: Tables | None = None) -> list[Join]:
        """The joins that can be done neither with `tables` nor by the data's own columns."""
        from engine.prediction.matching import missing_tables

        return missing_tables(self.card, dataset, tables or {})

    @property
    def joins(self) -> list[Join]:
        return [step for step in self.card.plan.selection.steps if isinstance(step, Join)]

    def table_options(self, join: Join) -> ImportOptions:
        from engine.prediction.matching import table_options

        return table_options(self.card, join)


def describe_model(analysis: Analysis, key: str) -> ModelDescription:
    """Of the model that `fit` would make. Raises InputError where there could be none."""
    from engine.prediction import trained_model

    card = trained_model.brief_card_for(analysis, key)
    return ModelDescription(card.name, card.rows, trained_model.privacy_note(card))


def fit(analysis: Analysis, key: str, pool: Pool, control: Control) -> SavedModel:
    """One classifier, fitted on all rows."""
    from engine.prediction import trained_model

    card = trained_model.card_for(analysis, key)
    return _ready(
        trained_model.fit_model(card, analysis.run.problem, analysis.run.folds, pool, control)
    )


def save_model(saved: SavedModel, path: Path, guard: Guard) -> None:
    from engine.storage.model_file import write_model

    guard.require_safe(path)
    write_model(saved.content, path)


def open_model(path: Path) -> SavedModel:
    from engine.storage import model_file

    return _ready(model_file.open_model(path))


def _ready(content: "model_file.SavedModel") -> SavedModel:
    from engine.prediction import matching, trained_model

    return SavedModel(
        content, trained_model.summary(content.card), matching.options_for(content.card)
    )


def raw_rows(problem: Problem) -> Dataset:
    """The problem's rows before any step changed a cell, for a model that repeats the steps."""
    steps = [each for each in problem.selection.steps if isinstance(each, Transpose | Append)]
    return apply_steps(problem.source, steps).dataset


def joined_tables(problem: Problem) -> Tables:
    """Those that the problem's own steps look columns up in."""
    tables = (step.table for step in problem.selection.steps if isinstance(step, Join))
    return {table.digest: table.dataset for table in tables if table.dataset is not None}
