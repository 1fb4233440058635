import numpy as np
import pandas as pd
import pytest

from engine.data.steps.event_within import EventWithin
from engine.stats.metrics import AUC
from engine.validation.plan import AUTOMATIC
from tests.follow_up_support import cohort
from tests.support import InProcess, analysed, reviewed

STEPS = {"steps": (EventWithin("days", "status", 1000),)}


def closed_study(as_year):
    """People enter over five years, the study ends on one day, and nothing foretells the event."""
    random = np.random.default_rng(0)
    left, until = random.integers(100, 1900, 600), np.ceil(random.exponential(2000, 600))
    entered = pd.Timestamp("2024-12-31") - pd.to_timedelta(left, "D")
    frame = pd.DataFrame({"entered": entered.strftime("%Y-%m-%d"), "age": left % 47 + 30})
    if as_year:
        frame["entered"] = entered.year
    return frame.assign(days=np.minimum(left, until), status=(until <= left) * 1)


@pytest.mark.parametrize("as_year", [False, True])
def test_the_day_of_entry_to_a_closed_study_is_no_input_and_no_drift(as_year):
    plan = {"target": "event", "scheme": AUTOMATIC}
    checked = reviewed(closed_study(as_year), selection=STEPS, **plan)
    assert [each.name for each in checked.problem.inputs] == ["age"]
    assert checked.scheme.key == "k-fold"


def test_it_would_have_seemed_a_signal():
    insisted = STEPS | {"included": ("entered",)}
    analysis = analysed(InProcess(), closed_study(True), target="event", selection=insisted)
    assert analysis.best.value(AUC) > 0.58
    assert any(each.code == "leak" for each in analysis.run.findings)


def test_a_risk_factor_stays():
    problem = reviewed(cohort(), target="event", selection=STEPS).problem
    assert [each.name for each in problem.inputs] == ["marker", "age"]
