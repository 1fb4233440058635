import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.datasets import make_circles

from engine.classifiers.catalogue import BLANKS, CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.stats.metrics import ACCURACY, AUC, METRICS
from engine.validation.plan import DEFAULT_CHOICES, Scheme
from tests.support import analysed, blobs, final_model, noise, patients, people, read_shared

FITTED = [key for key in CLASSIFIERS if key != "baseline"]


@pytest.mark.parametrize("key", FITTED)
def test_every_entry_describes_itself(key):
    entry = CLASSIFIERS[key]
    assert entry.description.endswith(".") and entry.too_flexible and entry.too_stiff
    assert bool(entry.ladders) == any(setting is not BLANKS for setting in entry.settings)
    for setting in entry.settings:
        values = (setting.default, *setting.search, *entry.ladders.get(setting.key, ()))
        assert setting.meaning and all(setting.allows(value) for value in values)
    assert [each.colour for each in CLASSIFIERS.values()].count(entry.colour) == 1


def test_all_learn_two_classes_with_blanks_and_categories(pool):
    analysis = analysed(pool, people(300), FITTED, scheme=Scheme(folds=3))
    assert [each.error for each in analysis.run.results] == [None] * len(CLASSIFIERS)
    for each in analysis.ranked:
        assert each.value(AUC) > 0.62, each.key
        assert each.result.predictions.sum(axis=1) == approx(1)
        clear = each.result.predictions[:, 1] != 0.5
        assert (each.predicted == each.result.predictions.argmax(axis=1))[clear].all()


def test_classes_of_one_and_two_rows_leave_the_others_sound(pool, raw_chances):
    frame = blobs(["b", "d", "e"], 30, seed=3)
    frame.loc[[0, 1, 2], "y"] = ["a", "c", "c"]
    analysis = analysed(pool, frame, FITTED, scheme=Scheme(folds=3))
    lone = analysis.run.y_true == 0
    assert [each.key for each in analysis.run.results if each.error] == ["points"]
    for each in analysis.ranked:
        assert each.value(ACCURACY) > 0.8, each.key
        assert each.result.predictions[lone, 0] < 1e-4


def test_curved_classifiers_see_what_a_line_cannot(pool):
    X, y = make_circles(300, noise=0.08, factor=0.5, random_state=0)
    curved = ["polynomial", "rbf-network", "rotation-forest", "mlp", "svm"]
    analysis = analysed(
        pool,
        pd.DataFrame(X).add_prefix("x").assign(y=y),
        ["logistic", *curved],
        scheme=Scheme(folds=3),
    )
    assert analysis.evaluations["logistic"].value(ACCURACY) < 0.65
    assert min(analysis.evaluations[key].value(ACCURACY) for key in curved) > 0.95


def test_the_polynomial_is_bounded_and_humble_on_wide_noise(pool):
    cubic = Choice("polynomial", (("degree", 3),))
    analysis = analysed(pool, noise(80, 1500), [cubic], scheme=Scheme(folds=4))
    assert analysis.ranked[0].value(METRICS["log_loss"]) < 1
    assert final_model(analysis.run, cubic).members[0].predictor.terms.width <= 500


def test_a_few_huge_cells_blind_no_classifier(pool):
    frame = noise(300, 2)
    frame["x0"] += 2.5 * (frame.y == "b")
    frame.loc[:2, "x0"] = 999999999
    analysis = analysed(pool, frame, FITTED, scheme=Scheme(folds=3))
    assert {each.key for each in analysis.ranked if each.value(AUC) < 0.8} == set()
    (finding,) = [each for each in analysis.run.findings if each.code == "extreme-values"]
    assert (finding.columns, finding.rows) == (("x0",), (2, 3, 4))


@pytest.mark.parametrize("key", ["rbf-network", "polynomial", "svm", "boosting"])
def test_knowing_the_patients_by_heart_makes_no_classifier_sure_of_new_ones(pool, key):
    frame = patients(80, 32 if key == "boosting" else 10)
    analysis = analysed(pool, frame, [key], scheme=Scheme("grouped", 5, by="patient"))
    assert np.mean(analysis.ranked[0].result.predictions.max(axis=1) > 0.95) < 0.02


@pytest.mark.parametrize(
    ("name", "metric", "least"),
    [
        (
            "pendigits.csv",
            ACCURACY,
            {
                "naive-bayes": 0.85,
                "polynomial": 0.98,
                "mlp": 0.985,
                "rbf-network": 0.985,
                "rotation-forest": 0.99,
            },
        ),
        ("adult.csv", AUC, {"boosting": 0.925, "naive-bayes": 0.88, "logistic": 0.9}),
    ],
)
def test_defaults_reach_the_known_results(pool, name, metric, least):
    analysis = analysed(pool, read_shared(f"benchmark/{name}"), least)
    scores = {key: analysis.evaluations[key].value(metric) for key in least}
    assert {key: score for key, score in scores.items() if score < least[key]} == {}


@pytest.mark.parametrize(
    ("name", "target", "least"), [("votes.csv", "party", 0.955), ("cancer.csv", "class", 0.965)]
)
def test_the_best_on_small_benchmarks(pool, name, target, least):
    analysis = analysed(pool, read_shared(f"benchmark/{name}"), DEFAULT_CHOICES, target=target)
    assert max(each.value(ACCURACY) for each in analysis.ranked) >= least


FIT_EVERY_ENTRY = """
import sys
import numpy as np
from engine.classifiers.catalogue import BLANKS, CLASSIFIERS
from engine.classifiers.training import Training, fit_model
from engine.data.dataset import Column
from engine.stats.sample import Sample

def libraries():
    return {name for name in sys.modules if name.startswith(("sklearn", "scipy"))}

assert not libraries(), "The catalogue loads them."
import engine.classifiers.warm
warmed = libraries()
X, rows = np.random.default_rng(0).normal(size=(3, 40)), np.arange(40)
columns = [Column(name, "number", values) for name, values in zip("abc", X)]
training = Training.of(columns, rows, Sample(rows % 2, 2), ("no", "yes"))
for entry in CLASSIFIERS.values():
    if entry.fitter:
        fit_model(entry, {}, training, 0)
assert libraries() == warmed, f"Add to warm.py: {sorted(libraries() - warmed)}"
"""


def test_the_catalogue_loads_no_library_and_a_warm_worker_has_all_that_fitting_needs():
    root = Path(__file__).parents[3]
    ended = subprocess.run([sys.executable, "-c", FIT_EVERY_ENTRY], cwd=root, capture_output=True)
    assert ended.returncode == 0, ended.stderr.decode()
