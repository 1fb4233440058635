"""What the top of a list holds, against counting by hand and against simulation."""

import numpy as np
import pytest

from engine.prediction.profit import CostBenefit, ExpectedProfit, Money
from engine.stats.gains import Bands, held_out_gains
from engine.stats.sample import Sample


def sample_of(hits, groups=None):
    return Sample(hits.astype(int), 2, groups)


def catch_of(scores, hits, groups=None, worth=None):
    scores, hits = np.asarray(scores, float), np.asarray(hits, bool)
    worth = np.ones(len(hits)) if worth is None else np.asarray(worth, float)
    return held_out_gains(scores, hits, worth, np.zeros(len(hits)), sample_of(hits, groups))


def drawn(random, rows, size=1):
    """Scores, cases and groups. A group's rows are copies."""
    groups = np.arange(rows) // size
    scores = random.normal(size=rows // size)
    hits = 1.5 * scores - 1 + random.logistic(size=len(scores)) > 0
    return scores[groups], hits[groups], groups if size > 1 else None


def test_the_gain_is_caught_by_value_by_success_less_the_actions():
    catch = catch_of([0.9, 0.8, 0.7, 0.2, 0.1], [1, 0, 1, 0, 0])
    outlook = ExpectedProfit(
        catch, CostBenefit(2, action_cost=10, case_value=100, success=0.5), "Yes"
    )
    assert outlook.chosen[:3] == (2, 1, 30) and outlook.chosen.at_random == pytest.approx(20)
    assert "50% of the time is an assumption" in outlook.basis


def test_a_column_gives_each_case_its_own_worth():
    catch = catch_of([0.9, 0.8, 0.7, 0.2], [1, 0, 1, 1], worth=[10, 500, 30, 7])
    assert (
        ExpectedProfit(catch, CostBenefit(3, value_column="spend", case_value=9), "Yes").chosen.gain
        == 40
    )


@pytest.mark.parametrize("hits", [[1, 1, 0, 0], [0, 0, 1, 1]])
def test_the_order_of_tied_rows_earns_nothing(hits):
    assert catch_of([0.5] * 4, hits).cases.tolist() == [0, 0.5, 1, 1.5, 2]


def test_repeats_are_averaged_and_not_added():
    hits = np.array([1, 0, 1, 0], bool)
    sample = Sample(hits.astype(int), 2, row_ids=np.array([0, 1, 0, 1]))
    scores, repeat = np.array([0.9, 0.1, 0.2, 0.8]), np.array([0, 0, 1, 1])
    assert held_out_gains(scores, hits, np.ones(4), repeat, sample).cases.tolist() == [0, 0.5, 1]


def test_a_perfect_top_still_has_an_interval():
    catch = catch_of(-np.arange(100), np.arange(100) < 30)
    assert catch.low[10] < 8 and catch.high[10] == 10


def test_when_nothing_pays_it_says_so():
    outlook = ExpectedProfit(
        catch_of([0.9, 0.1], [1, 0]), CostBenefit(1, action_cost=50, case_value=20), "Yes"
    )
    assert (
        "loses about 30" in outlook.headline and "no number of rows clearly pays" in outlook.reading
    )


@pytest.mark.parametrize("size", [1, 10])
def test_the_intervals_hold_in_simulation(size):
    random = np.random.default_rng(size)
    scores, hits, _ = drawn(random, 400_000)
    y_true = hits[np.argsort(-scores)][:80_000].mean() * 100
    validated, new, by_rows = [], [], []
    for _ in range(150):
        scores, hits, groups = drawn(random, 500, size)
        catch = catch_of(scores, hits, groups)
        validated.append(catch.low[100] <= y_true <= catch.high[100])
        catch = catch_of(scores, hits)
        by_rows.append(catch.low[100] <= y_true <= catch.high[100])
        bands = Bands.of(scores, 1, sample_of(hits, groups))
        scores, hits, _ = drawn(random, 1000, size)
        order = np.argsort(-scores)
        catch = bands.expected_gains(scores[order], np.ones(1000))
        new.append(catch.low[200] <= hits[order][:200].sum() <= catch.high[200])
    assert np.mean(validated) >= 0.92 and np.mean(new) >= 0.92
    assert np.mean(by_rows) < 0.7 if size > 1 else np.mean(new) < 0.995


def best_stops(rows, slope, intercept, trials=60):
    """The gain that each best stop claims, and what the true chances of its rows deliver."""
    random = np.random.default_rng(0)
    claimed, delivered, attainable = [], [], []
    for _ in range(trials):
        scores = np.sort(random.normal(size=rows))[::-1]
        chances = 1 / (1 + np.exp(-slope * scores - intercept))
        curve = catch_of(scores, random.random(rows) < chances)
        best = ExpectedProfit(curve, CostBenefit(action_cost=20, case_value=100), "Yes").best
        true_gains = np.r_[0, np.cumsum(100 * chances - 20)]
        claimed.append(best.gain)
        delivered.append(true_gains[best.acted])
        attainable.append(true_gains.max())
    return np.array(claimed), np.array(delivered), np.array(attainable)


@pytest.mark.parametrize("rate", [0.15, 0.2])
def test_noise_has_no_place_to_stop(rate):
    claimed, _, _ = best_stops(500, 0, np.log(rate / (1 - rate)))
    assert np.mean(claimed > 0) <= 0.06


def test_the_best_stop_delivers_what_it_claims_and_most_of_what_could_be_had():
    claimed, delivered, attainable = best_stops(500, 1, -2)
    assert claimed.mean() == pytest.approx(delivered.mean(), rel=0.12)
    assert delivered.mean() > 0.9 * attainable.mean()


def test_where_every_row_pays_all_are_acted_on():
    claimed, delivered, attainable = best_stops(500, 0, 0, trials=10)
    assert (claimed > 0).all() and delivered.tolist() == attainable.tolist()


def test_a_riskier_list_is_expected_to_hold_more():
    random = np.random.default_rng(0)
    scores, hits, _ = drawn(random, 20_000)
    bands = Bands.of(scores, 1, sample_of(hits))
    scores, hits, _ = drawn(random, 20_000)
    risky = np.argsort(-scores)[:4000]
    catch = bands.expected_gains(scores[risky], np.ones(4000))
    assert catch.cases[-1] == pytest.approx(hits[risky].sum(), rel=0.05)


def test_money_is_written_as_the_locale_has_it():
    assert Money("", " €", ".", ",").exact(-1234.5) == "−1.234,50 €"
    assert Money("$").rough(17_523) == "$17,500"


def test_a_list_beyond_the_held_out_scores_does_not_rest_on_the_few_highest():
    scores = np.arange(24_000.0)
    hits = np.arange(24_000) % 50 > 0
    hits[-3:] = False
    catch = Bands.of(scores, 1, sample_of(hits)).expected_gains(np.full(2000, 3e4), np.ones(2000))
    assert catch.cases[-1] == pytest.approx(0.98 * 2000, rel=0.015)
