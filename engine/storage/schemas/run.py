"""A Run and its studies as they are stored, less the arrays."""

from typing import Literal, Self

from msgspec import Struct

from engine.classifiers.entry import SettingValue
from engine.common.arrays import Array
from engine.common.errors import DamagedFile
from engine.data.problem import Reason, SetAside
from engine.storage.schemas.findings import StoredFinding
from engine.storage.schemas.plan import StoredChoice, StoredPlan, StoredScheme, StoredScore
from engine.validation.run import FoldFacts, Result, Run
from engine.validation.studies.study import Study, StudyKind, StudyScores


class StoredFoldFacts(Struct, frozen=True):
    seconds: float
    train_accuracy: float | None
    train_auc: float | None
    tuned: tuple[tuple[str, SettingValue], ...]

    @classmethod
    def of(cls, facts: FoldFacts) -> Self:
        return cls(facts.seconds, facts.train_accuracy, facts.train_auc, facts.tuned)

    def restored(self) -> FoldFacts:
        return FoldFacts(
            seconds=self.seconds,
            train_accuracy=self.train_accuracy,
            train_auc=self.train_auc,
            tuned=self.tuned,
        )


class StoredResult(Struct, frozen=True):
    key: str
    source: Literal["baseline", "fitted", "score", "model"]
    choice: StoredChoice | None
    score: StoredScore | None
    facts: tuple[StoredFoldFacts, ...]
    settings: tuple[tuple[str, SettingValue], ...]
    error: str | None

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(
            key=result.key,
            source=result.source,
            choice=StoredChoice.of(result.choice) if result.choice else None,
            score=StoredScore.of(result.score) if result.score else None,
            facts=tuple(map(StoredFoldFacts.of, result.facts)),
            settings=result.settings,
            error=result.error,
        )

    def restored(self, predictions: Array | None) -> Result:
        return Result(
            key=self.key,
            source=self.source,
            choice=self.choice.restored() if self.choice else None,
            score=self.score.restored() if self.score else None,
            predictions=predictions,
            facts=tuple(fold.restored() for fold in self.facts),
            settings=self.settings,
            error=self.error,
        )


class StoredSetAside(Struct, frozen=True):
    reason: Reason
    count: int
    columns: tuple[str, ...]

    @classmethod
    def of(cls, rows: SetAside) -> Self:
        return cls(rows.reason, rows.count, rows.columns)

    def restored(self) -> SetAside:
        return SetAside(reason=self.reason, count=self.count, columns=self.columns)


class StoredRun(Struct, frozen=True):
    plan: StoredPlan
    scheme: StoredScheme
    classes: tuple[str, ...]
    set_aside: tuple[StoredSetAside, ...]
    findings: tuple[StoredFinding, ...]
    results: tuple[StoredResult, ...]
    versions: dict[str, str]
    label: str = ""
    number: int = 1
    tries: int = 1

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(
            plan=StoredPlan.of(run.plan),
            scheme=StoredScheme.of(run.scheme),
            classes=run.problem.classes,
            set_aside=tuple(map(StoredSetAside.of, run.problem.set_aside)),
            findings=tuple(map(StoredFinding.of, run.findings)),
            results=tuple(map(StoredResult.of, run.results)),
            versions=run.versions,
            label=run.label,
            number=run.number,
            tries=run.tries,
        )


class StoredStudy(Struct, frozen=True):
    kind: StudyKind
    choice: StoredChoice
    metric: Literal["auc", "accuracy"]
    points: tuple[SettingValue, ...]
    held_out: StudyScores
    training: StudyScores
    setting: str
    sets: tuple[tuple[str, ...], ...] = ()
    together: StudyScores = ()
    test_to_train: float = 0.25

    def __post_init__(self) -> None:
        are_known = all(each and set(each) <= set(self.points) for each in self.sets)
        if not are_known or len(self.sets) != len(self.together) or self.test_to_train < 0:
            raise DamagedFile("The sets of columns do not match their scores.")

    @classmethod
    def of(cls, study: Study) -> Self:
        return cls(
            kind=study.kind,
            choice=StoredChoice.of(study.choice),
            metric=study.metric,
            points=study.points,
            held_out=study.held_out,
            training=study.training,
            setting=study.setting,
            sets=study.sets,
            together=study.together,
            test_to_train=study.test_to_train,
        )

    def restored(self) -> Study:
        return Study(
            kind=self.kind,
            choice=self.choice.restored(),
            metric=self.metric,
            points=self.points,
            held_out=self.held_out,
            training=self.training,
            setting=self.setting,
            sets=self.sets,
            together=self.together,
            test_to_train=self.test_to_train,
        )
