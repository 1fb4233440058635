"""Reads an appended column by the first table's, as a model reads its new rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.checks import appended, new_data
from engine.data.checks.finding import Finding, Severity
from engine.data.dataset import Column, Dataset
from engine.data.kinds import as_kind, read_again
from engine.data.names import BLANK_WORDS, NO_WORDS, YES_WORDS, label_key
from engine.data.reading.cells.centuries import LAST_YEAR, year_of
from engine.data.reading.cells.dates import NO_DATE, DateCells
from engine.data.reading.cells.number_cells import NumberCells, same_unit
from engine.data.reading.cells.plain import plain_number
from engine.data.reading.cells.unique_strings import matches
from engine.data.reading.conform.incoming import IncomingColumn
from engine.data.reading.conform.table import conform_column
from engine.data.schema import ColumnSchema
from engine.data.texts import Texts, number_texts, strings, texts_of, written_texts

_MOST_CODES = 20  # A column with more different numbers is a measure.
_SAME_SCALE, _OTHER_SCALE = 3, 20  # Times as large.
_MOST_EXAMPLES = 4


@dataclass(frozen=True)
class Alike:
    """A column of each table, in one kind and notation, and with one list of categories."""

    ours: Column
    theirs: Column
    findings: tuple[Finding, ...] = ()
    is_reread: bool = False  # Whether a cell now means something else than in its file alone.


def read_alike(ours: Column, dataset: Dataset, theirs: Column, other: Dataset) -> Alike:
    """`theirs` is the column as its own file was read. For a choice, it is the column of lists."""
    if ours.kind == "text":
        return Alike(ours, as_kind(theirs, "text", other))
    _require_one_unit(ours, theirs, other)
    if _are_alike_already(ours, theirs):
        return Alike(ours, theirs, tuple(_other_scale(other.name, ours, theirs)))
    settled = _settled_by(ours, dataset, theirs)
    incoming = _incoming(settled, dataset, theirs, other)
    read = conform_column(incoming)
    has_words = theirs.kind == "category" and _unread(incoming, read).any()
    if ours.kind == "number" and has_words and len(np.unique(ours.values)) <= _MOST_CODES:
        # Beside words such as 3+, a few numbers are categories.
        alike = read_alike(as_kind(ours, "category", dataset), dataset, theirs, other)
        return replace(alike, is_reread=True)
    if ours.notation.choice:
        return Alike(ours, read, is_reread=ours.notation.choice[1] not in theirs.notation.choices)
    if ours.kind == "category":
        return _alike_categories(ours, incoming, read)
    alike = _alike_measures(settled, incoming, read)
    changed = _differing(ours.values, settled.values)
    if not changed.any():
        return alike
    row = int(np.argmax(changed))
    meaning = settled.label(settled.values[row])
    finding = appended.TwoWayAppended(dataset.name, ours.text(row), meaning, columns=(ours.name,))
    return replace(alike, findings=(finding, *alike.findings), is_reread=True)


def _are_alike_already(ours: Column, theirs: Column) -> bool:
    """Return whether both are numbers in one notation, which spares them a second reading."""
    here, there = ours.notation, theirs.notation
    if not ours.kind == theirs.kind == "number" or here.is_assumed or there.is_assumed:
        return False
    may_have_words = theirs.written is not None and theirs.blank.any()
    return here.unit == there.unit and there.decimal in (None, here.decimal) and not may_have_words


def _other_scale(table: str, ours: Column, read: Column) -> Iterator[Finding]:
    if ours.kind == "number" and _distance(ours, read) >= _OTHER_SCALE:
        yield appended.OtherScale(table, columns=(ours.name,), severity=Severity.WARNING)


def _require_one_unit(ours: Column, theirs: Column, other: Dataset) -> None:
    here, there = ours.notation.unit, theirs.notation.unit
    if here and there and not same_unit(here, there):
        raise InputError(
            f"{words.quoted(ours.name)} is in {words.quoted(here)} here, and in "
            f"{words.quoted(there)} in {words.quoted(other.name)}. Convert one of them first."
        )


def _settled_by(ours: Column, dataset: Dataset, theirs: Column) -> Column:
    """Read our column again if its notation was a guess, and the further rows show theirs."""
    here, there = ours.notation, theirs.notation
    if not here.is_assumed or there.is_assumed or ours.kind != theirs.kind:
        return ours
    if there.date_mark and there.date_mark == here.date_mark and not there.year_first:
        asked = replace(dataset.asked, day_first=there.day_first)
    elif there.decimal:
        asked = replace(dataset.asked, decimal=there.decimal)
    else:
        return ours
    settled = read_again(ours, ours.kind, replace(dataset, asked=asked))
    fits_worse = _distance(settled, theirs) > _distance(ours, theirs)
    return ours if ours.kind == "number" and fits_worse else settled


def _incoming(ours: Column, dataset: Dataset, theirs: Column, other: Dataset) -> IncomingColumn:
    schema = ColumnSchema.of(ours)
    here, there = ours.notation, theirs.notation
    if ours.kind == "date":
        if there.date_mark and not there.is_assumed:
            here = replace(here, day_first=there.day_first, date_mark=there.date_mark)
        first, last = year_of(np.nanmin(ours.values)), year_of(np.nanmax(ours.values))
        last_year = max(last, min(there.last_year or LAST_YEAR, first + 90))
        schema = replace(schema, notation=replace(here, last_year=here.last_year or last_year))
    if theirs.written is None and there.decimal and _may_be_thousands(theirs.values):
        cells = [f"{value:.3f}" if value % 1 else words.number(value) for value in theirs.values]
        theirs = replace(theirs, written=strings(["" if c == "nan" else c for c in cells]))
    other = replace(other, asked=replace(other.asked, keep_case=dataset.asked.keep_case))
    return IncomingColumn(schema, theirs, other, _blank_words(ours, theirs), may_refuse=False)


def _may_be_thousands(values: Array) -> bool:
    """Return whether every point has three digits after it, as in 1.234."""
    pointed = values[values % 1 > 0]
    has_three = (pointed.round(3) == pointed) & (pointed.round(2) != pointed)
    return bool(len(pointed) and has_three.all())


def _blank_words(ours: Column, theirs: Column) -> frozenset[str]:
    """Return the words that the whole table would have taken for blanks among these categories."""
    if not theirs.is_coded:
        return BLANK_WORDS
    keys = set(map(label_key, ours.levels)) - BLANK_WORDS
    is_yes_or_no = len(keys) == 2 and keys <= YES_WORDS | NO_WORDS
    return BLANK_WORDS - {"unknown", "none"} if is_yes_or_no else frozenset()


def _unread(incoming: IncomingColumn, read: Column) -> Array:
    if incoming.column.written is None:
        return read.blank & ~incoming.column.blank
    cells = incoming.strings
    return read.blank & ~(cells.no_number | matches(cells.texts, NO_DATE))[cells.of_row]


def _alike_categories(ours: Column, incoming: IncomingColumn, read: Column) -> Alike:
    theirs, table = incoming.column, incoming.dataset.name
    cells = incoming.strings
    codes = np.full(len(cells.texts), -1)
    codes[cells.of_row] = read.values
    is_respelled = np.array(
        [
            code >= 0 and label_key(text) != label_key(read.levels[code])
            for text, code in zip(cells.texts.to_pylist(), codes.tolist(), strict=True)
        ]
    )[cells.of_row]
    findings: list[Finding] = []
    if is_respelled.any():
        findings.append(_respelled(table, theirs, read, is_respelled))
        read = replace(read, written=pc.dictionary_encode(texts_of(read).cells()), typed=None)
    new = read.levels[len(ours.levels) :]
    is_apart = not np.isin(read.values, range(len(ours.levels))).any()
    if new and (_are_numbers(new) != _are_numbers(ours.levels) or (is_apart and len(new) > 1)):
        examples = ours.levels[:_MOST_EXAMPLES], new[:_MOST_EXAMPLES]
        findings.append(
            appended.OtherCategories(
                table, *examples, columns=(ours.name,), severity=Severity.WARNING
            )
        )
    is_reread = bool(is_respelled.any() or (read.blank != theirs.blank).any())
    return Alike(replace(ours, levels=read.levels), read, tuple(findings), is_reread)


def _are_numbers(levels: tuple[str, ...]) -> bool:
    return all(plain_number(level) is not None for level in levels)


def _alike_measures(ours: Column, incoming: IncomingColumn, read: Column) -> Alike:
    theirs, table = incoming.column, incoming.dataset.name
    unread = _unread(incoming, read)
    changed = _differing(theirs.values, read.values) if theirs.kind == ours.kind else ~read.blank
    findings: list[Finding] = []
    if unread.any():
        texts = dict.fromkeys(theirs.text(row) for row in np.flatnonzero(unread)[:200])
        examples = tuple(texts)[:_MOST_EXAMPLES]
        findings.append(
            appended.UnreadAppended(table, int(unread.sum()), examples, columns=(ours.name,))
        )
    if doubt := _doubt(ours, incoming, read):
        findings.append(doubt)
    elif (changed & ~read.blank).any():
        findings.append(_respelled(table, theirs, read, changed & ~read.blank))
    elif theirs.notation.unit and not ours.notation.unit:
        findings.append(_respelled(table, theirs, read, ~read.blank))
    findings += _other_scale(table, ours, read)
    if changed.any() or not _is_written_alike(ours, theirs):
        read = _in_our_spelling(ours, read, unread)
    return Alike(ours, read, tuple(findings), bool(changed.any()))


def _doubt(ours: Column, incoming: IncomingColumn, read: Column) -> Finding | None:
    """Return a finding if neither table shows how some of the appended cells are meant."""
    theirs = incoming.column
    if read.kind == "date" and theirs.notation.is_assumed:
        dates = DateCells.of(incoming.strings.texts)
        is_doubtful = dates.turnable & (dates.month != dates.day)
        middle = np.nanmedian(ours.values)
        ways = [dates.days(order)[incoming.strings.of_row] for order in ("dmy", "mdy")]
        farthest = max(np.nansum(np.abs(days - middle)) for days in ways)
        if _SAME_SCALE * np.nansum(np.abs(read.values - middle)) < farthest:
            return None  # Only this way are they close to the first table's dates.
    elif any(isinstance(each, new_data.TwoWayNumber) for each in incoming.findings):
        # The other way, they would be a thousand times as large or as small.
        two_ways = NumberCells.of(incoming.strings.texts).two_ways
        is_doubtful = two_ways & (_distance(ours, read) > _SAME_SCALE)
    else:
        return None
    rows = np.flatnonzero(is_doubtful[incoming.strings.of_row])
    if not len(rows):
        return None
    example, meaning = theirs.text(rows[0]), read.label(read.values[rows[0]])
    return appended.TwoWayAppended(incoming.dataset.name, example, meaning, columns=(ours.name,))


def _differing(one: Array, other: Array) -> Array:
    return (one != other) & ~(np.isnan(one) & np.isnan(other))


def _distance(one: Column, other: Column) -> float:
    """Return how many times as large the one column's usual number is as the other's."""
    sizes = [np.abs(each.values[np.abs(each.values) > 0]) for each in (one, other)]
    if not all(map(len, sizes)):
        return 1.0
    smaller, larger = sorted(
        float(np.partition(each, len(each) // 2)[len(each) // 2]) for each in sizes
    )
    return larger / smaller


def _respelled(table: str, cells: Column, read: Column, is_changed: Array) -> Finding:
    row = int(np.argmax(is_changed))
    meaning = read.label(read.values[row]) + ("%" if read.notation.unit == "%" else "")
    return appended.Respelled(
        table,
        int(is_changed.sum()),
        cells.text(row),
        meaning,
        columns=(read.name,),
        severity=Severity.NOTE,
    )


def _is_written_alike(ours: Column, theirs: Column) -> bool:
    """Return whether the two columns' cells could be read again together."""
    here, there = ours.notation, theirs.notation
    marks = {here.decimal, there.decimal} - {None}
    same_order = not there.date_mark or here.day_first == there.day_first
    return len(marks) < 2 and here.unit == there.unit and same_order


def _in_our_spelling(ours: Column, read: Column, unread: Array) -> Column:
    """Write each value as our table does, so that a change of kind does not part the two again."""
    plain = number_texts(read.values, read.kind)
    distinct = plain.distinct.cast(pa.string())
    if ours.notation.decimal == ",":
        distinct = pc.replace_substring(distinct, ".", ",")
    cells = Texts(plain.codes, distinct).cells()
    if ours.written is not None:
        rows = pc.index_in(pa.array(read.values, from_pandas=True), pa.array(ours.values))
        cells = pc.coalesce(ours.written.take(rows).cast(pa.string()), cells)
    if unread.any():
        cells = pc.if_else(pa.array(unread), written_texts(read).cells(), cells)
    elif ours.written is None:
        return replace(read, written=None, typed=None)
    return replace(read, written=pc.dictionary_encode(cells), typed=None)
