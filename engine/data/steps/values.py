"""The steps that change one column: rename, mark as blank, merge or label, and cut."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data import limits
from engine.data.dataset import NO_NAMES, Column, Dataset, Note
from engine.data.kinds import as_kind
from engine.data.names import label_key
from engine.data.steps.kinds import Blank, Cut, Recode, Rename
from engine.data.steps.matching import matched, read_typed
from engine.data.steps.stage import Stage, StepContext, StepOutcome
from engine.data.texts import (
    Texts,
    read_cells,
    strings,
    texts_of,
)

_GLANCE = 100
_MOST_LABELLED = 5 * limits.MOST_CLASSES


def rename(stage: Stage, step: Rename, setting: StepContext) -> Stage:
    column = stage.column(step.column)
    stage.require_free(step.name, column)
    notes = tuple(_after_renaming(note, column.name, step.name) for note in stage.dataset.notes)
    stage = replace(stage, dataset=replace(stage.dataset, notes=notes))
    outcome = StepOutcome(step, stage.count(), 0, (column.name,))
    return stage.replacing(column, replace(column, name=step.name), outcome)


def _after_renaming(note: Note, old: str, new: str) -> Note:
    if note.topic == NO_NAMES:
        return replace(note, quiet=True)  # Whoever names a column has seen that it had no name.
    return replace(note, column=new) if note.column == old else note


def blank(stage: Stage, step: Blank, setting: StepContext) -> Stage:
    return _changed(stage, step, tuple((value, "") for value in step.values), setting)


def recode(stage: Stage, step: Recode, setting: StepContext) -> Stage:
    return _changed(stage, step, step.pairs, setting)


def cut(stage: Stage, step: Cut, setting: StepContext) -> Stage:
    column = stage.column(step.column)
    numbers = as_kind(column, "number", stage.dataset)
    if setting.is_strict and (column.kind == "date" or numbers.blank.all()):
        raise InputError(f"{words.quoted(column.name)} holds no numbers, so it cannot be cut.")
    if not step.edges or len(step.edges) >= limits.MOST_CLASSES:
        raise InputError(f"Give from 1 to {limits.MOST_CLASSES - 1} values to cut at.")
    places = np.searchsorted(np.unique(step.edges), numbers.values, "right")
    codes = np.where(numbers.blank, -1, places).astype(np.int32)
    bands = Column(step.name or column.name, "category", codes, step.bands)
    outcome = StepOutcome(step, stage.count(), stage.count(~numbers.blank), (column.name,))
    if not step.name:
        return stage.replacing(column, bands, outcome)
    stage.require_free(step.name)
    return stage.adding((bands,), outcome)


def _changed(
    stage: Stage, step: Blank | Recode, pairs: tuple[tuple[str, str], ...], setting: StepContext
) -> Stage:
    dataset = stage.dataset
    original = stage.column(step.column)
    news = [new for _, new in pairs]
    pair_of_row = matched(original, [old for old, _ in pairs], dataset)
    if original.kind == "text":
        column = _with_texts(original, pair_of_row, news, dataset)
    elif (values := _typed_values(original, news, dataset)) is not None:
        column = _with_numbers(original, pair_of_row, news, values)
    else:
        if setting.is_strict:
            _require_few(original)
        column = _with_levels(as_kind(original, "category", dataset), pair_of_row, news, dataset)
    alters = np.array([old != new for old, new in pairs] + [False])[pair_of_row]
    changed = stage.count(alters & ~(original.blank & column.blank))
    if original.is_coded and changed and _is_number(texts_of(column), dataset, _GLANCE).all():
        column = _as_numbers_if_mended(original, column, dataset)
    return stage.replacing(
        original, column, StepOutcome(step, stage.count(), changed, (column.name,))
    )


def _typed_values(column: Column, news: list[str], dataset: Dataset) -> list[float] | None:
    """None unless the column holds numbers or dates, and will still."""
    if column.is_coded:
        return None
    values = read_typed(column, news, dataset)
    is_label = any(new and np.isnan(value) for new, value in zip(news, values, strict=True))
    return None if is_label else values


def _require_few(column: Column) -> None:
    if not column.is_coded and (count := len(np.unique(column.values))) > _MOST_LABELLED:
        raise InputError(
            f"{words.quoted(column.name)} has {count:,} different values, too many to label. "
            "Cut it into bands instead."
        )


def _rewritten(column: Column, pair_of_row: Array, news: list[str]) -> Column:
    """The cells behind the values must follow, since a change of kind reads them again."""
    if column.written is None:
        return column
    written = Texts.of(column.written)
    codes = np.where(pair_of_row >= 0, len(written.distinct) + pair_of_row, written.codes)
    distinct = pa.concat_arrays([written.distinct.cast(pa.string()), strings(news)])
    typed = None if column.typed is None else np.where(pair_of_row >= 0, np.nan, column.typed)
    cells = pc.dictionary_encode(Texts(codes, distinct).cells())
    return replace(column, written=cells, typed=typed)


def _with_numbers(column: Column, pair_of_row: Array, news: list[str], new: list[float]) -> Column:
    values = np.where(pair_of_row >= 0, np.array([*new, np.nan])[pair_of_row], column.values)
    return replace(_rewritten(column, pair_of_row, news), values=values)


def _with_texts(column: Column, pair_of_row: Array, news: list[str], dataset: Dataset) -> Column:
    column = _rewritten(column, pair_of_row, news)
    if not any(news):
        return replace(column, values=np.where(pair_of_row >= 0, -1, column.values))
    return replace(column, values=read_cells(column.name, column.written, "text", dataset).values)


def _with_levels(column: Column, pair_of_row: Array, news: list[str], dataset: Dataset) -> Column:
    """A new name takes the place of its first member, or joins a category that is spelled alike."""
    count = len(column.levels)
    codes = np.where(pair_of_row >= 0, count + pair_of_row, column.values)
    first_member = np.full(count + len(news), count)
    np.minimum.at(first_member, codes[~column.blank], column.values[~column.blank])
    present = np.flatnonzero(np.bincount(codes[codes >= 0], minlength=1)).tolist()
    key = str if dataset.asked.keep_case else label_key
    names = [*column.levels, *news]
    spelling = {key(names[code]): names[code] for code in reversed(present)}
    levels: dict[str, int] = {}
    table = np.full(len(names) + 1, -1, np.int32)
    for code in sorted(present, key=lambda code: first_member[code]):
        if name := names[code] and spelling[key(names[code])]:
            table[code] = levels.setdefault(name, len(levels))
    return replace(_rewritten(column, pair_of_row, news), values=table[codes], levels=tuple(levels))


def _as_numbers_if_mended(before: Column, after: Column, dataset: Dataset) -> Column:
    """A column of numbers that only words such as 'refused' had kept from being read so."""
    if not _is_number(texts_of(after), dataset).all() or after.blank.all():
        return after
    were_numbers = _is_number(texts_of(before), dataset)
    if were_numbers.all() or not were_numbers.any():
        return after
    return as_kind(after, "number", dataset)


def _is_number(texts: Texts, dataset: Dataset, most: int | None = None) -> Array:
    """Of each distinct text that some row has. A code such as 007 is none."""
    present = texts.distinct.take(np.flatnonzero(np.bincount(texts.codes[texts.codes >= 0]))[:most])
    mark = "," if dataset.used.decimal == "," else r"\."
    pattern = rf"^[-+]?(0|[1-9]\d*)({mark}\d+)?$"
    return pc.match_substring_regex(present, pattern).to_numpy(zero_copy_only=False)
