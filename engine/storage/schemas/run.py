"""A Run as it is stored: its description, and two tables of its rows, folds and predictions."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from msgspec import Struct

from engine.classifiers.catalogue import BASELINE, CLASSIFIERS
from engine.classifiers.entry import Choice, SettingValue
from engine.common.arrays import Array
from engine.data.dataset import Dataset
from engine.data.problem import Problem, SetAside, retyped_columns
from engine.data.selection import ScoreColumn
from engine.data.steps.sequence import apply_step, apply_steps, kinds_by_step
from engine.data.steps.stage import Stage
from engine.stats.censoring import FollowUp
from engine.stats.metrics import METRICS
from engine.storage.archive import Archive, ArrowColumns, checked_codes, require, to_parquet
from engine.storage.schemas.findings import StoredFinding
from engine.validation.automatic import is_by_cut_off
from engine.validation.folds import Folds
from engine.validation.plan import Plan, Scheme
from engine.validation.run import FoldFacts, Result, Run
from engine.validation.runner import baseline_result
from engine.validation.schemes import SCHEMES

# The stored class of a row that has none.
NOT_USED = -1
UNLABELLED = -2

# In time order, "group" holds the times and "unit" any groups.
_KEYS = ("group", "unit")


class StoredResult(Struct, frozen=True):
    """A Result without its predictions."""

    key: str
    source: Literal["baseline", "fitted", "score", "model"]
    choice: Choice | None
    score: ScoreColumn | None
    facts: tuple[FoldFacts, ...]
    settings: tuple[tuple[str, SettingValue], ...]
    error: str | None
    calibration: tuple[float, ...] = ()
    is_miscalibrated: bool = False
    starting_thresholds: tuple[float, ...] = ()

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(
            key=result.key,
            source=result.source,
            choice=result.choice,
            score=result.score,
            facts=result.facts,
            settings=result.settings,
            error=result.error,
            calibration=result.calibration,
            is_miscalibrated=result.is_miscalibrated,
            starting_thresholds=result.starting_thresholds,
        )

    def restore(self, held_out: ArrowColumns, index: int, n_classes: int, n_folds: int) -> Result:
        if self.source == "score":
            require(self.score and n_classes == 2)
        else:
            require(self.choice)
        require(not self.choice or self.choice.classifier in CLASSIFIERS)
        require(len(self.calibration) in (0, n_classes + 1))
        require(len(self.starting_thresholds) in (0, n_classes))
        predictions = None
        if self.error is None:
            require(len(self.facts) == (n_folds if self.source == "fitted" else 0))
            predictions = self._predictions(held_out, index, n_classes)
        return Result(
            key=self.key,
            source=self.source,
            choice=self.choice,
            score=self.score,
            predictions=predictions,
            facts=self.facts,
            settings=self.settings,
            error=self.error,
            calibration=self.calibration,
            is_miscalibrated=self.is_miscalibrated,
            starting_thresholds=self.starting_thresholds,
        )

    def _predictions(self, held_out: ArrowColumns, index: int, n_classes: int) -> Array:
        is_score = self.source == "score"
        names = [f"result_{index}_{code}" for code in range(1 if is_score else n_classes)]
        predictions = np.column_stack([held_out[name].to_numpy() for name in names])
        require(np.isfinite(predictions).all())
        return predictions[:, 0] if is_score else predictions


class StoredRun(Struct, frozen=True):
    """A Run without its dataset, and without what `run_parts` puts in tables."""

    plan: Plan
    scheme: Scheme
    classes: tuple[str, ...]
    set_aside: tuple[SetAside, ...]
    findings: tuple[StoredFinding, ...]
    results: tuple[StoredResult, ...]
    versions: dict[str, str]
    label: str = ""
    number: int = 1
    tries: int = 1
    is_primary_late: bool = False
    is_outdated: bool = False
    earlier_dataset: int | None = None  # Its place among them, if the file was read again since.

    @classmethod
    def of(cls, run: Run, earlier_datasets: Sequence[Dataset] = ()) -> Self:
        source = run.problem.source
        return cls(
            plan=run.plan,
            scheme=run.scheme,
            classes=run.problem.classes,
            set_aside=run.problem.set_aside,
            findings=tuple(map(StoredFinding.of, run.findings)),
            results=tuple(map(StoredResult.of, run.results)),
            versions=run.versions,
            label=run.label,
            number=run.number,
            tries=run.tries,
            is_primary_late=run.is_primary_late,
            is_outdated=run.is_outdated,
            earlier_dataset=earlier_datasets.index(source) if source in earlier_datasets else None,
        )

    def restore(self, dataset: Dataset, archive: Archive, prefix: str = "") -> Run:
        """The rows, classes and folds are the stored ones, whatever today's rules would make."""
        require_known_plan(self.plan)
        rows = archive.read_table(f"{prefix}rows.parquet")
        held_out = archive.read_table(f"{prefix}held-out.parquet")
        require_positive_class(self.plan, self.classes)
        problem = self._problem(dataset, rows)
        folds = self._folds(problem, rows, held_out)
        results = tuple(
            each.restore(held_out, index, len(self.classes), len(folds))
            for index, each in enumerate(self.results)
        )
        baseline = results[0]
        require((baseline.key, baseline.source, baseline.error) == (BASELINE, "baseline", None))
        if folds.in_time_order:  # A stored baseline may have its class from rows never tested.
            results = (baseline_result(problem, folds), *results[1:])
        return Run(
            plan=self.plan,
            problem=problem,
            scheme=self.scheme,
            folds=folds,
            findings=tuple(each.restore() for each in self.findings),
            results=results,
            versions=self.versions,
            label=self.label,
            number=self.number,
            tries=self.tries,
            is_primary_late=self.is_primary_late,
            is_outdated=self.is_outdated,
        )

    def _stage(self, source: Dataset) -> Stage:
        """An outdated run must open even if one of its steps would now be refused."""
        steps, kinds = self.plan.selection.steps, self.plan.selection.kinds
        if not self.is_outdated:
            return apply_steps(source, steps, kinds)
        stage = Stage.of(source)
        for position, pair in enumerate(zip(steps, kinds_by_step(steps, kinds), strict=True)):
            stage = apply_step(stage, *pair, position, is_strict=False)
        return stage

    def _problem(self, source: Dataset, rows: ArrowColumns) -> Problem:
        selection = self.plan.selection
        stage = self._stage(source)
        dataset = stage.dataset
        require(dataset.find(selection.target))
        codes = checked_codes(rows["class"], UNLABELLED, len(self.classes))
        require(len(codes) == len(dataset))
        used = np.flatnonzero(codes >= 0)
        return Problem(
            dataset=dataset,
            selection=selection,
            columns=retyped_columns(dataset, selection),
            rows=used,
            y_true=codes[used].astype(np.int32),
            classes=self.classes,
            unlabelled=np.flatnonzero(codes == UNLABELLED),
            set_aside=self.set_aside,
            outcomes=stage.outcomes,
            before_steps=source,
            given_follow_up=_follow_up_in(rows),
        )

    def _folds(self, problem: Problem, rows: ArrowColumns, held_out: ArrowColumns) -> Folds:
        tested = checked_codes(held_out["row"], 0, len(problem))
        sizes = np.bincount(checked_codes(held_out["fold"], 0, len(tested)))
        require(sizes.all())
        repeat = checked_codes(held_out["repeat"], 0, len(sizes))[np.cumsum(sizes) - 1]
        keys = {name: rows[name].to_numpy()[problem.rows] for name in _KEYS if name in rows}
        times, groups = None, keys.get("group")
        if self.scheme.key == "time-ordered":
            times, groups = groups, keys.get("unit")
        if groups is not None:
            groups = np.unique(groups, return_inverse=True)[1]
        horizon = problem.sample.horizon if is_by_cut_off(problem, self.scheme) else 0
        return Folds(len(problem), tested, sizes, repeat, groups, times, horizon)


def run_parts(run: Run, prefix: str = "") -> dict[str, bytes]:
    """Return the run's two tables, by their names in the archive."""
    problem, folds = run.problem, run.folds
    rows = {"class": np.full(len(problem.dataset), NOT_USED)}
    rows["class"][problem.unlabelled] = UNLABELLED
    rows["class"][problem.rows] = problem.y_true
    if given := problem.given_follow_up:
        limits = np.full(len(given.times), float(given.limit))
        rows |= {"followed": given.times, "ending": given.endings, "limit": limits}
    present = [keys for keys in (folds.times, folds.groups) if keys is not None]
    for name, keys in zip(_KEYS, present, strict=False):
        rows[name] = np.zeros(len(problem.dataset), keys.dtype)
        rows[name][problem.rows] = keys
    held_out = {"row": folds.rows, "fold": folds.fold_of, "repeat": folds.repeat[folds.fold_of]}
    for index, result in enumerate(run.results):
        if result.predictions is not None:
            for code, values in enumerate(result.predictions.reshape(len(folds.rows), -1).T):
                held_out[f"result_{index}_{code}"] = np.ascontiguousarray(values)
    return {
        f"{prefix}rows.parquet": to_parquet(rows),
        f"{prefix}held-out.parquet": to_parquet(held_out),
    }


def require_known_plan(plan: Plan) -> None:
    """Refuse a plan whose score, scheme, classifiers or settings are not in the catalogues."""
    require(METRICS[plan.ranking].can_rank and plan.scheme.key in SCHEMES)
    for choice in plan.classifiers:
        CLASSIFIERS[choice.classifier].values(dict(choice.settings))


def require_positive_class(plan: Plan, classes: tuple[str, ...]) -> None:
    """Of two classes one must be the positive class, and of more, none."""
    require(plan.positive in classes if len(classes) == 2 else not plan.positive)


def _follow_up_in(rows: ArrowColumns) -> FollowUp | None:
    if "limit" not in rows:
        return None
    require("followed" in rows and "ending" in rows)
    times, endings, limits = (rows[name].to_numpy() for name in ("followed", "ending", "limit"))
    return FollowUp(times, endings, float(limits[0]))
