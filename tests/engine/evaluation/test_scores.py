import math
from functools import partial

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import mean_absolute_error, roc_auc_score

from engine.cli.output import results_json
from engine.data.selection import ScoreColumn
from engine.evaluation.comparison import compare
from engine.reporting.results import tables
from engine.reporting.results.verdict import verdict
from engine.stats.metrics import ACCURACY, AUC, METRICS, Metric
from engine.stats.scores import MeanLoss
from engine.stats.thresholds import Threshold
from engine.validation.plan import Scheme
from tests.support import analysed, noise, people, read_shared, rethought, with_predictions

THREE = ["boosting", "logistic", "tree"]


def scored(pool, table, *scores, keys=(), **plan):
    columns = tuple(ScoreColumn(name.lstrip("-"), name[0] == "-") for name in scores)
    return analysed(pool, table, keys, selection={"scores": columns}, **plan)


def test_a_class_that_is_never_predicted_has_a_column_and_no_precision():
    analysis = with_predictions(list("abc") * 2, np.eye(3)[[0, 2, 2] * 2], scheme=Scheme(folds=2))
    own = analysis.ranked[0]
    assert own.confusion.tolist() == [[2, 0, 0], [0, 0, 2], [0, 0, 2]]
    assert own.value(ACCURACY) == approx(2 / 3)
    assert tables.class_table(analysis, own).texts()[2][:4] == ["b", "2", "–", "0.0%"]


def test_the_baseline_is_exactly_chance(pool):
    baseline = analysed(pool, noise(100, labels=["n"] * 17 + ["p"] * 3)).baseline
    assert (baseline.value(AUC), baseline.value(ACCURACY)) == (0.5, 0.85)
    assert math.isnan(baseline.value(METRICS["precision"]))


def test_leave_one_out_flags_its_auc_and_ranks_by_accuracy(pool):
    analysis = analysed(pool, noise(20), scheme=Scheme("leave-one-out"))
    assert (analysis.baseline.value(AUC), analysis.baseline.value(ACCURACY)) == (0.5, 0.5)
    assert analysis.metric is ACCURACY and analysis.ranked[0].interval(AUC) is None
    assert "AUC (pooled)" in tables.results_table(analysis).texts()[0]
    assert "repeated k-fold" in verdict(analysis).text and not verdict(analysis).beats_baseline


def test_the_auc_says_how_many_folds_counted(pool):
    analysis = analysed(pool, noise(60, labels=["a"] * 14 + ["b"]), scheme=Scheme(folds=5))
    assert "mean of 4 of 5 folds" in tables.results_table(analysis).note


def test_the_auc_is_the_mean_over_test_sets_with_the_corrected_interval(pool):
    analysis = analysed(pool, people(400), scheme=Scheme("subsampling", repeats=20))
    own, run = analysis.ranked[0], analysis.run
    fold, scores = run.folds.fold_of, own.result.predictions[:, 1]
    each = [roc_auc_score(run.y_true[fold == f], scores[fold == f]) for f in range(20)]
    error = math.sqrt(np.var(each, ddof=1) * (1 / 20 + 1 / 9))
    assert own.value(AUC) == approx(np.mean(each))
    assert own.interval(AUC) == approx(stats.t.interval(0.95, 19, np.mean(each), error))
    assert own.confusion.sum() == approx(40)


@pytest.mark.parametrize("scheme", [Scheme(), Scheme("holdout", test_share=0.5)])
def test_a_perfect_score_still_has_an_interval(scheme):
    own = with_predictions(["a", "b"] * 50, np.eye(2)[[0, 1] * 50], scheme=scheme).ranked[0]
    for metric in (each for each in METRICS.values() if each.rate or each is AUC):
        assert 0.7 < own.interval(metric)[0] < 0.99 and own.interval(metric)[1] == 1


def test_a_small_hold_out_says_too_few_rows(pool):
    analysis = analysed(pool, people(100), scheme=Scheme("holdout"))
    assert "too few rows" in tables.results_table(analysis).texts()[1]
    assert verdict(analysis).headline == "There are too few people to tell"


def test_hanley_mcneil_reference(pool):
    own = scored(
        pool,
        read_shared("reference/hanley_mcneil_1982.csv"),
        "rating",
        target="truth",
        positive="abnormal",
    ).ranked[0]
    assert (own.value(AUC), own.scored.auc_score.delong_error) == approx((0.8932, 0.0307), abs=6e-5)
    assert own.interval(AUC) == approx((0.83295, 0.95339), abs=1e-5)


def test_delong_reference(pool):
    each = scored(
        pool, read_shared("reference/delong_1988_sas.csv"), "-alb", "totscore", "-tp", positive="0"
    ).evaluations
    found = [
        n
        for key in ("alb", "totscore", "tp")
        for n in (each[key].value(AUC), each[key].scored.auc_score.delong_error)
    ]
    assert found == approx([0.7366, 0.0927, 0.7258, 0.1028, 0.6478, 0.1000], abs=6e-5)
    assert [compare(each[key], each["totscore"], AUC).p_value for key in ("alb", "tp")] == approx(
        [0.9102, 0.4561], abs=6e-5
    )


def test_rain_predictions_reference(pool):
    own = scored(
        pool, read_shared("reference/rain_test_predictions.csv"), "prob_rain", target="actual"
    ).ranked[0]
    assert own.value(AUC) == approx(0.872919, abs=1e-6)
    assert own.confusion.tolist() == [[20892, 1175], [3087, 3285]]


def test_one_hold_out_compares_accuracy_by_mcnemar(pool):
    right = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [794, 150, 86, 570], axis=0)
    y_true = np.arange(1600) % 2
    frame = pd.DataFrame(
        np.where(right, y_true[:, None], 1 - y_true[:, None]), columns=["a", "b"]
    ).assign(y=y_true)
    (difference,) = scored(pool, frame, "a", "b", ranking="accuracy").pairwise
    assert (difference.method, difference.p_value) == ("McNemar", approx(4.115e-05, rel=1e-3))


def test_an_existing_score_beside_a_classifier_is_not_learned_from(pool):
    analysis = scored(pool, people(), "age", keys=["logistic"])
    assert "age" not in [column.name for column in analysis.run.problem.inputs]
    assert analysis.evaluations["age"].value(AUC) == approx(
        roc_auc_score(people().left, people().age)
    )
    assert analysis.pairwise[0].method == "paired by row"
    assert "probably reversed" in verdict(scored(pool, people(), "-age")).text


def test_the_verdict_recommends_the_simplest_of_the_tied(pool):
    analysis = analysed(pool, people(400), THREE)
    said = verdict(analysis)
    assert (said.recommended, said.beats_baseline) == ("logistic", True)
    assert "tree" not in said.tied and said.expected <= analysis.ranked[0].value(AUC)
    assert 2 <= len(said.text.split(". ")) <= 4


@pytest.mark.parametrize("ranking", [key for key, metric in METRICS.items() if metric.can_rank])
@pytest.mark.parametrize(
    "scheme", [Scheme(folds=5), Scheme("holdout", test_share=0.5)], ids=["folds", "one"]
)
def test_noise_shows_no_signal_whatever_ranks(pool, ranking, scheme):
    frame = noise(300, seed=2, labels=list("aab"))
    said = verdict(analysed(pool, frame, ["logistic", "tree"], ranking=ranking, scheme=scheme))
    assert (said.headline, said.recommended) == ("The data shows no usable signal", "baseline")


def test_a_leak_in_use_is_the_caveat(pool):
    frame = people()
    frame.insert(0, "tell", frame.left)
    said = verdict(analysed(pool, frame, selection={"included": ("tell",)}))
    assert "“tell” is a possible leak" in said.caveat and said.is_doubtful


def test_a_chosen_threshold_is_scored_on_rows_that_did_not_choose_it():
    def gain(seed, by_rule):
        scores = np.random.default_rng(seed).random(80)
        plain = with_predictions(["a", "b"] * 40, np.c_[1 - scores, scores], positive="b")
        own = rethought(plain, thresholds=(("logistic", Threshold("youden")),)).ranked[0]
        if not by_rule:
            own = rethought(plain, thresholds=(("logistic", Threshold("fixed", own.cut)),)).ranked[
                0
            ]
        assert own.is_exploratory is not by_rule
        return own.cross_checked.value(ACCURACY) - 0.5

    assert np.mean([gain(seed, False) for seed in range(25)]) > 0.045
    assert abs(np.mean([gain(seed, True) for seed in range(25)])) < 0.025


@pytest.mark.parametrize("rule", ["sensitivity", "specificity"])
@pytest.mark.parametrize(("rows", "goal"), [(212, 0.99), (41, 0.95)])
def test_the_counts_of_a_goal_describe_the_threshold_that_is_named(rule, rows, goal):
    # All rows of a class can spare one error here, and nine tenths of them cannot.
    scores = np.r_[np.linspace(0.1, 0.6, rows), 0.01, np.linspace(0.55, 0.9, rows - 1)]
    if rule == "specificity":
        scores = 1 - scores[::-1]
    plain = with_predictions(["a"] * rows + ["b"] * rows, np.c_[1 - scores, scores], positive="b")
    by_goal = rethought(plain, thresholds=(("logistic", Threshold(rule, goal)),)).ranked[0]
    named = rethought(plain, thresholds=(("logistic", Threshold("fixed", by_goal.cut)),)).ranked[0]
    assert by_goal.confusion.tolist() == named.confusion.tolist()
    assert by_goal.cross_checked.value(ACCURACY) == approx(named.value(ACCURACY), abs=0.02)


def test_a_new_positive_class_needs_no_refit(pool):
    analysis = analysed(pool, people())
    turned = rethought(analysis, positive="No").ranked[0]
    assert turned.value(METRICS["sensitivity"]) == analysis.ranked[0].value(METRICS["specificity"])
    assert turned.value(AUC) == approx(analysis.ranked[0].value(AUC))


def test_a_new_score_needs_only_its_entry(pool, monkeypatch):
    def absolute_error(y_true, probabilities):
        return 1 - probabilities[np.arange(len(y_true)), y_true]

    of_scores = partial(MeanLoss, absolute_error)
    entry = Metric("mae", "MAE", "Its meaning.", of_scores=of_scores, is_loss=True, can_rank=True)
    monkeypatch.setitem(METRICS, "mae", entry)
    analysis = analysed(pool, people(200), ["logistic", "tree"], ranking="mae")
    best = analysis.best
    expected = mean_absolute_error(analysis.run.y_true, best.result.predictions[:, 1])
    assert analysis.metric is entry and analysis.pairwise[0].is_tested
    assert best.value(entry) == approx(expected) and expected <= analysis.ranked[1].value(entry)
    column = tables.results_table(analysis, ["mae"]).fields[1]
    assert (column.name, column.tip) == ("MAE", "Its meaning.")
    assert approx(expected) in [each["mae"] for each in results_json(analysis)["results"]]
