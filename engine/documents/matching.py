"""Matches new data's columns, categories and class labels to a model's."""

from collections.abc import Mapping
from dataclasses import fields, replace

import numpy as np

from engine.common.arrays import Array
from engine.data.cells.given import spellings_of
from engine.data.checks.finding import Finding
from engine.data.dataset import Dataset, ImportOptions
from engine.data.kinds import read_again
from engine.data.known import reading
from engine.data.known.column import KnownColumn
from engine.data.names import match_label
from engine.data.problem import merged_classes
from engine.data.target import original_classes
from engine.documents.model_schema import ModelCard


def _known(card: ModelCard) -> list[KnownColumn]:
    return [KnownColumn(*(getattr(each, f.name) for f in fields(each))) for each in card.columns]


def options_for(card: ModelCard | None) -> ImportOptions:
    """New data may be saved any way, but its dates and letter case mean what the old data's did."""
    if card is None:
        return ImportOptions(model_columns=())
    asked = card.import_options
    names = tuple(dict.fromkeys(column.source for column in _known(card)))
    return ImportOptions(day_first=asked.day_first, keep_case=asked.keep_case, model_columns=names)


def missing_columns(card: ModelCard, dataset: Dataset, renamed: Mapping[str, str]) -> list[str]:
    return reading.missing_columns(_known(card), dataset, renamed)


def matched_values(
    card: ModelCard, dataset: Dataset, rows: Array, renamed: Mapping[str, str]
) -> tuple[Array, list[Finding]]:
    """The values that the model takes, and whatever about them is unlike its training rows."""
    chosen = dataset if len(rows) == len(dataset) else dataset.take(rows)
    read = reading.read_known(_known(card), chosen, renamed)
    values = np.column_stack([column.floats() for column in read.columns])
    for index, known in enumerate(card.columns):
        if known.kind == "category":
            values[values[:, index] >= len(known.levels), index] = -1
    return values, list(read.findings)


def new_labels(card: ModelCard, dataset: Dataset) -> tuple[Array, list[str]] | None:
    """The new data's own classes, cut and merged as the model's were; None if it has none."""
    target = dataset.find(card.plan.selection.target)
    if target is None or target.blank.all():
        return None
    selection = replace(card.plan.selection, target=target.name, kinds=((target.name, "category"),))
    original = original_classes(dataset, selection)
    if target.kind == "number" and target.written is not None and not selection.cuts:
        written = set(spellings_of(target).texts.to_pylist())
        # The model's class '1.10' is not 1.1, even in a file that holds only one of the two.
        if written.intersection(card.classes).difference(original.levels):
            original = read_again(target, "category", dataset)
    return merged_classes(original, selection)


def guess_classes(card: ModelCard, labels: list[str]) -> dict[str, str | None]:
    return {label: match_label(label, card.classes) for label in labels}
