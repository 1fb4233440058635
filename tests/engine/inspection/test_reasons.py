"""Shapley values, against their definition."""

import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.inspection.reasons import top_reasons
from engine.jobs.control import Control
from engine.plotting.waterfall import step_texts
from tests.support import InProcess, blobs, noise, people, reviewed

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
FEW_ROUNDS = Choice("boosting", (("rounds", 40),))


def brute_force(explainer, case, code):
    """Every set of columns, with every made-up row, through the whole model."""
    count, owners = len(explainer.columns), explainer.model.encoding.owners
    sets = np.arange(2**count)
    members = (sets[:, None] >> np.arange(count) & 1).astype(bool)
    mixed = np.where(members[:, None, owners], case, explainer.background)
    worth = (
        explainer.predict_proba(mixed.reshape(-1, len(case)))[:, code]
        .reshape(len(sets), -1)
        .mean(1)
    )
    return [
        sum(
            (worth[each | 1 << column] - worth[each])
            / (count * math.comb(count - 1, int(each).bit_count()))
            for each in sets[~members[:, column]]
        )
        for column in range(count)
    ]


def quick(key):
    few = {"boosting": "rounds", "random-forest": "trees", "rotation-forest": "trees"}
    return Choice(key, ((few[key], 8),)) if key in few else Choice(key)


def mixed_kinds():
    days = pd.date_range("2020-01-01", periods=120, freq="5D")
    return people(120).assign(day=np.random.default_rng(0).permutation(days))


@pytest.mark.parametrize("key", CLASSIFIERS)
def test_few_columns_get_exact_values(explained, key):
    frame, chosen = mixed_kinds(), {"included": ("day",)}
    explainer, raw = explained(frame, quick(key), target="left", selection=chosen)
    cases = raw[[0, np.isnan(raw).any(axis=1).argmax()]]
    values = explainer.shapley(cases)
    assert explainer.is_exact and (len(explainer.columns) == 4 or key in ("lasso", "points"))
    for case, own in zip(cases, values.contributions, strict=True):
        assert own == approx(brute_force(explainer, case, 1), abs=1e-5)
    assert values.bases + values.contributions.sum(1) == approx(values.probabilities, abs=1e-12)


@pytest.mark.parametrize("key", ["logistic", "naive-bayes", "boosting", "tree"])
@pytest.mark.parametrize("labels", ["ab", "abc"])
@pytest.mark.parametrize("calibrate", [False, True])
def test_any_class_calibrated_or_not(explained, key, labels, calibrate):
    explainer, raw = explained(blobs(list(labels), 25), quick(key), calibrate=calibrate)
    own = explainer.shapley(raw[1:2], 0).contributions[0]
    assert own == approx(brute_force(explainer, raw[1], 0), abs=1e-4)
    if len(labels) > 2:
        assert list(explainer.shapley(raw[:3]).codes) == list(
            explainer.predict_proba(raw[:3]).argmax(1)
        )


@pytest.mark.parametrize("choice", [Choice("logistic"), FEW_ROUNDS, quick("random-forest")])
def test_sampled_values_are_close_add_up_and_ignore_other_rows(explained, choice):
    frame = noise(400, 9)
    frame["y"] = frame.x0 + frame.x1 * frame.x2 - frame.x3 + noise(400, seed=1).x0 > 0
    explainer, raw = explained(frame, choice)
    values = explainer.shapley(raw[:50])
    assert not explainer.is_exact
    assert values.contributions[7] == approx(brute_force(explainer, raw[7], 1), abs=0.035)
    assert explainer.shapley(raw[7:8]).contributions[0] == approx(values.contributions[7], abs=1e-6)
    assert values.bases + values.contributions.sum(1) == approx(values.probabilities, abs=1e-12)


def test_a_column_that_is_never_read_has_no_reason(explained):
    frame = noise(200, 12)
    frame["y"] = frame.x5 + frame.x8 > 0
    explainer, raw = explained(frame, Choice("boosting", (("most_columns", 2), ("rounds", 10))))
    assert list(np.flatnonzero(explainer.shapley(raw).contributions.any(axis=0))) == [5, 8]


def test_the_base_is_the_average_even_of_columns_that_go_together(explained):
    frame = noise(1000, 2)
    frame["x1"] = frame.x0 + 0.3 * frame.x1
    frame["y"] = 3 * (frame.x1 - frame.x0) + noise(1000, seed=1).x0 > 1.5
    explainer, raw = explained(frame, "plain-logistic")
    assert explainer.base[1] == approx(frame.y.mean(), abs=0.005)
    assert not (explainer.background[:, None] == raw).all(axis=2).any()


def test_reasons_name_the_users_values_and_say_when_they_lower_the_chance(explained):
    frame = people()
    explainer, _ = explained(frame, "logistic")
    rows = np.array([frame.age.argmax(), frame.age.where(frame.plan != "basic").argmin()])
    reasons = top_reasons(
        explainer, reviewed(frame).problem.inputs, rows, 5, InProcess(), Control()
    )
    assert reasons.texts(0)[0] == f"age is high: {frame.age.max():g}"
    young = [reasons.text(1, rank) for rank in range(5)]
    assert f"age is low: {frame.age[rows[1]]:g} (lowers the chance)" in young and young[3:] == [
        "",
        "",
    ]


def test_the_figures_of_a_waterfall_add_up_as_shown():
    first, *steps, last = step_texts(0.2654, np.full(9, 0.01049))
    total = float(first[:-1]) + sum(float(step.replace("−", "-")) for step in steps)
    assert total == approx(float(last[:-1])) and set(steps) == {"+1.0", "+1.1"}
