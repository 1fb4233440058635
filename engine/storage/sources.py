"""The files that a project's table is made from, and the project with them read again."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from engine.data.dataset import Dataset, ImportOptions
from engine.data.steps.attachments import Attachment, make_attachment, table_of
from engine.data.steps.base import Step
from engine.storage.project import Project

Reader = Callable[[Path, ImportOptions], Dataset]


@dataclass(frozen=True)
class ChangedFiles:
    """What the files hold now, where that is not what was read."""

    dataset: Dataset | None = None
    tables: Mapping[Attachment, Attachment] = field(default_factory=dict)  # The old, and the new.

    @property
    def names(self) -> list[str]:
        tables = [table.name for table in self.tables]
        return [self.dataset.name, *tables] if self.dataset is not None else tables


def source_files(project: Project) -> list[Path]:
    """Return the data file, and the files that the steps take tables from."""
    paths = [project.source, *(table.path for table in _tables(project))]
    return list(dict.fromkeys(Path(path) for path in paths if path))


def changed_files(project: Project, files: Collection[Path], read: Reader) -> ChangedFiles:
    """Read these of the project's files again. One that was only saved anew has not changed."""
    dataset = None
    if project.source and Path(project.source) in files:
        dataset = read(Path(project.source), project.dataset.asked)
        if make_attachment(dataset).digest == make_attachment(project.dataset).digest:
            dataset = None
    tables = {}
    for old in _tables(project):
        if old.path and (path := Path(old.path)) in files:
            new = make_attachment(read(path, table_of(old).asked), path)
            if new.digest != old.digest:
                tables[old] = new
    return ChangedFiles(dataset, tables)


def with_changes(project: Project, changes: ChangedFiles) -> Project:
    """Change only the project's data. Its results stay, and are out of date until the next run."""
    selection, tables = project.plan.selection, changes.tables
    steps = tuple(_with_tables(step, tables) for step in selection.steps)
    return replace(
        project,
        dataset=project.dataset if changes.dataset is None else changes.dataset,
        plan=replace(project.plan, selection=replace(selection, steps=steps)),
        new_rows=project.new_rows and project.new_rows.with_joins_of(tables),
        test_rows=project.test_rows and project.test_rows.with_joins_of(tables),
    )


def _tables(project: Project) -> list[Attachment]:
    return [table for step in project.plan.selection.steps for table in step.attachments]


def _with_tables(step: Any, tables: Mapping[Attachment, Attachment]) -> Step:
    values = {each.name: getattr(step, each.name) for each in fields(step)}
    held = {name: value for name, value in values.items() if isinstance(value, Attachment)}
    changed: Step = replace(step, **{name: tables.get(old, old) for name, old in held.items()})
    return changed
