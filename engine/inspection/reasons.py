"""Reasons for many rows: Shapley values worked out in the pool, and put in the user's own words."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.dataset import Column
from engine.inspection.explainer import Explainer, Shapley
from engine.inspection.inputs import BLANK
from engine.jobs.control import Control, Progress
from engine.jobs.pool import Job, Outcome, Pool

_QUICK_ROWS = 2500  # In one job.
_SLOW_ROWS = 200
_JOB_CELLS = 2_000_000
_LONGEST_VALUE = 60
_SLIGHT = 1e-6
Part = TypeVar("Part")


def column_equals(name: str, value: str) -> str:
    """Return a phrase such as “tenure = 2”."""
    return f"{name} = {words.clipped(' '.join(value.split()), _LONGEST_VALUE) or BLANK}"


def cell_text(column: Column, row: int) -> str:
    """Show a category by its level, and any other cell as the file has it."""
    value = column.values[row]
    is_blank = value < 0 if column.is_coded else np.isnan(value)
    if is_blank:
        return ""
    if column.kind == "category" and value < len(column.levels):
        return column.levels[value]
    most_places = 4 if column.written is None else 9
    if column.kind == "number" and value != round(value, most_places):
        return words.brief(value)  # Worked out by a formula, here or in the spreadsheet.
    return column.text(row)


@dataclass(frozen=True, eq=False)
class Reasons:
    """For each row, the columns that raise its chance most, strongest first.

    Where too few raise it, those that lower it most follow, and say so.
    """

    inputs: Sequence[Column]
    rows: Array  # Of the inputs.
    columns: Array  # Rows by reasons.
    contributions: Array  # To the chance, likewise.

    def text(self, position: int, rank: int) -> str:
        """Word one reason, or return nothing where the row has no more columns that matter."""
        if rank >= self.columns.shape[1] or not self.contributions[position, rank]:
            return ""
        column = self.inputs[self.columns[position, rank]]
        text = column_equals(column.name, cell_text(column, self.rows[position]))
        return text if self.contributions[position, rank] > 0 else f"{text} (lowers the chance)"

    def texts(self, rank: int) -> "ReasonTexts":
        """Return every row's first reason, or second, and so on, as a table Field's values."""
        return ReasonTexts(self, rank)


@dataclass(frozen=True)
class ReasonTexts:
    reasons: Reasons
    rank: int

    def __len__(self) -> int:
        return len(self.reasons.rows)

    def __getitem__(self, position: int) -> str:
        return self.reasons.text(position, self.rank)


def top_reasons(
    explainer: Explainer,
    inputs: Sequence[Column],
    rows: Array,
    count: int,
    pool: Pool,
    control: Control,
    code: int | None = None,
) -> Reasons:
    """Explain these rows of the model's input columns. `code` is as for `Explainer.shapley`."""
    count = min(count, len(inputs))
    parts = _in_parts(_strongest, explainer, inputs, rows, (code, count), pool, control)
    columns = np.vstack([np.zeros((0, count), int), *(part[0] for part in parts)])
    contributions = np.vstack([np.zeros((0, count)), *(part[1] for part in parts)])
    return Reasons(inputs, rows, columns, contributions)


def all_values(
    explainer: Explainer, inputs: Sequence[Column], pool: Pool, control: Control
) -> Shapley:
    rows = np.arange(len(inputs[0].values))
    return Shapley.joined(_in_parts(_values, explainer, inputs, rows, (None,), pool, control))


def _values(explainer: Explainer, inputs: Sequence[Column], code: int | None) -> Shapley:
    return explainer.shapley(explainer.raw(inputs), code)


def _strongest(
    explainer: Explainer, inputs: Sequence[Column], code: int | None, count: int
) -> tuple[Array, Array]:
    values = _values(explainer, inputs, code).contributions
    # A contribution lies within 1, so this ranks every rise above every fall.
    strength = np.where(values > _SLIGHT, 2 + values, np.abs(values))
    columns = np.argsort(-strength, axis=1, kind="stable")[:, :count]
    return columns, np.take_along_axis(values, columns, axis=1)


def _in_parts(
    function: Callable[..., Part],
    explainer: Explainer,
    inputs: Sequence[Column],
    rows: Array,
    arguments: tuple[int | None, ...],
    pool: Pool,
    control: Control,
) -> list[Part]:
    size = max(1, min(_QUICK_ROWS if explainer.is_quick else _SLOW_ROWS, _JOB_CELLS // len(inputs)))
    parts = np.array_split(rows, math.ceil(len(rows) / size)) if len(rows) else []
    jobs = [Job(function, ([each.bare(part) for each in inputs], *arguments)) for part in parts]
    answers: dict[Job, Part] = {}

    def deliver(outcome: Outcome) -> None:
        if outcome.error is not None:
            raise InputError(f"The reasons could not be worked out. {outcome.error}")
        answers[outcome.job] = outcome.value
        control.report(Progress(len(answers) / len(jobs), "Working out the reasons"))

    pool.run(jobs, deliver, control, (explainer,))
    return [answers[job] for job in jobs]
