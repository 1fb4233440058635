"""Which way a column of text went: its words are learned from, or it is left out."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.common import words
from engine.data.checks.finding import CheckContext, Finding, Remedy, Severity, leave_out
from engine.data.prose import has_several_words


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


def free_text(scene: CheckContext) -> Iterator[Finding]:
    problem = scene.problem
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
