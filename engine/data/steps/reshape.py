"""The steps that change which rows there are: append, and transpose."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data import limits
from engine.data.dataset import Column, Dataset
from engine.data.kinds import as_kind
from engine.data.names import label_key, name_key
from engine.data.reading.readers.declared import DeclaredColumn
from engine.data.reading.tables import from_declared
from engine.data.steps.attachments import notes_from, table_of
from engine.data.steps.kinds import Append, Rename, Transpose
from engine.data.steps.stage import KEPT, Stage, StepContext, StepOutcome
from engine.data.texts import file_cells, read_cells


def transpose(stage: Stage, step: Transpose, setting: StepContext) -> Stage:
    if stage.outcomes:
        raise InputError("Turning the table must be the first step.")
    turned = transposed(stage.dataset)
    return Stage.of(turned).becoming(turned, StepOutcome(step, len(turned), len(turned)))


def transposed(dataset: Dataset) -> Dataset:
    """The first column's cells become the names, and the names become the first column."""
    first, *cases = dataset.columns
    if not cases:
        raise InputError("The table has only one column, so turning it would leave no row.")
    if len(dataset) >= limits.MOST_COLUMNS:
        raise InputError(
            f"Turning the table would make {len(dataset):,} columns, and the limit is "
            f"{limits.MOST_COLUMNS:,}."
        )
    cells = pa.concat_arrays([file_cells(column, dataset) for column in cases])
    order = np.arange(len(cells)).reshape(len(cases), len(dataset)).T.ravel()
    cells = cells.take(order)
    declared = [
        DeclaredColumn(first.text(row), cells.slice(row * len(cases), len(cases)))
        for row in range(len(dataset))
    ]
    if dataset.used.header_row != 0:
        declared.insert(
            0, DeclaredColumn(first.name, pa.array([each.name for each in cases]), "text")
        )
    turned = from_declared(
        dataset.name, declared, replace(dataset.asked, decimal=dataset.used.decimal)
    )
    return replace(turned, asked=dataset.asked, used=dataset.used, sheets=dataset.sheets)


def append(stage: Stage, step: Append, setting: StepContext) -> Stage:
    """Columns are matched by name. The new rows are numbered on from the last."""
    dataset = stage.dataset
    other, partners = _partners(stage, table_of(step.table))
    names = {theirs.name: name for name, theirs in partners.items()}
    extra = [column for column in other.columns if column.name not in names]
    limits.check_shape(len(dataset) + len(other), len(dataset.columns) + len(extra))
    columns = []
    lost = np.zeros(len(other), bool)
    examples = []
    for column in dataset.columns:
        theirs = partners.get(column.name) or _blanks(column, len(other))
        columns.append(_stacked(column, dataset, theirs, other))
        unread = columns[-1].blank[len(dataset) :] & ~theirs.blank
        lost |= unread
        examples += [theirs.text(row) for row in np.flatnonzero(unread)[:1]]
    columns += [_stacked(_blanks(each, len(dataset)), dataset, each, other) for each in extra]
    unshared = [name for name in stage.names if name not in partners] + [c.name for c in extra]
    longer = replace(
        dataset,
        columns=tuple(columns),
        row_numbers=np.r_[dataset.row_numbers, dataset.row_numbers[-1] + 1 + np.arange(len(other))],
        notes=dataset.notes + notes_from(other, names | {each.name: each.name for each in extra}),
    )
    outcome = StepOutcome(
        step, stage.count(), len(other), (), int(lost.sum()), tuple(examples[:4]), tuple(unshared)
    )
    removed_by = np.r_[stage.removed_by, np.full(len(other), KEPT, np.int32)]
    return Stage(longer, removed_by, (*stage.outcomes, outcome))


def _partners(stage: Stage, other: Dataset) -> tuple[Dataset, dict[str, Column]]:
    """The other table's column for each of ours, under its present name or an earlier one."""
    earlier = {name: [name] for name in stage.names}
    for outcome in reversed(stage.outcomes):
        for names in earlier.values():
            if isinstance(outcome.step, Rename) and names[-1] == outcome.step.name:
                names.append(outcome.reads[0])

    def found(table: Dataset) -> dict[str, Column]:
        partners: dict[str, Column] = {}
        for name, names in earlier.items():
            column = next(filter(None, map(table.find, reversed(names))), None)
            if column is not None and (column.name in names or column.name not in earlier):
                partners[name] = column
        return partners

    was_turned = any(isinstance(outcome.step, Transpose) for outcome in stage.outcomes)
    if was_turned and len(found(other)) < 2:
        other = transposed(other)
    if len(partners := found(other)) < min(2, len(stage.names)):
        raise InputError(
            f"{words.quoted(other.name)} has other columns than this table: "
            f"{words.named(each.name for each in other.columns)}. Give them the same names, or "
            "join the file instead."
        )
    return other, partners


def _blanks(like: Column, rows: int) -> Column:
    values = np.full(rows, -1, np.int32) if like.is_coded else np.full(rows, np.nan)
    written = None if like.written is None else pc.dictionary_encode(pa.repeat("", rows))
    return replace(like, values=values, written=written, typed=None)


def _stacked(ours: Column, dataset: Dataset, theirs: Column, other: Dataset) -> Column:
    if ours.blank.all() and ours.kind != theirs.kind:
        ours = replace(_blanks(theirs, len(dataset)), name=ours.name)
    _require_one_unit(ours, theirs, other)
    theirs = as_kind(theirs, ours.kind, other)
    both = _with_cells(ours, dataset, theirs)
    if ours.kind == "text":
        read = read_cells(ours.name, both.written, "text", dataset)
        return replace(both, values=read.values)
    if ours.kind != "category":
        return replace(both, values=np.r_[ours.values, theirs.values])
    key = str if dataset.asked.keep_case else label_key
    levels = list(ours.levels)
    places = {key(level): code for code, level in enumerate(levels)}
    for level in theirs.levels:
        if places.setdefault(key(level), len(levels)) == len(levels):
            levels.append(level)
    table = np.array([*(places[key(level)] for level in theirs.levels), -1], np.int32)
    return replace(both, values=np.r_[ours.values, table[theirs.values]], levels=tuple(levels))


def _with_cells(ours: Column, dataset: Dataset, theirs: Column) -> Column:
    """Numbers are kept behind the cells, since the two files may write them differently."""
    if ours.written is None and theirs.written is None:
        return ours
    typed = np.r_[_typed(ours), _typed(theirs)]
    written = pa.concat_arrays([_encoded(ours, dataset), _encoded(theirs, dataset)])
    return replace(ours, written=written, typed=None if np.isnan(typed).all() else typed)


def _encoded(column: Column, dataset: Dataset) -> pa.Array:
    cells = file_cells(column, dataset) if column.written is None else column.written
    return pc.dictionary_encode(cells).cast(pa.dictionary(pa.int32(), pa.string()))


def _typed(column: Column) -> Array:
    if column.kind == "number":
        return column.values
    return np.full(len(column.values), np.nan) if column.typed is None else column.typed


def _require_one_unit(ours: Column, theirs: Column, other: Dataset) -> None:
    here, there = ours.notation.unit, theirs.notation.unit
    if here and there and name_key(here) != name_key(there):
        raise InputError(
            f"{words.quoted(ours.name)} is in {words.quoted(here)} here, and in "
            f"{words.quoted(there)} in {words.quoted(other.name)}. Convert one of them first."
        )
