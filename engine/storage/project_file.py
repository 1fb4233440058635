"""Saves and opens a project: JSON and Parquet in a zip, with nothing that runs."""

import zipfile
from pathlib import Path

from engine.common.files import PROJECT_SUFFIX
from engine.data.steps.attachments import Attachment, table_of
from engine.prediction.profit import CostBenefit
from engine.prediction.separate_test import SeparateTest
from engine.reporting.contents import ReportSettings
from engine.storage.archive import (
    MANIFEST,
    Archive,
    ArchiveFormat,
    open_archive,
    require,
    write_archive,
)
from engine.storage.codec import from_json, to_json
from engine.storage.migrations import project_1, project_2
from engine.storage.project import Project
from engine.storage.schemas.dataset import StoredDataset, cells_to_parquet
from engine.storage.schemas.project import (
    ProjectManifest,
    StoredCostBenefit,
    StoredReportSettings,
    StoredTable,
    StoredTest,
    require_whole_study,
)
from engine.storage.schemas.run import StoredRun, require_known_plan, run_parts
from engine.storage.set_up import SetUp
from engine.validation.run import Run

PROJECT = ArchiveFormat("project", 3, {1: project_1.migrate, 2: project_2.migrate})
_DATA = "data.parquet"
_TEST = "test-"  # Begins the names of a separate test's parts.


def is_project(path: Path) -> bool:
    """Tell by the file's ending or, since a project may have any name, by what its zip holds."""
    if path.suffix.lower() == PROJECT_SUFFIX:
        return True
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return {MANIFEST, _DATA} <= set(archive.namelist())
    except (OSError, zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def save_project(project: Project, path: Path) -> None:
    test = project.current_test
    parts = {_DATA: cells_to_parquet(project.dataset)}
    if project.run:
        parts |= run_parts(project.run)
    if test:
        parts |= run_parts(test.run, _TEST)
        parts[_TEST + _DATA] = cells_to_parquet(test.run.problem.dataset)
    for index, run in enumerate(project.history):
        parts |= run_parts(run, _history_prefix(index))
    tables = {}
    for attachment in project.attachments:
        table = table_of(attachment)
        parts[_table_part(attachment.digest)] = cells_to_parquet(table)
        tables[attachment.digest] = StoredTable(StoredDataset.of(table), attachment.path)
    manifest = ProjectManifest(
        dataset=StoredDataset.of(project.dataset),
        plan=project.plan,
        run=StoredRun.of(project.run) if project.run else None,
        studies=project.studies,
        selected=project.selected,
        source=project.source,
        tables=tables,
        test=StoredTest.of(test) if test else None,
        stakes=StoredCostBenefit.of(project.cost_benefit),
        publishing=StoredReportSettings.of(project.report_settings),
        history=tuple(map(StoredRun.of, project.history)),
    )
    write_archive(path, PROJECT, to_json(manifest), parts)


def open_project(path: Path) -> Project:
    with open_archive(path, PROJECT) as archive:
        manifest = _read_manifest(archive)
        dataset = manifest.dataset.restore(archive.read_table(_DATA))
        selection = manifest.plan.selection
        require(selection.steps or not selection.target or dataset.find(selection.target))
        run = manifest.run.restore(dataset, archive) if manifest.run else None
        for study in manifest.studies:
            require_whole_study(study)
        return Project(
            dataset=dataset,
            plan=manifest.plan,
            run=run,
            studies=manifest.studies,
            selected=manifest.selected,
            source=manifest.source,
            test=_read_test(manifest.test, run, archive) if manifest.test and run else None,
            cost_benefit=manifest.stakes.restore() if manifest.stakes else CostBenefit(),
            report_settings=manifest.publishing.restore()
            if manifest.publishing
            else ReportSettings(),
            history=tuple(
                stored.restore(dataset, archive, _history_prefix(index))
                for index, stored in enumerate(manifest.history)
            ),
        )


def open_set_up(path: Path) -> SetUp:
    """Read a project's import options and plan, but not its data or its results."""
    with open_archive(path, PROJECT) as archive:
        manifest = _read_manifest(archive)
        names = tuple(column.name for column in manifest.dataset.columns)
        return SetUp(manifest.dataset.asked, manifest.plan, names)


def _read_manifest(archive: Archive) -> ProjectManifest:
    """The appended and joined tables are read first, since the plans' steps hold them."""
    stored_tables = from_json(archive.manifest.get("tables", {}), dict[str, StoredTable])
    tables = {}
    for digest, stored in stored_tables.items():
        dataset = stored.dataset.restore(archive.read_table(_table_part(digest)))
        tables[digest] = Attachment(dataset.name, digest, dataset, stored.source)
    manifest = from_json(archive.manifest, ProjectManifest, tables)
    require_known_plan(manifest.plan)
    return manifest


def _read_test(stored: StoredTest, run: Run, archive: Archive) -> SeparateTest:
    dataset = stored.dataset.restore(archive.read_table(_TEST + _DATA))
    test_run = stored.run.restore(dataset, archive, _TEST)
    validated = {result.key: stored.validated[result.key] for result in test_run.results[1:]}
    require(validated and not any(result.error for result in test_run.results))
    return SeparateTest(test_run, validated, run.settled_plan, stored.source)


def _history_prefix(index: int) -> str:
    return f"earlier-{index}-"


def _table_part(digest: str) -> str:
    return f"table-{digest}.parquet"
