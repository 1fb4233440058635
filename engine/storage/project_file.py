"""Saves and opens a project: JSON and Parquet in a zip, with nothing that runs."""

import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.classifiers.catalogue import CLASSIFIERS
from engine.common.files import PROJECT_SUFFIX
from engine.data.dataset import Dataset
from engine.data.steps.attachments import table_of
from engine.data.steps.kinds import Attachment
from engine.data.target import guess_positive
from engine.prediction.cost_benefit import CostBenefit
from engine.prediction.separate_test import SeparateTest
from engine.stats.metrics import METRICS
from engine.storage.archive import (
    MANIFEST,
    from_parquet,
    open_archive,
    require,
    to_parquet,
    write_archive,
)
from engine.storage.project import Project
from engine.storage.project_run import open_run, run_parts
from engine.storage.project_schema import PROJECT, ProjectManifest, StoredTable
from engine.storage.schemas.dataset import StoredDataset, stored_cells
from engine.storage.schemas.plan import StoredPlan
from engine.storage.schemas.predicting import StoredStakes, StoredTest
from engine.storage.schemas.publishing import StoredPublishing
from engine.storage.schemas.run import StoredRun, StoredStudy
from engine.storage.schemas.steps import Attachments
from engine.storage.set_up import SetUp
from engine.validation.plan import Plan
from engine.validation.run import Run
from engine.validation.schemes import SCHEMES
from engine.validation.studies.study import Study

_TEST = "test-"  # Begins the names of a separate test's parts.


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


def save_project(work: Project, path: Path) -> None:
    parts = {"data.parquet": to_parquet(stored_cells(work.dataset))}
    if work.run:
        parts |= run_parts(work.run)
    if work.test:
        parts |= run_parts(work.test.run, _TEST)
        parts[f"{_TEST}data.parquet"] = to_parquet(stored_cells(work.test.run.problem.dataset))
    for place, run in enumerate(work.history):
        parts |= run_parts(run, _earlier(place))
    for table in work.attachments:
        parts[_table_part(table.digest)] = to_parquet(stored_cells(table_of(table)))
    manifest = ProjectManifest(
        dataset=StoredDataset.of(work.dataset),
        plan=StoredPlan.of(work.plan),
        run=StoredRun.of(work.run) if work.run else None,
        studies=tuple(map(StoredStudy.of, work.studies)),
        selected=work.selected,
        source=work.source,
        tables={
            each.digest: StoredTable(StoredDataset.of(table_of(each)), each.path)
            for each in work.attachments
        },
        test=StoredTest.of(work.test) if work.test else None,
        stakes=StoredStakes.of(work.cost_benefit),
        publishing=StoredPublishing.of(work.publishing),
        history=tuple(map(StoredRun.of, work.history)),
    )
    write_archive(path, PROJECT, manifest, parts)


def _earlier(place: int) -> str:
    return f"earlier-{place}-"


def _table_part(digest: str) -> str:
    return f"table-{digest}.parquet"


def _tables(manifest: ProjectManifest, archive: zipfile.ZipFile) -> Attachments:
    tables = {}
    for digest, stored in manifest.tables.items():
        dataset = stored.dataset.restored(from_parquet(archive, _table_part(digest)))
        tables[digest] = Attachment(dataset.name, digest, dataset, stored.source)
    return tables


def open_project(path: Path) -> Project:
    with open_archive(path, PROJECT, ProjectManifest) as (manifest, archive):
        dataset = manifest.dataset.restored(from_parquet(archive, "data.parquet"))
        tables = _tables(manifest, archive)
        plan = _known_plan(manifest.plan, tables)
        chosen = plan.selection
        require(chosen.steps or not chosen.target or dataset.find(chosen.target))
        run = None
        if manifest.run:
            run = _run(manifest.run, tables, dataset, archive)
        studies = tuple(map(_whole_study, manifest.studies))
        test = _test(manifest.test, run, archive) if manifest.test and run else None
        cost_benefit = manifest.stakes.restored() if manifest.stakes else CostBenefit()
        work = Project(
            dataset, plan, run, studies, manifest.selected, manifest.source, test, cost_benefit
        )
        if manifest.publishing:
            work = replace(work, publishing=manifest.publishing.restored())
        history = tuple(
            open_run(each, _known_plan(each.plan, tables), dataset, archive, _earlier(place))
            for place, each in enumerate(manifest.history)
        )
        return replace(work, history=history)


def _test(stored: StoredTest, run: Run, archive: zipfile.ZipFile) -> SeparateTest:
    dataset = stored.dataset.restored(from_parquet(archive, f"{_TEST}data.parquet"))
    tested = open_run(stored.run, _known_plan(stored.run.plan, {}), dataset, archive, _TEST)
    validated = {each.key: stored.validated[each.key].restored() for each in tested.results[1:]}
    require(validated and not any(each.error for each in tested.results))
    return SeparateTest(tested, validated, run.plan, stored.source)


def _run(stored: StoredRun, tables: Attachments, dataset: Dataset, archive: zipfile.ZipFile) -> Run:
    plan = _known_plan(stored.plan, tables)
    two_classes = len(stored.classes) == 2
    if two_classes and plan.positive in stored.classes:
        return open_run(stored, plan, dataset, archive)
    # Release 1.0 could run a plan whose positive class had not been settled.
    plan = plan.with_positive(stored.classes[0] if two_classes else None)
    run = open_run(stored, plan, dataset, archive)
    return replace(run, plan=plan.with_positive(guess_positive(stored.classes, run.problem.counts)))


def open_set_up(path: Path) -> SetUp:
    with open_archive(path, PROJECT, ProjectManifest) as (manifest, archive):
        names = tuple(column.name for column in manifest.dataset.columns)
        return SetUp(
            manifest.dataset.asked.restored(),
            _known_plan(manifest.plan, _tables(manifest, archive)),
            names,
        )


def _known_plan(stored: StoredPlan, tables: Attachments) -> Plan:
    plan = stored.restored(tables)
    require(METRICS[plan.ranking].can_rank and plan.scheme.key in SCHEMES)
    for choice in plan.classifiers:
        CLASSIFIERS[choice.classifier].values(dict(choice.settings))
    return plan


def _whole_study(stored: StoredStudy) -> Study:
    study = stored.restored()
    ladders = CLASSIFIERS[study.choice.classifier].ladders
    require(study.kind != "complexity" or study.setting in ladders)
    shape = np.array(study.held_out, float).shape
    require(len(shape) == 2 and shape[0] == len(study.points) and all(shape))
    require(study.kind == "importance" or np.array(study.training, float).shape == shape)
    return study
