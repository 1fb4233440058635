import errno
import json
import os
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from engine.cli.output import problem_json, results_json
from engine.common.errors import InputError
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.prediction import trained_model
from engine.prediction.predictions import predict
from engine.prediction.result import separate_test
from engine.profiling.overview import preview_table
from engine.reporting.results.verdict import verdict
from engine.stats.metrics import ACCURACY
from engine.stats.thresholds import Threshold
from engine.storage import archive, project_file
from engine.storage.model_file import open_model, write_model
from engine.storage.project import Project
from engine.storage.project_file import open_project, save_project
from engine.validation.plan import Scheme
from tests.support import AWKWARD, FIXTURES, analysed, blobs, dataset_of, people, read_shared

PROJECT = FIXTURES / "version-1" / "project.foldwise"


def rewritten(source, path, change=lambda manifest: None, **parts):
    with zipfile.ZipFile(source) as old:
        content = {name: old.read(name) for name in old.namelist()}
    manifest = json.loads(content["manifest.json"])
    change(manifest)
    content["manifest.json"] = json.dumps(manifest)
    with zipfile.ZipFile(path, "w") as new:
        for name, data in content.items():
            new.writestr(name, parts.get(name.split(".")[0], data))
    return path


def saved(analysis, key, folder, io_pool):
    path, _run = folder / f"{key}.foldwise-model", analysis.run
    write_model(
        trained_model.fit(analysis, key, io_pool, Control()),
        path,
    )
    return path


@pytest.fixture(scope="module")
def logistic(pool, io_pool, tmp_path_factory):
    analysis = analysed(
        pool, people(), thresholds=(("logistic", Threshold("fixed", 0.2)),), positive="Yes"
    )
    return saved(analysis, "logistic", tmp_path_factory.mktemp("model"), io_pool)


@pytest.mark.parametrize(
    "scheme", [Scheme("subsampling", repeats=3), Scheme("time-ordered", 3, by="x0")]
)
def test_a_project_reopens_identical(pool, tmp_path, scheme):
    frame = blobs(AWKWARD)
    frame.loc[3, "y"] = None
    run = analysed(pool, frame, ["logistic", "tree"], scheme=scheme, tune=True).run
    save_project(Project(run.problem.dataset, run.plan, run), tmp_path / "a.foldwise")
    work = open_project(tmp_path / "a.foldwise")
    assert work.plan == run.plan and work.run.problem.unlabelled.tolist() == [3]
    assert results_json(Analysis(work.run)) == results_json(Analysis(run))
    assert problem_json(work.run.problem, work.run.findings) == problem_json(
        run.problem, run.findings
    )
    assert preview_table(work.dataset).texts() == preview_table(run.problem.dataset).texts()
    assert work.run.folds.train(1).tolist() == run.folds.train(1).tolist()


def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "a.foldwise"
    path.write_bytes(b"earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        save_project(open_project(PROJECT), path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"earlier"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(version=99), "newer Foldwise"),
        (lambda m: m.update(format="foldwise-model"), "is a Foldwise model, not a project"),
        (lambda m: m["run"].update(classes=["only"]), "damaged"),
        (lambda m: m["dataset"]["columns"].reverse(), "damaged"),
        (lambda m: m["plan"]["scheme"].pop("folds"), "damaged"),
        (lambda m: m["run"]["plan"]["thresholds"][0][1].pop("rule"), "damaged"),
        (lambda m: m["plan"].update(seed="0"), "damaged"),
        (lambda m: m["studies"][0].update(sets=[["absent"]]), "damaged"),
    ],
)
def test_a_newer_foreign_or_damaged_project_is_refused(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        open_project(rewritten(PROJECT, tmp_path / "a.foldwise", change))


def test_an_older_version_goes_through_each_of_its_migrations():
    def migrate(opened):
        plan = opened.manifest["plan"] | {"seed": 77}
        return replace(opened, manifest=opened.manifest | {"plan": plan})

    later = archive.ArchiveFormat("project", 3, {**project_file.PROJECT.migrations, 2: migrate})
    with archive.open_archive(PROJECT, later) as opened:
        assert opened.manifest["plan"]["seed"] == 77
        assert opened.manifest["plan"]["selection"]["steps"]


def test_an_old_run_without_a_positive_class_is_given_one(tmp_path):
    def unsettle(manifest):
        manifest["run"]["plan"]["positive"] = None

    plan = open_project(rewritten(PROJECT, tmp_path / "a.foldwise", unsettle)).run.plan
    assert (plan.positive, plan.thresholds, plan.prevalence) == ("Yes", (), None)


def test_order_and_letter_case_do_not_change_predictions(logistic, io_pool):
    new = people(30, 5)
    other = new[new.columns[::-1]].rename(columns=str.upper).assign(PLAN=new.plan.str.title())
    plain, changed = (
        predict(open_model(logistic), dataset_of(each), io_pool, Control()) for each in (new, other)
    )
    assert changed.probabilities.tolist() == plain.probabilities.tolist()
    assert (plain.predicted == (plain.probabilities[:, 1] >= 0.2)).all()
    assert plain.ranked_list().table().texts()[0] == [
        *new.columns,
        "prediction",
        "probability_No",
        "probability_Yes",
    ]
    single = predict(open_model(logistic), dataset_of(new[3:4]), io_pool, Control())
    assert single.probabilities[0] == approx(plain.probabilities[3], abs=1e-6)


def test_a_missing_column_stops_it_until_it_is_matched(logistic, io_pool):
    dataset = dataset_of(people(30).rename(columns={"age": "years"}))
    with pytest.raises(InputError, match="needs “age”"):
        predict(open_model(logistic), dataset, io_pool, Control())
    assert (
        len(
            predict(
                open_model(logistic), dataset, io_pool, Control(), renamed={"age": "years"}
            ).rows
        )
        == 30
    )
    with pytest.raises(InputError, match="needs a number"):
        predict(open_model(logistic), dataset, io_pool, Control(), renamed={"age": "plan"})


def test_unseen_categories_and_far_values_are_counted(logistic, io_pool):
    new = people(30, 5)
    new.loc[:2, "plan"], new.loc[:1, "age"] = "gold", 400
    messages = [
        each.seen
        for each in predict(open_model(logistic), dataset_of(new), io_pool, Control()).findings
    ]
    assert (
        messages[0].startswith("In 2 rows, “age” is far outside")
        and "In 3 rows, “plan”" in messages[1]
    )


def validation(scored, classes=None):
    test, findings = separate_test([scored], classes)
    return test and test.run, findings


def test_a_test_set_with_other_labels(logistic, io_pool):
    new = people(100, 5).replace({"Yes": "gone", "No": "No."})
    scored = predict(open_model(logistic), dataset_of(new), io_pool, Control())
    assert [each.code for each in validation(scored)[1]] == ["class-mapping", "unknown-class"]
    run, _ = validation(scored, {"gone": "Yes"})
    assert Analysis(run).ranked[0].value(ACCURACY) == np.mean(
        scored.predicted == (new.left == "gone")
    )


def test_a_test_set_with_one_of_two_codes_that_are_the_same_number(pool, io_pool, tmp_path):
    frame = people().replace({"Yes": "1.10", "No": "1.1"})
    path = saved(analysed(pool, frame), "logistic", tmp_path, io_pool)
    run, _ = validation(
        predict(open_model(path), dataset_of(frame[frame.left == "1.10"]), io_pool, Control())
    )
    assert {run.problem.classes[code] for code in run.problem.y_true} == {"1.10"}


def test_a_test_on_the_training_rows_says_so(logistic, io_pool):
    run, _ = validation(
        predict(open_model(logistic), dataset_of(people()[::-1]), io_pool, Control())
    )
    assert "very rows that the model learned from" in verdict(Analysis(run)).caveat


def test_boosting_from_adult_holds_on_its_test_file(pool, io_pool, tmp_path):
    analysis = analysed(
        pool, read_shared("benchmark/adult.csv"), ["boosting"], scheme=Scheme("holdout")
    )
    path = saved(analysis, "boosting", tmp_path, io_pool)
    run, _ = validation(
        predict(open_model(path), read_shared("benchmark/adult-test.csv"), io_pool, Control())
    )
    assert len(run.problem) == 16281 and Analysis(run).ranked[0].value(ACCURACY) >= 0.865
