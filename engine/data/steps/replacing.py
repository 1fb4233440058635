"""Replaces values in a column, finding them as the user typed them. Blank and Recode use this."""

import re
from collections.abc import Collection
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
from engine.data.names import label_key
from engine.data.reading.cells.raw_column import has_own_labels
from engine.data.steps.base import ReplacingStep
from engine.data.steps.categories import numbers_as_categories
from engine.data.steps.formulas import cells
from engine.data.steps.stage import Stage, StepContext, StepOutcome
from engine.data.texts import Texts, positions_in, read_cells, strings, texts_of, written_texts

_DIGITS = r"[\d.,]+"
_FIRST_LOOK = 100  # Distinct texts, which clear most columns of being numbers.
_MOST_LABELLED = 5 * limits.MOST_CLASSES


def replace_values(stage: Stage, step: ReplacingStep, context: StepContext) -> Stage:
    """Make the step's replacements. A label among the new values turns numbers into categories."""
    dataset, pairs = stage.dataset, step.replacements
    original = stage.column(step.column)
    new_texts = [new for _, new in pairs]
    fitted = step if step.are_codes is not None else _settled(step, original)
    pair_of_row = match_values(original, [old for old, _ in pairs], dataset, fitted.exact_values)
    new_numbers = _new_numbers(original, new_texts, dataset)
    if original.kind == "text":
        column = _with_texts(original, pair_of_row, new_texts, dataset)
    elif new_numbers is not None:
        values = np.where(pair_of_row >= 0, new_numbers[pair_of_row], original.values)
        column = replace(_with_cells(original, pair_of_row, new_texts), values=values)
    else:
        if context.is_strict:
            _require_few(original)
        if original.kind == "number":
            categories = numbers_as_categories(original, dataset, bool(fitted.are_codes))
        else:
            categories = as_kind(original, "category", dataset)
        column = _with_levels(categories, pair_of_row, new_texts, dataset)
    is_replaced = np.array([old != new for old, new in pairs] + [False])[pair_of_row]
    changed = stage.count(is_replaced & ~(original.blank & column.blank))
    is_open = step.are_codes is None and original.is_coded and changed
    if is_open and _has_become_numbers(original, column, dataset):
        fitted = replace(fitted, number_mark=dataset.used.decimal or ".")
    if fitted.number_mark and column.is_coded:
        column = _as_numbers(column, fitted.number_mark)
    outcome = StepOutcome(step, (column.name,), stage.count(), changed, fitted=fitted)
    return stage.replace_column(original, column, outcome)


def _settled(step: ReplacingStep, column: Column) -> ReplacingStep:
    """Settle whether numbers are codes, among which a value that some cell spells is no other."""
    has_cells = column.kind == "number" and column.written is not None
    are_codes = has_cells and (bool(column.notation.unit) or has_own_labels(column))
    exact: list[str] = []
    if are_codes and not column.notation.unit:
        olds = [old for old, _ in step.replacements if re.fullmatch(_DIGITS, old)]
        places = positions_in(strings(olds), written_texts(column).distinct)
        exact = [old for old, place in zip(olds, places, strict=True) if place >= 0]
    return replace(step, are_codes=are_codes, exact_values=tuple(exact))


def _as_numbers(column: Column, mark: str) -> Column:
    texts = texts_of(column)
    values = texts.spread(cells.numbers(texts.distinct, mark, ""), np.nan)
    notation = replace(column.notation, decimal=mark)
    return Column(column.name, "number", values, notation=notation, description=column.description)


def match_values(
    column: Column, wanted: list[str], dataset: Dataset, exact: Collection[str] = ()
) -> Array:
    """Return which of these values each row has, or -1. "" is a blank."""
    if column.is_coded:
        found = _match_texts(texts_of(column), wanted, dataset)
    else:
        found = np.full(len(column.values), -1)
        for index, value in reversed(list(enumerate(read_typed(column, wanted, dataset)))):
            is_match = np.isclose(column.values, value, rtol=5e-15, atol=0)
            if wanted[index] in exact and column.written is not None:
                is_match &= ~_are_digits(written_texts(column))
            found[is_match] = index
    if column.written is not None:
        # A cell's own spelling counts too: '<5' apart from 5, or a 'refused' that was not read.
        written = written_texts(column)
        as_written = written.spread(positions_in(written.distinct, strings(wanted)), -1)
        is_better = (as_written >= 0) & ((found < 0) | (column.kind == "number"))
        found = np.where(is_better, as_written, found)
    if column.notation.labels:
        found = np.where(found >= 0, found, _match_label_or_code(column, wanted))
    if "" in wanted:
        found = np.where(column.blank & (found < 0), wanted.index(""), found)
    return found


def _match_texts(texts: Texts, wanted: list[str], dataset: Dataset) -> Array:
    exact = texts.spread(positions_in(texts.distinct, strings(wanted)), -1)
    return exact if dataset.asked.keep_case else np.where(exact >= 0, exact, texts.among(wanted))


def _are_digits(texts: Texts) -> Array:
    matches = pc.match_substring_regex(texts.distinct, f"^{_DIGITS}$")
    return texts.spread(matches.to_numpy(zero_copy_only=False), False)


def _match_label_or_code(column: Column, wanted: list[str]) -> Array:
    """Match by a value's other name. SPSS and Stata give it both a code and a label."""
    codes = {label_key(label): code for code, label in column.notation.labels}
    numbers = column.values
    if column.is_coded:
        texts = texts_of(column)
        keys = map(label_key, texts.distinct.to_pylist())
        numbers = texts.spread(np.array([codes.get(key, np.nan) for key in keys], float), np.nan)
    other = np.full(len(numbers), -1)
    for index, text in enumerate(wanted):
        other[numbers == codes.get(label_key(text), _plain_number(text))] = index
    return other


def read_typed(column: Column, typed: list[str], dataset: Dataset) -> list[float]:
    """Read values that the user typed, with NaN for any that is no plain number, or no date."""
    if column.kind != "date":
        return [_plain_number(text) for text in typed]
    if column.notation.day_first is not None:
        asked = replace(dataset.asked, day_first=column.notation.day_first)
        dataset = replace(dataset, asked=asked)
    return [read_cells("", strings([text]), "date", dataset).values[0] for text in typed]


def _plain_number(text: str) -> float:
    """Read a number alike for any file, so that a model's steps keep their meaning."""
    if re.search(r"[1-9]\d*,\d{3}$", text):  # 1,000 could be one or a thousand.
        return np.nan
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return np.nan
    return value if np.isfinite(value) and "_" not in text else np.nan


def _new_numbers(column: Column, new_texts: list[str], dataset: Dataset) -> Array | None:
    """Return the new values and a last NaN, or None unless they and the column are numeric."""
    if column.is_coded:
        return None
    values = read_typed(column, new_texts, dataset)
    has_label = any(text and np.isnan(value) for text, value in zip(new_texts, values, strict=True))
    return None if has_label else np.array([*values, np.nan])


def _require_few(column: Column) -> None:
    count = 0 if column.is_coded else len(np.unique(column.values))
    if count > _MOST_LABELLED:
        raise InputError(
            f"{words.quoted(column.name)} has {count:,} different values, too many to label. "
            "Cut it into bands instead."
        )


def _with_cells(column: Column, pair_of_row: Array, new_texts: list[str]) -> Column:
    """Replace the cells behind the values too, since a change of kind reads them again."""
    if column.written is None:
        return column
    written = Texts.of(column.written)
    codes = np.where(pair_of_row >= 0, len(written.distinct) + pair_of_row, written.codes)
    distinct = pa.concat_arrays([written.distinct.cast(pa.string()), strings(new_texts)])
    typed = None if column.typed is None else np.where(pair_of_row >= 0, np.nan, column.typed)
    encoded = pc.dictionary_encode(Texts(codes, distinct).cells())
    return replace(column, written=encoded, typed=typed)


def _with_texts(
    column: Column, pair_of_row: Array, new_texts: list[str], dataset: Dataset
) -> Column:
    column = _with_cells(column, pair_of_row, new_texts)
    if not any(new_texts):
        return replace(column, values=np.where(pair_of_row >= 0, -1, column.values))
    return replace(column, values=read_cells(column.name, column.written, "text", dataset).values)


def _with_levels(
    column: Column, pair_of_row: Array, new_texts: list[str], dataset: Dataset
) -> Column:
    """Put each new name where its first member was, or in a category that is spelled alike."""
    n_levels = len(column.levels)
    names = [*column.levels, *new_texts]
    codes = np.where(pair_of_row >= 0, n_levels + pair_of_row, column.values)
    first_member = np.full(len(names), n_levels)
    np.minimum.at(first_member, codes[~column.blank], column.values[~column.blank])
    present = np.flatnonzero(np.bincount(codes[codes >= 0], minlength=1)).tolist()
    key = str if dataset.asked.keep_case else label_key
    spelling = {key(names[code]): names[code] for code in reversed(present)}
    levels: dict[str, int] = {}
    new_codes = np.full(len(names) + 1, -1, np.int32)
    for code in sorted(present, key=lambda code: first_member[code]):
        name = names[code] and spelling[key(names[code])]
        if name:
            new_codes[code] = levels.setdefault(name, len(levels))
    column = _with_cells(column, pair_of_row, new_texts)
    return replace(column, values=new_codes[codes], levels=tuple(levels))


def _has_become_numbers(before: Column, after: Column, dataset: Dataset) -> bool:
    """Return whether only words such as 'refused' had kept it from being read as numbers."""
    texts = texts_of(after)
    if after.blank.all() or not _is_number(texts, dataset, _FIRST_LOOK).all():
        return False
    if not _is_number(texts, dataset).all():
        return False
    were_numbers = _is_number(texts_of(before), dataset)
    return bool(were_numbers.any() and not were_numbers.all())


def _is_number(texts: Texts, dataset: Dataset, most: int | None = None) -> Array:
    """Test each distinct text that some row has. A code such as 007 is no number."""
    present = texts.distinct.take(np.flatnonzero(np.bincount(texts.codes[texts.codes >= 0]))[:most])
    mark = "," if dataset.used.decimal == "," else r"\."
    pattern = rf"^[-+]?(0|[1-9]\d*)({mark}\d+)?$"
    return pc.match_substring_regex(present, pattern).to_numpy(zero_copy_only=False)
