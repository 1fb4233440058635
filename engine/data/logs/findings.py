"""What is said of a log's rows that could not be used."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from engine.common import words
from engine.data.checks.finding import Finding

if TYPE_CHECKING:
    from engine.data.logs.log import Log

_MOST_NAMED = 12


@dataclass(frozen=True)
class UnusedRows(Finding, code="log-rows"):
    table: str
    cause: Literal["blank", "stray"]
    count: int
    rows: tuple[int, ...]  # The first few, as the spreadsheet counts.

    @property
    def seen(self) -> str:
        rows = f"{words.counted(self.count, 'row')} of {words.quoted(self.table)}"
        noun, verb = ("row", "is") if self.count == 1 else ("rows", "are")
        listed = words.listed(self.rows, _MOST_NAMED, self.count)
        name = words.named(self.columns)
        cause = f"no {name}" if self.cause == "blank" else f"{name} long after all the others"
        return f"{rows} with {cause} {verb} left out: {noun} {listed}."

    @property
    def why(self) -> str:
        if self.cause == "blank":
            return "Fill them in, if they should count."
        return "Such a day is taken for a typing error, and not for the end of the log."


def unused_rows(log: "Log", time: str) -> Iterator[Finding]:
    dataset = log.dataset
    causes: list[Literal["blank", "stray"]] = ["blank", "blank", "stray"]
    found = zip(
        (log.keyless, log.undated, log.strays), (log.key.name, time, time), causes, strict=True
    )
    for rows, column, cause in found:
        if len(rows):
            numbers = tuple(dataset.row_numbers[rows[:_MOST_NAMED]].tolist())
            yield UnusedRows(dataset.name, cause, len(rows), numbers, columns=(column,))
