"""Findings that only results can show: those of a run, and of a model on new rows."""

from dataclasses import dataclass

from engine.common import words
from engine.data.checks.finding import Finding


@dataclass(frozen=True)
class TooGood(Finding, code="too-good"):
    auc: float
    are_enough: bool  # Whether its columns alone do as well, or merely count most.

    @property
    def seen(self) -> str:
        result = f"The result is nearly perfect (AUC {words.decimal(self.auc)})"
        if not self.are_enough:
            return f"{result}. It draws on many columns, most of all {words.named(self.columns)}."
        verb = "alone gives" if len(self.columns) == 1 else "together give"
        return f"{result}, and {words.named(self.columns)} {verb} the class away."

    @property
    def why(self) -> str:
        return (
            "Some tasks are this easy. But if the class was worked out from the columns, or they "
            "are only known afterwards, new cases will do far worse."
        )


@dataclass(frozen=True)
class ReversedScore(Finding, code="reversed-score"):
    auc: float
    lower_is_positive: bool  # As it was set.

    @property
    def seen(self) -> str:
        other = "higher" if self.lower_is_positive else "lower"
        return (
            f"{words.named(self.columns)} is probably reversed (AUC {words.decimal(self.auc)}): "
            f"{other} values go with the class to detect."
        )

    @property
    def why(self) -> str:
        change = "Untick" if self.lower_is_positive else "Tick"
        flag = "--scores" if self.lower_is_positive else "--lower-scores"
        return (
            f"{change} “Lower means positive” for it (on the command line, {flag}), and its AUC "
            f"is {words.decimal(1 - self.auc)}."
        )
