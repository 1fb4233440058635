"""A Problem: a Dataset seen through a Selection, with its rows, classes and inputs settled."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data import limits
from engine.data.dataset import Column, Dataset
from engine.data.kinds import as_kind
from engine.data.names import label_key
from engine.data.selection import Filter, Selection
from engine.data.set_aside import Reason, SetAside
from engine.data.target import original_classes, too_many_classes


@dataclass(frozen=True, eq=False)
class Problem:
    dataset: Dataset
    selection: Selection
    columns: tuple[Column, ...]  # All but the target, in their chosen kinds, with every row.
    rows: Array  # Positions in the dataset of the rows that are used.
    truth: Array  # The class of each of those.
    classes: tuple[str, ...]
    unlabelled: Array  # Positions of the rows with no target.
    set_aside: tuple[SetAside, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.truth, minlength=len(self.classes))

    @cached_property
    def inputs(self) -> tuple[Column, ...]:
        """The columns that classifiers learn from."""
        chosen = self.selection
        unused = set(chosen.left_out).difference(chosen.included).union(chosen.excluded)
        usable = [c for c in self.columns if c.name not in unused and c.kind != "text"]
        scores = {score.column for score in chosen.scores}.difference(chosen.included)
        return tuple([column for column in usable if column.name not in scores] or usable)

    @cached_property
    def unused(self) -> tuple[str, ...]:
        used = set(self.inputs)
        return tuple(column.name for column in self.columns if column not in used)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def column(self, name: str) -> Column:
        found = self._by_name.get(self.dataset.column(name).name)
        if found is None:
            raise InputError(f"{words.quoted(name)} is the column to predict. Choose another.")
        return found

    def leaving_out(self, names: tuple[str, ...]) -> "Problem":
        return replace(self, selection=replace(self.selection, left_out=names))


def pose(dataset: Dataset, selection: Selection) -> Problem:
    """Raises InputError where the selection leaves nothing to learn."""
    if len(dataset.columns) < 2:
        raise InputError(
            f"{words.quoted(dataset.name)} has only one column. Foldwise needs one to predict and "
            "at least one more. If the columns ran together, set the separator in the "
            "import options."
        )
    selection = _respelled(selection, dataset)
    columns = retyped(dataset, selection)
    original = original_classes(dataset, selection)
    codes, names = merged_classes(original, selection)
    reasons: dict[tuple[Reason, tuple[str, ...]], Array] = {
        ("no-target", (selection.target,)): original.blank,
        ("class", ()): codes < 0,
    }
    by_name = {column.name: column for column in columns} | {original.name: original}
    for rule in selection.filters:
        reasons["filter", (rule.column,)] = ~passes(by_name[rule.column], rule)
    for score in selection.scores:
        reasons["no-score", (score.column,)] = by_name[score.column].blank
    kept, set_aside = np.ones(len(dataset), bool), []
    for (reason, about), removed in reasons.items():
        if count := int((kept & removed).sum()):
            set_aside.append(SetAside(reason, count, about))
        kept &= ~removed
    present = np.flatnonzero(np.bincount(codes[kept], minlength=1))
    classes = tuple(names[code] for code in present)
    _require_classes(selection, classes, bool(set_aside))
    truth = np.searchsorted(present, codes[kept]).astype(np.int32)
    rows, unlabelled = np.flatnonzero(kept), np.flatnonzero(original.blank)
    return Problem(dataset, selection, columns, rows, truth, classes, unlabelled, tuple(set_aside))


def merged_classes(original: Column, selection: Selection) -> tuple[Array, list[str]]:
    """Each row's class after merging and dropping, with -1 for none, and the classes' names."""
    merges = {label_key(old): new for old, new in selection.merges} | dict(selection.merges)
    dropped = {label_key(name) for name in selection.dropped}
    renamed = [merges.get(name, merges.get(label_key(name), name)) for name in original.levels]
    names = list(dict.fromkeys(renamed))
    position = {name: code for code, name in enumerate(names)}
    table = [
        -1 if label_key(old) in dropped else position[new]
        for old, new in zip(original.levels, renamed, strict=True)
    ]
    return np.array([*table, -1])[original.values], names


def passes(column: Column, rule: Filter) -> Array:
    if rule.values is not None:
        wanted = {label_key(value) for value in rule.values}
        distinct, first, inverse = np.unique(column.values, True, True)
        texts = map(column.text, first) if column.kind == "text" else map(column.label, distinct)
        return np.array([label_key(text) in wanted for text in texts])[inverse]
    if column.is_coded:
        raise InputError(
            f"{words.quoted(column.name)} is filtered by size, but holds no numbers or dates. "
            "Remove the filter."
        )
    least = -np.inf if rule.least is None else rule.least
    return (column.values >= least) & (
        column.values <= (np.inf if rule.most is None else rule.most)
    )


def _respelled(selection: Selection, dataset: Dataset) -> Selection:
    """With each column named just as this dataset names it. A column that is needed must exist."""

    def name(spelling: str) -> str:
        return dataset.column(spelling).name

    def present(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name(each) for each in names if dataset.find(each))

    return replace(
        selection,
        target=name(selection.target),
        included=present(selection.included),
        excluded=present(selection.excluded),
        left_out=present(selection.left_out),
        kinds=tuple((name(each), kind) for each, kind in selection.kinds if dataset.find(each)),
        filters=tuple(replace(each, column=name(each.column)) for each in selection.filters),
        scores=tuple(replace(each, column=name(each.column)) for each in selection.scores),
    )


def retyped(dataset: Dataset, selection: Selection) -> tuple[Column, ...]:
    kinds, included = dict(selection.kinds), set(selection.included)
    scores = {score.column for score in selection.scores}
    columns = []
    for column in dataset.columns:
        kind = kinds.get(column.name, column.kind)
        if kind == "text" and column.name in included:
            kind = "category"
        if column.name in scores and (kind != "number" or column.name == selection.target):
            raise InputError(
                f"{words.quoted(column.name)} cannot be an existing score. A score is a column of "
                "numbers, other than the one to predict."
            )
        if column.name != selection.target:
            columns.append(as_kind(column, kind, dataset))
    return tuple(columns)


def _require_classes(selection: Selection, classes: tuple[str, ...], narrowed: bool) -> None:
    if len(classes) < 2:
        has = f"only one class, {words.quoted(classes[0])}" if classes else "no values"
        raise InputError(
            f"{words.quoted(selection.target)} has {has}{' in the rows that are left' * narrowed}. "
            "A classifier needs at least two classes. Choose another column to predict."
        )
    if len(classes) > limits.MOST_CLASSES:
        raise too_many_classes(selection.target, len(classes))
    if selection.scores and len(classes) > 2:
        raise InputError(
            f"An existing score tells two classes apart, and {words.quoted(selection.target)} has "
            f"{len(classes)}. Merge the classes into two, or untick the score."
        )
