"""Looks columns up in another table. No row is ever added, repeated or lost."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.dataset import Column, Dataset
from engine.data.kinds import as_kind
from engine.data.steps.attachments import notes_from, table_of
from engine.data.steps.kinds import Join
from engine.data.steps.stage import Stage, StepContext, StepOutcome
from engine.data.texts import Texts, keys, positions_in, texts_of, written_texts

_EXACT_BELOW = 1e15
_PADDED = r"^0+(\d+)$"


def join(stage: Stage, step: Join, setting: StepContext) -> Stage:
    other, column = table_of(step.table), stage.column(step.column)
    if not step.brought:
        raise InputError(f"{words.quoted(other.name)} has no column to bring, other than its key.")
    key = other.column(step.key)
    own, first = _lookup(column, stage.dataset, key, other)
    brought = [(other.column(there), here) for there, here in step.brought]
    _require_one_answer(other, key, [each for each, _ in brought], first, own[stage.kept])
    unmatched = np.flatnonzero(stage.kept & (own < 0))
    if setting.is_strict and len(unmatched) == stage.count():
        raise InputError(
            f"No row has a match in {words.quoted(other.name)}. Here {words.quoted(column.name)} "
            f"holds values such as {_example(column)}, and there {_example(key)}."
        )
    for _, name in brought:
        stage.require_free(name)
    examples = dict.fromkeys(column.text(row) for row in unmatched[:200])
    outcome = StepOutcome(
        step,
        stage.count(),
        stage.count(own >= 0),
        (column.name,),
        failed=len(unmatched),
        examples=tuple(filter(None, examples))[:4],
    )
    notes = stage.dataset.notes + notes_from(other, dict(step.brought))
    stage = replace(stage, dataset=replace(stage.dataset, notes=notes))
    return stage.adding(tuple(_taken(each, name, own) for each, name in brought), outcome)


def _example(column: Column) -> str:
    return words.quoted(column.text(int(np.argmin(column.blank)))[:40])


def _lookup(column: Column, dataset: Dataset, key: Column, other: Dataset) -> tuple[Array, Array]:
    """For each of our rows, and for each of theirs, their first row with its key; else -1."""
    if "date" in (column.kind, key.kind):
        column, key = as_kind(column, "date", dataset), as_kind(key, "date", other)
    if _is_plain(column) and _is_plain(key):
        ours, theirs = (pa.array(each.values + 0.0, mask=each.blank) for each in (column, key))
    else:
        ours, theirs = _key_texts(column), _key_texts(key)
        if _is_padded(ours) != _is_padded(theirs):  # A spreadsheet turns 007 into 7.
            ours, theirs = (pc.replace_substring_regex(e, _PADDED, r"\1") for e in (ours, theirs))
    both = pa.concat_arrays([ours, theirs])
    found = np.where(both.is_null().to_numpy(zero_copy_only=False), -1, positions_in(both, theirs))
    return found[: len(ours)], found[len(ours) :]


def _is_plain(column: Column) -> bool:
    """Whether its values tell its cells apart, which those of 16 digits or of 12A do not."""
    if column.is_coded or (np.abs(column.values) >= _EXACT_BELOW).any():
        return False
    if column.written is None or column.kind == "date":
        return True
    return not pc.any(pc.match_substring_regex(written_texts(column).distinct, r"\pL")).as_py()


def _is_padded(texts: pa.Array) -> bool:
    return bool(pc.any(pc.match_substring_regex(texts, _PADDED)).as_py())


def _key_texts(column: Column) -> pa.Array:
    texts = written_texts(column) if column.kind == "number" else texts_of(column)
    distinct = keys(texts.distinct)
    missing = texts.codes < 0
    if column.kind == "number":
        missing |= texts.spread(~_has_digit(distinct), True)
    return distinct.take(pa.array(texts.codes, mask=missing))


def _has_digit(texts: pa.Array) -> Array:
    return pc.match_substring_regex(texts, r"\d").to_numpy(zero_copy_only=False)


def _require_one_answer(
    other: Dataset, key: Column, brought: list[Column], first: Array, wanted: Array
) -> None:
    """A key may repeat only where its rows agree, or where no row of ours asks for it."""
    is_wanted = np.zeros(len(first) + 1, bool)
    is_wanted[wanted[wanted >= 0]] = True
    later = np.flatnonzero((first != np.arange(len(first))) & is_wanted[first])
    for column in brought:
        earlier = first[later]
        both_blank = column.blank[later] & column.blank[earlier]
        differing = later[(column.values[later] != column.values[earlier]) & ~both_blank]
        if len(differing):
            row = differing[0]
            raise InputError(
                f"{words.quoted(other.name)} has more than one row for "
                f"{words.quoted(key.text(row))} (rows {other.row_numbers[first[row]]} and "
                f"{other.row_numbers[row]}), and they differ in {words.quoted(column.name)}. "
                f"Joining it would multiply rows. Keep one row for each {words.quoted(key.name)}."
            )


def _taken(column: Column, name: str, rows: Array) -> Column:
    values = np.where(rows < 0, -1 if column.is_coded else np.nan, column.values[rows])
    written = None
    if column.written is not None:
        texts = Texts.of(column.written)
        codes = np.where(rows < 0, -1, texts.codes[rows])
        written = pc.dictionary_encode(Texts(codes, texts.distinct.cast(pa.string())).cells())
    typed = None if column.typed is None else np.where(rows < 0, np.nan, column.typed[rows])
    values = values.astype(column.values.dtype)
    taken = replace(column, name=name, values=values, written=written, typed=typed)
    return _without_unused_levels(taken) if taken.kind == "category" else taken


def _without_unused_levels(column: Column) -> Column:
    used = np.flatnonzero(np.bincount(column.values[~column.blank]))
    codes = np.where(column.blank, -1, np.searchsorted(used, column.values)).astype(np.int32)
    return replace(column, values=codes, levels=tuple(column.levels[code] for code in used))
