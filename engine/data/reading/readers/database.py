"""Reads a table or a view of a SQLite database, which is opened read-only."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from engine.common import words
from engine.common.errors import InputError
from engine.common.files import write_ahead_log
from engine.data import limits
from engine.data.reading.readers.declared import DeclaredColumn
from engine.data.reading.readers.records import cells_of_values

SQLITE_START = b"SQLite format 3\0"
_JOURNAL_BYTE, _WRITE_AHEAD = 18, 2  # In the file's header.
_BATCH = 20_000


def database_tables(path: Path) -> list[str]:
    """Return the names of the tables, the longest first, and then of the views."""
    with _connected(path) as database:
        listed = database.execute("PRAGMA main.table_list").fetchall()
        own = sorted((name, kind) for _, name, kind, *_ in listed if not name.startswith("sqlite_"))
        tables = [name for name, kind in own if kind == "table"]
        tables.sort(key=lambda name: -_count(database, name, limits.MOST_ROWS))
    names = [*tables, *(name for name, kind in own if kind in ("view", "virtual"))]
    if not names:
        raise InputError("The database has no table. Choose another file.")
    return names


def read_table(path: Path, name: str) -> list[DeclaredColumn]:
    with _connected(path) as database:
        cursor = database.execute(f"SELECT * FROM {_quoted(name)}")
        names = [each[0] for each in cursor.description]
        most = min(limits.MOST_ROWS, limits.MOST_CELLS // len(names))
        limits.check_shape(_count(database, name, most), len(names))
        columns: list[list[Any]] = [[] for _ in names]
        size = 0
        while batch := cursor.fetchmany(_BATCH):
            for column, values in zip(columns, zip(*batch, strict=True), strict=True):
                types = set(map(type, values))
                if bytes in types:  # A picture or the like is nothing to learn from.
                    values = tuple(None if type(value) is bytes else value for value in values)
                if str in types:
                    size += sum(map(len, map(str, values)))
                column += values
            limits.check_bytes(size, "unpacks to over")
    return list(map(DeclaredColumn, names, map(cells_of_values, columns)))


def _count(database: sqlite3.Connection, name: str, most: int) -> int:
    """Count the rows, but no further than one past the `most`, since a view may be endless."""
    query = f"SELECT count(*) FROM (SELECT 1 FROM {_quoted(name)} LIMIT ?)"
    return int(database.execute(query, (most + 1,)).fetchone()[0])


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    with path.open("rb") as file:
        writes_ahead = file.read(_JOURNAL_BYTE + 1)[_JOURNAL_BYTE:] == bytes([_WRITE_AHEAD])
    # Even a reader would leave two files beside such a database, which no program has open.
    is_at_rest = writes_ahead and not write_ahead_log(path).exists()
    address = f"{path.resolve().as_uri()}?mode=ro&immutable={int(is_at_rest)}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.text_factory = lambda text: text.decode(errors="replace")
            database.execute("PRAGMA trusted_schema = OFF")
            yield database
    except sqlite3.Error as error:
        raise InputError(
            f"The database could not be read: {words.quoted(error)}. Close any program that is "
            "writing to it, or save the table as CSV and open that."
        ) from error
