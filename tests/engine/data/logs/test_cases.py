"""Cases and histories from a log: what they hold, and that none sees past its cut-off."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from engine.common.errors import InputError
from engine.data import limits
from engine.data.checks.personal import steps_without_people
from engine.data.steps.attachments import make_attachment
from engine.data.steps.cases import Cases
from engine.data.steps.formula import Formula
from engine.data.steps.history import make_history
from engine.data.steps.join import make_join
from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from engine.data.steps.sequence import apply_steps
from engine.data.steps.stage import Stage
from engine.data.steps.summarise import Summarise
from engine.validation.checked_plan import check_plan
from engine.validation.edits import apply_remedy
from engine.validation.plan import AUTOMATIC, Scheme
from tests.log_support import frame_of, orders
from tests.support import codes, dataset_of, read_shared, reviewed

CUT_OFFS = ("2023-06-01", "2023-09-01")


def cases(frame, *before, as_of=CUT_OFFS, ahead=60, counting=""):
    steps = (*before, Cases("customer", "date", as_of, ahead, counting))
    return frame_of(apply_steps(dataset_of(frame), steps).dataset)


def day(text):
    return (pd.to_datetime(text) - pd.Timestamp("1970-01-01")) // pd.Timedelta(days=1)


def messy(seed):
    """It is out of order, and has blanks and times of day."""
    random, frame = np.random.default_rng(seed), orders(40, seed=seed)
    frame.loc[random.random(len(frame)) < 0.15, "amount"] = None
    frame.loc[random.random(len(frame)) < 0.15, "channel"] = None
    frame["date"] += [f" {hour:02}:30" for hour in random.integers(0, 24, len(frame))]
    return frame.sample(frac=1, random_state=seed, ignore_index=True)


@pytest.mark.parametrize("seed", range(4))
def test_each_figure_is_that_of_the_rows_up_to_the_cut_off(seed):
    frame = messy(seed)
    made = cases(frame, counting='[channel] = "web"')
    frame = frame.assign(day=day(frame.date)).sort_values("date", kind="stable")
    assert len(made) == sum(frame[frame.day <= day(each)].customer.nunique() for each in CUT_OFFS)
    for case in made.itertuples():
        own = frame[frame.customer == case.customer]
        past, ages = own[own.day <= case.as_of], case.as_of - own.day
        amounts, channels = past.amount.dropna(), past.channel.dropna()
        expected = {
            "count": len(past),
            "days_since_last": case.as_of - past.day.max(),
            "days_since_first": case.as_of - past.day.min(),
            "usual_gap": past.day.diff().mean(),
            "count_recent": ages.between(0, 59).sum(),
            "count_earlier": ages.between(60, 119).sum(),
            "amount_sum": amounts.sum(min_count=1),
            "amount_mean": amounts.mean(),
            "amount_min": amounts.min(),
            "amount_max": amounts.max(),
            "amount_last": amounts.iloc[-1] if len(amounts) else np.nan,
        }
        assert made.loc[case.Index, list(expected)].to_dict() == approx(expected, nan_ok=True)
        assert case.channel_last == (channels.iloc[-1] if len(channels) else "")
        assert case.channel_commonest in (channels.mode().tolist() or [""])
        assert case.region == own.region.iloc[0]
        came = (ages.between(-60, -1) & (own.channel == "web")).any()
        assert case.again == ("yes" if came else "no")


def with_another_future(frame, is_later, seed):
    """Change, drop and add rows among the later ones."""
    random, later = np.random.default_rng(seed), frame[is_later]
    changed = later.sample(frac=1.5, replace=True, random_state=seed).assign(
        customer=lambda rows: random.choice([*frame.customer, "C99999"], len(rows)),
        amount=lambda rows: random.choice([1e12, -5.5, np.nan], len(rows)),
        channel=lambda rows: random.choice(["web", "app"], len(rows)),
        region="West",
    )
    return pd.concat([changed, frame[~is_later], later.loc[[later.date.idxmax()]]])


@pytest.mark.parametrize("seed", range(8))
def test_changing_any_row_after_a_cut_off_changes_no_input_there(seed):
    frame = messy(seed)
    cut_off = f"2023-{4 + seed:02}-15"
    other = with_another_future(frame, day(frame.date) > day(cut_off), seed)
    first, second = (
        cases(each, as_of=(cut_off,), ahead=30).set_index("customer").sort_index()
        for each in (frame, other)
    )
    assert not first.again.equals(second.again)
    pd.testing.assert_frame_equal(
        *(e.drop(columns="again") for e in (first, second)), check_exact=True
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_history_sees_nothing_past_each_cases_own_date(seed):
    frame, random = messy(seed), np.random.default_rng(seed)
    people = pd.DataFrame({"customer": [*frame.customer.unique(), "C77777"]})
    people["seen"] = random.choice(["2023-05-05", "2023-07-31", "2023-11-11"], len(people))
    is_later = day(frame.date) > day(frame.customer.map(people.set_index("customer").seen))
    other = frame.assign(amount=frame.amount.mask(is_later, 1e12))[
        ~is_later | (frame.index % 2 > 0)
    ]
    made = []
    for log in (frame, other):
        source, table = dataset_of(people), make_attachment(dataset_of(log))
        step = make_history(Stage.of(source), table, ("customer", "customer"), "date", "seen")
        made.append(frame_of(apply_steps(source, [step]).dataset).set_index("customer"))
    pd.testing.assert_frame_equal(*made, check_exact=True)
    counts = frame[~is_later].customer.value_counts().reindex(people.customer, fill_value=0)
    assert made[0]["count"].tolist() == counts.tolist()
    assert made[0].loc["C77777", "amount_sum"] == 0


def test_no_case_is_labelled_whose_window_runs_past_the_end():
    made = cases(orders(), as_of=("2023-12-06", "2023-12-07"))  # It ends on 4 February.
    labelled = made.groupby("as_of").again.agg(lambda each: (each != "").mean())
    assert labelled.tolist() == [1, 0]


def test_chosen_cut_offs_end_where_the_last_window_just_fits():
    days = np.unique(cases(orders(), as_of=(), ahead=90).as_of)
    assert (days - day("2024-02-04")).tolist() == [-270, -180, -90]


def test_steps_before_it_mend_the_log():
    frame = orders()
    steps = Formula("[amount] * 2", name="gross"), Keep('[channel] <> "phone"')
    made = cases(frame, *steps)
    plain = cases(frame[frame.channel != "phone"])
    assert made.gross_sum.tolist() == approx((2 * plain.amount_sum).tolist())
    assert made.again.equals(plain.again)


def test_rows_with_no_key_no_date_or_a_stray_date_are_counted_and_named():
    frame = orders()
    frame.loc[[3, 4], "customer"] = None
    frame.loc[7, "date"] = None
    frame.loc[9, "date"] = "2099-01-01"
    steps = (Cases("customer", "date", ahead=90),)
    checked = reviewed(frame, target="again", selection={"steps": steps})
    said = [each.seen.split("” ", 1)[1] for each in checked.findings if each.code == "log-rows"]
    assert said == [
        "with no “customer” are left out: rows 5 and 6.",
        "with no “date” is left out: row 9.",
        "with “date” long after all the others is left out: row 11.",
    ]
    assert checked.problem.cut_offs.days.max() == day("2024-02-04") - 90


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"as_of": (), "ahead": 500}, "covers 400 days"),
        ({"as_of": ("2024-01-20",)}, "no outcome is known"),
        ({"as_of": ("2020-01-01",)}, "before the log's first row"),
        ({"as_of": ("365",)}, "is not a date"),
        ({"counting": '[channel] = "fax"'}, "No row meets"),
    ],
)
def test_what_the_log_cannot_answer_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        cases(orders(), **options)


def test_too_many_cases_are_refused_before_they_are_made(monkeypatch):
    source = dataset_of(orders())
    monkeypatch.setattr(limits, "MOST_ROWS", 100)
    with pytest.raises(InputError, match="Choose fewer cut-offs"):
        apply_steps(source, [Cases("customer", "date", CUT_OFFS, 60)])


def test_one_row_for_each_key_takes_the_last_by_date():
    frame = messy(0).assign(invoice_no=lambda rows: rows.index + 1000)
    made = frame_of(apply_steps(dataset_of(frame), [Summarise("customer")]).dataset)
    expected = frame.sort_values("date", kind="stable").groupby("customer").amount.last()
    assert made.set_index("customer").amount_last.to_dict() == approx(
        expected.to_dict(), nan_ok=True
    )
    assert made.columns[-1] == "region" and not made.filter(like="invoice").size


def checked_log(as_of=(), ahead=60, scheme=AUTOMATIC, after=()):
    steps = (Cases("customer", "date", as_of, ahead), *after)
    return reviewed(orders(), target="again", selection={"steps": steps}, scheme=scheme)


def test_only_the_latest_cut_off_is_tested_where_it_holds_enough_cases():
    steps = (Cases("customer", "date", ahead=60),)
    checked = reviewed(orders(600), target="again", selection={"steps": steps}, scheme=AUTOMATIC)
    days = checked.problem.cut_offs.days
    assert len(checked.folds) == 1 and set(days[checked.folds.rows]) == {days.max()}
    assert len(checked.folds.train(0)) == (days < days.max()).sum()


def test_a_report_quotes_no_one_whom_a_step_on_the_log_names():
    frame = orders()
    frame.loc[frame.customer == "C00007", "channel"] = "Ann Lee"
    steps = (
        Keep('[customer] <> "C00003"'),
        Recode("channel", (("Ann Lee", "shop"),)),
        Keep('[channel] <> "phone"'),
        Cases("customer", "date", ahead=60),
    )
    said = " ".join(
        steps_without_people(reviewed(frame, target="again", selection={"steps": steps}).problem)
    )
    assert "C00003" not in said and "Ann" not in said and "phone" in said


@pytest.mark.parametrize(
    "scheme", [replace(AUTOMATIC, folds=9), Scheme("time-ordered", 5, by="as_of")]
)
def test_no_training_outcome_reaches_past_a_tests_cut_off(scheme):
    checked = checked_log(tuple(f"2023-{month:02}-01" for month in range(4, 11)), 70, scheme)
    folds, days = checked.folds, checked.problem.cut_offs.days
    assert len(folds) == checked.scheme.folds == 4
    for fold in range(len(folds)):
        assert days[folds.train(fold)].max() + 70 <= days[folds.test(fold)].min()
        assert len(folds.train(fold)) == folds.train_sizes[fold]
    assert len(np.unique(folds.groups)) == len(np.unique(checked.problem.column("customer").values))
    assert {"customer", "as_of"} <= set(checked.problem.unused)
    assert not [each for each in checked.findings if each.severity > 1]


def test_cut_offs_that_are_too_close_cannot_be_validated():
    assert "No cut-off is 60 days after another" in checked_log(("2023-06-01", "2023-07-01")).error


def test_folds_that_mix_the_cut_offs_are_in_doubt():
    assert codes(checked_log(scheme=Scheme()))["cut-offs"].severity == 2


def test_customers_with_the_same_history_are_no_copies():
    frame = orders(600).assign(amount=10, date=lambda rows: rows.date.str[:8] + "01")
    steps = (Cases("customer", "date", ("2023-03-01",), 60),)
    checked = reviewed(frame, target="again", selection={"steps": steps}, scheme=AUTOMATIC)
    assert checked.scheme.key == "k-fold" and "duplicates" not in codes(checked)


def test_a_joined_sheet_is_asked_about_until_that_is_answered():
    sheet = pd.DataFrame({"customer": [f"C{n:05}" for n in range(150)], "tier": ["a", "b"] * 75})
    join = make_join(dataset_of(orders()), "customer", make_attachment(dataset_of(sheet)))
    checked = checked_log(after=(join,))
    (question,) = [each for each in checked.findings if each.severity == 2]
    assert (question.code, question.columns) == ("known-at-the-time", ("tier",))
    for remedy, is_used in zip(question.remedies, (True, False), strict=True):
        answered = check_plan(checked.problem.source, apply_remedy(checked.plan, remedy))
        assert not [each for each in answered.findings if each.severity == 2]
        assert ("tier" not in answered.problem.unused) == is_used


def test_the_public_logs_give_their_known_figures():
    log = read_shared("shapes/cdnow.csv")
    made = frame_of(apply_steps(log, [Cases("customer", "date", ("1998-03-31",), 90)]).dataset)
    means = made[["count", "days_since_last", "days_since_first", "amount_sum"]].mean()
    assert means.tolist() == approx([2.7048, 302.7613, 411.0936, 97.0295], abs=1e-4)
    assert (made.again == "yes").sum() == 3302
    patients, labs = (read_shared(f"shapes/liver-{name}.csv") for name in ("patients", "labs"))
    step = make_history(Stage.of(patients), make_attachment(labs), ("id", "id"), "day", "365")
    means = frame_of(apply_steps(patients, [step]).dataset)[
        ["count", "bili_last", "bili_max"]
    ].mean()
    assert means.tolist() == approx([2.1603, 3.5074, 3.9702], abs=1e-4)
