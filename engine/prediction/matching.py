"""Matches the class labels of new data to a model's classes."""

from dataclasses import replace

from engine.data.dataset import Column, Dataset
from engine.data.kinds import read_again
from engine.data.names import match_label
from engine.data.reading.cells.raw_column import spellings_of
from engine.data.selection import Selection
from engine.data.target import target_classes
from engine.prediction.model_card import ModelCard


def new_labels(card: ModelCard, target: Column | None, dataset: Dataset) -> Column | None:
    """Return the new data's own classes, from its target as the steps left it."""
    if target is None or target.blank.all():
        return None
    selection = Selection(target.name, kinds=((target.name, "category"),))
    labels = target_classes(replace(dataset, columns=(target,)), selection)
    if target.kind == "number" and target.written is not None:
        written = set(spellings_of(target).texts.to_pylist())
        # The model's class '1.10' is not 1.1, even in a file that holds only one of the two.
        if written.intersection(card.classes).difference(labels.levels):
            return read_again(target, "category", dataset)
    return labels


def guess_classes(card: ModelCard, labels: list[str]) -> dict[str, str | None]:
    return {label: match_label(label, card.classes) for label in labels}
