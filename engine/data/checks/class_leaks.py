"""Columns that give away some of the classes, as “advanced” does “stage 4”."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.common import words
from engine.common.arrays import Array, draw_rows
from engine.data.checks.context import CheckContext, blocks
from engine.data.checks.finding import Finding, Severity, leave_out, use_anyway
from engine.data.checks.leaks import LEFT_OUT_FROM, NAMED_FROM
from engine.data.dataset import Column
from engine.stats.sample import Sample

_MOST_ROWS, _MOST_VALUES, _MOST_NAMED = 20_000, 12, 8
_FEWEST_ROWS = 10  # On each side.


@dataclass(frozen=True)
class ClassLeak(Finding, code="leak", variant="some-classes"):
    classes: tuple[str, ...]
    agreement: float

    @property
    def seen(self) -> str:
        outcome = ", so it is left out" if self.leaves_out else ""
        return (
            f"{words.named(self.columns)} gives away which rows are "
            f"{words.named(self.classes)}: a possible leak{outcome}."
        )

    @property
    def why(self) -> str:
        return (
            f"Its values mark those rows with {words.percent(self.agreement)} agreement. If it is "
            "worked out from the class, or known only after it, new cases will not have it."
        )


def find_class_leaks(context: CheckContext) -> Iterator[Finding]:
    """With two classes, to give one away is to give both, which `find_leaks` sees."""
    problem = context.problem
    if len(problem.classes) < 3:
        return
    some = draw_rows(len(problem), _MOST_ROWS)
    sample = problem.sample.take(some)
    scores = {score.column for score in problem.selection.scores}
    columns = [
        column
        for column in problem.inputs
        if column.kind in ("number", "category") and column.name not in {*scores, *context.named}
    ]
    suspects = []
    for block, table in blocks(columns, problem.rows[some]):
        for column, values in zip(block, table, strict=True):
            codes = _few_values(column, values)
            if codes is not None and (marked := _marked_classes(codes, sample)):
                suspects.append((column.name, *marked))
    suspects.sort(key=lambda each: -each[2])
    certain = [name for name, _, agreement in suspects if agreement >= LEFT_OUT_FROM]
    # Where many columns mark a class, as milk does mammals, that is what the classes are.
    may_leave_out = len(certain) <= min(2, len(problem.inputs) / 2)
    for name, marked_codes, agreement in islice(suspects, _MOST_NAMED):
        leaves_out = name in certain and may_leave_out and not context.insisted(name)
        yield ClassLeak(
            tuple(problem.classes[code] for code in marked_codes),
            agreement,
            columns=(name,),
            remedies=(use_anyway(name) if leaves_out else leave_out(name),),
            severity=Severity.ADVICE if leaves_out else Severity.WARNING,
            leaves_out=leaves_out,
        )


def _few_values(column: Column, values: Array) -> Array | None:
    """Number a column's values if they are few, and else tell its zeros from the rest.

    A measure in which one class stands apart, as an iris does by its petals, is no leak.
    """
    values = np.nan_to_num(values, nan=np.inf, posinf=np.inf)
    most = len(values) // 5 if column.is_coded else _MOST_VALUES
    if column.is_coded or len(np.unique(values[:100])) <= most:
        distinct, codes = np.unique(values, return_inverse=True)
        if len(distinct) <= most:
            return codes
    is_zero = values == 0
    return is_zero.astype(int) if not column.is_coded and is_zero.any() else None


def _marked_classes(codes: Array, sample: Sample) -> tuple[list[int], float] | None:
    """Return the classes that have some values to themselves, and how nearly so.

    The agreement is the lesser of the share of their rows with those values, and the share of
    rows with those values that are theirs.
    """
    counts = sample.counts_by(codes, codes.max() + 1)
    sizes = sample.class_counts
    owners, usual = counts.argmax(axis=1), counts.argmax(axis=0)
    # Each class with the values that it leads, and each value with the classes that it is usual in.
    pairs = [(owners == code, np.arange(len(sizes)) == code) for code in np.unique(owners)]
    pairs += [(np.arange(len(counts)) == value, usual == value) for value in np.unique(usual)]
    found = []
    for has_value, is_marked in pairs:
        both, inside = counts[has_value][:, is_marked].sum(), sizes[is_marked].sum()
        # A value that is seen once goes with its class for nothing.
        both -= np.count_nonzero(counts[has_value].sum(axis=1) == 1)
        stray = counts[has_value].sum() - both
        rest = len(sample) - inside
        if min(inside, rest) >= _FEWEST_ROWS:
            errors = max(stray, inside - both)
            agreement = min(both / inside, both / (both + stray), 1 - errors / rest)
            side = is_marked if inside <= rest else ~is_marked & (sizes > 0)
            found.append((np.flatnonzero(side).tolist(), float(agreement)))
    best = max(found, key=lambda each: each[1], default=None)
    return best if best and best[1] >= NAMED_FROM else None
