"""A table that lies on its side, with a column for each case, as laboratories often keep them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.data.checks.context import CheckContext
from engine.data.checks.finding import Finding, Severity, add_steps
from engine.data.dataset import Column, Dataset
from engine.data.names import BLANK_WORDS, name_words
from engine.data.steps.base import RowEffect
from engine.data.steps.transpose import Transpose

_ENDS = 6  # The rows of classes are among the first or last few.
_MOST_LOOKED_AT = 60
_CLASS_WORDS = frozenset(
    {"class", "label", "target", "outcome", "group", "status", "diagnosis", "condition", "y"}
)


@dataclass(frozen=True)
class Transposed(Finding, code="transposed"):
    row: int
    name: str
    classes: tuple[str, ...]

    @property
    def seen(self) -> str:
        return (
            f"The cases seem to be in columns: row {self.row}, {words.quoted(self.name)}, holds "
            f"classes such as {words.named(self.classes)}."
        )

    @property
    def why(self) -> str:
        return "Foldwise needs a row for each case."


def find_transposed_table(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    if not any(step.row_effect is RowEffect.REPLACES for step in problem.selection.steps):
        yield from filter(None, [cases_in_columns(problem.source)])


def cases_in_columns(dataset: Dataset) -> Finding | None:
    """Look for rows that each have a name, of which one holds classes and others measures."""
    first, *cases = dataset.columns
    if len(cases) < 4 or len(dataset) < 3 or not first.is_coded:
        return None
    cases = cases[:: 1 + len(cases) // _MOST_LOOKED_AT]
    rows = np.unique(np.r_[:_ENDS, -_ENDS:0] % len(dataset)).tolist()
    if len({first.text(row) for row in rows}) < len(rows):
        return None
    cells = {row: _cells(cases, row) for row in rows}
    measures = [texts for texts in cells.values() if _share_of_numbers(texts) > 0.9]
    if 2 * len(measures) < len(rows):
        return None
    for row, texts in cells.items():
        is_named = not _CLASS_WORDS.isdisjoint(name_words(first.text(row))[-1:])
        few = 2 <= len(texts) <= texts.total() / 2 and texts.total() > 0.7 * len(cases)
        if few and (_share_of_numbers(texts) == 0 or (is_named and not _has_classes(cases))):
            return Transposed(
                int(dataset.row_numbers[row]),
                first.text(row),
                tuple(text for text, _ in texts.most_common(2)),
                remedies=(add_steps("Turn the table", Transpose()),),
                severity=Severity.WARNING,
            )
    return None


def _cells(columns: list[Column], row: int) -> Counter[str]:
    texts = (column.text(row) for column in columns)
    return Counter(text for text in texts if text.casefold() not in BLANK_WORDS)


def _share_of_numbers(texts: Counter[str]) -> float:
    numbers = sum(count for text, count in texts.items() if text.lstrip("+-<.,$€£")[:1].isdigit())
    return numbers / max(texts.total(), 1)


def _has_classes(columns: list[Column]) -> bool:
    return not _CLASS_WORDS.isdisjoint(name_words(columns[-1].name)) or columns[-1].is_coded
