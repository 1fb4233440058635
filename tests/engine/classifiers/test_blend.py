"""The blend: what it learns, from which rows, and when it is recommended."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize
from scipy.special import expit, softmax

from engine.classifiers.blend import InnerAnswers, learn_mix
from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.classifiers.training import Training, fit_member
from engine.data.dataset import Column
from engine.jobs.control import Control
from engine.reporting.methods import methods
from engine.reporting.results.verdict import verdict
from engine.stats.metrics import AUC, LOG_LOSS
from engine.stats.sample import Sample
from engine.validation.fitting import fit_choice
from engine.validation.plan import Scheme
from engine.validation.runner import fit_unfinished, make_workload, run_plan
from tests.support import InProcess, analysed, noise, people, reviewed

THREE = Scheme(folds=3)
MEMBERS = list(CLASSIFIERS["blend"].members)


def answers(rows, spoilt, sharpness=(1, 1, 1)):
    """Return three members' chances: the true ones, with so much noise in their log-odds."""
    random = np.random.default_rng(0)
    true = 2 * random.normal(size=rows)
    sample = Sample((random.random(rows) < expit(true)).astype(int), 2)
    chances = (
        expit(own * (true + spread * random.normal(size=rows)))
        for spread, own in zip(spoilt, sharpness, strict=True)
    )
    return [InnerAnswers(np.c_[1 - each, each], sample) for each in chances]


def test_a_member_that_is_far_ahead_leads_once_the_rows_can_show_it():
    assert learn_mix(answers(3000, (0, 3, 3))).weights[0] > 0.9
    assert learn_mix(answers(20, (0, 3, 3))).weights[0] < 0.5


def test_a_timid_member_is_sharpened():
    mix = learn_mix(answers(3000, (0, 0, 0), (0.5, 0.5, 0.5)))
    assert mix.sharpness == approx(2, abs=0.15)


def test_the_mix_is_the_posterior_mode_that_scipy_finds():
    each = answers(400, (0.5, 1, 2), (0.7, 1, 1.2))
    own = np.arange(400), each[0].sample.y_true

    def loss(values):
        weights, logs = softmax(values[:3]), values[3:]
        members = [
            softmax(np.exp(log) * np.log(member.probabilities + 1e-6), axis=1)[own]
            for member, log in zip(each, logs, strict=True)
        ]
        prior = 10 * np.log(weights).mean() - 15 * logs.mean() ** 2 - 30 * logs.var()
        return -np.log(weights @ members).sum() - prior

    best, mix = minimize(loss, np.zeros(6)).x, learn_mix(each)
    assert mix.weights == approx(softmax(best[:3]), abs=0.02)
    assert mix.sharpness == approx(np.exp(best[3:]), abs=0.02)


def test_a_run_fits_no_member_twice_and_scores_the_model_that_a_fit_gives(pool):
    class Counting(InProcess):
        def run(self, jobs, *rest):
            self.fits = [(job.arguments[0], fold) for job in jobs for fold in job.arguments[1]]
            super().run(jobs, *rest)

    counting = Counting()
    run = run_plan(reviewed(people(), [*MEMBERS, "blend"], scheme=THREE), counting, Control())
    assert len(counting.fits) == 9
    blend = next(each for each in run.results if each.key == "blend")
    work = make_workload(run.problem, run.plan, run.folds)
    training, test = work.fold(0)
    model = fit_choice(work, Choice("blend"), run.folds.train(0), training, work.seed_of(0)).model
    assert model.of_features(test) == approx(blend.predictions[: len(test)], abs=1e-6)
    assert model.member_shares == approx(blend.facts[0].weights)
    alone = analysed(pool, people(), ["blend"], scheme=THREE)
    assert [result.key for result in alone.run.results] == ["baseline", "blend"]
    assert alone.ranked[0].result.predictions == approx(blend.predictions, abs=1e-4)
    assert "a weighted mean of additive model" in " ".join(methods(alone))


def test_a_fold_s_weights_owe_nothing_to_its_test_rows(raw_chances):
    run = run_plan(reviewed(people(), ["blend"], scheme=THREE), InProcess(), Control())
    work, tested = make_workload(run.problem, run.plan, run.folds), run.folds.test(0)
    y_true = work.sample.y_true.copy()
    y_true[tested] = 1 - y_true[tested]
    work = replace(work, sample=replace(work.sample, y_true=y_true))
    again = fit_unfinished(replace(run, results=run.results[:1]), work, InProcess(), Control())
    before, after = run.results[1], again.results[1]
    assert before.facts[0].weights == after.facts[0].weights
    assert before.facts[1].weights != after.facts[1].weights
    assert np.array_equal(before.predictions[: len(tested)], after.predictions[: len(tested)])


def trap(kind):
    """Return noise whose classes a member could tell only by cheating in this way."""
    random, rows = np.random.default_rng(0), 900 if "small" in kind else 2400
    owner = np.arange(rows) // 6
    sample = Sample(random.integers(2, size=rows), 2)
    columns = [Column("x", "number", random.normal(size=rows))]
    if kind == "small categories":
        levels = tuple(map(str, range(90)))
        codes = random.integers(90, size=(3, rows), dtype=np.int32)
        columns += [
            Column(f"c{at}", "category", own, levels=levels) for at, own in enumerate(codes)
        ]
    else:
        columns = [Column(name, "number", random.normal(size=400)[owner]) for name in "abc"]
        ties = {"groups": owner} if kind == "groups" else {"times": owner.astype(float)}
        sample = Sample(random.integers(2, size=400)[owner], 2, **ties)
    return Training.of(columns, np.arange(rows), sample, ("a", "b"))


@pytest.mark.parametrize("kind", ["small categories", "groups", "times"])
@pytest.mark.parametrize("key", MEMBERS)
def test_a_member_cannot_flatter_itself_on_inner_folds(key, kind):
    probabilities, sample = fit_member(CLASSIFIERS[key], {}, trap(kind), 0).tested()
    assert AUC.of_probabilities(sample, probabilities) < (0.57 if "small" in kind else 0.68)


def test_columns_that_the_tested_rows_helped_to_choose_give_equal_weights(pool):
    analysis = analysed(pool, noise(90, 700), ["blend"], scheme=THREE)
    assert analysis.best.result.member_weights == approx([1 / 3] * 3)


def test_skipping_a_member_ends_the_blend_with_a_reason(pool):
    control = Control()
    control.skip("boosting")
    run = run_plan(reviewed(people(), ["boosting", "blend"], scheme=THREE), pool, control)
    assert "needs gradient boosting" in run.results[-1].error and not run.unfinished


def outcome(rows, log_odds):
    frame = noise(rows, 3)
    return frame.assign(y=log_odds(frame) + np.random.default_rng(1).logistic(size=rows) > 0)


def test_a_simpler_classifier_that_is_as_good_in_its_chances_too_is_recommended(pool):
    frame = outcome(3000, lambda f: f.x0 - f.x1)
    assert analysed(pool, frame, ["logistic", "blend"], scheme=THREE).recommended.key == "logistic"


def test_one_that_ranks_as_well_with_worse_chances_is_only_named(pool):
    frame = outcome(3000, lambda f: np.where(f.x0 > 0.5, 3.5, 0.3 * f.x0 - 1))
    analysis = analysed(pool, frame, ["logistic", "blend"], scheme=THREE)
    logistic, blend = analysis.evaluations["logistic"], analysis.evaluations["blend"]
    assert logistic.value(AUC) > blend.value(AUC) - 0.005
    assert (analysis.recommended, analysis.simpler) == (blend, logistic)
    said = f"log loss {LOG_LOSS.show(logistic.value(LOG_LOSS))} against"
    assert said in verdict(analysis).text


def test_where_a_line_fails_nothing_simpler_is_said_to_come_near(pool):
    frame = outcome(1200, lambda f: 3 * f.x0 * f.x1 + f.x2)
    analysis = analysed(pool, frame, ["logistic", "blend"], scheme=THREE)
    assert analysis.recommended.key == "blend" and analysis.simpler is None
    assert analysis.recommended.result.member_weights[0] < 0.15
    assert "Nothing simpler comes near" in verdict(analysis).text
