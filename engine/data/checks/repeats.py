"""What is said of rows that repeat a subject or each other, are blends, or drift through time.

Each matter has two findings: a doubt, where the folds ignore it, and what Automatic did about it.
"""

from dataclasses import dataclass

from engine.common import words
from engine.data.checks.finding import Finding

_RECOGNISED = "One seen in training is easy to recognise in testing"


@dataclass(frozen=True)
class Heeded(Finding):
    """A reason for the scheme that Automatic chose."""

    @property
    def reason(self) -> str:
        """A clause that can follow “since”."""
        raise NotImplementedError


@dataclass(frozen=True)
class RepeatedSubjects(Finding, code="repeated-subjects"):
    rows: int
    subjects: int
    by_prefix: bool
    is_named_as_id: bool

    @property
    def seen(self) -> str:
        where = words.named(self.columns)
        if self.by_prefix:
            where = f"The start of {where}"
        what = "subjects" if self.is_named_as_id else "subjects or groups"
        return f"{where} repeats: {self.rows:,} rows come from {self.subjects:,} {what}."

    @property
    def why(self) -> str:
        return f"{_RECOGNISED}, which flatters the scores."


@dataclass(frozen=True)
class GroupedSubjects(RepeatedSubjects, Heeded, code="repeated-subjects", variant="heeded"):
    @property
    def why(self) -> str:
        return f"{_RECOGNISED}, so the rows of each are kept in one fold."

    @property
    def reason(self) -> str:
        what = "subjects" if self.is_named_as_id else "groups"
        return f"{self.rows:,} rows come from {self.subjects:,} {what}"


@dataclass(frozen=True)
class GroupColumn(Finding, code="group-column"):
    @property
    def seen(self) -> str:
        return f"{words.named(self.columns)} names the groups, so it is left out."

    @property
    def why(self) -> str:
        return "Each group is tested by a model that never saw it, and so cannot know its name."


@dataclass(frozen=True)
class Duplicates(Finding, code="duplicates"):
    copies: int
    share: float
    dates_aside: bool
    across_groups: bool

    @property
    def _what(self) -> str:
        return "copies"

    @property
    def seen(self) -> str:
        where = "the columns used, dates aside" if self.dates_aside else "the columns used"
        share = words.percent(self.share, 0) if self.share >= 0.01 else "under 1%"
        return f"{self.copies:,} rows ({share}) are {self._what} of another row in {where}."

    @property
    def why(self) -> str:
        if self.across_groups:
            return "Those in different groups are taken as separate cases that happen to agree."
        return (
            "Unless they are separate cases that happen to agree, testing on a copy of a training "
            "row flatters the scores."
        )


@dataclass(frozen=True)
class NearDuplicates(Duplicates, code="duplicates", variant="near"):
    @property
    def _what(self) -> str:
        return "copies or near-copies"


@dataclass(frozen=True)
class GroupedCopies(Heeded, code="duplicates", variant="heeded"):
    copies: int
    are_exact: bool

    @property
    def reason(self) -> str:
        what = "copies" if self.are_exact else "copies or near-copies"
        return f"{self.copies:,} rows are {what} of others"

    @property
    def seen(self) -> str:
        return f"{self.reason}, and are kept in one fold with them."

    @property
    def why(self) -> str:
        return "Testing on a copy of a training row would flatter the scores."


@dataclass(frozen=True)
class SyntheticRows(Finding, code="synthetic-rows"):
    rows: int
    classes: tuple[str, ...]

    @property
    def seen(self) -> str:
        return (
            f"{self.rows:,} rows of {words.named(self.classes)} look synthetic: each lies between "
            "two others, as oversampling (SMOTE) makes them."
        )

    @property
    def why(self) -> str:
        return "They give away the rows that they were made from, which flatters the scores."


@dataclass(frozen=True)
class SyntheticRowsSetAside(SyntheticRows, Heeded, code="synthetic-rows", variant="heeded"):
    @property
    def why(self) -> str:
        return (
            "They are no real cases, and give away the rows that they were made from, so they are "
            "neither tested nor learned from."
        )


@dataclass(frozen=True)
class Drifting(Finding, code="date", variant="drift"):
    shuffled_auc: float
    ordered_auc: float

    @property
    def seen(self) -> str:
        return f"The classes change over time, by {words.named(self.columns)}."

    @property
    def _trial(self) -> str:
        return (
            f"In a quick trial, shuffled folds gave an AUC of {self.shuffled_auc:.2f}, and later "
            f"rows {self.ordered_auc:.2f}."
        )

    @property
    def why(self) -> str:
        return f"{self._trial} Shuffled folds learn from the future, which flatters the scores."


@dataclass(frozen=True)
class OrderedInTime(Drifting, Heeded, code="date", variant="heeded"):
    @property
    def why(self) -> str:
        return f"{self._trial} So each model is tested on later rows than it learned from."

    @property
    def reason(self) -> str:
        return "the classes change over time, which shuffled folds would hide"


@dataclass(frozen=True)
class ClockColumn(Finding, code="date", variant="left-out"):
    @property
    def seen(self) -> str:
        return f"{words.named(self.columns)} says when each case arose, so it is left out."

    @property
    def why(self) -> str:
        return "A model would learn which periods had which class, and those do not come again."
