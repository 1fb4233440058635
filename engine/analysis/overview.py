"""The dataset described: its columns, its receipt and its rows."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from engine.common import words
from engine.common.arrays import Array, cross_count, draw_rows, ratio
from engine.common.table import Field, Table, table_of
from engine.data.checks.finding import Finding
from engine.data.dataset import Column, Dataset, column_field
from engine.data.problem import Problem
from engine.data.steps.kinds import Keep

_BINS = 12
_NOTES = {
    "identifier": "Looks like an ID",
    "leak": "Possible leak",
    "constant": "Never varies",
    "mostly-empty": "Mostly empty",
    "category-codes": "Looks like codes",
    "existing-score": "Looks like a score",
}


def preview_table(dataset: Dataset, rows: Array | None = None) -> Table:
    rows = np.arange(len(dataset)) if rows is None else rows
    numbers = Field("Row", dataset.row_numbers[rows], str, "The row's number in the spreadsheet.")
    return Table(dataset.name, [numbers, *(column_field(each, rows) for each in dataset.columns)])


def marked_preview(dataset: Dataset, target: str, unused: Collection[str]) -> Table:
    """The rows, with the target brought to the front and the columns that are not used marked."""
    numbers, *fields = preview_table(dataset).fields
    first = [replace(each, name=f"{target} (to predict)") for each in fields if each.name == target]
    rest = [
        replace(each, name=f"{each.name} (left out)") if each.name in unused else each
        for each in fields
        if each.name != target
    ]
    return Table(dataset.name, [numbers, *first, *rest])


def columns_table(problem: Problem, findings: Iterable[Finding]) -> Table:
    notes = {
        name: _NOTES[each.code] for each in findings if each.code in _NOTES for name in each.columns
    }
    rows = [
        (
            column.name,
            column.kind.capitalize(),
            column.blank[problem.rows].mean(),
            notes.get(column.name, ""),
        )
        for column in problem.columns
    ]
    return table_of("Columns", ["Use", "Kind", ("Missing", words.percent), "Note"], rows)


def value_counts(column: Column) -> dict[str, int] | None:
    """For ticking values off, with '' for a blank. None where a range suits better."""
    values = np.where(column.blank, -1, column.values) if column.is_coded else column.values
    distinct, counts = np.unique(values, return_counts=True)
    if not column.is_coded and len(distinct) > 15:
        return None
    return dict(zip(map(column.label, distinct), counts.tolist(), strict=True))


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
    if any(isinstance(each.step, Keep) and each.changed for each in problem.outcomes):
        rows = f"{len(problem):,} of {words.counted(len(problem.dataset), 'row')} (filtered)"
    columns = words.counted(len(problem.columns), "column")
    return f"{rows} · {len(problem.inputs):,} of {columns} used"


def steps_in_words(problem: Problem) -> list[str]:
    if not problem.outcomes:
        return []
    from engine.data.steps.catalogue import in_words

    return [f"{number}. {in_words(each)}." for number, each in enumerate(problem.outcomes, 1)]


def class_shares(problem: Problem) -> list[str]:
    shares = problem.counts / len(problem)
    return [f"{n} ({words.percent(s)})" for n, s in zip(problem.classes, shares, strict=True)]


def distribution(problem: Problem, column: Column) -> tuple[list[str], Array]:
    """Labels for a column's commonest values or its ranges, and each class's share in each."""
    sample = draw_rows(len(problem), 50_000)
    values, truth = column.floats(problem.rows[sample]), problem.truth[sample]
    known = ~np.isnan(values)
    distinct, codes, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    if column.kind == "text" or not len(distinct):
        return [], np.zeros((0, len(problem.classes)))
    wordy = column.is_coded and max(len(column.label(value)) for value in distinct[:50]) > 6
    most = _BINS // 2 if wordy else _BINS
    if len(distinct) <= most:
        labels = [column.label(value) for value in distinct]
    elif column.is_coded:
        order = np.argsort(-counts, kind="stable")
        labels = [*(column.label(value) for value in distinct[order[: most - 1]]), "(others)"]
        codes = np.minimum(np.argsort(order), most - 1)[codes]
    else:
        low, high = np.quantile(values[known], [0.005, 0.995])
        edges = np.linspace(low, high, _BINS + 1)
        middles = (edges[1:] + edges[:-1]) / 2
        labels = [
            column.label(m // 1) if column.kind == "date" else words.brief(float(f"{m:.3g}"))
            for m in middles
        ]
        labels = [label * (place % 3 == 1) for place, label in enumerate(labels)]
        codes = np.searchsorted(edges[1:-1], values[known])
    table = cross_count(codes, truth[known], (len(labels), len(problem.classes)))
    return labels, np.nan_to_num(ratio(table, table.sum(axis=0)))
