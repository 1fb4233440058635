"""Each classifier's stored predictor gives scikit-learn's answers."""

import warnings

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice, DataShape, FitTask
from engine.data.dataset import Column
from engine.model import conversion
from engine.model.preprocessor import MOST_LEVELS, Preprocessor
from engine.stats.sample import Sample
from engine.validation.fitting import fit_choice
from engine.validation.runner import make_workload
from tests.support import blobs, reviewed

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
CHOICES = [
    *map(Choice, CLASSIFIERS),
    Choice("nearest-neighbours", (("weighted", True),)),
    Choice("rotation-forest", (("random_splits", False),)),
]


def table(classes, only_categories=False):
    frame = blobs(list("abcdefg")[:classes], 40)
    random = np.random.default_rng(1)
    for name in ("colour", "size", "shape"):
        frame.insert(0, name, random.choice(["p", "q", "r", None], len(frame)))
    frame.loc[random.random(len(frame)) < 0.1, "x0"] = np.nan
    frame.insert(0, "day", pd.Timestamp("2020-01-01") + pd.to_timedelta(frame.index % 50, "D"))
    return frame[["colour", "size", "shape", "y"]] if only_categories else frame


def with_strangers(column):
    """Other values: blanks in every column, and categories that were never seen."""
    values = np.random.default_rng(len(column.name)).permutation(column.values)
    if column.kind == "category":
        values[:9] = 3
    values[9:14] = -1 if column.is_coded else np.nan
    return Column(column.name, column.kind, values)


@pytest.mark.parametrize("choice", CHOICES, ids=str)
@pytest.mark.parametrize("frame", [table(2), table(6), table(3, True)], ids=["2", "6", "ties"])
def test_the_plain_model_answers_as_the_one_that_was_validated(choice, frame):
    if choice.classifier == "points":  # It is for two classes.
        frame = frame.assign(y=frame.y == "a")
    checked = reviewed(frame)
    work = make_workload(checked.problem, checked.plan, checked.folds)
    rows = np.arange(len(frame))
    model = fit_choice(work, choice, rows, work.training(rows), 0).model
    new = [with_strangers(column) for column in work.columns]
    plain = model.plain()
    together = plain.predict_proba(new, rows)
    assert together == approx(model.predict_proba(new, rows), abs=1e-5)
    assert plain.predict_proba(new, rows[3:4])[0] == approx(together[3], abs=1e-9)


@pytest.fixture(params=[2, 5])
def points(request):
    frame = blobs(list(range(request.param)), 30)
    return frame.iloc[:, :4].to_numpy(np.float32), frame.y.to_numpy()


def fitted(key, X, y_true, numbers=None, **settings):
    shape = DataShape(*X.shape, y_true.max() + 1, X.shape[1] if numbers is None else numbers)
    entry = CLASSIFIERS[key]
    return entry.fit(
        FitTask(X, Sample(y_true, shape.classes), shape, 0, None, ()), entry.values(settings, shape)
    )


def test_logistic_regression_and_networks(points):
    X, y_true = points
    logistic, network = LogisticRegression(), MLPClassifier((6, 5), max_iter=20)
    for estimator, convert in (
        (logistic, conversion.from_logistic),
        (network, conversion.from_network),
    ):
        with warnings.catch_warnings(action="ignore"):
            estimator.fit(X, y_true)
        assert convert(estimator).predict_proba(X) == approx(estimator.predict_proba(X), abs=1e-5)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_support_vectors(points, kernel):
    X, y_true = points
    machine = SVC(kernel=kernel).fit(X, y_true)
    margins = conversion.from_machine(machine, None).margins(X + 0.3)
    expected = machine.decision_function(X + 0.3)
    assert (margins if expected.ndim == 2 else margins[:, 1]) == approx(expected, abs=1e-6)


@pytest.mark.parametrize("key", ["polynomial", "rbf-network"])
def test_least_squares_is_ridge_regression_on_its_terms(points, key):
    X, y_true = points
    expanded = fitted(key, X, y_true, regularisation=0.5)
    ridge = Ridge(0.5).fit(expanded.terms.transform(X), np.eye(y_true.max() + 1)[y_true])
    weights = expanded.predictor.weights
    assert weights / np.abs(weights).max() == approx(ridge.coef_.T / np.abs(ridge.coef_).max())


def test_naive_bayes():
    random = np.random.default_rng(0)
    X, y_true = random.integers(3, size=(6000, 2)), random.integers(3, size=6000)
    X[:, 0] = np.maximum(X[:, 0], y_true)
    counted = fitted("naive-bayes", X.astype(np.float32), y_true, numbers=0).predict_proba(X)
    assert counted == approx(CategoricalNB().fit(X, y_true).predict_proba(X), abs=1e-3)
    X = (X + random.normal(size=X.shape)).astype(np.float32)
    expected = GaussianNB().fit(X, y_true).predict_proba(X)
    assert fitted("naive-bayes", X, y_true).predict_proba(X) == approx(expected, abs=3e-3)


def test_preparation_is_learned_from_training_rows_and_bounds_its_levels():
    training = np.c_[np.resize([1.0, 3.0], 5000), np.arange(5000)]
    preprocessor = Preprocessor.fit(
        training, np.array([False, True]), Sample(np.arange(5000) % 2, 2)
    )
    prepared = preprocessor.transform(np.array([[102.0, 0], [np.nan, 5001], [2, 9999]]), "scaled")
    assert prepared.shape == (3, 1 + MOST_LEVELS)
    assert prepared[:, 0].tolist() == [100, 0, 0]
    assert prepared[:, 1:].sum(axis=1).tolist() == [1, 0, 0]


@pytest.mark.parametrize("key", CLASSIFIERS)
def test_what_never_varied_in_training_has_no_effect(key):
    frame = table(2)[["day", "x1", "y"]]
    frame.insert(0, "dose", 5.0)
    frame.insert(0, "ward", "east")
    checked = reviewed(frame, selection={"included": ("dose", "ward")})
    work, rows = make_workload(checked.problem, checked.plan, checked.folds), np.arange(len(frame))
    model = fit_choice(work, Choice(key), rows, work.training(rows), 0).model.plain()
    ward, dose, day, x1 = work.columns
    changed = [
        Column(ward.name, ward.kind, ward.values + 1),
        Column(dose.name, dose.kind, np.where(rows % 2, 900.0, np.nan)),
        Column(day.name, day.kind, day.values + 0.6),
        x1,
    ]
    assert model.predict_proba(changed, rows) == approx(model.predict_proba(work.columns, rows))
