"""A set-up on another file, and the projects whose set-up would suit a file."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from engine import workflows
from engine.common.errors import InputError
from engine.data.dataset import Dataset, ImportOptions
from engine.data.steps.cases import cases_in
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.storage import project_file
from engine.storage.set_up import SetUp, are_same_columns, with_cut_offs
from engine.workflows import CheckedProject, Source


def project_like(dataset: Dataset, paths: Iterable[Path]) -> Path | None:
    """Return the first of these files that is a project on data with the same columns."""
    names = [column.name for column in dataset.columns]
    for path in paths:
        with suppress(InputError):  # It has gone, or is damaged.
            if workflows.is_project(path) and are_same_columns(
                project_file.column_names(path), names
            ):
                return path
    return None


def open_with(
    set_up: SetUp, source: Source, pool: Pool, control: Control
) -> tuple[CheckedProject, list[str]]:
    """Read a file by the set-up and check it. Also return how it differs from the first file."""
    try:
        project = workflows.open_source(source, set_up.options, pool, control)
    except InputError:  # It may be of another kind, or have other sheets.
        asked = set_up.options
        options = ImportOptions(day_first=asked.day_first, keep_case=asked.keep_case)
        project = workflows.open_source(source, options, pool, control)
    notes = []
    cases = cases_in(set_up.plan.selection.steps)
    if cases and cases.as_of:
        set_up = replace(set_up, plan=with_cut_offs(set_up.plan, ()))
        notes.append("The cut-offs follow the end of this log.")
    try:
        project = set_up.applied_to(project)
        checked = set_up.check(project.dataset, project.plan, control)
    except InputError as error:
        raise InputError(f"The set-up does not fit this file. {error}") from None
    notes += [finding.seen for finding in set_up.differences(checked)]
    return CheckedProject(replace(project, plan=checked.plan), checked), notes
