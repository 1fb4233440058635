"""What the rows and classes are called, and what each finding asks of the user."""

from dataclasses import replace

import numpy as np
import pytest

from engine.common.class_words import outcome
from engine.common.wording import Wording, plural
from engine.data.checks.standing import by_standing, key_of
from engine.data.steps.cases import Cases
from engine.data.steps.event_within import EventWithin
from engine.reporting.charts.columns import column_profile
from engine.validation.edits import apply_remedy, with_target
from engine.validation.plan import AUTOMATIC
from tests.follow_up_support import cohort
from tests.log_support import orders
from tests.support import noise, reviewed


def wording(target, classes=("No", "Yes"), said=None, **columns):
    frame = noise(120, labels=classes).assign(**columns).rename(columns={"y": target})
    return reviewed(frame, target=target, wording=said or Wording()).wording


@pytest.mark.parametrize(
    ("column", "rows"),
    [
        ("customerID", "customers"),
        ("Patient no", "patients"),
        ("pt_id", "patients"),
        ("id", "rows"),
    ],
)
def test_an_id_says_what_a_row_is(column, rows):
    assert wording("y", **{column: [f"k{n}" for n in range(120)]}).rows == rows


def test_a_log_counts_cases_since_a_customer_is_one_at_each_cut_off():
    steps = (Cases("customer", "date", ("2023-06-01", "2023-09-01"), 60),)
    said = reviewed(
        orders(80), target="again", selection={"steps": steps}, scheme=AUTOMATIC
    ).wording
    assert said.counted_cases(150) == "150 cases (customers at 2 cut-offs)"
    assert said.counted(80) == "80 customers" and said.new_rows == "later outcomes"


def test_follow_up_has_its_limit_in_the_outcome_and_no_censored_row_in_a_class():
    frame, step = cohort(), EventWithin("days", "status", 1000, time_unit="days", limit_unit="days")
    checked = reviewed(frame, target="event", selection={"steps": (step,)})
    named = checked.wording.with_class("yes", "rows with relapse")
    assert outcome(named, "yes") == "relapse within 1000 days"
    assert outcome(named.with_class("yes", "rows with 3-year relapse"), "yes") == "3-year relapse"
    censored = ((frame.status == 0) & (frame.days < 1000)).sum()
    assert censored and column_profile(checked, "event", 0).counts.sum() == len(frame) - censored


def test_a_visit_is_not_called_a_patient():
    assert wording("y", patient_id=np.arange(120) // 4).rows == "rows"


@pytest.mark.parametrize(
    ("target", "classes", "members", "label"),
    [
        ("Churn", ("No", "Yes"), "customers who left", "Left"),
        ("is_default", ("0", "1"), "borrowers who defaulted", "Defaulted"),
        ("heart disease", ("no", "yes"), "rows with heart disease", "With heart disease"),
        ("died", ("1", "2"), "rows with died = 2", "2"),
        ("not_churn", ("0", "1"), "rows with not_churn = 1", "1"),
        ("type", ("ham", "spam"), "rows marked “spam”", "spam"),
    ],
)
def test_only_plain_classes_are_named(target, classes, members, label):
    found = wording(target, classes)
    assert (found.members(classes[1]), found.label(classes[1])) == (members, label)


def test_the_user_s_words_win_and_the_guesses_follow_them():
    found = wording("Churn", said=Wording("subscriber").with_class("Yes", "  leavers\n"))
    assert (found.members("Yes"), found.label("Yes")) == ("leavers", "Leavers")
    assert (found.members("No"), found.counted(1)) == ("subscribers who stayed", "1 subscriber")
    assert list(map(plural, ["company", "older person", "class"])) == [
        *("companies", "older people", "classes")
    ]


def test_another_target_keeps_the_rows_name_and_drops_the_classes():
    plan = reviewed(noise(), wording=Wording("pupil").with_class("a", "leavers")).plan
    assert with_target(plan, "x0").wording == Wording("pupil")


def test_a_question_is_open_until_it_is_answered_either_way():
    frame = noise(300).assign(id=np.arange(300), age=np.r_[[999] * 30, np.arange(270) % 60 + 20])
    checked = reviewed(frame, target="y")

    def standings(plan):
        own = reviewed(frame, selection={"steps": plan.selection.steps}, target="y")
        found = by_standing(own.findings, own.plan.selection, plan.answered)
        return {each.code: standing for standing, some in found.items() for each in some}

    assert standings(checked.plan) == {"missing-code": "question", "identifier": "mended"}
    question = next(each for each in checked.findings if each.code == "missing-code")
    left = replace(checked.plan, answered=(key_of(question),))
    assert standings(left)["missing-code"] == "information"
    assert "missing-code" not in standings(apply_remedy(checked.plan, question.remedies[0]))
