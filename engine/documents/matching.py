"""How new data is read for a model, and how its class labels are matched to the model's."""

from collections.abc import Mapping
from dataclasses import replace

from engine.common.arrays import Array
from engine.data.cells.given import spellings_of
from engine.data.dataset import Dataset, ImportOptions
from engine.data.kinds import read_again
from engine.data.known import reading
from engine.data.names import match_label
from engine.data.problem import merged_classes
from engine.data.target import original_classes
from engine.documents.model_schema import ModelCard


def options_for(card: ModelCard | None) -> ImportOptions:
    """New data may be saved any way, but its dates and letter case mean what the old data's did."""
    if card is None:
        return ImportOptions(model_columns=())
    asked = card.import_options
    names = tuple(dict.fromkeys(column.source for column in card.columns))
    return ImportOptions(day_first=asked.day_first, keep_case=asked.keep_case, model_columns=names)


def missing_columns(card: ModelCard, dataset: Dataset, renamed: Mapping[str, str]) -> list[str]:
    return reading.missing_columns(card.columns, dataset, renamed)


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
