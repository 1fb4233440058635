"""Dates that lost their format, and show as a spreadsheet's day numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.common import words
from engine.data.checks.finding import CheckContext, Finding, Remedy
from engine.data.checks.identifiers import is_named_as_id, is_named_as_measure
from engine.data.dataset import SPREADSHEET_DAY_OF_1970, Column, date_text
from engine.data.names import name_words

_MOST_NAMED = 8
_RECENT = (32_874, 49_675)  # 1990 to 2035.
_WITHIN_MEMORY = (10_000, 55_000)  # 1927 to 2050.
_EVENT_WORDS = frozenset(
    {"date", "dt", "time", "start", "end", "visit", "admitted", "admission", "discharge", "birth"}
    | {"created", "signup", "opened", "closed", "hired", "due", "since", "enrolled", "on", "at"}
)
_PLACE_WORDS = frozenset({"zip", "zipcode", "postcode", "postal", "plz", "code", "fips"})


@dataclass(frozen=True)
class SerialDates(Finding, code="serial-dates"):
    least: float
    most: float

    @property
    def seen(self) -> str:
        first, last = (
            date_text(int(day) - SPREADSHEET_DAY_OF_1970) for day in (self.least, self.most)
        )
        return (
            f"The numbers in {words.named(self.columns)} may be dates that lost their format: "
            f"{words.number(self.least)} would be {first}, and {words.number(self.most)} {last}."
        )

    @property
    def why(self) -> str:
        return "As dates, they also give the season and the weekday, and can put the rows in order."


def serial_dates(scene: CheckContext) -> Iterator[Finding]:
    problem = scene.problem
    chosen = problem.selection
    settled = {*dict(chosen.kinds), *chosen.excluded, *(score.column for score in chosen.scores)}
    columns = (c for c in problem.columns if c.name not in settled and _may_be_days(c))
    for column in islice(columns, _MOST_NAMED):
        yield SerialDates(
            float(np.nanmin(column.values)),
            float(np.nanmax(column.values)),
            columns=(column.name,),
            remedies=(Remedy("These are dates", "as-date", (column.name,)),),
        )


def _may_be_days(column: Column) -> bool:
    if column.kind != "number" or column.notation.unit or column.values[0] < _WITHIN_MEMORY[0]:
        return False
    name = set(name_words(column.name))
    if name & _PLACE_WORDS or is_named_as_id(column.name) or is_named_as_measure(column.name):
        return False
    days = np.unique(column.values[~column.blank])
    least, most = _WITHIN_MEMORY if name & _EVENT_WORDS else _RECENT
    if len(days) < 5 or days[0] < least or days[-1] > most:
        return False
    # Amounts are often round, and a time of day is no whole number of cents.
    in_cents = (days % 1 > 0).any() and (days.round(2) == days).all()
    return bool(name & _EVENT_WORDS or not (in_cents or (days % 10 == 0).mean() > 0.6))
