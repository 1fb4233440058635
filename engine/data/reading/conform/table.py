"""A new table's cells -> the typed columns that a model takes. Each cell is parsed once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.checks import new_data, new_units
from engine.data.checks.catalogue import import_findings
from engine.data.checks.finding import Finding
from engine.data.dataset import Column, Dataset
from engine.data.reading.cells.categories import read_text
from engine.data.reading.cells.dates import days_from_numbers
from engine.data.reading.conform.categories import ticked_choices, written_categories
from engine.data.reading.conform.dates import written_dates
from engine.data.reading.conform.found import ConformedColumn
from engine.data.reading.conform.numbers import typed_numbers, written_numbers
from engine.data.reading.conform.quick import obvious_numbers
from engine.data.schema import ColumnSchema


@dataclass(frozen=True)
class ConformedTable:
    """For each known column, one of its name and kind, with every row of the table.

    A category has the known levels, and after them any that are new. Its blanks are -1.
    """

    columns: tuple[Column, ...]
    findings: tuple[Finding, ...]
    dataset: Dataset  # The table under its own names, with those columns as they were read.


def conform_table(
    known: Sequence[ColumnSchema], dataset: Dataset, renamed: Mapping[str, str] | None = None
) -> ConformedTable:
    """`renamed` gives the table's name for any column that the model knows by another."""
    renamed = renamed or {}
    if missing := missing_columns(known, dataset, renamed):
        raise InputError(
            f"The model needs {words.named(missing, 12)}, which {words.quoted(dataset.name)} "
            "lacks. Add or rename the column, or match it to another one."
        )
    columns = []
    findings: list[Finding] = []
    shown: dict[str, Column] = {}
    for each in known:
        found = ConformedColumn(
            each, dataset.column(renamed.get(each.source, each.source)), dataset
        )
        column = _read(found)
        columns.append(column)
        findings += found.findings
        if found.column.written is not None and not each.notation.choice:
            shown[found.name] = (
                column if each.name == found.name else replace(column, name=found.name)
            )
    # What was guessed about single columns has no bearing on the model.
    findings += import_findings(note for note in dataset.notes if not note.column)
    table = tuple(shown.get(column.name, column) for column in dataset.columns)
    unique = tuple(dict.fromkeys(findings))  # The choices of one list have the same findings.
    return ConformedTable(tuple(columns), unique, replace(dataset, columns=table))


def missing_columns(
    known: Sequence[ColumnSchema], dataset: Dataset, renamed: Mapping[str, str]
) -> list[str]:
    """Also a column whose only match is another of the model's own, as with 'b' and 'B'."""
    own = dict.fromkeys(column.source for column in known)
    found = {name: dataset.find(renamed.get(name, name)) for name in own}
    return [
        name
        for name, column in found.items()
        if column is None or (name not in renamed and column.name != name and column.name in own)
    ]


def _read(found: ConformedColumn) -> Column:
    known = found.known
    given = found.column
    levels: tuple[str, ...] = ()
    written = given.written
    if known.kind == "text":
        column = read_text(known.name, found.spellings)
        values = column.values
        written = column.written
    elif known.notation.choice:
        values = ticked_choices(found)[found.spellings.of_row]
        levels = known.levels
        written = None
    elif known.kind == "category":
        codes, levels = written_categories(found)
        values = codes[found.spellings.of_row]
    elif known.kind == "number" and (obvious := obvious_numbers(found)) is not None:
        values = obvious
        _check_range(found, values)
    else:
        values = _measures(found)
        _check_range(found, values)
    typed = None if written is None else given.typed
    column = Column(
        known.name, known.kind, values, levels, written, known.notation, typed,
        known.description,
    )  # fmt: skip
    if len(values) > 1 and given.blank.all():
        found.remark(new_data.BlankColumn(found.name), len(values))
    return column


def _measures(found: ConformedColumn) -> Array:
    """Numbers or days, by row."""
    given = found.column
    is_date = found.known.kind == "date"
    if given.written is None and given.kind == found.known.kind:
        return given.values if is_date else typed_numbers(found)
    if given.written is None and given.kind == "number":
        days = days_from_numbers(given.values)
        _check_read(found, np.isnan(days) & ~given.blank)
        return days
    spellings = found.spellings
    values = written_dates(found) if is_date else written_numbers(found)
    if np.isnan(values).any():
        texts = spellings.texts.take(np.flatnonzero(spellings.no_number)).to_pylist()
        blank = spellings.no_number.copy()
        blank[blank] = [not text.startswith("#") for text in texts]  # An error is worth a word.
        unread = np.isnan(values) & ~blank
        _check_read(found, unread[spellings.of_row], spellings.no_number[spellings.of_row])
    return values[spellings.of_row]


def _check_read(found: ConformedColumn, unread: Array, errors: Array | bool = False) -> None:
    if not unread.any() or any(isinstance(each, new_units.OtherUnit) for each in found.findings):
        return
    rows = int(unread.sum())
    example = found.column.text(int(np.argmax(unread)))
    finding = new_data.Unreadable(found.name, found.known.kind, rows, example)
    if np.count_nonzero(unread & np.logical_not(errors)) > max(1, len(unread) / 2):
        raise InputError(f"{finding.seen} Check that it is the right column.")
    found.remark(finding, rows)


def _check_range(found: ConformedColumn, values: Array) -> None:
    known = found.known
    if known.least is None or known.most is None:
        return
    if len(values) == 1 and known.is_ordinary(float(values[0])):
        return
    if rows := int(np.count_nonzero(known.far_out(values))):
        is_date = known.kind == "date"
        found.remark(new_data.OutOfRange(found.name, rows, known.least, known.most, is_date), rows)
    elif known.smallest and 2 * (rows := int(np.count_nonzero(known.tiny(values)))) > len(values):
        found.remark(new_data.TooSmall(found.name, rows, known.smallest), rows)
