import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.support import FIXTURES, ROOT, blobs

OLD = FIXTURES / "version-1"


def assert_adds_up(cases):
    for case in cases:
        total = case["base"] + sum(case["contributions"].values())
        assert total == approx(case["probability"], abs=1e-12)


def test_the_keys_and_their_agreement_with_predict(foldwise):
    foldwise("run a.csv --classifiers plain-logistic --folds 3 --save-model m.foldwise-model")
    assert set(foldwise("explain m.foldwise-model --json")) == {"drivers", "intercept", "terms"}
    answer = foldwise("explain m.foldwise-model a.csv --json")
    assert [list(each) for each in answer["drivers"]] == [["column", "importance", "direction"]] * 3
    top = [(each["column"], each["direction"]) for each in answer["drivers"][:2]]
    assert top == [("age", "up"), ("plan", None)]
    age = answer["terms"][0]
    assert list(age) == [
        "column",
        "level",
        "coefficient",
        "odds_ratio",
        "interval",
        "p",
        "unadjusted_odds_ratio",
    ]
    # The odds ratio has its blanks imputed, and the coefficient is the one that predicts.
    assert age["level"] is None and age["odds_ratio"] == approx(np.exp(age["coefficient"]), 0.01)
    foldwise("predict m.foldwise-model a.csv --out p.csv")
    chances = [case["probability"] for case in answer["cases"]]
    assert chances == approx(list(pd.read_csv("p.csv").probability_Yes))
    assert list(answer["cases"][0]) == ["probability", "base", "contributions"]
    assert_adds_up(answer["cases"])
    text = foldwise("explain m.foldwise-model a.csv")
    assert "Fall in held-out AUC" in text and "Odds ratios for leaving" in text
    assert "Give their FILE" in foldwise("explain m.foldwise-model --sheet x", 2)


def test_many_classes_say_which_each_figure_is_about(foldwise):
    frame = blobs(["a", "b", "c"])
    frame.to_csv("b.csv", index=False)
    foldwise("run b.csv --classifiers logistic --folds 2 --save-model m.foldwise-model")
    answer = foldwise("explain m.foldwise-model b.csv --json")
    assert list(answer["intercept"]) == ["b", "c"] and "p" not in answer["terms"][0]
    scores = dict.fromkeys("abc", 0) | answer["intercept"]
    for term in answer["terms"]:
        scores[term["class"]] += term["coefficient"] * frame[term["column"]][0]
    first, total = answer["cases"][0], np.exp(list(scores.values())).sum()
    assert first["probability"] == approx(np.exp(scores[first["class"]]) / total, abs=1e-5)
    assert_adds_up(answer["cases"])


@pytest.mark.parametrize("key", ["baseline", "logistic", "naive-bayes", "tree", "rotation-forest"])
def test_a_model_of_format_1_is_explained(foldwise, key):
    arguments = f"explain {OLD / key}.foldwise-model {OLD / 'new.csv'}"
    answer = foldwise(f"{arguments} --json")
    assert ("terms" in answer) == (key == "logistic")
    assert (answer["drivers"][0]["importance"] > 0) == (key != "baseline")
    assert_adds_up(answer["cases"])
    assert "Moves the chance by" in foldwise(arguments)


def test_it_needs_no_scikit_learn_and_says_what_an_old_model_lacks(tmp_path):
    (tmp_path / "sklearn.py").write_text("raise ImportError")
    files = OLD / "boosting.foldwise-model", OLD / "new.csv"
    command = [sys.executable, ROOT / "main.py", "explain", *files, "--json"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    assert len(json.loads(done.stdout)["cases"]) == len(pd.read_csv(files[1]))
    assert "earlier release" in done.stderr and "no held-out importance" in done.stderr
