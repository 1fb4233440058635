"""The files that a project's table is made from, and the project with them read again."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from engine.data.dataset import Dataset, ImportOptions
from engine.data.steps.attachments import Attachment, make_attachment, table_of
from engine.data.steps.base import Step
from engine.prediction.new_rows import NewRows
from engine.storage.project import Project
from engine.validation.plan import Plan

Reader = Callable[[Path, ImportOptions], Dataset]


@dataclass(frozen=True)
class ChangedFiles:
    """What the files hold now, where that is not what was read."""

    dataset: Dataset | None = None
    tables: Mapping[Attachment, Attachment] = field(default_factory=dict)  # The old, and the new.
    to_predict: Mapping[Attachment, Attachment] = field(default_factory=dict)  # Likewise.

    @property
    def names(self) -> list[str]:
        """Those of the changed tables that a model learns from."""
        tables = [table.name for table in self.tables]
        return [self.dataset.name, *tables] if self.dataset is not None else tables

    def unseen_by(self, project: Project) -> list[str]:
        """Name the tables that have changed since Refresh last read them, or since they were read.

        A project that has kept its model holds older tables than Refresh has seen.
        """
        latest = project.kept.latest if project.kept else {}
        now = {old: self.tables.get(old, old) for old in _tables(project)}
        if self.dataset is not None or latest:
            own = make_attachment(project.dataset)
            now = {own: own if self.dataset is None else make_attachment(self.dataset), **now}
        unseen = [
            new for old, new in now.items() if new.digest != latest.get(old.digest, old.digest)
        ]
        return list(dict.fromkeys(each.name for each in (*unseen, *self.to_predict.values())))


def source_files(project: Project) -> list[Path]:
    """Return the data file, and the files that the steps take tables from."""
    paths = [project.source, *(table.path for table in _tables(project))]
    return list(dict.fromkeys(Path(path) for path in paths if path))


def all_files(project: Project) -> list[Path]:
    """Return the source files, and those of the rows to predict."""
    paths = [Path(table.path) for table in _to_predict(project) if table.path]
    return list(dict.fromkeys([*source_files(project), *paths]))


def changed_files(
    project: Project, files: Collection[Path], read: Reader, with_new_rows: bool = False
) -> ChangedFiles:
    """Read these of the project's files again. One that was only saved anew has not changed."""
    dataset = None
    if project.source and Path(project.source) in files:
        dataset = read(Path(project.source), project.dataset.asked)
        if make_attachment(dataset).digest == make_attachment(project.dataset).digest:
            dataset = None

    def changed(tables: list[Attachment]) -> dict[Attachment, Attachment]:
        paths = {old: Path(old.path) for old in tables if old.path and Path(old.path) in files}
        now = {old: make_attachment(read(at, table_of(old).asked), at) for old, at in paths.items()}
        return {old: new for old, new in now.items() if new.digest != old.digest}

    to_predict = _to_predict(project) if with_new_rows else []
    return ChangedFiles(dataset, changed(_tables(project)), changed(to_predict))


def with_changes(project: Project, changes: ChangedFiles) -> Project:
    """Change only the project's data. Its results stay, and are out of date until the next run."""
    rows, tables = chosen_new_rows(project), changes.tables
    return replace(
        project,
        dataset=project.dataset if changes.dataset is None else changes.dataset,
        plan=_plan_with(project.plan, tables),
        new_rows=rows and rows.with_joins_of(tables),
        test_rows=project.test_rows and project.test_rows.with_joins_of(tables),
        kept=None,
    )


def with_new_rows_of(project: Project, changes: ChangedFiles) -> Project:
    return replace(project, new_rows=_rows_with(project.new_rows, changes.to_predict))


def with_file_moved(project: Project, old: Path, new: Path) -> Project:
    """Look for a file in another place from now on. What was read from it stays."""
    path = str(new.resolve())
    moved = {
        table: replace(table, path=path)
        for table in project.attachments
        if table.path and Path(table.path) == old
    }
    return replace(
        project,
        source=path if project.source and Path(project.source) == old else project.source,
        plan=_plan_with(project.plan, moved),
        new_rows=_rows_with(project.new_rows, moved),
    )


def chosen_new_rows(project: Project) -> NewRows | None:
    """Return the new rows as the user chose them, without what Refresh gave a kept model."""
    rows = project.new_rows
    if rows is None or project.kept is None:
        return rows
    stand_ins = project.kept.rows.attachments
    table = None if rows.table in stand_ins else rows.table
    joined = {key: each for key, each in rows.joined.items() if each not in stand_ins}
    return replace(rows, table=table, joined=joined)


def _to_predict(project: Project) -> list[Attachment]:
    rows = chosen_new_rows(project)
    return list(rows.attachments) if rows else []


def _rows_with(rows: NewRows | None, tables: Mapping[Attachment, Attachment]) -> NewRows | None:
    if rows is None:
        return None
    joined = {key: tables.get(table, table) for key, table in rows.joined.items()}
    return replace(rows, table=rows.table and tables.get(rows.table, rows.table), joined=joined)


def _plan_with(plan: Plan, tables: Mapping[Attachment, Attachment]) -> Plan:
    steps = tuple(_with_tables(step, tables) for step in plan.selection.steps)
    return replace(plan, selection=replace(plan.selection, steps=steps))


def _tables(project: Project) -> list[Attachment]:
    return [table for step in project.plan.selection.steps for table in step.attachments]


def _with_tables(step: Any, tables: Mapping[Attachment, Attachment]) -> Step:
    values = {each.name: getattr(step, each.name) for each in fields(step)}
    held = {name: value for name, value in values.items() if isinstance(value, Attachment)}
    changed: Step = replace(step, **{name: tables.get(old, old) for name, old in held.items()})
    return changed
