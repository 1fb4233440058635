"""Whether columns add anything: the likelihood-ratio test, against statsmodels and simulation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from scipy.special import expit

from engine.cli.output import results_json
from engine.data.selection import ColumnSet
from engine.evaluation.added_value import added_values
from engine.reporting.methods import methods
from engine.reporting.results.added_value import added_value_table, comparison_sentence
from engine.stats.likelihood_ratio import likelihood_ratio
from engine.stats.sample import Sample
from engine.validation.plan import Scheme
from tests.support import analysed

SETS = (ColumnSet("known", ("a", "b", "c")), ColumnSet("more", ("a", "b", "c", "marker")))


def drawn(random, rows, effect):
    known, marker = random.normal(size=(rows, 3)), random.normal(size=rows)
    y_true = random.random(rows) < expit(known @ [0.8, 0.6, 0.4] + effect * marker)
    return known, marker, y_true.astype(int)


def table(seed=0, effect=0.55):
    known, marker, y_true = drawn(np.random.default_rng(seed), 400, effect)
    frame = pd.DataFrame(known, columns=list("abc"))
    return frame.assign(marker=marker, y=np.where(y_true, "yes", "no"))


def on_sets(pool, frame, classifiers=("logistic",), scheme=None, **plan):
    scheme = scheme or Scheme("k-fold", 5)
    return analysed(
        pool, frame, classifiers, selection={"column_sets": SETS}, scheme=scheme, **plan
    )


@pytest.mark.parametrize("n_classes", [2, 3])
def test_it_is_the_ratio_that_statsmodels_finds(n_classes):
    random = np.random.default_rng(0)
    known, marker, y_true = drawn(random, 600, 0.4)
    y_true *= random.integers(1, n_classes, 600)
    added = np.c_[marker, random.normal(size=600)]
    full, part = (
        sm.MNLogit(y_true, sm.add_constant(terms)).fit(disp=0)
        for terms in (np.c_[known, added], known)
    )
    # A unit, and a term that only repeats another, change nothing.
    test = likelihood_ratio(known, np.c_[1e6 * added, known[:, 0]], Sample(y_true, n_classes))
    assert test.statistic == approx(2 * (full.llf - part.llf), rel=1e-5)
    assert test.p_value == approx(stats.chi2.sf(test.statistic, 2 * (n_classes - 1)))


def test_a_marker_worth_0_028_is_found_and_noise_is_not():
    random = np.random.default_rng(1)

    def found(effect):
        known, marker, y_true = drawn(random, 400, effect)
        return likelihood_ratio(known, marker[:, None], Sample(y_true, 2)).p_value < 0.05

    assert np.mean([found(0.55) for _ in range(100)]) >= 0.9
    assert np.mean([found(0) for _ in range(400)]) <= 0.07


def test_a_marker_of_the_group_is_judged_by_groups():
    random, alarms = np.random.default_rng(2), []
    for _ in range(150):
        groups = random.integers(30, size=400)
        known, marker = random.normal(size=(400, 2)), random.normal(size=(30, 1))[groups]
        y_true = (random.random(400) < expit(1.5 * random.normal(size=30)[groups])).astype(int)
        tests = (likelihood_ratio(known, marker, Sample(y_true, 2, g)) for g in (groups, None))
        alarms.append([test.p_value < 0.05 for test in tests])
    by_group, by_row = np.mean(alarms, axis=0)
    assert by_group <= 0.07 and by_row > 0.2


def test_many_levels_of_noise_do_not_add():
    random, alarms = np.random.default_rng(3), []
    for _ in range(100):
        known, _, y_true = drawn(random, 240, 0)
        levels = np.eye(40)[random.integers(40, size=240)]
        alarms.append(likelihood_ratio(known, levels, Sample(y_true, 2)).p_value < 0.05)
    assert np.mean(alarms) <= 0.07


def test_separation_gives_an_answer_and_too_many_terms_give_none():
    known, marker, y_true = drawn(np.random.default_rng(4), 200, 0)
    sample, parting = Sample(y_true, 2), (y_true + marker / 100)[:, None]
    assert likelihood_ratio(known, parting, sample).p_value < 1e-20
    assert likelihood_ratio(parting, known, sample).p_value > 0.9
    assert likelihood_ratio(known, np.eye(200)[:, :100], sample) is None


def test_the_seed_and_the_classifier_do_not_change_the_answer(pool):
    frame = table()
    y_true, terms = (frame.y == "yes") * 1, sm.add_constant(frame.drop(columns="y"))
    full, part = (sm.Logit(y_true, t).fit(disp=0) for t in (terms, terms.drop(columns="marker")))
    expected = stats.chi2.sf(2 * (full.llf - part.llf), 1)
    for seed in (0, 1):
        analysis = on_sets(pool, frame, ("logistic", "naive-bayes"), seed=seed)
        answer = results_json(analysis)
        for each in answer["added_value"]:
            assert each["likelihood_ratio_p"] == each["adjusted_p"] == approx(expected, rel=1e-3)
        headline, rest = comparison_sentence(analysis)
        assert headline == "Adding “marker” improves on “known”"
        assert "likelihood-ratio test, p < 0.001" in rest
    assert answer["scheme"] == {"name": "k-fold", "by": None, "folds": 5, "repeats": 1, "why": None}
    assert "likelihood ratio" in added_value_table(analysis).note
    assert "tested by the likelihood ratio" in " ".join(methods(analysis))


def test_blanks_and_a_wild_cell_do_not_hide_a_marker(pool):
    frame = table(effect=0.8)
    frame.loc[:40, "marker"], frame.loc[50:52, "a"] = np.nan, np.nan
    frame.loc[60, "marker"] = 99_999
    assert added_values(on_sets(pool, frame))[0].likelihood_ratio.p_value < 0.001


def test_a_trend_that_follows_a_drifting_rate_does_not_add_in_time_order(pool):
    frame = table(effect=0)
    frame.insert(0, "day", np.arange(400))
    spell = np.random.default_rng(5).normal(size=(2, 8)).repeat(50, axis=1)
    is_case = np.random.default_rng(6).random(400) < expit(2 * spell[0])
    frame = frame.assign(marker=spell[0] + 2 * spell[1], y=np.where(is_case, "yes", "no"))
    in_time = added_values(on_sets(pool, frame, scheme=Scheme("time-ordered", 3, by="day")))[0]
    shuffled = added_values(on_sets(pool, frame))[0]
    assert in_time.likelihood_ratio.is_clustered
    assert in_time.likelihood_ratio.statistic < shuffled.likelihood_ratio.statistic / 3
