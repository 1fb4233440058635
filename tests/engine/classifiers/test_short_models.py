import numpy as np
import pandas as pd
import pytest
from pytest import approx

from engine import workflows
from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.classifiers.points import round_cuts
from engine.classifiers.training import Training, fit_model
from engine.common.errors import InputError
from engine.jobs.control import Control
from engine.stats.metrics import AUC
from engine.validation.plan import Scheme
from tests.support import InProcess, analysed, dataset_of, final_model, noise, reviewed, saved_model


def clinic(rows=1500, seed=0, classes=2):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 8)).round(2)).add_prefix("noise ")
    frame["age"] = random.integers(30, 90, rows)
    frame["ward"] = random.choice(list("ABCD"), rows)
    frame["town"] = random.choice(list("PQRSTU"), rows)
    frame["smokes"] = random.choice(["no", "yes"], rows)
    risk = (frame.age - 60) / 15 + 1.5 * (frame.ward == "B") + 1.2 * (frame.smokes == "yes")
    risk += random.logistic(size=rows)
    cuts = np.quantile(risk, np.linspace(0, 1, classes + 1)[1:-1])
    return frame.assign(y=np.array(["a", "b", "c"])[np.digitize(risk, cuts)])


def fitted(frame, key, weights=None, **settings):
    problem = reviewed(frame, target="y", scheme=Scheme(folds=2)).problem
    sample = problem.sample.weighted_by(weights)
    training = Training.of(problem.inputs, problem.rows, sample, problem.classes)
    return fit_model(CLASSIFIERS[key], settings, training, 0), training


def owners_of(training):
    encoding = training.encoding
    return np.array(training.names)[encoding.owners[encoding.preprocessor.sources("scaled")]]


def used(frame, weights=None, **settings):
    model, training = fitted(frame, "lasso", weights, **settings)
    is_used, owners = model.members[0].predictor.weights.any(axis=1), owners_of(training)
    assert not set(owners[is_used]) & set(owners[~is_used])  # A category is in or out as a whole.
    return set(owners[is_used])


@pytest.mark.parametrize("classes", [2, 3])
def test_the_short_model_takes_the_columns_that_matter(classes):
    assert used(clinic(classes=classes)) == {"age", "ward", "smokes"}


def test_the_user_can_insist_on_a_column_or_set_a_limit():
    frame = clinic()
    assert used(frame, most=1) == {"age"}
    assert used(frame, always="town\nnoise 3") == {"age", "ward", "smokes", "town", "noise 3"}
    assert used(frame, always="town", most=2) == {"age", "town"}
    assert len(used(frame, columns=6)) == 6


def test_the_columns_are_chosen_by_weight():
    first, second = clinic(800), clinic(800, 1)
    second = second.assign(**{"noise 0": second.age / 17 - 3.5, "age": first.age})
    frame, weights = pd.concat([first, second]), np.repeat([1, 0.02], 800)
    assert used(frame, weights, most=1) == {"age"}
    assert used(frame, weights[::-1], most=1) == {"noise 0"}


def test_the_card_has_few_round_conditions_and_small_whole_points():
    model, training = fitted(clinic(), "points", conditions=5)
    card, owners = model.members[0].predictor.terms, owners_of(training)
    assert len(card.points) <= 5 and set(owners[card.columns]) == {"age", "ward", "smokes"}
    assert card.points.dtype.kind == "i" and set(abs(card.points)) <= {1, 2, 3, 4, 5}
    assert not (card.cuts[owners[card.columns] == "age"] % 5).any()
    chances = model.of_features(training.features)[:, 1]
    assert chances.mean() == approx(0.5, abs=0.01)
    totals = card.transform(training.features.matrix("unfilled"))[:, 0]
    assert (pd.Series(chances).groupby(totals).mean().diff().dropna() > 0).all()


def test_a_value_at_a_cut_off_meets_it():
    frame = clinic().assign(age=lambda each: (each.age * 0.1 + 1000).round(1))
    model, training = fitted(frame, "points")
    card, owners = model.members[0].predictor.terms, owners_of(training)
    card = card.only(owners[card.columns] == "age")
    met = card.are_met(training.features.matrix("unfilled"))
    assert len(card.cuts) and (met == (frame.age.to_numpy()[:, None] >= card.cuts)).all()


@pytest.mark.parametrize(
    ("values", "cuts"),
    [
        (np.arange(3700, 8300) / 100, {60}),
        (np.repeat([0, 1], 50), {1}),
        (np.r_[np.zeros(80), np.arange(1, 21) * 1000], {1000}),
        (np.linspace(-0.00317, 0.00301, 99), {0}),
    ],
)
def test_cut_offs_are_round(values, cuts):
    assert set(round_cuts(values, np.array([0.5]))) == cuts


def test_blanks_are_taken_as_the_mean_whatever_the_other_columns_hold():
    frame = clinic().assign(twin=lambda each: each.age * 2 + each["noise 0"] * 30)
    frame.loc[:5, "age"] = np.nan
    model, training = fitted(frame, "lasso", most=1)
    assert len(set(model.of_features(training.features)[:6, 1])) == 1


@pytest.mark.parametrize("key", ["lasso", "points"])
def test_fifty_rows_of_two_thousand_noise_columns_show_nothing(key):
    analysis = analysed(InProcess(), noise(50, 2000), [key], scheme=Scheme(folds=5))
    assert not analysis.best.result.error and not analysis.recommended
    assert analysis.best.value(AUC) < 0.68


def test_a_points_score_of_many_classes_says_what_to_do():
    with pytest.raises(InputError, match="for two classes"):
        fitted(clinic(200, 0, 3), "points")


@pytest.mark.parametrize("key", ["lasso", "points"])
def test_the_saved_model_needs_only_its_own_columns_and_answers_as_the_whole_did(key, tmp_path):
    frame, pool = clinic(900), InProcess()
    frame.loc[::7, "age"] = frame.loc[::5, "noise 1"] = np.nan
    frame.loc[:3, "ward"] = None
    choice = Choice(key, (("conditions", 4),) if key == "points" else ())
    analysis = analysed(pool, frame, [choice], target="y", scheme=Scheme(folds=2))
    saved = workflows.open_model(saved_model(pool, analysis, key, tmp_path))
    assert [each.name for each in saved.card.columns] == ["age", "ward", "smokes"]
    new = dataset_of(frame[["smokes", "ward", "age"]])
    found = workflows.predict(saved, new, pool, Control()).predictions.probabilities
    problem = analysis.run.problem
    whole = final_model(analysis.run, choice).predict_proba(problem.inputs, problem.rows)
    assert found == approx(whole, abs=1e-5)
