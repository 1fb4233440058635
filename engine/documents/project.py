"""Saves and opens a project: JSON and Parquet in a zip, with nothing that runs."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from engine.classifiers.catalogue import BASELINE, CLASSIFIERS
from engine.common.arrays import Array
from engine.common.files import PROJECT_SUFFIX
from engine.data import limits
from engine.data.cells.dates import drawable
from engine.data.dataset import Column, Dataset
from engine.data.problem import Problem, retyped
from engine.documents import project_schema as schema
from engine.documents.archive import MANIFEST, open_archive, require, write_archive
from engine.documents.set_up import SetUp
from engine.documents.work import Work
from engine.metrics.catalogue import METRICS
from engine.studies.study import Study
from engine.validation.folds import Folds
from engine.validation.plan import Plan
from engine.validation.run import Result, Run
from engine.validation.schemes import SCHEMES

_NOT_USED, _UNLABELLED = -1, -2


def is_project(path: Path) -> bool:
    """By its ending or, since one may be saved under any name, by what its zip holds."""
    if path.suffix.lower() == PROJECT_SUFFIX:
        return True
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return {MANIFEST, "data.parquet"} <= set(archive.namelist())
    except (OSError, zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def save_project(work: Work, path: Path) -> None:
    dataset, run = work.dataset, work.run
    data = {"row": dataset.row_numbers}
    for index, column in enumerate(dataset.columns):
        data[f"value_{index}"] = column.values
        if column.written is not None:
            data[f"written_{index}"] = column.written
    parts = {"data.parquet": _parquet(data), **(_run_parts(run) if run else {})}
    columns = tuple(
        schema.StoredColumn(c.name, c.kind, c.levels, c.notation) for c in dataset.columns
    )
    stored = schema.StoredDataset(
        dataset.name, columns, dataset.notes, dataset.asked, dataset.used, dataset.sheets
    )
    manifest = schema.Manifest(stored, work.plan, _stored_run(run) if run else None, work.studies)
    write_archive(path, schema.PROJECT, manifest, parts)


def _parquet(columns: Mapping[str, Any]) -> bytes:
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, compression="zstd", write_statistics=False)
    return file.getvalue()


def _stored_run(run: Run) -> schema.StoredRun:
    results = tuple(
        schema.StoredResult(r.key, r.source, r.choice, r.score, r.facts, r.settings, r.error)
        for r in run.results
    )
    problem = run.problem
    return schema.StoredRun(
        run.plan,
        run.scheme,
        problem.classes,
        problem.set_aside,
        run.findings,
        results,
        run.versions,
    )


def _run_parts(run: Run) -> dict[str, bytes]:
    problem, folds = run.problem, run.folds
    rows = {"class": np.full(len(problem.dataset), _NOT_USED)}
    rows["class"][problem.unlabelled] = _UNLABELLED
    rows["class"][problem.rows] = problem.truth
    if folds.groups is not None:
        rows["group"] = np.zeros(len(problem.dataset), folds.groups.dtype)
        rows["group"][problem.rows] = folds.groups
    held_out = {"row": folds.rows, "fold": folds.fold_of, "repeat": folds.repeat[folds.fold_of]}
    for index, result in enumerate(run.results):
        if result.predictions is not None:
            for code, values in enumerate(result.predictions.reshape(len(folds.rows), -1).T):
                held_out[f"result_{index}_{code}"] = np.ascontiguousarray(values)
    return {"rows.parquet": _parquet(rows), "held-out.parquet": _parquet(held_out)}


def open_project(path: Path) -> Work:
    with open_archive(path, schema.PROJECT, schema.Manifest) as (manifest, archive):
        dataset = _dataset(manifest.dataset, _table(archive, "data.parquet"))
        _require_known(manifest.plan, dataset)
        run = _run(manifest.run, dataset, archive) if manifest.run else None
        for study in manifest.studies:
            _require_whole(study)
        return Work(dataset, manifest.plan, run, manifest.studies)


def open_set_up(path: Path) -> SetUp:
    with open_archive(path, schema.PROJECT, schema.Manifest) as (manifest, _):
        _require_known(manifest.plan)
        names = tuple(column.name for column in manifest.dataset.columns)
        return SetUp(manifest.dataset.asked, manifest.plan, names)


def _table(archive: zipfile.ZipFile, name: str) -> dict[str, Any]:
    file = pq.ParquetFile(io.BytesIO(archive.read(name)))
    require(0 < file.metadata.num_rows * file.metadata.num_columns <= 10 * limits.MOST_CELLS)
    table = file.read()
    return dict(zip(table.column_names, table.columns, strict=True))


def _codes(values: Any, least: int, below: int) -> Array:
    codes = values.to_numpy()
    require(codes.dtype.kind == "i" and least <= codes.min() and codes.max() < below)
    return codes


def _dataset(stored: schema.StoredDataset, data: dict[str, Any]) -> Dataset:
    columns = []
    for index, each in enumerate(stored.columns):
        written, values = data.get(f"written_{index}"), data[f"value_{index}"]
        if each.kind in ("category", "text"):
            require(each.kind == "category" or written is not None)
            values = _codes(
                values, -1, len(each.levels) if each.kind == "category" else len(values)
            )
        else:
            values = values.to_numpy().astype(float, copy=False)
            values = drawable(values) if each.kind == "date" else values
        written = None if written is None else written.combine_chunks()
        columns.append(Column(each.name, each.kind, values, each.levels, written, each.notation))
    numbers = data["row"].to_numpy()
    return Dataset(
        stored.name, tuple(columns), numbers, stored.notes, stored.asked, stored.used, stored.sheets
    )


def _require_known(plan: Plan, dataset: Dataset | None = None) -> None:
    require(METRICS[plan.ranking].can_rank and plan.scheme.key in SCHEMES)
    require(dataset is None or dataset.find(plan.selection.target))
    for choice in plan.classifiers:
        CLASSIFIERS[choice.classifier].values(dict(choice.settings))


def _require_whole(study: Study) -> None:
    ladders = CLASSIFIERS[study.choice.classifier].ladders
    require(study.kind != "complexity" or study.setting in ladders)
    shape = np.array(study.held_out, float).shape
    require(len(shape) == 2 and shape[0] == len(study.points) and all(shape))
    require(study.kind == "importance" or np.array(study.training, float).shape == shape)


def _run(stored: schema.StoredRun, dataset: Dataset, archive: zipfile.ZipFile) -> Run:
    """The rows, classes and folds are the stored ones, whatever today's rules would make."""
    rows, held_out = _table(archive, "rows.parquet"), _table(archive, "held-out.parquet")
    _require_known(stored.plan, dataset)
    classes, selection = stored.classes, stored.plan.selection
    require(stored.plan.positive in classes if len(classes) == 2 else not stored.plan.positive)
    codes = _codes(rows["class"], _UNLABELLED, len(classes))
    require(len(codes) == len(dataset))
    used, unlabelled = np.flatnonzero(codes >= 0), np.flatnonzero(codes == _UNLABELLED)
    columns, truth = retyped(dataset, selection), codes[used].astype(np.int32)
    problem = Problem(
        dataset, selection, columns, used, truth, classes, unlabelled, stored.set_aside
    )
    tested = _codes(held_out["row"], 0, len(used))
    sizes = np.bincount(_codes(held_out["fold"], 0, len(tested)))
    require(sizes.all())
    repeat = _codes(held_out["repeat"], 0, len(sizes))[np.cumsum(sizes) - 1]
    groups = rows["group"].to_numpy()[used] if "group" in rows else None
    folds = Folds(len(used), tested, sizes, repeat, groups, stored.scheme.key == "time-ordered")
    results = tuple(
        _result(each, index, held_out, len(classes), len(sizes))
        for index, each in enumerate(stored.results)
    )
    require((results[0].key, results[0].source, results[0].error) == (BASELINE, "baseline", None))
    return Run(
        stored.plan, problem, stored.scheme, folds, stored.findings, results, stored.versions
    )


def _result(
    stored: schema.StoredResult, index: int, held_out: dict[str, Any], classes: int, folds: int
) -> Result:
    is_score, predictions = stored.source == "score", None
    require(stored.score and classes == 2 if is_score else stored.choice)
    require(not stored.choice or stored.choice.classifier in CLASSIFIERS)
    if stored.error is None:
        parts = [held_out[f"result_{index}_{code}"] for code in range(1 if is_score else classes)]
        predictions = np.column_stack([part.to_numpy() for part in parts])
        require(np.isfinite(predictions).all())
        require(len(stored.facts) == (folds if stored.source == "fitted" else 0))
        predictions = predictions[:, 0] if is_score else predictions
    return Result(
        stored.key, stored.source, stored.choice, stored.score, predictions, stored.facts,
        stored.settings, stored.error,
    )  # fmt: skip
