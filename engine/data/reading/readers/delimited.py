"""Reads CSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import chardet

from engine.common import words
from engine.common.errors import InputError
from engine.data import limits
from engine.data.dataset import ImportOptions, Note, rows_note
from engine.data.limits import SEPARATORS
from engine.data.names import name_key
from engine.data.reading.layout.profile import RowProfile
from engine.data.reading.readers.grid import SEARCHED_ROWS, Grid

_SAMPLE_LINES = 200
_SAMPLE_SIZE = 500_000
_WEB_PAGE = re.compile(
    r"(<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(!doctype html|html|head|meta|body|style|div|table)[\s>]"
    r"|mime-version:",
    re.DOTALL,
)
# Given few letters to go by, chardet takes € for a DOS code page, and £ for Thai.
_detect = partial(
    chardet.detect,
    encoding_era=chardet.EncodingEra.MODERN_WEB,
    exclude_encodings=("cp874", "tis-620"),
    prefer_superset=True,
)
csv.field_size_limit(limits.MOST_BYTES)
if TYPE_CHECKING:
    from _csv import Reader

_SAMPLE_ROWS = 400
_FEWEST_ROWS = 5


@dataclass(frozen=True)
class Splitter:
    separator: str
    padded: bool  # Spaces follow each separator.

    def rows(self, lines: Iterator[str], strict: bool = False) -> "Reader":
        return csv.reader(
            lines, delimiter=self.separator, skipinitialspace=self.padded, strict=strict
        )

    def split_alone(self, line: str) -> list[str]:
        """Split one line, taking a quotation mark that it does not close as a plain character."""
        cells = next(self.rows(iter([line.rstrip("\n") + "\n"])), [])
        if cells and cells[-1].endswith("\n"):
            return [*cells[:-1], *f'"{cells[-1][:-1]}'.split(self.separator)]
        return cells

    def join(self, cells: list[str]) -> str:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator="\n").writerow(cells)
        return text.getvalue()


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text, and the name of its encoding."""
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
    _refuse_markup(text)
    limits.check_shape(text.count("\n") - text.count('"'), 0)
    about_encoding = _encoding_note(text, encoding, bool(options.encoding))
    data = text.encode(errors="replace")  # StringIO would take four bytes a character.
    del text
    sample = _sample(data)
    declared = re.match(r'"?sep=(.)', sample[0]) if sample else None
    separator = options.separator or (declared and declared[1])
    separator = separator or _separator_for(sample, options.model_columns or ())
    padded = separator == " " or any(f'{separator} "' in line for line in sample)
    grid = _grid(data, Splitter(separator, padded))
    split = f"Columns are split at each {SEPARATORS.get(separator, separator)}."
    grid.notes += [about_encoding, Note("Guess", split, quiet=True)]
    return grid, replace(options, separator=separator, encoding=encoding)


def _refuse_markup(text: str) -> None:
    """Web applications often give a page the name of a spreadsheet."""
    start = text[:4000].lstrip().lower()
    if start.startswith("<?xml") and "urn:schemas-microsoft-com:office:spreadsheet" in start:
        what = "an XML spreadsheet of Excel 2003"
    elif _WEB_PAGE.match(start):
        what = "a web page (HTML), whatever its name says"
    else:
        return
    raise InputError(f"This file is {what}. Open it in Excel, and save it as a workbook or as CSV.")


def _encoding_note(text: str, encoding: str, asked: bool) -> Note:
    message = f"The text is read as {encoding}."
    is_sure = asked or encoding.lower().startswith("utf") or text.isascii()
    odd = None if is_sure else re.search(r"[^\0-\x7f][^\s,;|\"]{0,12}", text)
    if odd:
        glimpse = re.split(r"[\n\r\t,;|\"]", text[max(0, odd.start() - 12) : odd.end()])[-1]
        message += f" If {words.quoted(glimpse)} looks wrong, change the import options."
    return Note("Encoding" if odd else "Guess", message, quiet=not odd)


def _grid(data: bytes, splitter: Splitter) -> Grid:
    reader = splitter.rows(_lines(data, splitter.separator))
    grid = Grid.of(reader)
    if reader.line_num == len(grid):
        return grid
    lines = list(_lines(data, splitter.separator))
    if mended := mend_quotes(lines, splitter):
        grid = Grid.of(splitter.rows(iter(lines)))
        message = "A quotation mark that its row does not close is read as a plain character"
        grid.notes.append(rows_note("Guess", message, mended))
    return grid


def _sample(data: bytes) -> list[str]:
    """Return the first lines. Of a very wide table, a few are enough."""
    lines = []
    size = 0
    for line in islice(_lines(data), _SAMPLE_LINES):
        lines.append(line)
        size += len(line)
        if size > _SAMPLE_SIZE and len(lines) > 4:
            break
    return lines


def _lines(data: bytes, separator: str = "") -> Iterator[str]:
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    return (line.strip() + "\n" for line in lines) if separator == " " else lines


def _separator_for(sample: list[str], needed: tuple[str, ...]) -> str:
    """A model's names show the separator even in a file of one row, or of one column."""
    guessed = _guess_separator(sample)
    if not needed:
        return guessed

    def names_found(separator: str) -> int:
        lines = (line.strip(" \n") + "\n" for line in sample[:SEARCHED_ROWS])
        return max(Grid.of(Splitter(separator, True).rows(lines)).names_by_row(needed))

    first_line = sample[0] if sample else ""
    if len(needed) == 1 and name_key(first_line.strip().strip('"')) == name_key(needed[0]):
        return "\t"  # One column, whose commas and spaces belong to its cells.
    if 2 * names_found(guessed) > len(needed):
        return guessed
    return max([guessed, *SEPARATORS], key=names_found)


def _guess_separator(sample: list[str]) -> str:
    """Return the separator that cuts the most lines into the same number of cells."""
    agreement = {}
    for separator in SEPARATORS:
        lines = (line.strip(" \n") + "\n" for line in sample if line.strip())
        counts = Counter(len(row) for row in Splitter(separator, True).rows(lines) if len(row) > 1)
        cells, agreeing = (counts.most_common(1) or [(0, 0)])[0]
        agreement[separator] = agreeing + counts.total() / 2 + min(cells, 9) / 100
    agreement[" "] /= 3
    text = "".join(sample)
    if len(re.findall(r"(?<=\d),(?=\d)|, ", text)) > 0.8 * text.count(","):
        agreement[","] *= 0.9  # They could be decimal marks, or those of prose.
    best = max(agreement, key=lambda separator: agreement[separator])
    return best if agreement[best] else ","


def mend_quotes(lines: list[str], splitter: Splitter) -> list[int]:
    """Rewrite each line that has a stray quotation mark, and return their spreadsheet rows.

    Such a mark would swallow whole rows, and must be told from a cell of several lines.
    """
    whole = [
        row for row in map(splitter.split_alone, _whole_lines(lines, splitter)) if len(row) > 1
    ]
    mended = []
    start = 0
    row = 0
    reader = splitter.rows(_lines_from(lines, 0), strict=True)
    while start < len(lines):
        row += 1
        before = reader.line_num
        try:
            next(reader)
            closed = True
        except csv.Error:
            closed = False
        count = reader.line_num - before
        if count > 1 and _are_rows(lines[start : start + count], whole, closed, splitter):
            lines[start] = splitter.join(splitter.split_alone(lines[start]))
            mended.append(row)
            count = 1
            reader = splitter.rows(_lines_from(lines, start + 1), strict=True)
        elif count > 1 and not closed:
            raise InputError(
                f"A quotation mark ({words.quoted(chr(34))}) opens in row {row} and is not "
                "closed, so the rows after it run together. Remove it or close it."
            )
        start += count
    return mended


def _lines_from(lines: list[str], start: int) -> Iterator[str]:
    return map(lines.__getitem__, range(start, len(lines)))


def _whole_lines(lines: list[str], splitter: Splitter) -> Iterator[str]:
    """Yield some of the lines that are a row by themselves."""
    reader = splitter.rows(iter(lines[: 5 * _SAMPLE_ROWS]))
    end = 0
    for _ in reader:
        if reader.line_num == end + 1:
            yield lines[end]
        end = reader.line_num


def _are_rows(lines: list[str], whole: list[list[str]], closed: bool, splitter: Splitter) -> bool:
    """Return whether the lines that would be one row are each like the table's other rows."""
    widths = Counter(map(len, whole[:_SAMPLE_ROWS]))
    width = max(widths, key=lambda each: (widths[each], each), default=0)
    if len(splitter.split_alone(lines[0])) != width or len(splitter.split_alone(lines[1])) not in (
        0,
        width,
    ):
        return False
    swallowed = [splitter.split_alone(line) for line in lines[1:_SAMPLE_ROWS] if line.strip()]
    fitting = [row for row in swallowed if len(row) == width]
    if not fitting or len(fitting) < 0.9 * len(swallowed):
        return False
    if not closed or splitter.separator == "\t":
        return True  # Prose has commas, but no tabs.
    if len(whole) < _FEWEST_ROWS:
        return len(fitting) >= _FEWEST_ROWS
    profile = RowProfile.of(Grid.of(whole[:_SAMPLE_ROWS]))
    grid = Grid.of(fitting[:_FEWEST_ROWS])
    comparison = [profile.compare_row(grid, row) for row in range(len(grid))]
    return all((each.values or each.familiar) and not each.words for each in comparison)
