"""Fitting a model on all rows, saving it and opening it."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engine.common.files import Guard
from engine.data.dataset import Dataset
from engine.data.problem import Problem
from engine.data.steps.kinds import Append, Join, Transpose
from engine.data.steps.sequence import apply_steps
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.jobs.pool import Pool

if TYPE_CHECKING:
    from engine.prediction.trained_model import Tables, TrainedModel


class ModelDescription(NamedTuple):
    name: str
    rows: int
    privacy: str  # What its file would tell of the data.


def describe_model(analysis: Analysis, key: str) -> ModelDescription:
    from engine.prediction import model_card

    card = model_card.brief_card_for(analysis, key)
    return ModelDescription(card.name, card.rows, card.privacy_note)


def fit(analysis: Analysis, key: str, pool: Pool, control: Control) -> "TrainedModel":
    from engine.prediction import trained_model

    return trained_model.fit(analysis, key, pool, control)


def save_model(saved: "TrainedModel", path: Path, guard: Guard) -> None:
    from engine.storage.model_file import write_model

    guard.require_safe(path)
    write_model(saved, path)


def open_model(path: Path) -> "TrainedModel":
    from engine.storage import model_file

    return model_file.open_model(path)


def raw_rows(problem: Problem) -> Dataset:
    """The problem's rows before any step changed a cell, for a model that repeats the steps."""
    steps = [each for each in problem.selection.steps if isinstance(each, Transpose | Append)]
    return apply_steps(problem.source, steps).dataset


def joined_tables(problem: Problem) -> "Tables":
    """Those that the problem's own steps look columns up in."""
    tables = (step.table for step in problem.selection.steps if isinstance(step, Join))
    return {table.digest: table.dataset for table in tables if table.dataset is not None}
