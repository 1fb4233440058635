"""How new data is read for a model, and how its class labels are matched to the model's."""

from collections.abc import Mapping
from dataclasses import replace

from engine.data.dataset import Column, Dataset, ImportOptions
from engine.data.kinds import read_again
from engine.data.names import match_label
from engine.data.reading.cells.raw_column import spellings_of
from engine.data.selection import Selection
from engine.data.steps.kinds import Join
from engine.data.target import target_classes
from engine.model.apply_recipe import required_columns
from engine.model.required_columns import file_columns
from engine.storage.model_schema import ModelCard


def options_for(card: ModelCard | None) -> ImportOptions:
    """New data may be saved any way, but its dates and letter case mean what the old data's did."""
    if card is None:
        return ImportOptions(model_columns=())
    asked = card.import_options
    names = None if card.recipe.is_turned else file_columns(card.recipe, card.columns)
    return ImportOptions(day_first=asked.day_first, keep_case=asked.keep_case, model_columns=names)


def table_options(card: ModelCard, join: Join) -> ImportOptions:
    """For the table of one of the model's joins."""
    names = tuple(there for there, _ in join.brought)
    return replace(options_for(card), model_columns=names)


def missing_columns(
    card: ModelCard, dataset: Dataset, renamed: Mapping[str, str], tables: Mapping[str, Dataset]
) -> list[str]:
    needs = required_columns(card.recipe, card.columns, dataset, renamed, tables)
    return needs.lacking(needs.of_inputs)


def missing_tables(card: ModelCard, dataset: Dataset, tables: Mapping[str, Dataset]) -> list[Join]:
    needs = required_columns(card.recipe, card.columns, dataset, {}, tables)
    return needs.lacking_joins(needs.of_inputs)


def new_labels(card: ModelCard, target: Column | None, dataset: Dataset) -> Column | None:
    """The new data's own classes, from its target as the steps left it."""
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
