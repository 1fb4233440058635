"""A Run's rows, folds and predictions as the tables of a project, and back."""

import zipfile

import numpy as np

from engine.classifiers.catalogue import BASELINE, CLASSIFIERS
from engine.data.dataset import Dataset
from engine.data.problem import Problem, retyped
from engine.data.selection import Selection
from engine.data.steps.sequence import apply_steps
from engine.storage.archive import ArrowColumns, checked_codes, from_parquet, require, to_parquet
from engine.storage.schemas.run import StoredResult, StoredRun
from engine.validation.folds import Folds
from engine.validation.plan import Plan
from engine.validation.run import Result, Run
from engine.validation.runner import baseline_result

_NOT_USED = -1
_UNLABELLED = -2


def run_parts(run: Run, prefix: str = "") -> dict[str, bytes]:
    problem, folds = run.problem, run.folds
    rows = {"class": np.full(len(problem.dataset), _NOT_USED)}
    rows["class"][problem.unlabelled] = _UNLABELLED
    rows["class"][problem.rows] = problem.y_true
    keys = folds.times if folds.in_time_order else folds.groups
    if keys is not None:
        rows["group"] = np.zeros(len(problem.dataset), keys.dtype)
        rows["group"][problem.rows] = keys
    held_out = {"row": folds.rows, "fold": folds.fold_of, "repeat": folds.repeat[folds.fold_of]}
    for index, result in enumerate(run.results):
        if result.predictions is not None:
            for code, values in enumerate(result.predictions.reshape(len(folds.rows), -1).T):
                held_out[f"result_{index}_{code}"] = np.ascontiguousarray(values)
    return {
        f"{prefix}rows.parquet": to_parquet(rows),
        f"{prefix}held-out.parquet": to_parquet(held_out),
    }


def open_run(
    stored: StoredRun, plan: Plan, dataset: Dataset, archive: zipfile.ZipFile, prefix: str = ""
) -> Run:
    """The rows, classes and folds are the stored ones, whatever today's rules would make."""
    rows = from_parquet(archive, f"{prefix}rows.parquet")
    held_out = from_parquet(archive, f"{prefix}held-out.parquet")
    classes = stored.classes
    require(plan.positive in classes if len(classes) == 2 else not plan.positive)
    problem = _problem(stored, plan.selection, dataset, rows)
    folds = _folds(stored, problem, rows, held_out)
    results = tuple(
        _result(each, index, held_out, len(classes), len(folds))
        for index, each in enumerate(stored.results)
    )
    require((results[0].key, results[0].source, results[0].error) == (BASELINE, "baseline", None))
    if folds.in_time_order:  # Format 1 took its class from rows that were never tested.
        results = (baseline_result(problem, folds), *results[1:])
    findings = tuple(each.restored() for each in stored.findings)
    return Run(
        plan,
        problem,
        stored.scheme.restored(),
        folds,
        findings,
        results,
        stored.versions,
        stored.label,
        stored.number,
        stored.tries,
    )


def _problem(
    stored: StoredRun, selection: Selection, source: Dataset, rows: ArrowColumns
) -> Problem:
    stage = apply_steps(source, selection.steps, selection.kinds)
    dataset = stage.dataset
    require(dataset.find(selection.target))
    codes = checked_codes(rows["class"], _UNLABELLED, len(stored.classes))
    require(len(codes) == len(dataset))
    used = np.flatnonzero(codes >= 0)
    return Problem(
        dataset=dataset,
        selection=selection,
        columns=retyped(dataset, selection),
        rows=used,
        y_true=codes[used].astype(np.int32),
        classes=stored.classes,
        unlabelled=np.flatnonzero(codes == _UNLABELLED),
        set_aside=tuple(each.restored() for each in stored.set_aside),
        outcomes=stage.outcomes,
        before_steps=source,
    )


def _folds(
    stored: StoredRun, problem: Problem, rows: ArrowColumns, held_out: ArrowColumns
) -> Folds:
    tested = checked_codes(held_out["row"], 0, len(problem))
    sizes = np.bincount(checked_codes(held_out["fold"], 0, len(tested)))
    require(sizes.all())
    repeat = checked_codes(held_out["repeat"], 0, len(sizes))[np.cumsum(sizes) - 1]
    keys = rows["group"].to_numpy()[problem.rows] if "group" in rows else None
    if stored.scheme.key == "time-ordered":
        return Folds(len(problem), tested, sizes, repeat, times=keys)
    groups = None if keys is None else np.unique(keys, return_inverse=True)[1]
    return Folds(len(problem), tested, sizes, repeat, groups)


def _result(
    stored: StoredResult, index: int, held_out: ArrowColumns, classes: int, folds: int
) -> Result:
    is_score = stored.source == "score"
    require(stored.score and classes == 2 if is_score else stored.choice)
    require(not stored.choice or stored.choice.classifier in CLASSIFIERS)
    if stored.error is not None:
        return stored.restored(None)
    parts = [held_out[f"result_{index}_{code}"] for code in range(1 if is_score else classes)]
    predictions = np.column_stack([part.to_numpy() for part in parts])
    require(np.isfinite(predictions).all())
    require(len(stored.facts) == (folds if stored.source == "fitted" else 0))
    return stored.restored(predictions[:, 0] if is_score else predictions)
