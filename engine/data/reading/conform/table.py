"""Makes the typed columns that a model takes from a new table's cells. Each cell is parsed once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.checks import new_data
from engine.data.checks import new_data as new_units
from engine.data.checks.catalogue import import_findings
from engine.data.checks.finding import Finding
from engine.data.dataset import Column, Dataset
from engine.data.reading.cells.categories import read_text
from engine.data.reading.cells.dates import NO_DATE, days_from_numbers
from engine.data.reading.cells.unique_strings import matches
from engine.data.reading.conform.categories import ticked_choices, written_categories
from engine.data.reading.conform.incoming import IncomingColumn
from engine.data.reading.conform.measures import (
    obvious_numbers,
    typed_numbers,
    written_dates,
    written_numbers,
)
from engine.data.schema import ColumnSchema


@dataclass(frozen=True)
class ConformedTable:
    """For each of the model's columns, one of its name and kind, with every row of the table.

    A category has the model's levels, and after them any that are new. Its blanks are -1.
    """

    columns: tuple[Column, ...]
    findings: tuple[Finding, ...]
    dataset: Dataset  # The table under its own names, with those columns as they were read.


def conform_table(
    schemas: Sequence[ColumnSchema], dataset: Dataset, renamed: Mapping[str, str] | None = None
) -> ConformedTable:
    """`renamed` gives the table's name for any column that the model knows by another."""
    renamed = renamed or {}
    if missing := missing_columns(schemas, dataset, renamed):
        raise InputError(
            f"The model needs {words.named(missing, 12)}, which {words.quoted(dataset.name)} "
            "lacks. Add or rename the column, or match it to another one."
        )
    columns = []
    findings: list[Finding] = []
    shown: dict[str, Column] = {}
    for each in schemas:
        incoming = IncomingColumn(
            each, dataset.column(renamed.get(each.source, each.source)), dataset
        )
        column = conform_column(incoming)
        columns.append(column)
        findings += incoming.findings
        if incoming.column.written is not None and not each.notation.choice:
            is_renamed = each.name != incoming.name
            shown[incoming.name] = replace(column, name=incoming.name) if is_renamed else column
    # What was guessed about single columns has no bearing on the model.
    findings += import_findings(note for note in dataset.notes if not note.column)
    table = tuple(shown.get(column.name, column) for column in dataset.columns)
    unique = tuple(dict.fromkeys(findings))  # The choices of one list have the same findings.
    return ConformedTable(tuple(columns), unique, replace(dataset, columns=table))


def missing_columns(
    schemas: Sequence[ColumnSchema], dataset: Dataset, renamed: Mapping[str, str]
) -> list[str]:
    """Return the columns that the table lacks.

    That includes one whose only match is another of the model's own, as with 'b' and 'B'.
    """
    own = dict.fromkeys(column.source for column in schemas)
    incoming = {name: dataset.find(renamed.get(name, name)) for name in own}
    return [
        name
        for name, column in incoming.items()
        if column is None or (name not in renamed and column.name != name and column.name in own)
    ]


def conform_column(incoming: IncomingColumn) -> Column:
    """Return the column in its schema's kind. Any remarks are added to `incoming`."""
    schema = incoming.schema
    raw = incoming.column
    levels: tuple[str, ...] = ()
    written = raw.written
    if schema.kind == "text":
        column = read_text(schema.name, incoming.strings)
        values = column.values
        written = column.written
    elif schema.notation.choice:
        values = ticked_choices(incoming)[incoming.strings.of_row]
        levels = schema.levels
        written = None
    elif schema.kind == "category":
        codes, levels = written_categories(incoming)
        values = codes[incoming.strings.of_row]
    else:
        obvious = obvious_numbers(incoming) if schema.kind == "number" else None
        values = _measures(incoming) if obvious is None else obvious
        _check_range(incoming, values)
    typed = None if written is None else raw.typed
    column = Column(
        schema.name, schema.kind, values, levels, written, schema.notation, typed,
        schema.description,
    )  # fmt: skip
    if len(values) > 1 and raw.blank.all():
        incoming.remark(new_data.BlankColumn(incoming.name), len(values))
    return column


def _measures(incoming: IncomingColumn) -> Array:
    """Return each row's number or day."""
    raw = incoming.column
    is_date = incoming.schema.kind == "date"
    if raw.written is None and raw.kind == incoming.schema.kind:
        return raw.values if is_date else typed_numbers(incoming)
    if raw.written is None and raw.kind == "number":
        days = days_from_numbers(raw.values)
        _check_read(incoming, np.isnan(days) & ~raw.blank)
        return days
    strings = incoming.strings
    values = written_dates(incoming) if is_date else written_numbers(incoming)
    if np.isnan(values).any():
        texts = strings.texts.take(np.flatnonzero(strings.no_number)).to_pylist()
        blank = strings.no_number.copy()
        blank[blank] = [not text.startswith("#") for text in texts]  # An error is worth a word.
        if is_date:
            blank |= matches(strings.texts, NO_DATE)
        unread = np.isnan(values) & ~blank
        _check_read(incoming, unread[strings.of_row], strings.no_number[strings.of_row])
    return values[strings.of_row]


def _check_read(incoming: IncomingColumn, unread: Array, errors: Array | bool = False) -> None:
    if not unread.any() or any(isinstance(each, new_units.OtherUnit) for each in incoming.findings):
        return
    rows = int(unread.sum())
    example = incoming.column.text(int(np.argmax(unread)))
    finding = new_data.Unreadable(incoming.name, incoming.schema.kind, rows, example)
    is_most = np.count_nonzero(unread & np.logical_not(errors)) > max(1, len(unread) / 2)
    if is_most and incoming.may_refuse:
        raise InputError(f"{finding.seen} Check that it is the right column.")
    incoming.remark(finding, rows)


def _check_range(incoming: IncomingColumn, values: Array) -> None:
    schema = incoming.schema
    if schema.least is None or schema.most is None:
        return
    if len(values) == 1 and schema.is_ordinary(float(values[0])):
        return
    if rows := int(np.count_nonzero(schema.far_out(values))):
        is_date = schema.kind == "date"
        incoming.remark(
            new_data.OutOfRange(incoming.name, rows, schema.least, schema.most, is_date), rows
        )
    elif schema.smallest:
        rows = int(np.count_nonzero(schema.tiny(values)))
        if 2 * rows > len(values):
            incoming.remark(new_data.TooSmall(incoming.name, rows, schema.smallest), rows)
