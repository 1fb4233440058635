"""The dataset described: its columns, its receipt and its rows."""

from dataclasses import replace

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.table import Field, Table, table_of
from engine.data.dataset import Dataset
from engine.data.fields import column_field
from engine.data.names import unique_names
from engine.data.problem import Problem
from engine.data.steps.sequence import apply_steps


def preview_table(dataset: Dataset, rows: Array | None = None) -> Table:
    rows = np.arange(len(dataset)) if rows is None else rows
    name = unique_names([*(column.name for column in dataset.columns), "Row"])[-1]
    numbers = Field(name, dataset.row_numbers[rows], str, "The row's number in the spreadsheet.")
    fields = [replace(column_field(each, rows), tip=each.description) for each in dataset.columns]
    return Table(dataset.name, [numbers, *fields])


def as_read_table(dataset: Dataset) -> Table:
    """With numbers and dates as they were understood, and not as they were written."""
    columns = (each if each.is_coded else replace(each, written=None) for each in dataset.columns)
    return preview_table(replace(dataset, columns=tuple(columns)))


def rows_after_steps(problem: Problem) -> Array:
    """Those that no filter sets aside, whether or not they have a class."""
    chosen = problem.selection
    return np.flatnonzero(apply_steps(problem.source, chosen.steps, chosen.kinds).kept)


def rows_table(problem: Problem, rows: Array) -> Table:
    """With the target brought to the front, and the columns that are not used marked."""
    numbers, *fields = preview_table(problem.dataset, rows).fields
    target, unused = problem.selection.target, set(problem.unused)
    first = [replace(each, name=f"{target} (to predict)") for each in fields if each.name == target]
    rest = [
        replace(each, name=f"{each.name} (left out)") if each.name in unused else each
        for each in fields
        if each.name != target
    ]
    return Table(problem.dataset.name, [numbers, *first, *rest])


def receipt_table(dataset: Dataset) -> Table:
    notes = sorted(dataset.notes, key=lambda note: note.quiet)
    return table_of(
        "Import receipt",
        ["What", "Column", "Detail", "All spreadsheet rows"],
        [(note.topic, note.column, note.message, _spans(note.rows)) for note in notes],
    )


def _spans(rows: tuple[int, ...]) -> str:
    """2, 3, 4, 9 as '2–4, 9'."""
    values = np.array(rows, int)
    first = np.diff(values, prepend=-2) != 1
    pairs = zip(values[first].tolist(), values[np.roll(first, -1)].tolist(), strict=True)
    return ", ".join(str(start) if start == end else f"{start}–{end}" for start, end in pairs)


def summary(problem: Problem) -> str:
    rows = words.counted(len(problem), "row")
    if any(each.step.is_filter and each.changed for each in problem.outcomes):
        rows = f"{len(problem):,} of {words.counted(len(problem.dataset), 'row')} (filtered)"
    columns = words.counted(len(problem.columns), "column")
    return f"{rows} · {len(problem.inputs):,} of {columns} used"


def steps_in_words(problem: Problem) -> list[str]:
    return [f"{number}. {each.describe()}." for number, each in enumerate(problem.outcomes, 1)]


def class_shares(problem: Problem) -> list[str]:
    shares = problem.counts / len(problem)
    return [f"{n} ({words.percent(s)})" for n, s in zip(problem.classes, shares, strict=True)]
