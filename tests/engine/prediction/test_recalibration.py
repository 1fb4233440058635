"""Recalibration, against an independent fit and against fresh rows."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from engine import workflows
from engine.common.errors import InputError
from engine.common.files import Guard
from engine.inspection.odds import equation_of
from engine.inspection.points_card import points_card
from engine.jobs.control import Control
from engine.stats.thresholds import Threshold
from engine.validation.plan import Scheme
from tests.sharing_support import Trial, in_chromium, in_sqlite, page_answers, sql_answers
from tests.support import InProcess, analysed, blobs, dataset_of, rethought

ALONE = InProcess(), Control()


def cohort(rows, seed, shift=0.0, slope=1.0):
    random = np.random.default_rng(seed)
    a, b = random.normal(size=(2, rows)).round(3)
    is_ill = random.random(rows) < expit(shift + slope * (a - 0.7 * b))
    weights = random.integers(1, 5, rows)
    return pd.DataFrame({"a": a, "b": b, "w": weights, "y": np.where(is_ill, "Yes", "No")})


def trained(key="logistic", frame=None, selection=None, **changes):
    frame = cohort(300, 0) if frame is None else frame
    analysis = analysed(ALONE[0], frame, [key], selection=selection, scheme=Scheme(folds=3))
    return workflows.fit(rethought(analysis, **changes), key, *ALONE)


def applied(model, frame):
    return workflows.predict(model, dataset_of(frame), *ALONE)


def risks(model, frame):
    return applied(model, frame).predictions.probabilities[:, model.card.classes.index("Yes")]


def recalibrated(model, frame, has_slope=False):
    return workflows.recalibrate(model, dataset_of(frame), has_slope, *ALONE)


def reopened(model, folder):
    workflows.save_model(model, folder / "new.foldwise-model", Guard())
    return workflows.open_model(folder / "new.foldwise-model")


@pytest.fixture(scope="module")
def logistic():
    return trained()


@pytest.mark.parametrize(
    ("key", "options"),
    [
        ("logistic", {"selection": {"weights": "w"}}),
        ("logistic", {"prevalence": 0.1}),
        ("logistic", {"positive": "No"}),
        ("points", {}),
        ("naive-bayes", {}),
        ("blend", {}),
    ],
)
def test_the_saved_model_gives_the_chances_of_an_independent_fit(key, options, tmp_path):
    old, new = trained(key, **options), cohort(500, 1, -1.8, 0.6)
    odds, is_ill = logit(risks(old, new)), (new.y == "Yes").to_numpy()
    weights = new.w.to_numpy() if "selection" in options else np.ones(len(new))
    offset = brentq(lambda a: weights @ (is_ill - expit(a + odds)), -9, 9)
    line = LogisticRegression(C=np.inf, tol=1e-10).fit(odds[:, None], is_ill, weights)
    for has_slope, expected in enumerate([offset + odds, line.decision_function(odds[:, None])]):
        model = reopened(recalibrated(old, new, bool(has_slope)).model, tmp_path)
        np.testing.assert_allclose(risks(model, new), expit(expected), atol=3e-4)
        assert "recalibrated on 500 rows" in model.card.summary
        share = np.average(is_ill, weights=weights)
        assert model.card.record.chances[1].mean == pytest.approx(share, abs=0.005)
    if key == "blend":
        trial = Trial(model, new[:6].astype(str))
        (page,) = in_chromium(tmp_path, [(trial.shared(tmp_path / "m.html"), trial.cases)])
        trial.check(page_answers(page, model.card.classes))


def test_the_query_and_the_equation_follow(logistic, tmp_path):
    new = cohort(400, 1, -1, 0.6)
    found = recalibrated(logistic, new, True)
    trial = Trial(found.model, new[:20].astype(str))
    query = trial.shared(tmp_path / "m.sql").read_text("utf-8")
    trial.check(sql_answers(in_sqlite(query, trial.cases), found.model.card.classes))
    before, after = (equation_of(m.explainer, 1, True).intercept for m in (logistic, found.model))
    assert after == pytest.approx(found.fit.intercepts[1] + found.fit.slope * before)


def test_rows_drawn_as_in_training_keep_the_prevalence():
    new = cohort(500, 1, 0.2, 0.5)
    model = recalibrated(trained(prevalence=0.05), new, True).model
    by_class = pd.Series(risks(model, new)).groupby(new.y).mean()
    assert model.card.plan.prevalence == 0.05
    assert 0.05 * by_class["Yes"] + 0.95 * by_class["No"] == pytest.approx(0.05, abs=1e-4)


def test_many_classes_are_each_expected_as_often_as_they_come():
    frame = blobs(["a", "b", "c"], 200)
    frame.iloc[:, :4] += 3 * np.random.default_rng(1).normal(size=(600, 4))
    new = frame[300:][(frame.y != "a")[300:] | (frame.index[300:] % 2 == 0)]
    model = recalibrated(trained(frame=frame[:300]), new, True).model
    expected = applied(model, new).predictions.probabilities.sum(axis=0)
    np.testing.assert_allclose(expected, new.y.value_counts().sort_index(), atol=0.01)


def test_a_typed_threshold_stays_and_a_found_one_flags_the_same_rows():
    new = cohort(400, 1, -1.5)
    typed = recalibrated(trained(thresholds=(("logistic", Threshold("fixed", 0.3)),)), new)
    assert typed.model.card.threshold == 0.3
    assert typed.model.card.scores["sensitivity"] < typed.before.scores["sensitivity"] - 0.2
    old = trained(thresholds=(("logistic", Threshold("sensitivity", 0.9)),))
    flags = [applied(m, new).predictions.predicted for m in (old, recalibrated(old, new).model)]
    np.testing.assert_array_equal(*flags)


def test_cross_checked_log_loss_is_that_of_fresh_rows_and_not_the_flattering_own(logistic):
    """The model's loss at the true line is subtracted, which takes out most of the luck."""

    def loss(chances, frame):
        return -np.log(np.where(frame.y == "Yes", chances, 1 - chances)).mean()

    fresh = cohort(20_000, 99, -0.3, 0.6)
    odds = logit(risks(logistic, fresh))
    best = LogisticRegression(C=np.inf).fit(odds[:, None], fresh.y)
    least = loss(best.predict_proba(odds[:, None])[:, 1], fresh)
    claimed, real = [], []
    for seed in range(1, 31):
        new = cohort(120, seed, -0.3, 0.6)
        found = recalibrated(logistic, new, True)
        ideal = best.predict_proba(logit(risks(logistic, new))[:, None])[:, 1]
        claimed.append(found.after.scores["log_loss"] - loss(ideal, new))
        real.append(loss(expit(found.fit.intercepts[1] + found.fit.slope * odds), fresh) - least)
    # The fit's own rows would be lower than the fresh by about 2 / 120.
    assert np.mean(claimed) == pytest.approx(np.mean(real), abs=0.005)


def test_it_refuses_what_would_mislead(logistic):
    new = cohort(300, 1)
    for model, frame, fault in (
        (logistic, cohort(300, 0), "has learned from"),
        (logistic, pd.concat([cohort(300, 0)[:100], new]), "has learned from"),
        (recalibrated(logistic, new).model, new, "has learned from"),
        (logistic, new[:25], "takes at least"),
        (logistic, new.drop(columns="y"), "needs the outcomes"),
        (logistic, new.assign(y=np.where(new.y == "Yes", "No", "Yes")), "No slope"),
    ):
        with pytest.raises(InputError, match=fault):
            recalibrated(model, frame, True)


def test_a_points_card_keeps_its_points_and_takes_the_new_risks():
    old, new = trained("points"), cohort(400, 1, -1, 0.6)
    found = recalibrated(old, new, True)
    before, after = (points_card(each.model) for each in (old, found.model))
    expected = expit(found.fit.intercepts[1] + found.fit.slope * logit(np.array(before.risks)))
    np.testing.assert_allclose(after.risks, expected, atol=1e-4)
