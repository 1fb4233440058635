"""Our own fitting routines, against scikit-learn's and SciPy's."""

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.tree import DecisionTreeClassifier

from engine.classifiers.calibration import fit_calibration
from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.class_scores import class_indicators
from engine.classifiers.network import _Layers
from engine.classifiers.ridge import RidgePath
from engine.classifiers.training import Training, fit_model
from engine.classifiers.tree_grower import TreeGrower
from engine.data.dataset import Column
from engine.stats.sample import Sample


def table(classes, rows=400, columns=6, strength=1.0):
    random = np.random.default_rng(classes)
    X = (random.normal(size=(rows, columns)) + random.normal(size=(rows, 1))).astype(np.float32)
    scores = strength * X @ random.normal(size=(columns, classes))
    return X, (scores + random.gumbel(size=scores.shape)).argmax(axis=1), random


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("columns", "strength"), [(6, 0.5), (6, 30), (450, 0.1)])
def test_each_weighting_reaches_the_ridge_solution(classes, columns, strength):
    X, y_true, random = table(classes, columns=columns, strength=strength)
    X += 3
    weights = random.integers(4, size=(3, len(X))).astype(np.float32)
    path = RidgePath(X, y_true, classes, weights)
    for penalty in (30.0, 0.3):
        path.solve(penalty, 1e-8)
        exact = LogisticRegression(C=1 / penalty, solver="newton-cholesky", tol=1e-10)
        exact.fit(X.astype(float), y_true, weights[-1])
        assert path.linear().predict_proba(X) == approx(exact.predict_proba(X), abs=5e-3)


@pytest.mark.parametrize("splitter", ["best", "random"])
def test_the_grower_makes_scikit_learn_s_tree(splitter):
    X, y_true, random = table(3)
    counts = random.integers(1, 4, len(X))
    own = TreeGrower(3, 6, 3, splitter == "random", 7).grow(X, y_true, counts)
    theirs = DecisionTreeClassifier(
        splitter=splitter, max_depth=6, min_samples_leaf=3, max_features="sqrt", random_state=7
    )
    assert np.array_equal(
        own.predict(X + 0.1), theirs.fit(X, y_true, counts).predict_proba(X + 0.1)
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_the_network_s_gradient_is_its_loss_s_slope(classes):
    X, y_true, random = table(classes, 50)
    indicators = class_indicators(y_true, classes)
    batch = X, indicators, random.uniform(0.5, 2, 50).astype(np.float32)
    layers = _Layers([6, 5, 4, len(indicators)], 0.05, random)
    layers.differentiate(*batch)
    gradient = layers._gradient.copy()
    direction = (gradient + 0.05 * random.normal(size=len(gradient))).astype(np.float32)
    layers._values += 1e-3 * direction
    above = layers.differentiate(*batch)
    layers._values -= 2e-3 * direction
    assert (above - layers.differentiate(*batch)) / 2e-3 == approx(gradient @ direction, rel=0.01)


@pytest.mark.parametrize("classes", [2, 5])
def test_calibration_reaches_the_least_loss(classes):
    random = np.random.default_rng(0)
    scores = 4 * random.normal(size=(900, classes))
    y_true = (0.3 * scores + np.arange(classes) / 2 + random.gumbel(size=scores.shape)).argmax(1)
    doubt = 1 / (np.bincount(y_true)[y_true] + 2)[:, None]
    targets = np.where(y_true[:, None] == np.arange(classes), 1 - doubt, doubt / (classes - 1))
    best = minimize(
        lambda c: -(targets * log_softmax(c[0] * scores + c[1:], axis=1)).sum(),
        np.ones(classes + 1),
    ).x
    found = fit_calibration(scores, Sample(y_true, classes))
    own, theirs = (softmax(c[0] * scores + c[1:], axis=1) for c in (found, best))
    assert own == approx(theirs, abs=1e-3)
    assert 0 < fit_calibration(-scores, Sample(y_true, classes))[0] < 0.01


def boosted(X, y_true, rows, **settings):
    columns = [Column(f"x{at}", "number", own.astype(float)) for at, own in enumerate(X.T)]
    classes = tuple(map(str, range(y_true.max() + 1)))
    training = Training.of(columns, np.arange(rows), Sample(y_true[:rows], len(classes)), classes)
    model = fit_model(CLASSIFIERS["boosting"], settings, training, 0).plain()
    return model.members[0].predictor, model.predict_proba(columns, np.arange(rows, len(X)))


@pytest.mark.parametrize("classes", [2, 3])
def test_symmetric_trees_do_as_well_as_scikit_learn_s_on_a_small_table(classes):
    X, y_true, _ = table(classes, 3600)
    y_true = np.where(X[:, 0] * X[:, 1] > 2, 0, y_true)
    trees, chances = boosted(X, y_true, 600)
    theirs = HistGradientBoostingClassifier(max_iter=50, max_leaf_nodes=8, max_bins=63)
    theirs = theirs.fit(X[:600], y_true[:600]).predict_proba(X[600:])
    assert log_loss(y_true[600:], chances) < log_loss(y_true[600:], theirs)
    assert (trees.rows[trees.roots] == 600).all()
    assert (trees.rows[trees.children].sum(axis=1) == trees.rows)[~trees.is_leaf].all()


def test_boosting_stops_soon_on_noise_and_keeps_to_its_settings():
    X, y_true, random = table(2, 700)
    assert len(boosted(X, random.permutation(y_true), 600)[0].roots) <= 25
    trees = boosted(X, y_true, 600, leaves=7, rounds=70, stop_early=False)[0]
    assert (len(trees.roots), trees.is_leaf.sum()) == (70, 70 * 4)
