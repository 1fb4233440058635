"""The first pass comes early, and a comparison is primary only if it was named beforehand."""

from dataclasses import replace

import numpy as np
import pytest

from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.reporting.results.verdict import verdict
from engine.validation.checked_plan import check_plan
from engine.validation.plan import AUTOMATIC, Scheme
from engine.validation.run import FirstPass
from engine.validation.runner import run_plan
from tests.support import InProcess, people, reviewed

KEYS = ["logistic", "naive-bayes"]
ONCE = Scheme("k-fold", folds=5, repeats=1)


class Cancellable(InProcess):
    def run(self, jobs, deliver, control, shared=(), most_workers=None):
        for job in jobs:
            control.check()
            super().run([job], deliver, control, shared)


def first_passes(checked, pool):
    news = []
    run = run_plan(checked, pool, Control(news.append))
    return run, [each.run for each in news if isinstance(each, FirstPass)]


def test_the_first_pass_is_the_first_repeat_of_the_whole(pool, automatic_repeats):
    whole, (first,) = first_passes(reviewed(people(), KEYS, scheme=AUTOMATIC), pool)
    assert first.scheme.repeats == 1 < whole.scheme.repeats and not first.unfinished
    early, late = (each.results[1].predictions for each in (first, whole))
    assert np.array_equal(early, late[: len(early)])
    assert verdict(Analysis(first)).recommended


def test_repeats_that_were_asked_for_have_no_first_pass(pool):
    checked = reviewed(people(), KEYS, scheme=Scheme("k-fold", folds=3, repeats=2))
    assert first_passes(checked, pool)[1] == []


def test_cancelled_repeats_leave_the_first_pass_and_are_made_up_later(pool, automatic_repeats):
    checked = reviewed(people(), KEYS, scheme=AUTOMATIC)
    control = Control(lambda news: isinstance(news, FirstPass) and control.cancel())
    kept = run_plan(checked, Cancellable(), control)
    assert checked.scheme.repeats > 1
    assert kept.scheme.repeats == kept.folds.repeats == 1 and not kept.unfinished
    again = run_plan(checked, pool, Control(), kept)
    assert again.scheme == checked.scheme
    assert {len(each.predictions) for each in again.results} == {len(checked.folds.rows)}


@pytest.fixture(scope="module")
def unnamed(pool):
    checked = reviewed(people(), [*KEYS, "tree"], scheme=ONCE)
    return run_plan(checked, pool, Control())


def test_a_comparison_named_beforehand_is_not_adjusted(pool):
    checked = reviewed(people(), [*KEYS, "tree"], scheme=ONCE, primary=("logistic", "tree"))
    primary = Analysis(run_plan(checked, pool, Control())).primary
    assert primary.is_primary and primary.p_adjusted == primary.p_value


@pytest.mark.parametrize("runs_again", [False, True])
def test_one_named_after_the_results_is_adjusted_like_the_rest(pool, unnamed, runs_again):
    plan = replace(unnamed.plan, primary=("logistic", "tree"))
    run = unnamed.read_as(plan)
    if runs_again:
        run = run_plan(check_plan(run.problem.source, plan), pool, Control(), run)
    analysis = Analysis(run)
    assert not analysis.primary.is_primary and not any(e.is_primary for e in analysis.pairwise)
    assert analysis.primary.p_adjusted > analysis.primary.p_value
