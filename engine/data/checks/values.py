"""Numbers that may not be real: 999 among ages, a blood pressure of 0, or a vast outlier."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.data.checks.context import CheckContext
from engine.data.checks.finding import Finding, Remedy, add_steps, leave_out
from engine.data.dataset import Column
from engine.data.extremes import ordinary_bounds
from engine.data.names import name_words
from engine.data.problem import Problem
from engine.data.steps.blank import Blank

_MOST_NAMED = 12
_CODE = re.compile(r"-?(9{1,6}[6-9]|8{2,7}|7{2,7}|6{3,7}|9{2,6}\.9+)|-[1-9]")
_SCALE_CODES = (7, 8, 9)
_NO_ANSWER = re.compile(
    r"(?i)refus|n.?t (know|sure|appl|avail|ask|answer|stat|rec|det|asc)|unknown|missing|declin"
    r"|no (answer|response|data)|inapplicable|prefer not|^(dk|na|n/a|iap)$|keine angabe"
)
_NEVER_ZERO = frozenset(
    {"bmi", "glucose", "pressure", "bp", "sbp", "dbp", "systolic", "diastolic", "cholesterol"}
    | {"chol", "height", "weight", "insulin", "thickness", "pulse", "creatinine", "hemoglobin"}
)
_OFTEN_ZERO = frozenset(
    {"number", "count", "num", "amount", "balance", "income", "pay", "spend", "fee", "charge"}
    | {"charges", "gain", "loss", "hours", "minutes", "mins", "calls", "dose", "discount", "debt"}
    | {"salary", "wage", "cost", "sales", "bonus", "assets", "mortgage", "loan", "change", "years"}
)
_MOST_EXTREMES = 8
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class MissingCode(Finding, code="missing-code"):
    codes: tuple[float, ...]
    labels: tuple[str, ...]  # The file's own for each, or "".
    rows: int
    least: float  # Of the other values.
    most: float

    @property
    def seen(self) -> str:
        least, most = words.brief(self.least), words.brief(self.most)
        return f"{self.seen_without_cells} The other values run from {least} to {most}."

    @property
    def seen_without_cells(self) -> str:
        codes = words.listed(
            _code_text(code, label) for code, label in zip(self.codes, self.labels, strict=True)
        )
        rows = words.counted(self.rows, "row")
        return f"In {words.named(self.columns)}, {codes} may mean “not known” ({rows})."

    @property
    def why(self) -> str:
        return "Until it is marked as blank, such a code counts as a real value."


@dataclass(frozen=True)
class ImpossibleZeros(Finding, code="missing-code", variant="zeros"):
    rows: tuple[int, ...]  # For each column.

    @property
    def seen(self) -> str:
        columns = (
            f"{words.quoted(name)} ({words.counted(rows, 'row')})"
            for name, rows in zip(self.columns, self.rows, strict=True)
        )
        return f"0 may mean “not measured” in {words.listed(columns)}."

    @property
    def why(self) -> str:
        return "No other value is near it. Until it is marked as blank, it counts as a real value."


def find_missing_codes(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    used = {*(each.name for each in problem.inputs), *(s.column for s in problem.selection.scores)}
    columns = [each for each in problem.columns if each.kind == "number" and each.name in used]
    outlines = context.outlines
    suspects = (c for c in columns if _may_have_codes(c, outlines[c].least, outlines[c].most))
    yield from islice(
        filter(None, (_missing_code(column, problem) for column in suspects)), _MOST_NAMED
    )
    zeros = _impossible_zeros([each for each in columns if outlines[each].least == 0], problem)
    # In a table of thousands of measures, zeros are what the instrument gives for too little.
    if 0 < len(zeros) <= _MOST_NAMED:
        steps = (Blank(name, ("0",)) for name in zeros)
        remedy = add_steps("Mark as blank", *steps)
        yield ImpossibleZeros(tuple(zeros.values()), columns=tuple(zeros), remedies=(remedy,))


def _code_text(code: float, label: str) -> str:
    return f"{words.number(code)} ({words.quoted(label)})" if label else words.number(code)


def _filled_values(column: Column, problem: Problem) -> Array:
    values = column.values[problem.rows]
    return values[~np.isnan(values)]


def _missing_code(column: Column, problem: Problem) -> Finding | None:
    values = _filled_values(column, problem)
    codes = codes_in(column, values)
    if not codes:
        return None
    rest = values[~np.isin(values, codes)]
    labels = dict(column.notation.labels)
    return MissingCode(
        codes,
        tuple(labels.get(code, "") for code in codes),
        len(values) - len(rest),
        float(rest.min()),
        float(rest.max()),
        columns=(column.name,),
        remedies=(add_steps("Mark as blank", Blank(column.name, tuple(map(words.number, codes)))),),
    )


def codes_in(column: Column, values: Array) -> tuple[float, ...]:
    """Return those of these values that seem to mean a blank. None of them may be NaN."""
    labelled = [code for code, label in column.notation.labels if _NO_ANSWER.search(label)]
    if len(values) < 8 or not _may_have_codes(column, values.min(), values.max()):
        return ()
    distinct, counts = np.unique(values, return_counts=True)
    is_code = np.isin(distinct, labelled)
    for side in (1, -1):
        places = np.flatnonzero(~is_code)[::side]
        size = _codes_at_end(side * distinct[places], counts[places], side)
        is_code[places[len(places) - size :]] = True
    return () if is_code.all() else tuple(distinct[is_code].tolist())


def _may_have_codes(column: Column, least: float, most: float) -> bool:
    return bool(column.notation.labels) or _is_code(least) or _is_code(most)


def _is_code(value: float) -> bool:
    return value in _SCALE_CODES or bool(_CODE.fullmatch(words.number(value)))


def _codes_at_end(ascending: Array, counts: Array, side: int) -> int:
    """Count the codes among the last values. For the low end, `side` is -1 and they are negated."""
    run = 0
    while run < min(6, len(ascending) - 2) and _is_code(side * ascending[-1 - run]):
        run += 1
    for size in range(run, 0, -1):
        if side * ascending[-1] in _SCALE_CODES[:-1]:
            break  # Those are codes only beside a 9.
        if _stands_apart(side * ascending[-size], side * ascending[:-size], counts[-size:].sum()):
            return size
    return 0


def _stands_apart(code: float, rest: Array, rows: int) -> bool:
    """Compare a code with `rest`, the other distinct values, which end with the nearest to it."""
    gap = abs(code - rest[-1])
    spread = np.ptp(rest)
    if code in _SCALE_CODES:  # 9 after a scale of 1 to 5, with no step of it left out.
        is_scale = (np.diff(rest) == 1).all() and rest[0] in (0, 1)
        return bool(is_scale and gap >= 3 and rows >= 3)
    if code < 0 <= rest[-1]:  # A count or a measure that is otherwise never negative.
        return bool(gap > 2 or (rows > 1 and (rest[-1] > 0 or spread >= 10) and len(rest) > 2))
    if -10 < code < 0:
        return False
    if abs(code) < 100:  # Common enough as a real value.
        return bool(gap > spread or (rows > 2 and gap > 0.4 * spread))
    # At the end of a long tail, 99999 is the largest amount that the file could hold.
    has_tail = abs(rest[-1] - np.median(rest)) > 0.75 * spread
    return bool(gap > 2 * spread or (rows > 1 and gap > 0.2 * spread and not has_tail))


def _impossible_zeros(columns: list[Column], problem: Problem) -> dict[str, int]:
    """Count the zeros in each column whose other values keep well away from zero."""
    sure = []
    likely = {}
    for column in columns:
        values = _filled_values(column, problem)
        name = set(name_words(column.name))
        if len(values) < 20 or name & _OFTEN_ZERO:
            continue
        rest = values[values > 0]
        if len(rest) < len(values) / 2 or len(np.unique(rest[:5000])) < 12:
            continue
        if rest.min() <= 2 and not (rest % 1).any():
            continue  # A count.
        nearest = rest.min() / np.median(rest)
        is_bell = nearest >= 0.2 and rest.mean() > 2.5 * rest.std()
        # One low value among many is only the end of a tail.
        apart = rest.min() > 1.5 * (np.quantile(rest, 0.02) - rest.min())
        by_shape = is_bell and apart and rest.min() > 2 and len(rest) > 0.65 * len(values)
        if by_shape or (nearest >= 0.1 and name & _NEVER_ZERO):
            sure.append(column.name)
        if nearest >= 0.1:
            likely[column.name] = len(values) - len(rest)
    # Where zero stands for a blank in some columns, it is likely to in the others.
    return likely if len(sure) > 1 else {name: likely[name] for name in sure}


@dataclass(frozen=True)
class ExtremeValues(Finding, code="extreme-values"):
    cells: int
    rows: tuple[int, ...]  # The first few, as the spreadsheet counts.
    example: float
    least: float  # Of the other cells.
    most: float

    @property
    def seen(self) -> str:
        return self._sentence(
            f", such as {words.number(self.example)} among values from "
            f"{words.brief(self.least)} to {words.brief(self.most)}"
        )

    @property
    def seen_without_cells(self) -> str:
        return self._sentence("")

    def _sentence(self, example: str) -> str:
        cells = words.counted(self.cells, "cell lies", "cells lie")
        noun = "row" if self.cells == 1 else "rows"
        rows = words.listed(self.rows, len(self.rows), self.cells)
        column = words.named(self.columns)
        return f"In {column}, {cells} far beyond the rest{example} ({noun} {rows})."

    @property
    def why(self) -> str:
        return (
            "Classifiers take such a cell as lying just past the others. If it is a slip, or a "
            "code for “not known”, mark it as blank."
        )


def _blank_remedies(column: str, far: Array) -> Iterator[Remedy]:
    values = np.unique(far).tolist()
    if len(values) <= _MOST_EXTREMES:
        yield add_steps("Mark as blank", Blank(column, tuple(map(words.number, values))))


def find_extreme_values(context: CheckContext) -> Iterator[Finding]:
    yield from islice(_extreme_columns(context), _MOST_EXTREMES)


def _extreme_columns(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    numbers = [column for column in problem.inputs if column.kind == "number"]
    step = max(1, _CELLS_AT_ONCE // len(problem))
    for start in range(0, len(numbers), step):
        columns = numbers[start : start + step]
        values = np.array([column.values[problem.rows] for column in columns]).T
        low, high = ordinary_bounds(values)
        for index in np.flatnonzero(np.isfinite(low) | np.isfinite(high)):
            own = values[:, index]
            is_far = (own < low[index]) | (own > high[index])
            far, rest = own[is_far], own[~is_far]
            if np.isin(far, codes_in(columns[index], own[~np.isnan(own)])).all():
                continue  # Those have a finding of their own.
            yield ExtremeValues(
                len(far),
                tuple(problem.dataset.row_numbers[problem.rows[is_far]][:5].tolist()),
                float(far[np.abs(far).argmax()]),
                float(np.nanmin(rest)),
                float(np.nanmax(rest)),
                columns=(columns[index].name,),
                remedies=(
                    *_blank_remedies(columns[index].name, far),
                    leave_out(columns[index].name),
                ),
            )
