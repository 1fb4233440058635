"""The dataset described: its receipt, its rows, and a search among them."""

import re
from dataclasses import replace

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.class_words import UNNAMED
from engine.common.table import Field, Table, table_of
from engine.common.wording import Wording
from engine.data.dataset import Column, Dataset
from engine.data.fields import column_field
from engine.data.names import unique_names
from engine.data.problem import Problem
from engine.data.steps.sequence import apply_steps
from engine.jobs.control import Control

_COULD_BE_A_VALUE = re.compile(r"[\d.:e+\- ]+")


def preview_table(dataset: Dataset, rows: Array | None = None) -> Table:
    rows = np.arange(len(dataset)) if rows is None else rows
    name = unique_names([*(column.name for column in dataset.columns), "Row"])[-1]
    numbers = Field(name, dataset.row_numbers[rows], str, "The row's number in the spreadsheet.")
    fields = [replace(column_field(each, rows), tip=each.description) for each in dataset.columns]
    return Table(dataset.name, [numbers, *fields])


def as_read_table(dataset: Dataset) -> Table:
    """Return the rows with numbers and dates as they were understood, and not as written."""
    columns = (each if each.is_coded else replace(each, written=None) for each in dataset.columns)
    return preview_table(replace(dataset, columns=tuple(columns)))


def rows_after_steps(problem: Problem) -> Array:
    """Return the rows that no filter sets aside, whether or not they have a class."""
    selection = problem.selection
    return np.flatnonzero(apply_steps(problem.source, selection.steps, selection.kinds).kept)


def rows_table(problem: Problem, rows: Array) -> Table:
    """Return the rows with the target at the front, and the unused columns marked."""
    numbers, *fields = preview_table(problem.dataset, rows).fields
    target = problem.selection.target
    roles = dict.fromkeys(problem.unused, "left out") | {problem.selection.weights: "weights"}
    first = [replace(each, name=f"{target} (to predict)") for each in fields if each.name == target]
    rest = [
        replace(each, name=f"{each.name} ({roles[each.name]})") if each.name in roles else each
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
    """Write 2, 3, 4, 9 as '2–4, 9'."""
    values = np.array(rows, int)
    first = np.diff(values, prepend=-2) != 1
    pairs = zip(values[first].tolist(), values[np.roll(first, -1)].tolist(), strict=True)
    return ", ".join(str(start) if start == end else f"{start}–{end}" for start, end in pairs)


def summary(problem: Problem, wording: Wording = UNNAMED) -> str:
    wording = Wording("case") if problem.cut_offs else wording  # One customer is several cases.
    rows = wording.counted(len(problem))
    if any(each.step.is_filter and each.changed for each in problem.outcomes):
        rows = f"{len(problem):,} of {wording.counted(len(problem.dataset))} (filtered)"
    columns = words.counted(len(problem.columns), "column")
    return f"{rows} · {len(problem.inputs):,} of {columns} used"


def steps_in_words(problem: Problem) -> list[str]:
    return [f"{number}. {each.describe()}." for number, each in enumerate(problem.outcomes, 1)]


def class_shares(problem: Problem) -> list[str]:
    shares = problem.sample.class_shares
    how = " weighted" if problem.sample.is_weighted else ""
    return [f"{n} ({words.percent(s)}{how})" for n, s in zip(problem.classes, shares, strict=True)]


def rows_with(dataset: Dataset, rows: Array, search: str, control: Control) -> Array:
    """Return the rows that hold every word of the search, in any letter case and in any columns."""
    for word in search.split():
        found = np.zeros(len(rows), bool)
        for column in dataset.columns:
            control.check()
            found |= _holds(column, rows, word)
        rows = rows[found]
    return rows


def _holds(column: Column, rows: Array, word: str) -> Array:
    import pyarrow as pa
    import pyarrow.compute as pc

    if column.written is not None:
        texts = column.written.take(rows).cast(pa.string())
    elif column.kind == "category":
        levels = [word.casefold() in level.casefold() for level in column.levels]
        return np.array([*levels, False])[column.values[rows]]
    elif not _COULD_BE_A_VALUE.fullmatch(word):
        return np.zeros(len(rows), bool)
    elif column.kind == "date":
        seconds = pa.array(np.round(column.values[rows] * 86400), from_pandas=True)
        texts = seconds.cast(pa.int64()).cast(pa.timestamp("s")).cast(pa.string())
        texts = pc.replace_substring(texts, " 00:00:00", "")
    else:
        texts = pa.array(column.values[rows], from_pandas=True).cast(pa.string())
    found = pc.match_substring(texts, word, ignore_case=word.lower() != word.upper())
    return found.fill_null(False).to_numpy(zero_copy_only=False)
