"""Files saved by every released format must open, whole, and give their stored answers."""

import json

import pytest
from pytest import approx

from engine.classifiers.catalogue import CLASSIFIERS
from engine.cli.output import results_json
from engine.data.reading.files import read_file
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.prediction.predictions import predict
from engine.storage.model_file import open_model
from engine.storage.project_file import open_project
from tests.support import FIXTURES

FOLDERS = sorted(FIXTURES.glob("version-*"))
MODELS = sorted(FIXTURES.glob("version-*/*.foldwise-model"))


def answers(folder):
    return json.loads((folder / "answers.json").read_text())


def test_every_classifier_has_a_stored_model():
    assert {path.stem for path in MODELS} >= set(CLASSIFIERS)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_project(folder):
    work = open_project(folder / "project.foldwise")
    # Before version 3, a prevalence left the chances and the counts alone.
    plan = work.plan.with_prevalence(None) if folder.name < "version-3" else work.plan
    results = results_json(Analysis(work.run, plan=plan))["results"]
    for found, stored in zip(results, answers(folder)["project"], strict=True):
        # Version 1 gave the cross-checked counts as those of a goal's threshold.
        counts = (found["cross_checked"] if "cross_checked" not in stored else None) or found
        assert found["classifier"] == stored["classifier"]
        assert counts["confusion"] == stored["confusion"]
        assert all(found[key] == approx(stored[key]) for key in ("auc", "seconds", "threshold"))
        # An interval is worked out as the project opens, by the method of the day.
        assert bool(found["auc_interval"]) == bool(stored["auc_interval"])
        if stored["auc_interval"]:
            assert found["auc_interval"][0] <= stored["auc"] <= found["auc_interval"][1]
    assert [study.kind for study in work.studies] == ["complexity", "learning", "importance"]
    assert (work.plan.prevalence, len(work.dataset), work.dataset.column("id").kind) == (
        0.05,
        90,
        "text",
    )


def test_what_version_2_added_to_a_project():
    work = open_project(FIXTURES / "version-2" / "project.foldwise")
    assert (work.selected, work.report_settings.title, work.cost_benefit.budget) == (
        "tree",
        "Who leaves?",
        5,
    )
    assert len(work.plan.selection.steps) == 7 and work.test.is_about(work.run)
    (earlier,) = work.history
    assert [each.name for each in earlier.plan.selection.column_sets] == ["age", "age and plan"]


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_model(io_pool, path):
    scored = predict(open_model(path), read_file(path.parent / "new.csv"), io_pool, Control())
    probabilities, predicted = answers(path.parent)["models"][path.stem]
    assert scored.probabilities[:, 1] == approx(probabilities, abs=1e-4)
    assert scored.predicted.tolist() == predicted


@pytest.mark.parametrize("name", ["log", "cohort"])
def test_a_stored_log_and_a_weighted_cohort_with_its_recalibrated_model(io_pool, name):
    folder = FIXTURES / "designs-3"
    stored, work = answers(folder)[name], open_project(folder / f"{name}.foldwise")
    assert results_json(Analysis(work.run))["results"][1]["auc"] == approx(stored["auc"])
    assert not work.is_stale and (name == "log" or work.current_test.run.problem.follow_up)
    model = open_model(folder / f"{name}.foldwise-model")
    scored = predict(model, read_file(folder / f"{name}.csv"), io_pool, Control())
    assert scored.probabilities.sum(axis=0) == approx(list(stored["expected"].values()), abs=0.01)
