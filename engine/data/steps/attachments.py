"""Makes the steps that bring in another file."""

import hashlib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.common import words
from engine.common.errors import InputError
from engine.data.dataset import Dataset, Note
from engine.data.names import name_key
from engine.data.steps.kinds import Attachment, Join


def attached(dataset: Dataset, path: Path | None = None) -> Attachment:
    from engine.data.texts import Texts

    digest = hashlib.sha256(dataset.name.encode(errors="replace"))
    for column in dataset.columns:
        digest.update(repr((column.name, column.kind, column.levels)).encode())
        digest.update(np.ascontiguousarray(column.values).data)
        if column.written is not None:
            written = Texts.of(column.written)
            digest.update(written.codes.tobytes())
            digest.update(repr(written.distinct.to_pylist()).encode())
    source = str(path.resolve()) if path else None
    name = dataset.name
    if len(dataset.sheets) > 1:
        name += f", sheet {dataset.used.sheet}"
    return Attachment(name, digest.hexdigest()[:24], dataset, source)


def table_of(attachment: Attachment) -> Dataset:
    if attachment.dataset is None:
        raise InputError(f"The table {words.quoted(attachment.name)} is not here. Add it again.")
    return attachment.dataset


def joining(
    dataset: Dataset,
    column: str,
    table: Attachment,
    key: str = "",
    wanted: Collection[str] | None = None,
) -> Join:
    """Brings the wanted columns, or else all but the key, under names that are free here."""
    other = table_of(table)
    found = other.find(key or column)
    if found is None:
        raise InputError(
            f"{words.quoted(table.name)} has no column {words.quoted(key or column)} to look rows "
            f"up by. Its columns are {words.named((each.name for each in other.columns), 12)}."
        )
    taken = {name_key(each.name) for each in dataset.columns}
    brought = []
    for each in other.columns:
        if each is not found and (wanted is None or each.name in wanted):
            name, copy = each.name, 1
            while name_key(name) in taken:
                copy += 1
                name = f"{each.name} ({copy})"
            taken.add(name_key(name))
            brought.append((each.name, name))
    return Join(column, table, found.name, tuple(brought))


def likely_keys(dataset: Dataset, other: Dataset) -> tuple[str | None, str]:
    """Of the columns that both have, the one that best tells the other table's rows apart."""
    shared = [column for column in other.columns if dataset.find(column.name)][:50]
    if not shared:
        return None, other.columns[0].name
    best = max(shared, key=lambda column: len(np.unique(column.values[:1000])))
    return dataset.column(best.name).name, best.name


def notes_from(other: Dataset, names: dict[str, str]) -> tuple[Note, ...]:
    """Its receipt, for the columns that were brought, which have these names here."""
    return tuple(
        replace(
            note,
            message=f"{words.quoted(other.name)}: {note.message}",
            column=names.get(note.column, ""),
            rows=(),
        )
        for note in other.notes
        if not note.column or note.column in names
    )
