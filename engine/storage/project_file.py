"""Saves and opens a project: JSON and Parquet in a zip, with nothing that runs."""

import zipfile
from pathlib import Path

from engine.common.files import PROJECT_SUFFIX
from engine.data.dataset import Dataset
from engine.data.steps.attachments import table_of
from engine.prediction.separate_test import SeparateTest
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
    DATA,
    TEST,
    ProjectManifest,
    StoredCostBenefit,
    StoredKeptModel,
    StoredNewRows,
    StoredReportSettings,
    StoredTable,
    StoredTest,
    history_prefix,
    read_manifest,
    read_tables,
    require_whole_study,
    table_part,
)
from engine.storage.schemas.run import StoredRun, run_parts
from engine.storage.set_up import SetUp
from engine.validation.run import Run

PROJECT = ArchiveFormat("project", 3, {1: project_1.migrate, 2: project_2.migrate})


def is_project(path: Path) -> bool:
    """Tell by the file's ending or, since a project may have any name, by what its zip holds."""
    if path.suffix.lower() == PROJECT_SUFFIX:
        return True
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return {MANIFEST, DATA} <= set(archive.namelist())
    except (OSError, zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def save_project(project: Project, path: Path) -> None:
    test = project.current_test
    runs = [*filter(None, [project.run]), *project.history]
    sources = dict.fromkeys(run.problem.source for run in runs)
    earlier = [source for source in sources if source is not project.dataset]
    parts = {DATA: cells_to_parquet(project.dataset)}
    for index, dataset in enumerate(earlier):
        parts[_earlier_data_part(index)] = cells_to_parquet(dataset)
    if project.run:
        parts |= run_parts(project.run)
    if test:
        parts |= run_parts(test.run, TEST)
        parts[TEST + DATA] = cells_to_parquet(test.run.problem.dataset)
    for index, run in enumerate(project.history):
        parts |= run_parts(run, history_prefix(index))
    tables = {}
    for attachment in project.attachments:
        table = table_of(attachment)
        parts[table_part(attachment.digest)] = cells_to_parquet(table)
        tables[attachment.digest] = StoredTable(StoredDataset.of(table), attachment.path)
    manifest = ProjectManifest(
        dataset=StoredDataset.of(project.dataset),
        plan=project.plan,
        run=StoredRun.of(project.run, earlier) if project.run else None,
        studies=project.studies,
        selected=project.selected,
        source=project.source,
        tables=tables,
        test=StoredTest.of(test) if test else None,
        stakes=StoredCostBenefit.of(project.cost_benefit),
        publishing=StoredReportSettings.of(project.report_settings),
        history=tuple(StoredRun.of(run, earlier) for run in project.history),
        earlier_datasets=tuple(map(StoredDataset.of, earlier)),
        new_rows=StoredNewRows.of(project.new_rows) if project.new_rows else None,
        test_rows=StoredNewRows.of(project.test_rows) if project.test_rows else None,
        outputs=project.outputs,
        kept=StoredKeptModel.of(project.kept) if project.kept else None,
    )
    write_archive(path, PROJECT, to_json(manifest), parts)


def open_project(path: Path) -> Project:
    with open_archive(path, PROJECT) as archive:
        tables = read_tables(archive)
        manifest = read_manifest(archive, tables)
        dataset = manifest.dataset.restore(archive.read_table(DATA))
        sources: dict[int | None, Dataset] = {None: dataset}
        for index, stored in enumerate(manifest.earlier_datasets):
            sources[index] = stored.restore(archive.read_table(_earlier_data_part(index)))

        def restore(stored: StoredRun, prefix: str) -> Run:
            return stored.restore(sources[stored.earlier_dataset], archive, prefix)

        selection = manifest.plan.selection
        require(selection.steps or not selection.target or dataset.find(selection.target))
        run = restore(manifest.run, "") if manifest.run else None
        for study in manifest.studies:
            require_whole_study(study)
        return Project(
            dataset=dataset,
            plan=manifest.plan,
            run=run,
            studies=manifest.studies,
            selected=manifest.selected,
            source=manifest.source,
            new_rows=manifest.new_rows.restore(tables) if manifest.new_rows else None,
            test_rows=manifest.test_rows.restore(tables) if manifest.test_rows else None,
            test=_read_test(manifest.test, run, archive) if manifest.test and run else None,
            cost_benefit=manifest.cost_benefit,
            report_settings=manifest.report_settings,
            outputs=manifest.outputs,
            kept=manifest.kept.restore(tables) if manifest.kept else None,
            history=tuple(
                restore(stored, history_prefix(index))
                for index, stored in enumerate(manifest.history)
            ),
        )


def open_set_up(path: Path) -> SetUp:
    """Read what the user chose in a project, but not its data or its results."""
    with open_archive(path, PROJECT) as archive:
        manifest = read_manifest(archive)
        return SetUp(
            manifest.dataset.asked,
            manifest.plan,
            tuple(column.name for column in manifest.dataset.columns),
            manifest.cost_benefit,
            manifest.report_settings,
        )


def column_names(path: Path) -> list[str]:
    """Read only the names of the columns of a project's data file."""
    with open_archive(path, PROJECT) as archive:
        return [each.name for each in from_json(archive.manifest["dataset"], StoredDataset).columns]


def _read_test(stored: StoredTest, run: Run, archive: Archive) -> SeparateTest:
    dataset = stored.dataset.restore(archive.read_table(TEST + DATA))
    test_run = stored.run.restore(dataset, archive, TEST)
    validated = {result.key: stored.validated[result.key] for result in test_run.results[1:]}
    require(validated and not any(result.error for result in test_run.results))
    return SeparateTest(test_run, validated, run.settled_plan)


def _earlier_data_part(index: int) -> str:
    return f"data-{index}.parquet"
