"""A separate test of every classifier and existing score of a run."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from engine import workflows
from engine.common.files import Guard
from engine.data.selection import ScoreColumn
from engine.evaluation.analysis import Analysis
from engine.reporting.selection import ResultSelection
from engine.stats.metrics import AUC
from engine.storage.project_file import open_project
from engine.validation.plan import Scheme
from tests.engine.prediction.test_recalibration import ALONE, cohort
from tests.support import analysed, project_of, rethought


def run_of(keys):
    frame = cohort(400, 0)
    frame.insert(0, "lab", (50 - 10 * frame.a + 5 * frame.w).round(1))
    for place in range(4):
        frame.insert(0, f"idle{place}", cohort(400, 10 + place).a)
    selection = {"scores": (ScoreColumn("lab", lower_is_positive=True),)}
    return analysed(ALONE[0], frame, keys, selection=selection, scheme=Scheme(folds=3))


def with_test(analysis, frame, folder, without=()):
    frame = frame.assign(**{f"idle{place}": frame.w / 4 for place in range(4)})
    frame.drop(columns=list(without)).to_csv(folder / "new.csv", index=False)
    return workflows.with_test_on(project_of(analysis), analysis, folder / "new.csv", *ALONE)


def test_a_score_is_tested_at_its_validated_threshold_and_is_kept(tmp_path):
    analysis, new = run_of(["logistic"]), cohort(300, 1)
    new["lab"] = (55 - 10 * new.a).round(1).where(new.index >= 10)
    workflows.save(with_test(analysis, new, tmp_path), tmp_path / "p.foldwise", Guard())
    project = open_project(tmp_path / "p.foldwise")
    assert project.test.covers(analysis)
    score, known = Analysis(project.test.run).evaluations["lab"], new[10:]
    assert score.value(AUC) == pytest.approx(roc_auc_score(known.y, -known.lab))
    assert score.cut == analysis.evaluations["lab"].cut and not score.is_exploratory
    assert any("leaves out 10 rows" in each.seen for each in project.test.run.findings)
    corrected = ResultSelection(rethought(analysis, prevalence=0.1))
    test = workflows.separate_test(project, corrected, *ALONE)
    np.testing.assert_array_equal(test.run.results[-1].predictions, known.lab)


def test_a_new_run_is_tested_whole_and_what_the_file_cannot_serve_is_named(tmp_path):
    project = with_test(run_of(["logistic"]), cohort(300, 1), tmp_path)
    analysis = run_of(["logistic", "naive-bayes", "points"])
    selection = ResultSelection(analysis, "logistic")
    test = workflows.separate_test(replace(project, run=analysis.run), selection, *ALONE)
    assert set(test.validated) == {"logistic", "naive-bayes", "points"}
    used = {each.name for each in workflows.fit(analysis, "points", *ALONE).card.columns}
    unused = {f"idle{place}" for place in range(4)} - used
    short = with_test(analysis, cohort(300, 1), tmp_path, unused).test
    named = {each.key for each in short.run.findings if each.code == "not-tested"}
    assert set(short.validated) == {"points"} and named == {"logistic", "naive-bayes", "lab"}
    assert short.covers(analysis)
