"""CSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import chardet

from engine.common import words
from engine.common.errors import InputError
from engine.data import limits
from engine.data.dataset import ImportOptions, Note
from engine.data.readers.grid import Grid

# In order of preference: a comma may be a decimal mark, and a space may be anything.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "vertical bar", ",": "comma", " ": "space"}
_SAMPLE_LINES = 200
csv.field_size_limit(limits.MOST_BYTES)


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    encoding = (
        encoding or chardet.detect(data, max_bytes=len(data), prefer_superset=True)["encoding"]
    )
    if encoding is None:
        raise InputError("This is not a spreadsheet or a text table. Save it as CSV or Excel.")
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except (UnicodeError, LookupError):
        raise InputError(
            f"The file is not readable as {encoding} text. Choose another encoding in the import "
            "options, or save it again as “CSV UTF-8”."
        ) from None


def read_delimited(data: bytes, options: ImportOptions) -> tuple[Grid, ImportOptions]:
    text, encoding = decode(data, options.encoding)
    limits.check_shape(text.count("\n") - text.count('"'), 0)
    data = text.encode(errors="replace")  # StringIO would take four bytes a character.
    del text
    sample = list(islice(_lines(data), _SAMPLE_LINES))
    declared = re.match(r'"?sep=(.)', sample[0]) if sample else None
    separator = options.separator or (declared[1] if declared else _guess_separator(sample))
    padded = separator == " " or any(f'{separator} "' in line for line in sample)
    reader = _reader(_lines(data, separator), separator, padded)
    grid = Grid.of(reader)
    if reader.line_num > len(grid):
        _refuse_open_quote(_reader(_lines(data, separator), separator, padded, strict=True))
    usual = data.isascii() or encoding.lower().startswith("utf")
    grid.notes += [
        Note("Guess", f"The text is read as {encoding}.", quiet=usual or bool(options.encoding)),
        Note(
            "Guess",
            f"Columns are split at each {SEPARATORS.get(separator, separator)}.",
            quiet=True,
        ),
    ]
    return grid, replace(options, separator=separator, encoding=encoding)


def _lines(data: bytes, separator: str = "") -> Iterator[str]:
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    return (line.strip() + "\n" for line in lines) if separator == " " else lines


def _reader(lines: Iterator[str], separator: str, padded: bool, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=strict)


def _guess_separator(sample: list[str]) -> str:
    """The one that cuts the most lines into the same number of cells."""
    agreement = {}
    for separator in SEPARATORS:
        lines = (line.strip(" \n") + "\n" for line in sample if line.strip())
        counts = Counter(len(row) for row in _reader(lines, separator, True) if len(row) > 1)
        agreement[separator] = max(counts.values(), default=0) + counts.total() / 2
    agreement[" "] /= 3
    agreement[","] *= 0.9
    best = max(agreement, key=lambda separator: agreement[separator])
    return best if agreement[best] else ","


def _refuse_open_quote(reader: Any) -> None:
    """A quotation mark that is never closed would swallow the rows after it without a word."""
    row = 1
    while True:
        line = reader.line_num
        try:
            next(reader)
        except StopIteration:
            return
        except csv.Error:
            if reader.line_num > line + 1:
                raise InputError(
                    f"A quotation mark ({words.quoted(chr(34))}) opens in row {row} and is not "
                    "closed, so the rows after it run together. Remove it or close it."
                ) from None
        row += 1
