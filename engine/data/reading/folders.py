"""Reads a folder of like files as one table. Each is read by the first, as an appended file is."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from engine.common import words
from engine.common.data_files import data_files, is_data_name, is_hidden
from engine.common.errors import InputError
from engine.data import limits
from engine.data.checks.finding import Severity
from engine.data.dataset import Dataset, ImportOptions, Note
from engine.data.names import name_key
from engine.data.steps.append import Append
from engine.data.steps.attachments import Attachment, make_attachment, notes_from
from engine.data.steps.combining import with_cells_read
from engine.data.steps.stage import Stage, StepContext

Reader = Callable[[Path, ImportOptions], Dataset]
_TOPIC = "Guess"  # Unless it is quiet, such a note is printed in reports, so it holds no cell.
_MOST_IN_TURN = 30  # More files are put together in batches, since each append copies all so far.


def read_folder(folder: Path, options: ImportOptions, read: Reader) -> Dataset:
    name, files = folder.resolve().name, data_files(folder)
    if not files:
        raise InputError(
            f"The folder {words.quoted(name)} holds no data file. Choose the folder that the "
            "files themselves are in."
        )
    if sum(path.stat().st_size for path in files) > limits.MOST_BYTES:
        raise InputError(
            f"The files in {words.quoted(name)} come to over {limits.MOST_BYTES >> 30} GB, which "
            "is the limit. Move some of them elsewhere."
        )
    tables = _like_tables(files, options, read)
    whole = _stacked(tables)
    notes = (*_receipt(folder, tables, whole), *whole.notes)
    return replace(whole, name=name, notes=notes)


def _like_tables(files: Sequence[Path], options: ImportOptions, read: Reader) -> list[Dataset]:
    """Read the files. Beside other kinds, a .txt file that is no such table is a mere note."""
    remarks = [path for path in files if path.suffix.lower() == ".txt"]
    if len(remarks) == len(files):
        remarks = []
    tables: dict[Path, Dataset] = {}
    names_by_digest: dict[str, str] = {}
    for path in sorted(files, key=remarks.__contains__):
        try:
            table = _read_one(path, options, read)
            _require_like(table, next(iter(tables.values()), table))
        except InputError:
            if path in remarks:
                continue
            raise
        digest = make_attachment(replace(table, name="")).digest
        if (twin := names_by_digest.setdefault(digest, path.name)) != path.name:
            raise InputError(
                f"{words.named((twin, path.name))} hold the same rows, which would count twice. "
                "Move one of them out of the folder."
            )
        tables[path] = table
        limits.check_shape(sum(map(len, tables.values())), len(table.columns))
    return [tables[path] for path in files if path in tables]


def _read_one(path: Path, options: ImportOptions, read: Reader) -> Dataset:
    try:
        table = with_cells_read(read(path, options))
    except InputError as error:
        raise InputError(
            f"The folder's file {words.quoted(path.name)} cannot be read. {error}"
        ) from None
    return replace(table, asked=replace(table.asked, model_columns=None))


def _require_like(table: Dataset, first: Dataset) -> None:
    """A column may come or go over the months, but most must stay."""
    ours, theirs = (
        {name_key(column.name) for column in each.columns if not column.notation.choice}
        for each in (first, table)
    )
    if 2 * len(ours & theirs) <= max(len(ours), len(theirs)):
        raise InputError(
            f"{words.quoted(table.name)} has other columns than {words.quoted(first.name)}: "
            f"{words.named(each.name for each in table.columns)}, against "
            f"{words.named(each.name for each in first.columns)}. Move the one that does not "
            "belong out of the folder."
        )


def _stacked(tables: Sequence[Dataset]) -> Dataset:
    if len(tables) > _MOST_IN_TURN:
        size = math.ceil(len(tables) / _MOST_IN_TURN)
        tables = [_stacked(tables[at : at + size]) for at in range(0, len(tables), size)]
    first, *others = tables
    if not others:
        return first
    names = {column.name: column.name for column in first.columns}
    stage, notes = Stage.of(replace(first, notes=notes_from(first, names))), []
    for table in others:
        step = Append(Attachment(table.name, "", table))
        stage = step.apply(stage, StepContext())
        for finding in step.findings(stage.outcomes[-1]):
            is_slight = finding.severity == Severity.NOTE
            notes.append(Note(_TOPIC, finding.seen_without_cells, quiet=is_slight))
            if finding.seen != finding.seen_without_cells:
                notes.append(Note(_TOPIC, finding.seen, quiet=True))
    name = f"{first.name} to {others[-1].name}"
    return replace(stage.dataset, name=name, notes=(*notes, *stage.dataset.notes))


def _receipt(folder: Path, tables: Sequence[Dataset], whole: Dataset) -> Iterator[Note]:
    start = 0
    for table in tables:
        first, last = whole.row_numbers[[start, start + len(table) - 1]]
        yield Note(
            _TOPIC, f"Rows {first} to {last} are from {words.quoted(table.name)}.", quiet=True
        )
        start += len(table)
    used = {table.name for table in tables}
    unread = [p for p in sorted(folder.iterdir()) if p.name not in used and not is_hidden(p.name)]
    if unread:
        may_hold_rows = any(path.is_dir() or is_data_name(path.name) for path in unread)
        message = f"Not read from the folder: {words.named(path.name for path in unread)}."
        yield Note(_TOPIC, message, quiet=not may_hold_rows)
