import re
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd
import pytest

from engine.common.errors import InputError
from engine.data.problem import SetAside, build_problem
from engine.data.selection import ColumnSet, Selection
from engine.data.steps.attachments import make_attachment
from engine.data.steps.event_within import EventWithin
from engine.data.steps.formula import Formula
from engine.data.steps.history import make_history
from engine.data.steps.rename import Rename
from engine.data.steps.stage import Stage
from engine.evaluation.analysis import Analysis
from engine.reporting.charts.catalogue import chart_of
from engine.reporting.methods import methods
from engine.reporting.results.rows import cell_rows
from engine.reporting.selection import ResultSelection
from engine.stats.metrics import METRICS
from engine.storage.project_file import open_project, save_project
from engine.validation.edits import add_step
from engine.validation.plan import Plan
from tests.follow_up_support import aalen_johansen, cohort
from tests.support import analysed, codes, dataset_of, project_of, reviewed, separate_test_on

STEP = EventWithin("days", "status", 1000, time_unit="days")


def problem_of(frame, *steps, **choices):
    plan = reduce(add_step, steps or [STEP], Plan(Selection("")))
    return build_problem(dataset_of(frame), replace(plan.selection, **choices))


def risk(problem):
    return pytest.approx(problem.sample.class_shares[1])


def test_the_share_of_events_is_the_aalen_johansen_risk():
    frame = cohort()
    problem = problem_of(frame)
    assert len(problem) == len(frame) and risk(problem) == aalen_johansen(frame, 1000)
    assert ((problem.y_known < 0) == ((frame.status == 0) & (frame.days <= 1000))).all()
    assert [column.name for column in problem.inputs] == ["marker", "age"]


def test_a_sampling_weight_of_two_is_a_doubled_row():
    frame = cohort().assign(w=lambda rows: 1 + (rows.marker > 0))
    doubled = frame.loc[frame.index.repeat(frame.w)]
    assert risk(problem_of(frame, weights="w")) == aalen_johansen(doubled, 1000)


def test_words_two_dates_and_a_limit_in_years():
    frame = cohort()
    start = pd.Timestamp("2010-01-01") + pd.to_timedelta(frame.index, "D")
    dated = pd.DataFrame({"x": frame.marker, "a": start})
    dated["b"] = dated.a + pd.to_timedelta(frame.days, "D")
    dated["how"] = frame.status.map({0: "Alive", 1: "Relapse", 2: "Died"})
    step = EventWithin("b", "how", 5, ("relapse",), ("alive",), "a", "days", "years")
    problem = problem_of(dated, step)
    assert risk(problem) == aalen_johansen(frame, 1826)
    assert [column.name for column in problem.inputs] == ["x", "a"]


def test_later_steps_neither_lose_the_censored_nor_let_the_time_in():
    steps = (
        STEP,
        Rename("days", "t"),
        Formula("[t] / 365", name="years"),
        Rename("event", "relapse"),
    )
    problem = problem_of(cohort(), *steps, included=("t", "years", "status"))
    assert [column.name for column in problem.inputs] == ["marker", "age"]
    assert risk(problem) == aalen_johansen(cohort(), 1000)
    with pytest.raises(InputError, match="how follow-up ended"):
        problem_of(cohort(), *steps, column_sets=(ColumnSet("all", ("age", "t")),))


def test_blank_and_negative_times_are_set_aside_and_named():
    frame = cohort().astype(float)
    frame.loc[0, "days"], frame.loc[1, "days"], frame.loc[2, "status"] = np.nan, -4, np.nan
    checked = reviewed(frame, target="event", selection={"steps": (STEP,)})
    assert risk(checked.problem) == aalen_johansen(frame[3:], 1000)
    named = {each.fault: each.rows for each in checked.findings if hasattr(each, "fault")}
    assert named == {"blank": (2, 4), "negative": (3,)}
    assert checked.problem.unlabelled.tolist() == [0, 2]


def test_statuses_of_one_and_two_are_not_taken_for_an_event_and_its_rival():
    with pytest.raises(InputError, match="which value means censoring"):
        problem_of(cohort().replace({"status": {0: 2}}))


def test_a_limit_that_few_reach_is_refused_with_one_that_works():
    with pytest.raises(InputError, match="too few") as refusal:
        problem_of(cohort(), replace(STEP, limit=2990))
    limit = float(re.search(r"limit of (\d+)", str(refusal.value))[1])
    assert risk(problem_of(cohort(), replace(STEP, limit=limit))) == aalen_johansen(cohort(), limit)


@pytest.mark.parametrize("order", [1, -1])
def test_follow_up_starts_at_a_historys_cut_off(order):
    frame = cohort().assign(id=range(400))
    log = pd.DataFrame({"id": np.repeat(frame.id, 2), "day": [0, 100] * 400, "dose": range(800)})
    stage, table = Stage.of(dataset_of(frame)), make_attachment(dataset_of(log))
    history = make_history(stage, table, ("id", "id"), "day", "200")
    problem = problem_of(frame, *(history, STEP)[::order])
    at_risk = frame[frame.days > 200]
    assert problem.set_aside == (SetAside("not-at-risk", 400 - len(at_risk)),)
    assert risk(problem) == aalen_johansen(at_risk, 1200)


@pytest.mark.parametrize("target", ["status", "days", "sex"])
def test_the_step_is_offered_whatever_the_target(target):
    frame = cohort().assign(days=lambda rows: rows.days // 200 + 1, sex=[0, 1] * 200)
    frame.loc[:30, "days"] = np.arange(31) % 15 + 1
    (remedy,) = codes(reviewed(frame, target=target))["follow-up"].remedies
    assert remedy.steps[0].reads == ("days", "status")


@pytest.fixture(scope="module")
def analysis(pool):
    return analysed(pool, cohort(), target="event", selection={"steps": (STEP,)})


def test_observed_over_expected_counts_the_predictions_of_censored_rows(analysis):
    leader = analysis.leader
    expected = aalen_johansen(cohort(), 1000) / leader.scored.probabilities[:, 1].mean()
    assert leader.value(METRICS["observed_expected"]) == pytest.approx(expected)


def test_a_censored_row_is_no_mistake(analysis):
    listed = cell_rows(analysis, analysis.leader, None).fields[0].values
    assert len(listed) and (analysis.run.problem.y_known[np.asarray(listed) - 2] >= 0).all()


def test_a_test_estimates_its_own_censoring_and_keeps_it_when_saved(analysis, pool, tmp_path):
    other = cohort(seed=1, longest=1500)
    other.to_csv(tmp_path / "other.csv", index=False)
    test = separate_test_on(analysis, tmp_path / "other.csv", pool)
    save_project(replace(project_of(analysis), test=test), tmp_path / "p.foldwise")
    reopened = open_project(tmp_path / "p.foldwise")
    for each in (test, reopened.test):
        assert len(each.run.problem) == 400
        assert Analysis(each.run).leader.sample.class_shares[1] == pytest.approx(
            aalen_johansen(other, 1000)
        )
    assert risk(reopened.run.problem) == aalen_johansen(cohort(), 1000)


def test_a_test_that_ends_too_soon_is_refused(analysis, pool, tmp_path):
    cohort(seed=1, longest=600).to_csv(tmp_path / "other.csv", index=False)
    with pytest.raises(InputError, match="too few"):
        separate_test_on(analysis, tmp_path / "other.csv", pool)


def test_the_chart_has_each_thirds_own_risk_and_numbers_at_risk(analysis):
    chart = chart_of("risk-over-time", ResultSelection(analysis))
    frame = cohort().iloc[analysis.run.folds.rows].assign(score=analysis.leader.scored.scores(1))
    high = frame.nlargest(133, "score")
    assert chart.series[0].y[-1] == pytest.approx(aalen_johansen(high, 1000))
    assert chart.series[0].at_risk == tuple((high.days >= t).sum() for t in range(0, 1001, 200))
    assert "Aalen–Johansen" in " ".join(methods(analysis))
