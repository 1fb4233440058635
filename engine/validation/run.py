"""A Run: the held-out predictions. Every table, chart and sentence follows from it."""

from colorsys import hls_to_rgb, rgb_to_hls
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import median_low
from typing import Literal, NamedTuple

import numpy as np

from engine.classifiers.catalogue import BASELINE, CLASSIFIERS
from engine.classifiers.entry import Choice, Classifier, SettingValue
from engine.common import words
from engine.common.arrays import Array, ratio
from engine.common.class_words import labels
from engine.common.wording import Wording
from engine.data.checks.finding import Finding
from engine.data.problem import Problem
from engine.data.selection import ScoreColumn
from engine.profiling.columns import column_title
from engine.validation.folds import Folds, TestDesign
from engine.validation.plan import Plan, Scheme

# "score" is an existing score's column, and "model" a saved model on a separate test.
Source = Literal["baseline", "fitted", "score", "model"]
_SPARE_COLOURS = ("#332288", "#aa4499", "#999933", "#cc6677", "#3d3d3d", "#6699cc", "#661100")
_SET_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#8c6d31", "#7b61c9")
_DARKEST, _LIGHTEST = 0.2, 0.64


@dataclass(frozen=True)
class FoldFacts:
    """What is kept of one fold's model."""

    seconds: float
    train_accuracy: float | None
    train_auc: float | None
    tuned: tuple[tuple[str, SettingValue], ...] = ()
    chosen: tuple[str, ...] | None = None  # The columns that it used, if it chose its own.
    weights: tuple[float, ...] = ()  # Of a blend's members, if it learned them.


@dataclass(frozen=True, eq=False)
class Result:
    """One classifier's, or one existing score's, predictions in the order of the Run's folds."""

    key: str
    source: Source
    choice: Choice | None = None
    score: ScoreColumn | None = None
    predictions: Array | None = None  # A probability per class; for a score, its one value.
    facts: tuple[FoldFacts, ...] = ()
    settings: tuple[tuple[str, SettingValue], ...] = ()  # With the automatic ones worked out.
    error: str | None = None
    calibration: tuple[float, ...] = ()  # What its chances were mended by, if they were far off.
    is_miscalibrated: bool = False  # Its chances are far off all the same.
    starting_thresholds: tuple[float, ...] = ()  # By positive class. With none, it is one half.

    @property
    def is_recalibrated(self) -> bool:
        return bool(self.calibration)

    @property
    def member_weights(self) -> list[float]:
        """A blend's mean weights over the folds."""
        each = [fold.weights for fold in self.facts if fold.weights]
        return np.mean(each, axis=0).tolist() if each else []

    @property
    def chosen_columns(self) -> list[tuple[str, ...]]:
        """Each fold's columns, where the classifier chooses its own."""
        return [fold.chosen for fold in self.facts if fold.chosen is not None]

    @property
    def usual_column_count(self) -> int | None:
        """How many columns the median fold chose."""
        return median_low(map(len, self.chosen_columns)) if self.chosen_columns else None

    @property
    def classifier(self) -> Classifier | None:
        return CLASSIFIERS[self.choice.classifier] if self.choice else None

    @property
    def seconds(self) -> float:
        return sum(fold.seconds for fold in self.facts) if self.facts else np.nan

    @property
    def train_accuracy(self) -> float:
        return _mean([fold.train_accuracy for fold in self.facts])

    @property
    def train_auc(self) -> float:
        return _mean([fold.train_auc for fold in self.facts])


def _mean(values: list[float | None]) -> float:
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else np.nan


@dataclass(frozen=True, eq=False)
class Run:
    plan: Plan
    problem: Problem
    scheme: Scheme  # As used, which for existing scores alone is not the plan's.
    folds: Folds
    findings: tuple[Finding, ...]
    results: tuple[Result, ...] = ()
    versions: dict[str, str] = field(default_factory=dict)
    label: str = ""  # The user's name for it.
    number: int = 1  # Among the project's runs.
    tries: int = 1  # How many set-ups have now been tried on its dataset.
    is_primary_late: bool = False  # The plan's comparison was named after its results were seen.
    is_outdated: bool = False  # An earlier release made it, and a step may now give other values.

    def has_data_of(self, other: "Run") -> bool:
        """Whether the same steps would give both the same table."""
        is_sound = not (self.is_outdated or other.is_outdated)
        return is_sound and self.problem.source is other.problem.source

    @property
    def primary(self) -> tuple[str, str] | None:
        """The comparison that is spared adjustment, which it is only if it was named beforehand."""
        return None if self.is_primary_late else self.plan.primary

    @property
    def settled_plan(self) -> Plan:
        """The plan, with the scheme that was used in the place of an automatic one."""
        return replace(self.plan, scheme=self.scheme)

    @cached_property
    def wording(self) -> Wording:
        """A separate test speaks in its models' words, and guesses nothing from its own file."""
        if any(result.source == "model" for result in self.results):
            settled = self.plan.wording
            return replace(settled, target=settled.target or self.problem.selection.target)
        return self.plan.wording_for(self.problem)

    @cached_property
    def class_labels(self) -> tuple[str, ...]:
        return labels(self.wording, self.problem.classes)

    def title(self, column: str) -> str:
        """Return what results call a column."""
        return column_title(self.problem.dataset, column, self.plan.use_labels)

    @cached_property
    def y_true(self) -> Array:
        """The class of each held-out prediction."""
        return self.problem.y_true[self.folds.rows]

    @cached_property
    def test_design(self) -> TestDesign:
        return TestDesign.of(self.folds, self.problem.sample)

    @property
    def commonest_class(self) -> str:
        """The class that the baseline answers."""
        shares = self.results[0].predictions
        assert shares is not None
        factors = 1 if self.class_factors is None else self.class_factors
        return self.problem.classes[(shares[0] * factors).argmax()]

    @cached_property
    def real_shares(self) -> Array | None:
        """The two classes' shares in real use, if the user has given the prevalence."""
        prevalence, classes = self.plan.prevalence, self.problem.classes
        if prevalence is None or self.plan.positive not in classes:
            return None
        return np.where(
            [name == self.plan.positive for name in classes], prevalence, 1 - prevalence
        )

    @cached_property
    def class_factors(self) -> Array | None:
        """How many times as common each class is in real use as among the rows."""
        if self.real_shares is None:
            return None
        return np.nan_to_num(ratio(self.real_shares, self.problem.sample.class_shares), nan=1)

    @property
    def unfinished(self) -> tuple[Choice, ...]:
        done = {result.choice for result in self.results}
        return tuple(choice for choice in self.plan.fitted_choices if choice not in done)

    def is_about(self, plan: Plan) -> bool:
        """Whether that plan's positive class and thresholds speak of this run's classes."""
        if plan.selection.target != self.plan.selection.target:
            return False
        return plan.positive in self.problem.classes if self.plan.positive else not plan.positive

    def read_as(self, plan: Plan) -> "Run":
        if not self.is_about(plan):
            return self
        is_late = set(plan.primary or ()) != set(self.primary or ())
        return replace(self, plan=self.plan.read_as(plan), is_primary_late=is_late)

    def problem_of(self, choice: Choice | None) -> Problem:
        """Return the problem with just the columns that this classifier learned from."""
        return self.problem.within(choice.column_set) if choice else self.problem

    def adding(self, result: Result) -> "Run":
        return replace(self, results=(*self.results, result))

    def name(self, result: Result) -> str:
        if result.key == BASELINE and result.source == "baseline":
            return f"Baseline: always {words.quoted(self.wording.label(self.commonest_class))}"
        if result.choice is None:
            return result.score.column if result.score else result.key
        return choice_name(result.choice, self.plan.classifiers)

    def colour(self, result: Result) -> str:
        if result.choice and result.choice.column_set:
            return self._colour_on_set(result.choice)
        if result.choice and result.choice.copy == 1:
            return CLASSIFIERS[result.choice.classifier].colour
        spare = [*self.plan.selection.scores, *(c for c in self.plan.classifiers if c.copy > 1)]
        own = result.choice or result.score
        return _SPARE_COLOURS[spare.index(own) % len(_SPARE_COLOURS) if own in spare else 0]

    def _colour_on_set(self, choice: Choice) -> str:
        """Give each set a hue, and each classifier a shade of it, so that the sets stand apart."""
        sets = [each.name for each in self.plan.selection.column_sets]
        place = sets.index(choice.column_set) if choice.column_set in sets else 0
        colour = _SET_COLOURS[place % len(_SET_COLOURS)]
        on_same_set = [c for c in self.plan.fitted_choices if c.column_set == choice.column_set]
        if choice not in on_same_set[1:]:
            return colour
        hue, own, saturation = rgb_to_hls(*(each / 255 for each in bytes.fromhex(colour[1:])))
        place = on_same_set.index(choice)
        end = _LIGHTEST if place % 2 else _DARKEST  # By turns, ever further from the set's own.
        lightness = own + (end - own) * ((place + 1) // 2) / (len(on_same_set) // 2)
        shade = hls_to_rgb(hue, lightness, saturation)
        return "#" + bytes(round(255 * each) for each in shade).hex()


def choice_name(choice: Choice, among: tuple[Choice, ...]) -> str:
    """Return the classifier's name, with the settings that tell it from its twins."""
    if choice.column_set:
        plain = tuple(dict.fromkeys(replace(each, column_set="") for each in among))
        name = choice_name(replace(choice, column_set=""), plain)
        return f"{name} on {words.quoted(choice.column_set)}"
    entry = CLASSIFIERS[choice.classifier]
    twins = [entry.values(dict(each.settings)) for each in among if each.classifier == entry.key]
    if len(twins) < 2:
        return entry.name
    own = entry.values(dict(choice.settings))
    differing = {key: value for key, value in own.items() if any(t[key] != value for t in twins)}
    mark = entry.describe(differing) if twins.count(own) == 1 else choice.copy
    return f"{entry.name} ({mark})"


class FirstPass(NamedTuple):
    """The news of a whole Run of the first repeat, which the further repeats will firm up."""

    run: Run
