"""The classifiers that Run starts with: penalties, curves and wide tables."""

import numpy as np
from pytest import approx
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression

from engine.classifiers.entry import Choice
from engine.classifiers.logistic import fit_penalised
from engine.reporting.results.verdict import verdict
from engine.stats.metrics import AUC, METRICS
from engine.stats.sample import Sample
from engine.validation.plan import Scheme
from tests.support import analysed, final_model, noise, people, read_shared

THREE = Scheme(folds=3)
MEMBERS = ["additive", "random-forest", "boosting"]


def test_logistic_regression_holds_back_on_noise_and_lets_go_on_a_sharp_border(pool, raw_chances):
    fixed = Choice("logistic", (("regularisation", 1.0),), 2)
    sharp = noise(600, 2).assign(y=lambda f: f.x0 > f.x1)
    for frame in (noise(120, 40), sharp):
        each = analysed(pool, frame, ["logistic", fixed], scheme=THREE).evaluations
        own, other = (each[key].value(METRICS["log_loss"]) for key in ("logistic", "logistic-2"))
        assert own < 0.8 * other


def test_plain_logistic_regression_is_the_maximum_likelihood_fit(pool):
    frame = people(150).drop(columns=["id", "spend"])
    X = np.c_[np.ones(150), frame.age / 10, frame.plan == "plus", frame.plan == "pro"]
    y = (frame.left == "Yes").to_numpy()
    best = minimize(lambda w: np.logaddexp(0, X @ w).sum() - (X @ w)[y].sum(), np.zeros(4)).x
    run = analysed(pool, frame, ["plain-logistic"], scheme=THREE).run
    model = pool.call(final_model, run, Choice("plain-logistic"))
    found = model.predict_proba(run.problem.inputs, np.arange(150))[:, 1]
    assert found == approx(expit(X @ best), abs=1e-4)


def test_the_additive_model_follows_a_u_shape(pool):
    frame = noise(900, 3)
    frame["y"] = 2 * (frame.x0**2 - 1) + np.random.default_rng(1).logistic(size=900) > 0
    each = analysed(pool, frame, ["logistic", "additive"], scheme=THREE).evaluations
    assert each["logistic"].value(AUC) < 0.6 and each["additive"].value(AUC) > 0.84


def test_a_simpler_classifier_is_recommended_only_within_the_margin(pool):
    frame = noise(150, 2, seed=3)
    frame["y"] = frame.x0 + 0.5 * frame.x1**2 + noise(150, seed=9).x0 > 0.5
    analysis = analysed(pool, frame, ["logistic", "additive"], scheme=THREE)
    said = verdict(analysis)
    assert (said.recommended, said.tied) == ("additive", ("logistic",))
    assert "cannot be told apart" in said.text


def test_columns_of_a_wide_table_are_chosen_inside_each_fold(pool):
    frame = noise(100, 1500)
    few = Choice("additive", (("most_columns", 10),))
    assert analysed(pool, frame, [few], scheme=THREE).ranked[0].value(AUC) < 0.65
    frame["x1400"] += 2.5 * (frame.y == "b")
    assert analysed(pool, frame, [few], scheme=THREE).ranked[0].value(AUC) > 0.85


def test_a_real_but_modest_signal_is_found_with_five_folds(pool):
    table = read_shared("quality/low-birth-weight.csv")
    keys = ["logistic", "naive-bayes", *MEMBERS, "blend", "mlp"]
    assert verdict(analysed(pool, table, keys, scheme=Scheme(folds=5))).beats_baseline


def test_the_saved_model_is_the_recommended_classifier(foldwise):
    frame = people(300)
    is_far = (frame.age - frame.age.median()).abs() > frame.age.std() * 0.7
    frame["left"] = np.where(is_far != (frame.index % 10 == 0), "Yes", "No")
    frame.to_csv("bent.csv", index=False)
    flags = "--target left --classifiers plain-logistic,tree,logistic --folds 3 --save-model m"
    foldwise(f"run bent.csv {flags}")
    answer = foldwise("predict m bent.csv --out out.csv --json")
    assert answer["results"][1]["classifier"] == "tree"


def test_logistic_learns_from_every_row_of_well_parted_classes():
    """Its weights are a minimum of the penalised loss on all of them, whatever the penalty."""
    wine = load_wine()
    X = ((wine.data - wine.data.mean(axis=0)) / wine.data.std(axis=0)).astype(np.float32)
    fitted = fit_penalised(X, Sample(wine.target, 3), 0.0, 0).predict_proba(X)
    exact = (
        LogisticRegression(C=10.0**power, tol=1e-9, max_iter=3000).fit(X.astype(float), wine.target)
        for power in np.arange(-4, 2.1, 0.5)
    )
    assert min(np.abs(each.predict_proba(X) - fitted).max() for each in exact) < 1e-3
