"""Findings that only results can show: those of a run, and of a model on new rows."""

from dataclasses import dataclass
from typing import Literal

from engine.common import words
from engine.data.checks.finding import Finding
from engine.stats.metrics import METRICS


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


@dataclass(frozen=True)
class Drift(Finding, code="drift"):
    # Where the predicted chances moved: the class, and its mean chance before and now.
    chances: tuple[str, float, float] | None

    @property
    def seen(self) -> str:
        sentences = []
        if self.columns:
            has = "has" if len(self.columns) == 1 else "have"
            sentences.append(f"{words.named(self.columns, 4)} {has} shifted since training.")
        if self.chances:
            name, before, now = self.chances
            sentences.append(
                f"The mean chance of {words.quoted(name)} is {words.share(now)}, against "
                f"{words.share(before)} in validation."
            )
        return " ".join(sentences)

    @property
    def why(self) -> str:
        return (
            "The validated scores may not hold for such rows. Check that the columns still mean "
            "the same, and test the model once the outcomes are known."
        )


@dataclass(frozen=True)
class WorseThanValidated(Finding, code="worse-than-validated"):
    key: str
    name: str
    metric: Literal["auc", "accuracy"]
    validated: float
    tested: float

    @property
    def headline(self) -> str:
        return f"{self.name} does worse here than when it was validated"

    @property
    def fall(self) -> str:
        metric = METRICS[self.metric]
        return (
            f": {words.mid_sentence(metric.name)} {metric.show(self.tested)}, down from "
            f"{metric.show(self.validated)}, which is more than chance explains."
        )

    @property
    def seen(self) -> str:
        return self.headline + self.fall

    @property
    def why(self) -> str:
        return "If new cases will be like these, add these rows to the data and run again."


@dataclass(frozen=True)
class SomeTrainingRows(Finding, code="training-rows", variant="some"):
    learned: int
    rows: int

    @property
    def seen(self) -> str:
        which = "All" if self.learned == self.rows else f"About {self.learned:,}"
        return (
            f"{which} of these {self.rows:,} rows were among those that the model learned from, "
            "so its scores here are too good."
        )

    @property
    def why(self) -> str:
        return "Test it on rows that it has not seen."


@dataclass(frozen=True)
class UncountedGroups(Finding, code="uncounted-groups"):
    @property
    def seen(self) -> str:
        return (
            f"The model was validated in groups by {words.named(self.columns)}, which these rows "
            "lack, so each counts as independent."
        )

    @property
    def why(self) -> str:
        return "If they do come in groups, the intervals are too narrow: add that column."
