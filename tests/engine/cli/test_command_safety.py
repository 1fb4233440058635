"""The commands replace no input, drop no work, and say when results are old."""

from dataclasses import replace
from pathlib import Path

import docx
import pytest

from engine import workflows
from engine.common.words import OUT_OF_DATE
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.reporting.selection import ResultSelection
from engine.storage.project_file import open_project, save_project
from tests.support import people


@pytest.fixture
def project(foldwise):
    foldwise("run a.csv --classifiers logistic --folds 3 --save p.foldwise --save-model m")
    return Path("p.foldwise")


def test_no_command_replaces_an_input(foldwise, project, monkeypatch):
    people(9).to_csv("new.csv", index=False)
    Path("out").mkdir()
    Path("out/roc.svg").hardlink_to("a.csv")
    Path("model.csv").hardlink_to("m")
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    monkeypatch.setattr(workflows, "run", None)  # Each is refused before any fitting.
    for line in (
        "run a.csv --plan p.foldwise --save-model p.foldwise",
        "run a.csv --plan p.foldwise --save p.foldwise",
        "run p.foldwise --save-model p.foldwise",
        "run p.foldwise --save a.csv",
        "run a.csv --save out/../a.csv",
        "run a.csv --out out",
        "run a.csv --save x --save-model ./x",
        f"predict m new.csv --out {Path('new.csv').resolve()}",
        "predict m new.csv --out model.csv",
        "predict m p.foldwise --out a.csv",
    ):
        assert "would replace" in foldwise(line, 2), line
    for line in ("run a.csv --save out", "run a.csv --save-model out", "run a.csv --out new.csv"):
        assert "folder" in foldwise(line, 2), line
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


def test_one_more_classifier_keeps_the_studies_that_still_hold(foldwise, project, pool):
    work = open_project(project)
    study = workflows.study("learning", ResultSelection(Analysis(work.run)), pool, Control())
    save_project(replace(work, studies=(study,), selected="logistic"), project)
    foldwise("run p.foldwise --classifiers logistic,tree --save p.foldwise")
    assert (open_project(project).studies, open_project(project).selected) == ((study,), "logistic")
    foldwise("run p.foldwise --folds 4 --save p.foldwise")
    assert open_project(project).studies == ()


def test_a_project_saved_stale_says_so_everywhere(foldwise, project):
    assert foldwise("run p.foldwise --json")["out_of_date"] is False
    work = open_project(project)
    save_project(replace(work, plan=replace(work.plan, seed=5)), project)
    assert foldwise("run p.foldwise --json")["out_of_date"] is True
    assert foldwise("run p.foldwise --out out").startswith(OUT_OF_DATE)
    assert OUT_OF_DATE in [each.text for each in docx.Document("out/report.docx").paragraphs]
    assert OUT_OF_DATE in Path("out/roc.svg").read_text("utf-8")
    assert foldwise("run p.foldwise --plan p.foldwise --json")["out_of_date"] is False


def test_a_cell_too_long_for_excel_is_a_finding(foldwise, project):
    people(3).assign(note=["a", "b" * 40_000, "c"]).to_csv("new.csv", index=False)
    findings = foldwise("predict m new.csv --out out.xlsx --json")["findings"]
    (message,) = [each["message"] for each in findings if each["code"] == "export-limit"]
    assert "“note” is cut short in row 3" in message


def test_a_set_up_saved_over_its_own_project_keeps_the_rest_of_it(foldwise, project):
    people(80, 3).to_csv("test.csv", index=False)
    foldwise("run p.foldwise --test test.csv --title Churn --budget 9 --save p.foldwise")
    before = open_project(project)
    save_project(replace(before, run=replace(before.run, label="March")), project)
    foldwise("run p.foldwise --plan p.foldwise --seed 1 --save p.foldwise")
    after = open_project(project)
    assert (after.report_settings.title, after.cost_benefit.budget) == ("Churn", 9)
    assert [(run.label, len(run.problem)) for run in after.history] == [("March", 240)]
    assert (len(after.run.problem), len(after.current_test.run.problem)) == (240, 80)
    people(150, 9).to_csv("april.csv", index=False)
    foldwise("run april.csv --plan p.foldwise --save april.foldwise")
    april = open_project(Path("april.foldwise"))
    assert (april.report_settings, april.cost_benefit) == (
        after.report_settings,
        after.cost_benefit,
    )
