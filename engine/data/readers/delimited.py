"""CSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import chardet

from engine.common import words
from engine.common.errors import InputError
from engine.data import limits
from engine.data.dataset import ImportOptions, Note
from engine.data.names import name_key
from engine.data.readers.grid import SEARCHED_ROWS, Grid

# In order of preference: a comma may be a decimal mark, and a space may be anything.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "vertical bar", ",": "comma", " ": "space"}
_SAMPLE_LINES = 200
# Given few letters to go by, chardet takes € for a DOS code page, and £ for Thai.
_detect = partial(
    chardet.detect,
    encoding_era=chardet.EncodingEra.MODERN_WEB,
    exclude_encodings=("cp874", "tis-620"),
    prefer_superset=True,
)
csv.field_size_limit(limits.MOST_BYTES)


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    encoding = encoding or _detect(data, max_bytes=len(data))["encoding"]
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
    odd = None if text.isascii() else re.search(r"[^\0-\x7f][^\s,;|\"]{0,12}", text)
    glimpse = odd and re.split(r"[\n\r\t,;|\"]", text[max(0, odd.start() - 12) : odd.end()])[-1]
    data = text.encode(errors="replace")  # StringIO would take four bytes a character.
    del text, odd
    sample = list(islice(_lines(data), _SAMPLE_LINES))
    declared = re.match(r'"?sep=(.)', sample[0]) if sample else None
    separator = options.separator or (declared and declared[1])
    separator = separator or _separator_for(sample, options.model_columns or ())
    padded = separator == " " or any(f'{separator} "' in line for line in sample)
    reader = _reader(_lines(data, separator), separator, padded)
    grid = Grid.of(reader)
    if reader.line_num > len(grid):
        _refuse_open_quote(_reader(_lines(data, separator), separator, padded, strict=True))
    read_as = f"The text is read as {encoding}."
    if doubtful := bool(glimpse and not (options.encoding or encoding.lower().startswith("utf"))):
        read_as += f" If {words.quoted(glimpse)} looks wrong, change the import options."
    grid.notes += [
        Note("Guess", read_as, quiet=not doubtful),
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


def _separator_for(sample: list[str], needed: tuple[str, ...]) -> str:
    """A model's names tell it even in a file of one row, or of one column."""
    guessed = _guess_separator(sample)
    if not needed:
        return guessed

    def names_found(separator: str) -> int:
        lines = (line.strip(" \n") + "\n" for line in sample[:SEARCHED_ROWS])
        return max(Grid.of(_reader(lines, separator, True)).names_by_row(needed))

    first_line = sample[0] if sample else ""
    if len(needed) == 1 and name_key(first_line.strip().strip('"')) == name_key(needed[0]):
        return "\t"  # One column, whose commas and spaces belong to its cells.
    return max([guessed, *SEPARATORS], key=names_found)


def _guess_separator(sample: list[str]) -> str:
    """The one that cuts the most lines into the same number of cells."""
    agreement = {}
    for separator in SEPARATORS:
        lines = (line.strip(" \n") + "\n" for line in sample if line.strip())
        counts = Counter(len(row) for row in _reader(lines, separator, True) if len(row) > 1)
        cells, agreeing = (counts.most_common(1) or [(0, 0)])[0]
        agreement[separator] = agreeing + counts.total() / 2 + min(cells, 9) / 100
    agreement[" "] /= 3
    text = "".join(sample)
    if len(re.findall(r"(?<=\d),(?=\d)|, ", text)) > 0.8 * text.count(","):
        agreement[","] *= 0.9  # They could be decimal marks, or those of prose.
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
