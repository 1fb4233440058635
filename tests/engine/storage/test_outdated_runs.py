"""A project of format 2 opens whole, and is out of date only where a mended step bears on it."""

import json
import zipfile
from dataclasses import replace

import pytest

from engine import workflows
from engine.data.selection import Selection
from engine.data.steps.formula import Formula
from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from engine.data.steps.rename import Rename
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.reporting.selection import ResultSelection
from engine.storage.project_file import open_project, save_project
from engine.validation.edits import add_step, remove_step
from engine.validation.plan import Plan, Scheme
from tests.support import FIXTURES, InProcess, analysed, people, project_of, separate_test_on


def as_format_2(project, path, old="", new=""):
    """Save it as format 2 did, with a step's text replaced in every plan."""
    save_project(project, path)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(parts["manifest.json"].decode().replace(old, new)) | {"version": 2}
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in (parts | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, part)
    return open_project(path)


def project_with(*steps):
    frame = people(120)
    frame.insert(1, "disc", [f"{row % 50}%" for row in range(120)])
    chosen = {"selection": {"steps": steps}, "scheme": Scheme(folds=2), "target": "left"}
    return project_of(analysed(InProcess(), frame, **chosen))


@pytest.mark.parametrize(
    ("step", "old", "new", "staleness"),
    [
        (Formula("[age] + [spend]", name="sum"), "", "", None),
        (Keep("[disc] > 30"), "", "", None),
        (Keep("[disc] > 0"), "> 0", "> 30%", "release"),  # It once removed only the zeros.
        (Formula("[age] * (1 - [disc])", name="net"), "", "", "release"),
    ],
)
def test_only_a_run_that_a_step_would_now_change_is_out_of_date(
    tmp_path, step, old, new, staleness
):
    project, path = project_with(step), tmp_path / "a.foldwise"
    opened = as_format_2(project, path, old, new)
    assert opened.staleness == staleness
    assert (opened.run.results[1].predictions == project.run.results[1].predictions).all()
    save_project(opened, path)
    opened, checked = workflows.review_stored(open_project(path), Control())
    assert opened.staleness == staleness
    again = workflows.run(opened, checked, InProcess(), Control())
    is_reused = again.run.results[1].predictions is opened.run.results[1].predictions
    assert not again.is_stale and is_reused == (staleness is None)


def test_the_rows_of_an_old_test_can_test_the_next_run(tmp_path):
    project = project_with()
    people(70, 2).assign(disc="5%").to_csv(tmp_path / "b.csv", index=False)
    test = separate_test_on(Analysis(project.run), tmp_path / "b.csv", InProcess())
    opened = as_format_2(replace(project, test=test), tmp_path / "a.foldwise")
    selection = ResultSelection(Analysis(opened.run), "logistic")
    again = workflows.separate_test(replace(opened, test=None), selection, InProcess(), Control())
    assert again.run.results[1].predictions == pytest.approx(test.run.results[1].predictions)


def test_the_released_project_is_current():
    assert not open_project(FIXTURES / "version-2" / "project.foldwise").is_stale


def test_a_recode_before_a_rename_of_the_target_keeps_the_positive_class():
    plan = add_step(Plan(Selection("y"), positive="a"), Rename("y", "z"))
    added = add_step(plan, Recode("y", (("a", "b"),)), 0)
    assert (added.positive, remove_step(added, 0).positive) == ("b", "a")
