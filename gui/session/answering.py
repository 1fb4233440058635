"""A request to apply a model to rows, and the work that answers it, off the GUI thread."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine import workflows
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.common.files import Stamp, stamp_of
from engine.data.dataset import Dataset
from engine.data.problem import Problem
from engine.data.steps.kinds import Join
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.prediction.model_cache import ModelCache
from engine.prediction.training_data import raw_rows
from engine.reporting.inputs import NewRows
from engine.validation.plan import Plan
from engine.validation.run import Result

if TYPE_CHECKING:
    from engine.prediction.result import PredictionResult
    from engine.prediction.trained_model import TrainedModel


@dataclass(frozen=True)
class File:
    path: Path
    stamp: Stamp | None  # So that choosing it again, after a change, reads it again.
    sheet: str | None = None

    @classmethod
    def at(cls, path: Path, sheet: str | None = None) -> File:
        return cls(path, stamp_of(path), sheet)


# A file, pasted cells, or the rows of a Problem that have no class.
RowSource = File | str | Problem


@dataclass(frozen=True)
class Selected:
    """A classifier of the results on show, which is yet to be fitted on all rows."""

    result: Result
    plan: Plan
    analysis: Analysis = field(compare=False)

    @property
    def evaluation(self) -> Evaluation:
        return self.analysis.evaluations[self.result.key]


@dataclass(frozen=True)
class PredictionRequest:
    model: File | Selected | None = None
    rows: RowSource | None = None  # None stands for the validated ones.
    renamed: dict[str, str] = field(default_factory=dict)
    classes: dict[str, str | None] = field(default_factory=dict)
    # For the model's joins, by the digest of the table that each had: a file, or the project's.
    tables: dict[str, File | Dataset] = field(default_factory=dict)


@dataclass(frozen=True)
class PredictionState:
    request: PredictionRequest = field(default_factory=PredictionRequest)
    model: TrainedModel | None = None
    dataset: Dataset | None = None
    sheets: tuple[str, ...] = ()  # Of the file, even if the one tried could not be read.
    missing: tuple[str, ...] = ()  # The model's columns that are yet to be found.
    unjoined: tuple[Join, ...] = ()  # Its joins that have no table yet.
    applied: PredictionResult | None = None
    error: str = ""
    given: NewRows | None = None  # What the model was applied to.


def answer_to(
    request: PredictionRequest,
    earlier: PredictionState,
    models: ModelCache,
    pool: Pool,
    control: Control,
) -> PredictionState:
    answer = PredictionState(request)
    try:
        model = earlier.model if earlier.request.model == request.model else None
        model = model or _model(request.model, models, pool, control)
        answer = replace(answer, model=model)
        if request.rows is None:
            return answer
        dataset, rows = _rows(request.rows, model, earlier, pool, control)
        if isinstance(request.rows, File):
            answer = replace(answer, sheets=dataset.sheets)
        tables = _tables(request, model, pool, control)
        unjoined = tuple(model.missing_tables(dataset, tables))
        missing = tuple(model.missing_columns(dataset, request.renamed, tables))
        answer = replace(answer, dataset=dataset, missing=missing, unjoined=unjoined)
        if missing or unjoined:
            return answer
        given = NewRows(dataset, rows, request.renamed, request.classes, tables)
        applied = workflows.predict(model, given, pool, control)
        return replace(answer, applied=applied, given=given)
    except InputError as error:
        return replace(answer, error=str(error), sheets=_sheets(request.rows, pool, control))


def _sheets(rows: RowSource | None, pool: Pool, control: Control) -> tuple[str, ...]:
    with suppress(InputError):
        if isinstance(rows, File):
            return tuple(workflows.sheet_names(rows.path, pool, control))
    return ()


def _model(
    model: File | Selected | None, models: ModelCache, pool: Pool, control: Control
) -> TrainedModel:
    if isinstance(model, File):
        return workflows.open_model(model.path)
    assert model is not None
    return models.get(model.analysis, model.result.key, pool, control)


def _rows(
    rows: RowSource,
    model: TrainedModel,
    earlier: PredictionState,
    pool: Pool,
    control: Control,
) -> tuple[Dataset, Array | None]:
    if isinstance(rows, Problem):
        return raw_rows(rows), rows.unlabelled
    is_read = earlier.model and earlier.model.import_options == model.import_options
    if is_read and earlier.request.rows == rows and earlier.dataset:
        return earlier.dataset, None
    if isinstance(rows, str):
        return workflows.read(rows, model.import_options, pool, control), None
    options = replace(model.import_options, sheet=rows.sheet)
    return workflows.read(rows.path, options, pool, control), None


def _tables(
    request: PredictionRequest, model: TrainedModel, pool: Pool, control: Control
) -> dict[str, Dataset]:
    tables = {}
    for join in model.joins:
        table = request.tables.get(join.table.digest)
        if isinstance(table, File):
            table = workflows.read(table.path, model.table_options(join), pool, control)
        if table is not None:
            tables[join.table.digest] = table
    return tables
