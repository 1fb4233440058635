"""Matches new data's columns, categories and class labels to a model's."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.checks.finding import Finding, Weight
from engine.data.dataset import Column, Dataset, ImportOptions
from engine.data.kinds import as_kind
from engine.data.names import BLANK_WORDS, label_key, match_label
from engine.data.problem import merged_classes
from engine.data.target import original_classes
from engine.documents.model_schema import ModelCard, ModelColumn

_FAR = 0.5  # Of the training range, beyond either end of it.


def options_for(card: ModelCard | None) -> ImportOptions:
    """New data may be saved any way, but its dates and letter case mean what the old data's did."""
    asked = card.import_options if card else ImportOptions()
    return ImportOptions(day_first=asked.day_first, keep_case=asked.keep_case)


def missing_columns(card: ModelCard, dataset: Dataset, renamed: Mapping[str, str]) -> list[str]:
    """Also a column whose only match is another of the model's own, as with 'b' and 'B'."""
    own = {column.name for column in card.columns}
    found = {name: dataset.find(renamed.get(name, name)) for name in (c.name for c in card.columns)}
    return [
        name
        for name, column in found.items()
        if column is None or (name not in renamed and column.name != name and column.name in own)
    ]


def matched_values(
    card: ModelCard, dataset: Dataset, rows: Array, renamed: Mapping[str, str]
) -> tuple[Array, list[Finding]]:
    """The values that the model takes, and whatever about them is unlike its training rows."""
    if missing := missing_columns(card, dataset, renamed):
        raise InputError(
            f"The model needs {words.named(missing, 12)}, which "
            f"{words.quoted(dataset.name)} lacks. "
            "Add or rename the column, or match it to another one."
        )
    values = np.empty((len(rows), len(card.columns)))
    findings: list[Finding] = []
    for index, wanted in enumerate(card.columns):
        found = dataset.column(renamed.get(wanted.name, wanted.name))
        column = as_kind(found, wanted.kind, dataset)
        if wanted.kind == "category":
            values[:, index] = _codes(wanted, column)[column.values[rows]]
            findings += _unseen(wanted, column, rows, values[:, index] == -1)
        else:
            values[:, index] = column.values[rows]
            findings += _unreadable(wanted, found, column, rows)
            findings += _far_out(wanted, column, values[:, index])
        if np.isnan(values[:, index]).all() and len(rows) > 1:
            seen = f"{words.quoted(column.name)} is blank in every row."
            findings.append(_finding("blank-column", seen, wanted, 1.0))
    return values, findings


def _finding(code: str, seen: str, column: ModelColumn, share: float) -> Finding:
    weight = Weight.WARNING if share >= 0.2 else Weight.ADVICE
    return Finding(code, seen, "Those predictions are less sure.", (column.name,), weight=weight)


def _codes(wanted: ModelColumn, column: Column) -> Array:
    """For each level the model's code, or -1 if it is new; and last, what a blank is."""
    exact = {level: code for code, level in enumerate(wanted.levels)}
    loose = {label_key(level): code for level, code in exact.items()}
    codes = [
        exact.get(
            level, loose.get(label_key(level), np.nan if level.casefold() in BLANK_WORDS else -1)
        )
        for level in column.levels
    ]
    return np.array([*codes, np.nan])


def _unseen(wanted: ModelColumn, column: Column, rows: Array, new: Array) -> Iterator[Finding]:
    if new.any():
        names = words.named(column.levels[code] for code in np.unique(column.values[rows][new]))
        seen = (
            f"In {words.counted(int(new.sum()), 'row')}, {words.quoted(column.name)} "
            "has a category "
            f"that the model never saw: {names}."
        )
        yield _finding("unseen-category", seen, wanted, float(new.mean()))


def _unreadable(
    wanted: ModelColumn, found: Column, column: Column, rows: Array
) -> Iterator[Finding]:
    lost = rows[column.blank[rows] & ~found.blank[rows]]
    lost = (
        lost[[found.text(row).casefold() not in BLANK_WORDS for row in lost]] if len(lost) else lost
    )
    if len(lost):
        seen = (
            f"The model needs a {wanted.kind} in {words.quoted(column.name)}, but "
            f"{words.counted(len(lost), 'row has', 'rows have')} something else, such as "
            f"{words.quoted(found.text(lost[0]))}."
        )
        if len(lost) > max(1, len(rows) / 2):
            raise InputError(f"{seen} Check that it is the right column.")
        yield _finding("unreadable", seen, wanted, len(lost) / len(rows))


def _far_out(wanted: ModelColumn, column: Column, values: Array) -> Iterator[Finding]:
    if wanted.least is None or wanted.most is None:
        return
    reach = _FAR * (wanted.most - wanted.least)
    far = (values < wanted.least - reach) | (values > wanted.most + reach)
    if far.any():
        show = column.label if column.kind == "date" else words.brief
        seen = (
            f"In {words.counted(int(far.sum()), 'row')}, {words.quoted(column.name)} is "
            "far outside "
            f"the training range, {show(wanted.least)} to {show(wanted.most)}."
        )
        yield _finding("out-of-range", seen, wanted, float(far.mean()))


def new_labels(card: ModelCard, dataset: Dataset) -> tuple[Array, list[str]] | None:
    """The new data's own classes, cut and merged as the model's were; None if it has none."""
    target = dataset.find(card.plan.selection.target)
    if target is None or target.blank.all():
        return None
    selection = replace(card.plan.selection, target=target.name, kinds=((target.name, "category"),))
    return merged_classes(original_classes(dataset, selection), selection)


def guess_classes(card: ModelCard, labels: list[str]) -> dict[str, str | None]:
    return {label: match_label(label, card.classes) for label in labels}
