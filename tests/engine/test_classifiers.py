import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.datasets import make_circles
from sklearn.naive_bayes import CategoricalNB
from sklearn.utils.estimator_checks import check_estimator

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.naive_bayes import NaiveBayes
from engine.classifiers.polynomial import Polynomial
from engine.classifiers.preparation import MOST_LEVELS, Preparation
from engine.classifiers.rbf_network import RBFNetwork
from engine.classifiers.rotation_forest import RotationForest
from engine.classifiers.support_vectors import SupportVectors
from engine.metrics.catalogue import ACCURACY, AUC, METRICS
from engine.validation.plan import DEFAULT_CHOICES, Scheme
from tests.support import analysed, blobs, noise, people, read_shared

FITTED = [key for key in CLASSIFIERS if key != "baseline"]


@pytest.mark.parametrize(
    "estimator",
    [NaiveBayes(), Polynomial(), RBFNetwork(), RotationForest(8), SupportVectors()],
    ids=repr,
)
def test_our_estimators_pass_scikit_learns_checks(estimator):
    outcomes = check_estimator(estimator, on_skip=None, on_fail=None)
    assert len(outcomes) > 30
    assert {
        each["check_name"]: each["exception"] for each in outcomes if each["status"] == "failed"
    } == {}


@pytest.mark.parametrize("key", FITTED)
def test_every_entry_describes_itself(key):
    entry = CLASSIFIERS[key]
    assert (
        entry.description.endswith(".") and entry.too_flexible and entry.too_stiff and entry.ladders
    )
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


def test_classes_of_one_and_two_rows_leave_the_others_sound(pool):
    frame = blobs(["b", "d", "e"], 30, seed=3)
    frame.loc[[0, 1, 2], "y"] = ["a", "c", "c"]
    analysis = analysed(pool, frame, FITTED, scheme=Scheme(folds=3))
    lone = analysis.run.truth == 0
    assert len(analysis.ranked) == len(FITTED)
    for each in analysis.ranked:
        assert each.value(ACCURACY) > 0.8, each.key
        assert each.result.predictions[lone, 0] == 0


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


def test_naive_bayes_counts_categories_as_scikit_learn_does():
    random = np.random.default_rng(0)
    X, y = random.integers(3, size=(3000, 2)), random.integers(2, size=3000)
    X[:, 0] = np.maximum(X[:, 0], y)
    assert NaiveBayes(2).fit(X, y).predict_proba(X) == approx(
        CategoricalNB().fit(X, y).predict_proba(X), abs=1e-3
    )


def test_the_polynomial_is_bounded_and_humble_on_wide_noise():
    frame = noise(80, 1500)
    X, y = frame.iloc[:, :-1].to_numpy(), frame.y.to_numpy()
    model = Polynomial(degree=3).fit(X[:60], y[:60])
    assert len(model.weights_) <= model.max_terms
    assert METRICS["log_loss"].of_rows((y[60:] == "b") * 1, model.predict_proba(X[60:])).mean() < 1


def test_preparation_is_learned_from_training_rows_and_bounds_its_levels():
    training = np.c_[np.resize([1.0, 3.0], 5000), np.arange(5000)]
    preparation = Preparation.learn(training, np.array([False, True]), np.arange(5000) % 2)
    prepared = preparation.apply(np.array([[102.0, 0], [np.nan, -1], [2, 9999]]), "scaled")
    assert prepared.shape == (3, 1 + MOST_LEVELS)
    assert (prepared[:, 0].tolist(), prepared[:, 1:].sum(axis=1).tolist()) == (
        [100, 0, 0],
        [1, 0, 0],
    )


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
    assert analysis.ranked[0].value(ACCURACY) >= least
