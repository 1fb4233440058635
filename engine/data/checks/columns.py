"""Columns that add nothing, or mean something other than they seem to."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.common import words
from engine.data.checks.context import CheckContext
from engine.data.checks.finding import Finding, Remedy, Severity, leave_out, use_anyway
from engine.data.checks.identifiers import is_named_as_id, is_named_as_measure
from engine.data.dataset import SPREADSHEET_DAY_OF_1970, Column, date_text
from engine.data.dependence.drift import BIRTH_WORDS
from engine.data.names import name_words
from engine.data.prose import has_several_words

_CODE_WORDS = {
    *("code", "type", "category", "region", "zip", "postcode", "id", "site", "centre", "center"),
    *("state", "country", "department", "branch", "store", "race", "ethnicity", "occupation"),
}
_PREDICTION_STEMS = ("pred", "proba", "propensity")
_MOST_NAMED = 8
_RECENT = (32_874, 49_675)  # 1990 to 2035.
_WITHIN_MEMORY = (10_000, 55_000)  # 1927 to 2050.
_EVENT_WORDS = frozenset(
    {"date", "dt", "time", "start", "end", "visit", "admitted", "admission", "discharge", "birth"}
    | {"created", "signup", "opened", "closed", "hired", "due", "since", "enrolled", "on", "at"}
)
_PLACE_WORDS = frozenset({"zip", "zipcode", "postcode", "postal", "plz", "code", "fips"})


@dataclass(frozen=True)
class ConstantColumn(Finding, code="constant"):
    @property
    def seen(self) -> str:
        names = words.named(self.columns)
        if len(self.columns) == 1:
            return f"{names} has the same value, or none, in every row, so it is left out."
        return f"{names} have the same value, or none, in every row, so they are left out."

    @property
    def why(self) -> str:
        return "Nothing can be learned from a column that never varies."


def find_constant_columns(context: CheckContext) -> Iterator[Finding]:
    names = []
    for column in context.problem.inputs:
        outline = context.outlines[column]
        is_empty = outline.blanks == len(context.problem)
        is_constant = not outline.blanks and outline.least == outline.most
        if (is_empty or is_constant) and not context.insisted(column.name):
            names.append(column.name)
    if names:
        yield ConstantColumn(
            columns=tuple(names),
            remedies=(use_anyway(*names),),
            severity=Severity.NOTE,
            leaves_out=True,
        )


@dataclass(frozen=True)
class MostlyEmpty(Finding, code="mostly-empty"):
    @property
    def seen(self) -> str:
        verb = "is" if len(self.columns) == 1 else "are"
        return f"{words.named(self.columns)} {verb} mostly empty."

    @property
    def why(self) -> str:
        return (
            "Being blank counts as information too, which holds only if new cases are blank for "
            "the same reasons."
        )


def find_mostly_empty_columns(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    names = tuple(
        c.name for c in problem.inputs if context.outlines[c].blanks / len(problem) >= 0.7
    )
    if names:
        yield MostlyEmpty(columns=names, remedies=(leave_out(*names),))


def _looks_coded(column: Column) -> bool:
    if column.kind != "number" or float(column.values[0]) % 1 > 0:
        return False
    if (column.values[:50] % 1 > 0).any():
        return False
    distinct = np.unique(column.values[~column.blank])
    if not 3 <= len(distinct) <= min(200, len(column.values) / 5) or (distinct % 1 > 0).any():
        return False
    if not _CODE_WORDS.isdisjoint(name_words(column.name)[-1:]):
        return True
    # 101, 205, 310: few, of one length, far apart, and neither round nor years.
    same_length = distinct[0] >= 100 and len({len(str(int(each))) for each in distinct}) == 1
    scattered = np.ptp(distinct) > 10 * len(distinct) and (distinct % 5 > 0).any()
    years = distinct[0] >= 1900 and distinct[-1] <= 2100
    return len(distinct) <= 12 and same_length and scattered and not years


@dataclass(frozen=True)
class CategoryCodes(Finding, code="category-codes"):
    @property
    def seen(self) -> str:
        return f"The whole numbers in {words.named(self.columns)} look like codes for categories."

    @property
    def why(self) -> str:
        return "As numbers, code 4 counts as twice code 2."


def find_category_codes(context: CheckContext) -> Iterator[Finding]:
    decided = dict(context.problem.selection.kinds)
    names = tuple(
        c.name for c in context.problem.inputs if c.name not in decided and _looks_coded(c)
    )
    if names:
        remedy = Remedy("Treat as categories", "as-category", names)
        yield CategoryCodes(columns=names, remedies=(remedy,))


@dataclass(frozen=True)
class TimeOrder(Finding, code="date"):
    @property
    def seen(self) -> str:
        return f"{words.named(self.columns)} puts the rows in time order."

    @property
    def why(self) -> str:
        return "Shuffled folds learn from the future. To predict later cases, test on later rows."


def find_time_order(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    if context.time_is_settled:
        return
    for column in problem.inputs:
        if column.kind != "date" or not BIRTH_WORDS.isdisjoint(name_words(column.name)):
            continue
        if not column.blank[problem.rows].any():
            remedy = Remedy("Validate in time order", "time-ordered", (column.name,))
            yield TimeOrder(columns=(column.name,), remedies=(remedy,))
            return


@dataclass(frozen=True)
class ExistingScore(Finding, code="existing-score"):
    @property
    def seen(self) -> str:
        return f"{words.named(self.columns)} may be an earlier model's predictions."

    @property
    def why(self) -> str:
        return "If that model was made from these rows, learning from it flatters the scores."


def _looks_predicted(column: Column) -> bool:
    """Return whether it is named like a prediction, and mostly lies between 0 and 1."""
    if column.kind != "number":
        return False
    parts = name_words(column.name)
    if not any(word.startswith(_PREDICTION_STEMS) or word == "prob" for word in parts):
        return False
    return bool(((column.values > 0) & (column.values < 1)).sum() > 0.8 * (~column.blank).sum())


def find_existing_scores(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    scores = {score.column for score in problem.selection.scores}
    names = tuple(
        column.name
        for column in problem.inputs
        if _looks_predicted(column) and column.name not in scores
        if not context.insisted(column.name)
    )
    if names and len(problem.classes) == 2:
        yield ExistingScore(
            columns=names,
            remedies=(Remedy("Compare as existing scores", "as-scores", names), leave_out(*names)),
            severity=Severity.WARNING,
        )


@dataclass(frozen=True)
class FreeText(Finding, code="text"):
    is_used: bool

    @property
    def seen(self) -> str:
        if self.is_used:
            return f"{words.named(self.columns)} is free text, so classifiers learn from its words."
        return f"{words.named(self.columns)} seems to hold names or codes, so its words are unused."

    @property
    def why(self) -> str:
        if self.is_used:
            return "Leave it out if it was written after the outcome was known."
        return "If it holds comments or notes, classifiers can learn from them."


def find_free_text(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    for column in problem.columns:
        if column.kind != "text" or column.is_list or column.name in problem.selection.excluded:
            continue
        names = (column.name,)
        if column in problem.inputs:
            yield FreeText(
                True, columns=names, remedies=(leave_out(*names),), severity=Severity.NOTE
            )
        elif has_several_words(column):
            remedy = Remedy("Learn from its words", "as-words", names)
            yield FreeText(False, columns=names, remedies=(remedy,), severity=Severity.NOTE)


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


def find_serial_dates(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    selection = problem.selection
    settled = {
        *dict(selection.kinds),
        *selection.excluded,
        *(score.column for score in selection.scores),
    }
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
