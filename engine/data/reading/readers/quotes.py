"""Tells a cell of several lines from a stray quotation mark, which would swallow whole rows."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.common import words
from engine.common.errors import InputError
from engine.data.reading.layout.profile import RowProfile
from engine.data.reading.readers.grid import Grid

if TYPE_CHECKING:
    from _csv import Reader

_SAMPLE = 400
_FEWEST = 5


@dataclass(frozen=True)
class Splitter:
    separator: str
    padded: bool  # Spaces follow each separator.

    def rows(self, lines: Iterator[str], strict: bool = False) -> "Reader":
        return csv.reader(
            lines, delimiter=self.separator, skipinitialspace=self.padded, strict=strict
        )

    def alone(self, line: str) -> list[str]:
        """A line's cells, with a mark that it opens and does not close as a plain character."""
        cells = next(self.rows(iter([line.rstrip("\n") + "\n"])), [])
        if cells and cells[-1].endswith("\n"):
            return [*cells[:-1], *f'"{cells[-1][:-1]}'.split(self.separator)]
        return cells

    def line(self, cells: list[str]) -> str:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator="\n").writerow(cells)
        return text.getvalue()


def mend_quotes(lines: list[str], splitter: Splitter) -> list[int]:
    """Rewrites each line whose mark is a stray, and gives their rows as a spreadsheet counts."""
    whole = [row for row in map(splitter.alone, _whole_lines(lines, splitter)) if len(row) > 1]
    mended = []
    start = 0
    row = 0
    reader = splitter.rows(_from(lines, 0), strict=True)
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
            lines[start] = splitter.line(splitter.alone(lines[start]))
            mended.append(row)
            count = 1
            reader = splitter.rows(_from(lines, start + 1), strict=True)
        elif count > 1 and not closed:
            raise InputError(
                f"A quotation mark ({words.quoted(chr(34))}) opens in row {row} and is not "
                "closed, so the rows after it run together. Remove it or close it."
            )
        start += count
    return mended


def _from(lines: list[str], start: int) -> Iterator[str]:
    return map(lines.__getitem__, range(start, len(lines)))


def _whole_lines(lines: list[str], splitter: Splitter) -> Iterator[str]:
    """Some of those that are a row by themselves."""
    reader = splitter.rows(iter(lines[: 5 * _SAMPLE]))
    end = 0
    for _ in reader:
        if reader.line_num == end + 1:
            yield lines[end]
        end = reader.line_num


def _are_rows(lines: list[str], whole: list[list[str]], closed: bool, splitter: Splitter) -> bool:
    """Whether the lines that would be one row are each like the table's other rows."""
    widths = Counter(map(len, whole[:_SAMPLE]))
    width = max(widths, key=lambda each: (widths[each], each), default=0)
    if len(splitter.alone(lines[0])) != width or len(splitter.alone(lines[1])) not in (0, width):
        return False
    swallowed = [splitter.alone(line) for line in lines[1:_SAMPLE] if line.strip()]
    fitting = [row for row in swallowed if len(row) == width]
    if not fitting or len(fitting) < 0.9 * len(swallowed):
        return False
    if not closed or splitter.separator == "\t":
        return True  # Prose has commas, but no tabs.
    if len(whole) < _FEWEST:
        return len(fitting) >= _FEWEST
    profile = RowProfile.of(Grid.of(whole[:_SAMPLE]))
    grid = Grid.of(fitting[:_FEWEST])
    evidence = [profile.evidence(grid, row) for row in range(len(grid))]
    return all((each.values or each.familiar) and not each.words for each in evidence)
