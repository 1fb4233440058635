"""The Plan: everything that the user has chosen, as one frozen value."""

from dataclasses import dataclass, replace
from typing import Literal

from engine.classifiers.catalogue import BASELINE, CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.common.wording import Wording
from engine.data.naming import wording_of
from engine.data.problem import Problem
from engine.data.selection import Selection
from engine.profiling.columns import column_title
from engine.stats.credit_scale import CreditScale
from engine.stats.thresholds import Threshold

# "auto" is only ever asked for: the checks settle it as one of the others.
# "all" tests every row once with no fitting: existing scores alone, or a saved model on new rows.
SchemeKey = Literal[
    "auto", "k-fold", "holdout", "subsampling", "leave-one-out", "grouped", "time-ordered", "all"
]
DEFAULT_CHOICES = tuple(Choice(key) for key, entry in CLASSIFIERS.items() if entry.ticked)


@dataclass(frozen=True)
class Scheme:
    key: SchemeKey = "k-fold"
    folds: int = 10
    repeats: int = 1
    test_share: float = 0.1
    by: str | None = None  # The column of groups or dates. Grouped by None: identical rows.


AUTOMATIC = Scheme("auto", folds=0, repeats=0)  # Its folds and repeats are chosen too while 0.


@dataclass(frozen=True)
class Plan:
    selection: Selection
    classifiers: tuple[Choice, ...] = DEFAULT_CHOICES
    scheme: Scheme = AUTOMATIC
    seed: int = 0
    tune: bool = False
    calibrate: bool = False
    # The rest only says how the results are read, so changing it needs no refit.
    positive: str | None = None
    ranking: str = "auc"
    thresholds: tuple[tuple[str, Threshold], ...] = ()
    prevalence: float | None = None
    use_labels: bool = False  # Charts and reports call a column by its variable label.
    primary: tuple[str, str] | None = None  # The keys of the one comparison that is not adjusted.
    bands: tuple[tuple[str, tuple[float, ...]], ...] = ()  # Where to cut a column into subgroups.
    references: tuple[tuple[str, str], ...] = ()  # Each column's level for odds ratios.
    units: tuple[tuple[str, float], ...] = ()  # Each number's step for them, as in “per 10”.
    p_values: bool = False  # Whether the summary table has them.
    credit_scale: CreditScale | None = None  # With one, the report has a credit scorecard.
    wording: Wording = Wording()  # noqa: RUF009  (it is frozen)
    answered: tuple[str, ...] = ()  # The keys of the checks' questions that were to be left be.

    @property
    def fitted_choices(self) -> tuple[Choice, ...]:
        """What is to be fitted: with column sets, each classifier on each."""
        choices = tuple(choice for choice in self.classifiers if choice.classifier != BASELINE)
        sets = self.selection.column_sets
        return tuple(replace(c, column_set=each.name) for c in choices for each in sets) or choices

    def wording_for(self, problem: Problem) -> Wording:
        """Return the user's words for the rows and classes, with the rest guessed."""
        title = column_title(problem.dataset, problem.selection.target, self.use_labels)
        return wording_of(problem, self.wording, title)

    def score_key(self, column: str) -> str:
        taken = {BASELINE, *(choice.key for choice in self.fitted_choices)}
        return f"{column} (column)" if column in taken else column

    @property
    def keys(self) -> tuple[str, ...]:
        """The keys of the results that it asks for, other than the baseline."""
        scores = (self.score_key(score.column) for score in self.selection.scores)
        return (*(choice.key for choice in self.fitted_choices), *scores)

    def read_as(self, other: "Plan") -> "Plan":
        """Return this plan's fitting, with the other's way of reading the results."""
        return replace(
            self,
            positive=other.positive,
            ranking=other.ranking,
            thresholds=other.thresholds,
            prevalence=other.prevalence,
            use_labels=other.use_labels,
            primary=other.primary,
            bands=other.bands,
            references=other.references,
            units=other.units,
            p_values=other.p_values,
            credit_scale=other.credit_scale,
            wording=other.wording,
            answered=other.answered,
        )

    def fits_like(self, other: "Plan") -> bool:
        return self.read_as(other) == other

    def shares_folds_with(self, other: "Plan") -> bool:
        """Whether a classifier with the same settings would give the same predictions in both."""
        return replace(self, classifiers=other.classifiers).fits_like(other)

    def with_threshold(self, key: str, threshold: Threshold | None) -> "Plan":
        kept = tuple(pair for pair in self.thresholds if pair[0] != key)
        return replace(self, thresholds=(*kept, (key, threshold)) if threshold else kept)

    def with_bands(self, column: str, edges: tuple[float, ...]) -> "Plan":
        kept = tuple(pair for pair in self.bands if pair[0] != column)
        return replace(self, bands=(*kept, (column, edges)) if edges else kept)

    def with_reference(self, column: str, level: str) -> "Plan":
        return replace(self, references=tuple((dict(self.references) | {column: level}).items()))

    def with_unit(self, column: str, unit: float) -> "Plan":
        return replace(self, units=tuple((dict(self.units) | {column: unit}).items()))

    def with_positive(self, positive: str | None) -> "Plan":
        """Change the positive class, dropping the thresholds and prevalence of the former one."""
        if positive == self.positive:
            return self
        return replace(self, positive=positive, thresholds=(), prevalence=None)

    def with_prevalence(self, prevalence: float | None) -> "Plan":
        """Change it, and drop the thresholds that were set by hand on the former chances."""
        if prevalence == self.prevalence:
            return self
        fitted = {choice.key for choice in self.fitted_choices}
        kept = (
            each for each in self.thresholds if each[0] not in fitted or each[1].rule != "fixed"
        )
        return replace(self, prevalence=prevalence, thresholds=tuple(kept))

    def with_setting(self, key: str, setting: str, value: bool | int | float | str) -> "Plan":
        def changed(choice: Choice) -> Choice:
            settings = dict(choice.settings) | {setting: value}
            return choice_of(choice.classifier, settings, choice.copy)

        key = key.partition("@")[0]  # Its settings are the same on every column set.
        return replace(
            self, classifiers=tuple(changed(c) if c.key == key else c for c in self.classifiers)
        )


def choice_of(
    classifier: str, settings: dict[str, bool | int | float | str], copy: int = 1
) -> Choice:
    """Return a Choice in its one canonical form, so that equal choices compare equal."""
    entry = CLASSIFIERS[classifier]
    changed = sorted(pair for pair in settings.items() if pair[1] != entry.setting(pair[0]).default)
    return Choice(classifier, tuple(changed), copy)
