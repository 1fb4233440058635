"""An existing score is a probability only if it behaves as one, or the user says so."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

from engine.data.selection import ScoreColumn
from engine.evaluation.calibration import as_risks
from engine.stats.metrics import METRICS
from tests.support import analysed

RANDOM = np.random.default_rng(0)
LEVEL = RANDOM.normal(size=800)
RISK = expit(1.2 * LEVEL - 1)
OUTCOME = np.where(RANDOM.random(800) < RISK, "yes", "no")


def evaluated(pool, values, **said):
    frame = pd.DataFrame({"score": values, "y": OUTCOME})
    scores = (ScoreColumn("score", **said),)
    return analysed(pool, frame, (), selection={"scores": scores}).ranked[0]


@pytest.mark.parametrize("values", [0.03 * np.exp(0.7 * LEVEL), 0.3 + 0.02 * LEVEL])
def test_the_unit_of_a_measurement_changes_nothing(pool, values):
    small, large = evaluated(pool, values), evaluated(pool, 1000 * values)
    assert not small.scored.is_probability
    assert as_risks(small) == approx(as_risks(large))
    for metric in METRICS.values():
        assert small.value(metric) == approx(large.value(metric), nan_ok=True)


@pytest.mark.parametrize("values", [RISK, RISK / 2, expit(4 * LEVEL - 2), RISK[::-1]])
def test_a_poor_probability_is_still_one(pool, values):
    assert evaluated(pool, values).scored.is_probability


def test_a_subgroup_reads_a_score_as_the_whole_does(pool):
    scored = evaluated(pool, RISK).scored
    assert scored.within(np.flatnonzero(OUTCOME == "no")).is_probability


def test_the_user_has_the_last_word(pool):
    assert evaluated(pool, RISK / 10, is_probability=True).scored.is_probability
    assert not evaluated(pool, RISK / 10).scored.is_probability
    assert not evaluated(pool, RISK, is_probability=False).scored.is_probability
