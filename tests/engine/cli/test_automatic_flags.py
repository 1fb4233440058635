from engine.data.selection import ScoreColumn
from engine.storage.project_file import open_project
from engine.validation.plan import Scheme
from tests import tables

QUICK = "run a.csv --classifiers naive-bayes --save p.foldwise"


def test_automatic_is_the_default_and_takes_folds_and_repeats(foldwise, tmp_path):
    tables.visits(0).to_csv("a.csv", index=False)
    foldwise(f"{QUICK} --folds 3 --repeats 2")
    assert open_project(tmp_path / "p.foldwise").run.scheme == Scheme("grouped", 3, 2, by="patient")
    assert "--scheme grouped or time-ordered" in foldwise(f"{QUICK} --by patient", 2)
    assert "Folds must be from 2" in foldwise(f"{QUICK} --scheme auto --folds 0", 2)


def test_a_score_is_declared_a_probability_or_a_measurement(foldwise, tmp_path):
    foldwise("run a.csv --lower-scores age --measurements age --save p.foldwise")
    scores = open_project(tmp_path / "p.foldwise").plan.selection.scores
    assert scores == (ScoreColumn("age", lower_is_positive=True, is_probability=False),)
    assert "contradict" in foldwise("run a.csv --probabilities age --measurements age", 2)
