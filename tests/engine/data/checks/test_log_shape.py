"""A log is told from a table that has an outcome, and its key, time and window are guessed."""

import numpy as np
import pandas as pd
import pytest

from engine.data.checks.log_shape import log_shape
from engine.data.selection import Selection
from engine.data.steps.attachments import Attachment
from engine.data.steps.cases import Cases
from engine.data.steps.join import Join
from engine.data.steps.summarise import Summarise
from engine.data.target import ContinuousTarget, guess_target
from engine.validation.checked_plan import check_plan
from engine.validation.first_target import NoTarget
from engine.validation.plan import Plan
from tests.log_support import orders
from tests.support import codes, dataset_of, people


def pick(frame, *values):
    return np.random.default_rng(1).choice(values, len(frame))


def labs():
    random = np.random.default_rng(0)
    days = np.tile([0, 180, 365, 730], 40) + random.integers(0, 20, 160)
    frame = pd.DataFrame({"id": np.repeat(np.arange(40), 4), "day": days})
    return frame.assign(bili=random.gamma(2, 2, 160).round(1), edema=pick(frame, 0, 0.5, 1))


def offer(frame):
    dataset = dataset_of(frame)
    with pytest.raises(NoTarget) as refusal:
        check_plan(dataset, Plan(Selection(guess_target(dataset))))
    (finding,) = refusal.value.findings
    assert finding.code == "log"
    return finding


LOGS = {
    "as it is": lambda f: f,
    "amounts alone": lambda f: f[["customer", "date", "amount"]],
    "key and date alone": lambda f: f[["date", "customer"]],
    "with IDs of things": lambda f: f.assign(
        order_id=np.arange(len(f)), product_id=pick(f, *range(60)), store_id=pick(f, *range(12))
    ).iloc[:, ::-1],
    "with a status": lambda f: f.assign(status=pick(f, "shipped", "sent back")),
    "with a coupon": lambda f: f.assign(coupon=pick(f, "yes", "no")),
    "with a later date": lambda f: f.assign(shipped=f.date.where(f.index % 2 == 0)).iloc[:, ::-1],
    "with packed dates": lambda f: f.assign(date=f.date.str.replace("-", "").astype(int)),
}


@pytest.mark.parametrize("change", LOGS.values(), ids=LOGS)
def test_an_order_log_is_offered_the_question_of_coming_again(change):
    (step,) = offer(change(orders())).remedies[0].steps
    assert isinstance(step, Cases)
    assert (step.column, step.time, step.ahead) == ("customer", "date", 90)


@pytest.mark.parametrize("name", ["CustomerID", "userid", "Kundennummer", "card_no", "wer"])
def test_the_key_is_found_under_other_names(name):
    assert offer(orders().rename(columns={"customer": name})).columns == (name, "date")


def test_results_by_day_number_are_first_offered_a_row_for_each_key():
    assert offer(labs()).remedies[0].steps == (Summarise("id"),)


def test_the_window_fits_a_short_log():
    assert log_shape(dataset_of(orders(customers=600, days=100))).ahead == 30


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("readmitted", ("yes", "no")),
        ("flare", (0, 1)),
        ("pain", ("mild", "moderate", "severe")),
        ("stage", (1, 2, 3, 4)),
        ("status", ("stable", "worse")),
    ],
)
def test_visits_with_an_outcome_of_their_own_keep_it(name, values):
    frame = labs()
    assert guess_target(dataset_of(frame.assign(**{name: pick(frame, *values)}))) == name


def test_a_row_for_each_customer_is_no_log_of_branches():
    frame = orders().drop_duplicates("customer").iloc[:, :3]
    dataset = dataset_of(frame.assign(branch_id=pick(frame, *range(15))))
    assert guess_target(dataset)
    assert log_shape(dataset_of(people())) is None


def test_a_target_that_the_user_names_is_not_questioned():
    dataset = dataset_of(orders())
    assert "log" not in codes(check_plan(dataset, Plan(Selection("channel"))))
    with pytest.raises(ContinuousTarget, match="continuous"):
        check_plan(dataset, Plan(Selection("amount")))


def test_a_summary_has_a_target_only_if_the_log_had_an_outcome():
    frame, plan = labs(), Plan(Selection("", steps=(Summarise("id"),)))
    with pytest.raises(NoTarget) as refusal:
        check_plan(dataset_of(frame), plan)
    assert (len(refusal.value.table), refusal.value.findings) == (40, ())
    frame["died"] = np.where(frame.id % 3, "no", "yes")
    assert check_plan(dataset_of(frame), plan).plan.selection.target == "died"


@pytest.mark.parametrize(("dropped", "is_warned"), [([], True), (["day"], False)])
def test_summing_up_all_of_a_log_for_a_later_outcome_is_warned_of(dropped, is_warned):
    sheet = dataset_of(pd.DataFrame({"id": range(40), "died": ["yes", "no"] * 20}))
    join = Join("id", Attachment("patients", "", sheet), "id", (("died", "died"),))
    plan = Plan(Selection("", steps=(Summarise("id"), join)))
    checked = check_plan(dataset_of(labs().drop(columns=dropped)), plan)
    assert checked.plan.selection.target == "died"
    assert ("history" in codes(checked)) == is_warned
