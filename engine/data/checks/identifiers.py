"""Columns that name rows: by their names, their texts, or numbers handed out one to a row."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.data.checks.context import CheckContext
from engine.data.checks.finding import Finding, Severity, leave_out, use_anyway
from engine.data.checks.personal_names import holds_names
from engine.data.dataset import Column
from engine.data.names import name_words
from engine.data.problem import Problem
from engine.data.prose import is_prose

_ID_WORDS = {"id", "uuid", "guid", "mrn", "identifier", "pid", "eid", "seqn", "email"}
_STUDIED_WORDS = {
    *("patient", "pat", "pt", "subject", "subj", "usubj", "participant", "respondent"),
    *("volunteer", "donor", "speaker", "animal", "mouse", "rat"),
}
_SUBJECT_WORDS = _STUDIED_WORDS | {
    *("customer", "cust", "client", "user", "person", "student", "employee", "emp", "member"),
    *("case", "record", "row", "sample", "account", "household", "name"),
}
_NUMBER_WORDS = {"no", "nr", "num", "nbr", "number", "code", "key", "index", "ref", "serial"}
_MEASURE_WORDS = {
    *("income", "salary", "wage", "wages", "pay", "earnings", "price", "cost", "amount", "value"),
    *("revenue", "sales", "turnover", "profit", "balance", "loan", "debt", "assets", "budget"),
    *("spend", "total", "population", "pop", "area", "size", "bytes", "views", "volume", "gdp"),
    *("mileage", "miles", "km", "distance", "age", "weight", "height", "score", "count", "worth"),
    *("duration", "usd", "eur", "gbp", "rent", "limit", "premium", "followers", "steps"),
}
_JOINED = re.compile(r"(.+?)(id|no|nr|num|nbr|number|key)")
_NUMBERED_THINGS = _SUBJECT_WORDS | {"acct", "order", "invoice", "policy", "ticket", "serial"}
_NEIGHBOURS = 5
_TIES_BEYOND_CHANCE = 9  # Where so many are expected, none turns up once in 8,000 columns.


def _words(name: str) -> list[str]:
    """Split a name into words, with SUBJID and CLIENTNUM as two each."""
    parts = name_words(name) or [""]
    joined = _JOINED.fullmatch(parts[-1])
    return [*parts[:-1], *joined.groups()] if joined and joined[1] in _NUMBERED_THINGS else parts


def is_named_as_measure(name: str) -> bool:
    parts = _words(name)
    return not _MEASURE_WORDS.isdisjoint(parts) and parts[-1] not in _NUMBER_WORDS | _ID_WORDS


def is_named_as_id(name: str) -> bool:
    return not (_ID_WORDS | _SUBJECT_WORDS).isdisjoint(_words(name))


def is_whole(column: Column, problem: Problem) -> bool:
    """Return whether it holds codes or whole numbers. The first rows settle most columns."""
    if float(column.values[problem.rows[0]]) % 1 > 0:
        return False
    return not any(
        (column.values[rows] % 1 > 0).any() for rows in (problem.rows[:50], problem.rows)
    )


def is_identifier(column: Column, problem: Problem) -> bool:
    if column.kind in ("text", "date"):
        return column.kind == "text" and not column.is_list and not is_prose(column)
    if not is_whole(column, problem):
        return False
    values = column.values[problem.rows][~column.blank[problem.rows]]
    if len(values) < 4:
        return False
    distinct, parts = len(np.unique(values)), _words(column.name)
    share = distinct / len(values)
    is_named_id = not _ID_WORDS.isdisjoint((parts[0], parts[-1]))
    is_subject = parts[0] in _SUBJECT_WORDS and set(parts[1:]) <= _NUMBER_WORDS | _ID_WORDS
    if (is_named_id or is_subject) and (share >= 0.5 or distinct > 15):
        return True
    # A small study has few subjects, but a school subject or a kind of animal has no number.
    numbered = all(any(map(str.isdigit, level)) for level in column.levels[:20])
    if is_subject and (is_named_id or parts[0] in _STUDIED_WORDS) and distinct > 3 and numbered:
        return True
    if column.kind == "category":
        if holds_names(column, np.unique(values, return_counts=True)[1]):
            return True
        serial = distinct > 15 and share >= 0.02 and _are_serial_codes(column.levels)
        return serial or (parts[-1] in _NUMBER_WORDS and share >= 0.8 and distinct >= 10)
    if len(values) < 8 or share < 0.95:
        return False
    if sum(bool(re.match(r"0\d", column.text(row))) for row in problem.rows[:100]) > 1:
        return True  # Only codes are padded with zeros.
    if 2 * len(values) < len(problem) and parts[-1] not in _NUMBER_WORDS:
        return False  # It names too few rows. Whether its blanks leak is the better question.
    is_measure = bool(column.notation.unit) or is_named_as_measure(column.name)
    first = column is problem.dataset.columns[0]
    return is_serial(values, first, parts[-1] in _NUMBER_WORDS, is_measure)


def _are_serial_codes(levels: tuple[str, ...]) -> bool:
    """Recognise one word with a padded count, as in P001, but not diagnoses such as C15."""
    shapes = {re.sub(r"\d", "0", level) for level in levels[:500]}
    counted = re.search(r"\D0|\d{3}$", levels[0])
    return len(shapes) == 1 and bool(counted and re.fullmatch(r"[^\W\d]+[-_ ]?0{2,}", min(shapes)))


@dataclass(frozen=True)
class Identifier(Finding, code="identifier"):
    may_be_text: bool

    @property
    def seen(self) -> str:
        what = "an ID or a name" if self.may_be_text else "an ID"
        return f"{words.named(self.columns)} looks like {what}, so it is left out."

    @property
    def why(self) -> str:
        return "It says nothing about new cases, and is kept for looking rows up."


@dataclass(frozen=True)
class UsedIdentifier(Finding, code="identifier", variant="used"):
    @property
    def seen(self) -> str:
        return f"{words.named(self.columns)} looks like an ID, and is used at your request."

    @property
    def why(self) -> str:
        return "If IDs follow the order of the classes, the scores will be too good."


def find_identifiers(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    selection = problem.selection
    settled = {*selection.excluded, *(score.column for score in selection.scores)}
    settled |= {*selection.left_out, *dict(selection.kinds)}
    for column in problem.columns:
        name = column.name
        if name in settled or not is_identifier(problem.dataset.column(name), problem):
            continue
        if context.insisted(name):
            yield UsedIdentifier(
                columns=(name,), remedies=(leave_out(name),), severity=Severity.WARNING
            )
            continue
        is_in_words = column.kind == "text" or not any(
            map(str.isdigit, "".join(column.levels[:20]))
        )
        may_be_text = column.is_coded and is_in_words and not is_named_as_id(name)
        yield Identifier(
            may_be_text, columns=(name,), remedies=(use_anyway(name),), leaves_out=True
        )


def is_serial(values: Array, first: bool, named_as_number: bool, named_as_measure: bool) -> bool:
    """Tell numbers that were handed out from measured ones.

    There must be at least eight, nearly all different. `first` says that the column is the table's
    first.
    """
    steps = np.diff(values)
    if (np.abs(steps) == 1).mean() > 0.8 and not (named_as_measure and len(values) < 30):
        return True
    distinct = np.unique(values)
    all_differ = len(distinct) == len(values)
    if all_differ and _expected_ties(distinct) >= _TIES_BEYOND_CHANCE:
        return True
    if named_as_measure:
        return False
    dense = np.ptp(values) < (1.5 if len(values) >= 30 else 1) * len(values)
    in_order = (steps > 0).all() or (steps < 0).all()
    lengths = np.floor(np.log10(np.abs(values) + 0.5)) + 1
    if dense or (in_order and first):
        return True
    if named_as_number and (in_order or lengths.min() >= 4):
        return True
    if np.ptp(lengths) == 0 and lengths[0] >= 10:
        return True
    return bool(all_differ and _is_account_like(distinct, lengths, first))


def _expected_ties(ascending: Array) -> float:
    """Return the ties expected among so many measures that lie as close as these."""
    if len(ascending) <= _NEIGHBOURS:
        return 0.0
    return float((_NEIGHBOURS / (ascending[_NEIGHBOURS:] - ascending[:-_NEIGHBOURS])).sum() / 2)


def _is_account_like(ascending: Array, lengths: Array, first: bool) -> bool:
    """Recognise long, unround numbers of one length or evenly spread, which amounts are not."""
    if len(ascending) < 15 or ascending[0] < 0 or (ascending % 10 == 0).mean() > 0.5:
        return False
    even = np.linspace(ascending[0], ascending[-1], len(ascending))
    is_even = np.abs(ascending - even).max() < 1.7 / np.sqrt(len(ascending)) * np.ptp(ascending)
    if np.ptp(lengths) > 0:
        return bool(is_even and len(ascending) >= 100 and np.median(lengths) >= 8)
    # Amounts of one length start with a small digit, far more often than with a large one.
    fills_its_length = is_even and np.ptp(ascending) > 7.5 * 10 ** (lengths[0] - 1)
    if lengths[0] >= 8 or (lengths[0] == 7 and first):
        return True
    return bool(fills_its_length and lengths[0] >= 6 and len(ascending) >= 30)
