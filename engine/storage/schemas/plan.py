"""A Plan as projects and models store it."""

from typing import Self

from msgspec import Struct

from engine.classifiers.entry import Choice, SettingValue
from engine.data.dataset import Kind
from engine.data.selection import ColumnSet, ScoreColumn, Selection
from engine.stats.thresholds import Rule, Threshold
from engine.storage.schemas.steps import (
    NO_TABLES,
    Attachments,
    StoredStep,
    restored_step,
    stored_step,
)
from engine.validation.plan import Plan, Scheme, SchemeKey


class StoredChoice(Struct, frozen=True):
    classifier: str
    settings: tuple[tuple[str, SettingValue], ...]
    copy: int
    column_set: str = ""

    @classmethod
    def of(cls, choice: Choice) -> Self:
        return cls(choice.classifier, choice.settings, choice.copy, choice.column_set)

    def restored(self) -> Choice:
        return Choice(
            classifier=self.classifier,
            settings=self.settings,
            copy=self.copy,
            column_set=self.column_set,
        )


class StoredScheme(Struct, frozen=True):
    key: SchemeKey
    folds: int
    repeats: int
    test_share: float
    by: str | None

    @classmethod
    def of(cls, scheme: Scheme) -> Self:
        return cls(scheme.key, scheme.folds, scheme.repeats, scheme.test_share, scheme.by)

    def restored(self) -> Scheme:
        return Scheme(
            key=self.key,
            folds=self.folds,
            repeats=self.repeats,
            test_share=self.test_share,
            by=self.by,
        )


class StoredThreshold(Struct, frozen=True):
    rule: Rule
    value: float
    miss_cost: float
    false_alarm_cost: float

    @classmethod
    def of(cls, threshold: Threshold) -> Self:
        return cls(threshold.rule, threshold.value, threshold.miss_cost, threshold.false_alarm_cost)

    def restored(self) -> Threshold:
        return Threshold(
            rule=self.rule,
            value=self.value,
            miss_cost=self.miss_cost,
            false_alarm_cost=self.false_alarm_cost,
        )


class StoredScore(Struct, frozen=True):
    column: str
    lower_is_positive: bool

    @classmethod
    def of(cls, score: ScoreColumn) -> Self:
        return cls(score.column, score.lower_is_positive)

    def restored(self) -> ScoreColumn:
        return ScoreColumn(column=self.column, lower_is_positive=self.lower_is_positive)


class StoredColumnSet(Struct, frozen=True):
    name: str
    columns: tuple[str, ...]


class StoredSelection(Struct, frozen=True):
    target: str
    included: tuple[str, ...]
    excluded: tuple[str, ...]
    left_out: tuple[str, ...]
    kinds: tuple[tuple[str, Kind], ...]
    scores: tuple[StoredScore, ...]
    steps: tuple[StoredStep, ...]
    column_sets: tuple[StoredColumnSet, ...] = ()

    @classmethod
    def of(cls, selection: Selection) -> Self:
        return cls(
            target=selection.target,
            included=selection.included,
            excluded=selection.excluded,
            left_out=selection.left_out,
            kinds=selection.kinds,
            steps=tuple(map(stored_step, selection.steps)),
            scores=tuple(map(StoredScore.of, selection.scores)),
            column_sets=tuple(StoredColumnSet(s.name, s.columns) for s in selection.column_sets),
        )

    def restored(self, tables: Attachments = NO_TABLES) -> Selection:
        return Selection(
            target=self.target,
            included=self.included,
            excluded=self.excluded,
            left_out=self.left_out,
            kinds=self.kinds,
            steps=tuple(restored_step(step, tables) for step in self.steps),
            scores=tuple(score.restored() for score in self.scores),
            column_sets=tuple(ColumnSet(each.name, each.columns) for each in self.column_sets),
        )


class StoredPlan(Struct, frozen=True):
    selection: StoredSelection
    classifiers: tuple[StoredChoice, ...]
    scheme: StoredScheme
    seed: int
    tune: bool
    calibrate: bool
    positive: str | None
    ranking: str
    thresholds: tuple[tuple[str, StoredThreshold], ...]
    prevalence: float | None
    use_labels: bool = False
    primary: tuple[str, str] | None = None
    bands: tuple[tuple[str, tuple[float, ...]], ...] = ()

    @classmethod
    def of(cls, plan: Plan) -> Self:
        return cls(
            selection=StoredSelection.of(plan.selection),
            classifiers=tuple(map(StoredChoice.of, plan.classifiers)),
            scheme=StoredScheme.of(plan.scheme),
            seed=plan.seed,
            tune=plan.tune,
            calibrate=plan.calibrate,
            positive=plan.positive,
            ranking=plan.ranking,
            thresholds=tuple((key, StoredThreshold.of(each)) for key, each in plan.thresholds),
            prevalence=plan.prevalence,
            use_labels=plan.use_labels,
            primary=plan.primary,
            bands=plan.bands,
        )

    def restored(self, tables: Attachments = NO_TABLES) -> Plan:
        return Plan(
            selection=self.selection.restored(tables),
            classifiers=tuple(choice.restored() for choice in self.classifiers),
            scheme=self.scheme.restored(),
            seed=self.seed,
            tune=self.tune,
            calibrate=self.calibrate,
            positive=self.positive,
            ranking=self.ranking,
            thresholds=tuple((key, each.restored()) for key, each in self.thresholds),
            prevalence=self.prevalence,
            use_labels=self.use_labels,
            primary=self.primary,
            bands=self.bands,
        )
