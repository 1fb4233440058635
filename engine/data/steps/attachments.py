"""Another file's table, as a step refers to it."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from engine.common import words
from engine.common.errors import InputError
from engine.data.dataset import Dataset, Note


@dataclass(frozen=True)
class Attachment:
    """Another file's table. A project holds its cells; a model only knows of it."""

    name: str
    digest: str  # Of its cells, so that equal tables compare equal.
    dataset: Dataset | None = field(default=None, compare=False, repr=False)
    path: str | None = field(default=None, compare=False)  # So that nothing is saved over it.

    def without_data(self) -> Self:
        return replace(self, dataset=None, path=None)


def make_attachment(dataset: Dataset, path: Path | None = None) -> Attachment:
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


def notes_from(other: Dataset, names: dict[str, str]) -> tuple[Note, ...]:
    """Return another table's receipt. `names` maps the columns taken from it to their new names."""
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
