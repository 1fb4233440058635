"""Matches new data's columns, categories and class labels to a model's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.cells.columns import cells_of
from engine.data.cells.spellings import Spellings
from engine.data.checks import new_data
from engine.data.checks.catalogue import import_findings
from engine.data.checks.finding import Finding
from engine.data.dataset import Column, Dataset, ImportOptions, Notation, Note
from engine.data.kinds import as_kind, read_again
from engine.data.names import BLANK_WORDS, label_key, match_label, tidy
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
    notes: dict[str, list[Note]] = {}
    for index, wanted in enumerate(card.columns):
        found = dataset.column(renamed.get(wanted.name, wanted.name))
        if wanted.kind == "category":
            values[:, index] = _categories(wanted, found, dataset)[rows]
            findings += _unseen(wanted, found, rows[values[:, index] == -1], len(rows))
            if found.kind != "category":
                notes[found.name] = []
        else:
            column = as_kind(found, wanted.kind, dataset)
            if like := _unsettled(wanted.notation, column):
                again, its_notes = read_again(found, wanted.kind, dataset, like)
                if column.kind == "date" or _within(wanted, again) >= _within(wanted, column):
                    column, notes[found.name] = again, its_notes
            values[:, index], about_unit = _in_unit(wanted, column, rows)
            findings += [*about_unit, *_unreadable(wanted, found, column, rows)]
            findings += _far_out(wanted, column, values[:, index])
        if np.isnan(values[:, index]).all() and len(rows) > 1:
            findings.append(_about(wanted, new_data.BlankColumn(found.name), 1.0))
    if len(rows) == len(dataset):
        kept = [note for note in dataset.notes if note.column not in notes]
        findings += import_findings([*kept, *chain(*notes.values())])
    return values, findings


def _unsettled(trained: Notation, column: Column) -> Notation | None:
    """What the training file showed, and this one is too short to: is 3.500 or 01/02 turned?"""
    own = column.notation
    like = Notation(
        decimal=trained.decimal if own.decimal is None else None,
        day_first=trained.day_first if own.day_first is None else None,
    )
    return like if like != Notation() and column.written is not None else None


def _within(wanted: ModelColumn, column: Column) -> int:
    return int(
        ((column.values >= (wanted.least or 0)) & (column.values <= (wanted.most or 0))).sum()
    )


def _in_unit(wanted: ModelColumn, column: Column, rows: Array) -> tuple[Array, list[Finding]]:
    """A workbook holds 90% as 0.9, and a text file as 90. Other units cannot be converted."""
    values, theirs, ours = column.values[rows], column.notation.unit, wanted.notation.unit
    name, known = column.name, values[~np.isnan(values)]
    reach = max(abs(wanted.least or 0), abs(wanted.most or 0))
    largest = float(np.abs(known).max(initial=0))
    if (theirs, ours) == ("", "%") and 0 < largest <= max(reach / 40, reach > 5):
        return values * 100, [_about(wanted, new_data.TakenAsPercent(name, largest), 0.0)]
    if (theirs, ours) == ("%", "") and reach <= max(2, largest / 20):
        return values / 100, [_about(wanted, new_data.TakenAsFraction(name, largest), 0.0)]
    if theirs and ours and theirs.casefold() != ours.casefold():
        return values, [_about(wanted, new_data.OtherUnit(name, ours, theirs), 1.0)]
    return values, []


def _about(column: ModelColumn, finding: Finding, share: float) -> Finding:
    return replace(finding, columns=(column.name,), severity=new_data.severity_for(share))


def _categories(wanted: ModelColumn, found: Column, dataset: Dataset) -> Array:
    """The model's code for each row, -1 for a new category, and NaN for a blank.

    The cells as written come first, since whether 'N/A' or '01' is a category of its own
    must not depend on the other rows of the file.
    """
    column = as_kind(found, "category", dataset)
    codes = np.append(_codes(wanted, column.levels), np.nan)[column.values]
    if found.written is None:
        return codes
    spellings = Spellings.of(cells_of(found))
    written = _codes(wanted, list(map(tidy, spellings.texts.to_pylist())))[spellings.of_row]
    return np.where(written >= 0, written, codes)


def _codes(wanted: ModelColumn, labels: Sequence[str]) -> Array:
    exact = {level: code for code, level in enumerate(wanted.levels)}
    loose = {label_key(level): code for level, code in exact.items()}
    unknown = (np.nan if label.casefold() in BLANK_WORDS else -1 for label in labels)
    return np.array(
        [
            exact.get(label, loose.get(label_key(label), other))
            for label, other in zip(labels, unknown, strict=True)
        ],
        float,
    )


def _unseen(wanted: ModelColumn, found: Column, rows: Array, total: int) -> Iterator[Finding]:
    if len(rows):
        firsts = rows[np.unique(found.values[rows], return_index=True)[1]]
        examples = tuple(found.text(row) for row in firsts[:6])
        finding = new_data.UnseenCategory(found.name, len(rows), examples, len(firsts))
        yield _about(wanted, finding, len(rows) / total)


def _unreadable(
    wanted: ModelColumn, found: Column, column: Column, rows: Array
) -> Iterator[Finding]:
    lost = rows[column.blank[rows] & ~found.blank[rows]]
    lost = (
        lost[[found.text(row).casefold() not in BLANK_WORDS for row in lost]] if len(lost) else lost
    )
    if len(lost):
        finding = new_data.Unreadable(column.name, wanted.kind, len(lost), found.text(lost[0]))
        if len(lost) > max(1, len(rows) / 2):
            raise InputError(f"{finding.seen} Check that it is the right column.")
        yield _about(wanted, finding, len(lost) / len(rows))


def _far_out(wanted: ModelColumn, column: Column, values: Array) -> Iterator[Finding]:
    if wanted.least is None or wanted.most is None:
        return
    reach = _FAR * (wanted.most - wanted.least)
    far = (values < wanted.least - reach) | (values > wanted.most + reach)
    if far.any():
        finding = new_data.OutOfRange(
            column.name, int(far.sum()), wanted.least, wanted.most, column.kind == "date"
        )
        yield _about(wanted, finding, float(far.mean()))


def new_labels(card: ModelCard, dataset: Dataset) -> tuple[Array, list[str]] | None:
    """The new data's own classes, cut and merged as the model's were; None if it has none."""
    target = dataset.find(card.plan.selection.target)
    if target is None or target.blank.all():
        return None
    selection = replace(card.plan.selection, target=target.name, kinds=((target.name, "category"),))
    original = original_classes(dataset, selection)
    if target.kind == "number" and target.written is not None and not selection.cuts:
        written = set(Spellings.of(cells_of(target)).texts.to_pylist())
        # The model's class '1.10' is not 1.1, even in a file that holds only one of the two.
        if written.intersection(card.classes).difference(original.levels):
            original = read_again(target, "category", dataset, Notation())[0]
    return merged_classes(original, selection)


def guess_classes(card: ModelCard, labels: list[str]) -> dict[str, str | None]:
    return {label: match_label(label, card.classes) for label in labels}
