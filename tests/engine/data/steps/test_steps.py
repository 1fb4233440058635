"""Each kind of step, alone and in a plan."""

import gc
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from engine.common.errors import InputError
from engine.data.checks.finding import Severity
from engine.data.kinds import as_kind
from engine.data.reading.files import read_file
from engine.data.selection import ScoreColumn, Selection
from engine.data.steps.append import Append
from engine.data.steps.attachments import make_attachment
from engine.data.steps.blank import Blank
from engine.data.steps.cut import Cut
from engine.data.steps.formula import Formula
from engine.data.steps.join import make_join
from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from engine.data.steps.rename import Rename
from engine.data.steps.sequence import apply_steps
from engine.data.steps.spellings import suggested_merges
from engine.data.steps.transpose import Transpose
from engine.jobs.control import Control
from engine.validation.checked_plan import check_plan
from engine.validation.edits import add_step, apply_remedy, remove_step, replace_step
from engine.validation.plan import Plan, Scheme
from engine.validation.runner import run_plan
from tests.support import blobs, codes, dataset_of, people, reviewed


def shown(stage, name):
    column = stage.dataset.column(name)
    if column.kind == "text":
        return [column.text(row) for row in range(len(stage.dataset))]
    return [column.label(value) for value in column.values]


def stepped(text, *steps, kinds=()):
    return apply_steps(dataset_of(text), steps, kinds)


def with_steps(table, *steps, target="left", **selection):
    return reviewed(table, target=target, selection={"steps": steps, **selection})


def test_a_blanked_value_stays_blank_in_any_kind_and_the_source_is_untouched():
    source = dataset_of("age,y\n999 y,a\n41 y,b\n999.0 y,a\n7 y,b\n")
    stage = apply_steps(source, [Blank("AGE", ("999",))])
    assert shown(stage, "age") == ["", "41", "", "7"]
    assert stage.outcomes[0].effect == "2 rows changed"
    assert as_kind(stage.dataset.column("age"), "category", source).blank.tolist()[::2] == [1, 1]
    assert source.column("age").values[0] == 999


def test_a_value_is_blanked_however_it_is_written():
    stage = stepped("fee,y\n$0.00,a\n0,b\n0.0,a\n$5.50,b\n$7.25,b\n", Blank("fee", ("0",)))
    assert shown(stage, "fee") == ["", "", "", "5.5", "7.25"]


def test_a_labelled_value_is_found_by_its_label_or_its_code(tmp_path):
    frame = pd.DataFrame({"age": [*range(20, 30), 999.0], "sex": [1.0, 2.0] * 5 + [9.0]})
    labels = {"age": {999: "Refused"}, "sex": {1: "F", 2: "M", 9: "Unsaid"}}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    source = read_file(tmp_path / "a.sav")
    stage = apply_steps(source, [Blank("age", ("refused",)), Blank("sex", ("9",))])
    assert [shown(stage, name)[-2:] for name in ("age", "sex")] == [["29", ""], ["M", ""]]
    assert np.nanmax(as_kind(stage.column("sex"), "number", source).values) == 2


def test_blanking_a_category_a_date_and_a_decimal_comma():
    stage = stepped(
        "r;d;x\nNorth;1900-01-01;9,9\nrefused;2020-05-06;1,5\nSouth;2020-05-17;2\n",
        Blank("r", ("Refused",)),
        Blank("d", ("1900-01-01",)),
        Blank("x", ("9,9",)),
    )
    assert stage.dataset.column("r").levels == ("North", "South")
    assert [shown(stage, name)[0] for name in "dx"] == ["", ""]


def test_numbers_among_words_become_numbers_once_the_words_are_mended():
    table = "kids,y\n" + "none,a\n1,b\n2,a\nrefused,b\nmany,a\n" * 4
    steps = Blank("kids", ("refused",)), Recode("kids", (("none", "0"), ("many", "5")))
    assert stepped(table, steps[0]).dataset.column("kids").kind == "category"
    column = stepped(table, *steps).dataset.column("kids")
    assert column.kind == "number" and np.nansum(column.values) == 32


def test_merging_labelling_swapping_and_filling():
    table = "r,n\nNrth,1\nNorth,2\nSouth,1\n,3\n"
    merged = stepped(table, Recode("r", (("nrth", "north"), ("", "Unknown"))))
    assert shown(merged, "r") == ["North", "North", "South", "Unknown"]
    assert merged.outcomes[0].changed == 2
    labelled = stepped(table, Recode("n", (("1", "low"), ("2.0", "high"))))
    assert labelled.dataset.column("n").levels == ("low", "high", "3")
    swapped = stepped(table, Recode("n", (("1", "2"), ("2", "1"))))
    assert swapped.dataset.column("n").values.tolist() == [2, 1, 2, 3]


def test_codes_that_are_the_same_number_stay_apart():
    table = "x,y\n" + "1,1.1\n2,1.10\n3,1.2\n" * 5
    assert shown(stepped(table, Recode("y", (("1.1", "a"),))), "y")[:3] == ["a", "1.10", "1.2"]
    assert stepped(table, Keep('ONEOF([y], "1.10")')).count() == 5


def test_a_cut_in_place_or_beside():
    stage = stepped("x,y\n1,a\n40,b\n,a\n70,b\n", Cut("x", (65, 40), "band"), Cut("x", (2,)))
    assert shown(stage, "band") == ["Under 40", "40 to under 65", "", "65 or more"]
    assert shown(stage, "x") == ["Under 2", "2 or more", "", "2 or more"]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([Blank("agee", ("1",))], "Step 1 cannot be done: .* Did you mean “age”"),
        ([Rename("age", "Plan")], "already a column “plan”"),
        ([Formula("1", name="age")], "already a column “age”"),
        ([Rename("age", "years"), Keep("[age] > 1")], "Step 2 .* no column “age”"),
        ([Cut("plan", (1,))], "holds no numbers"),
        ([Keep('[plan] = "gold"')], "No row meets"),
        ([Keep("[age]")], "a condition is needed"),
        ([Keep("[age] > 1"), Transpose()], "must be the first"),
    ],
)
def test_a_step_that_cannot_be_done_says_why(steps, message):
    with pytest.raises(InputError, match=message):
        stepped(people(), *steps)


def test_filters_add_up_and_say_what_blanks_cost():
    frame = people()
    checked = with_steps(frame, Keep("AND([age] >= 40, [age] <= 60)"), Keep("[spend] > 20"))
    in_range = frame.age.between(40, 60)
    assert checked.problem.rows.tolist() == frame.index[in_range & (frame.spend > 20)].tolist()
    first, second = checked.problem.outcomes
    assert first.step.describe() == "Keep rows where “age” is from 40 to 60"
    assert second.failed == (in_range & frame.spend.isna()).sum() > 0


def test_a_formula_sees_a_column_in_the_kind_chosen_for_it():
    steps = Formula("MONTH([x])", name="month"), Rename("x", "when")
    stage = stepped("x,y\n20240115,a\n20240301,b\n", *steps, kinds=[("when", "date")])
    assert shown(stage, "month") == ["1", "3"]


def joined(table, lookup, key="k"):
    source = dataset_of(table)
    return apply_steps(source, [make_join(source, key, make_attachment(dataset_of(lookup)))])


def test_a_join_keeps_every_row_once_and_counts_the_unmatched():
    stage = joined("k,v\nab,1\nAB ,2\ncd,3\n,4\n", "K,v,w\nab,5,x\nab,5,x\n,6,y\nzz,1,p\nzz,2,q\n")
    assert stage.names == ["k", "v", "v (2)", "w"]
    assert shown(stage, "w") == ["x", "x", "", ""] and stage.dataset.column("w").levels == ("x",)
    assert (stage.outcomes[0].failed, stage.outcomes[0].examples) == (2, ("cd",))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["7", "12"], ["007", "A1"]),
        (["12345678901234567", "12345678901234568"], ["12345678901234567", "5"]),
        (["2020-01-31", "2020-02-01"], ["31/01/2020", "30/01/2020"]),
        (["1.0", "2.5"], ["1", "3"]),
    ],
)
def test_keys_match_however_each_file_spells_them(ours, theirs):
    stage = joined("k,y\n{},a\n{},b\n".format(*ours), "k,w\n{},p\n{},q\n".format(*theirs))
    assert shown(stage, "w") == ["p", ""]


def test_a_join_that_would_multiply_rows_or_match_none_is_refused():
    with pytest.raises(InputError, match=r"more than one row for “a” \(rows 2 and 4\)"):
        joined("k,y\na,1\nb,2\n", "k,w\na,1\nb,2\na,3\n")
    with pytest.raises(InputError, match="No row has a match"):
        joined("k,y\na,1\nb,2\n", "k,w\nc,1\nd,2\n")


def test_unmatched_rows_are_a_finding():
    source = dataset_of(people())
    step = make_join(source, "plan", make_attachment(dataset_of("plan,fee\nbasic,5\npro,9\n")))
    finding = codes(with_steps(source, step, Rename("plan", "tier")))["join"]
    assert finding.columns == ("tier",)
    assert finding.seen.startswith(f"{(people().plan == 'plus').sum()} of 240 rows have no match")


def test_appended_rows_are_matched_by_name_and_read_in_their_own_notation():
    more = make_attachment(dataset_of("Y;x;extra\nB;2,5;p\nc;1,25;q\n"))
    stage = stepped("x,y,own\n1.5,a,1\n3,b,2\n", Rename("x", "size"), Append(more))
    assert shown(stage, "size") == ["1.5", "3", "2.5", "1.25"]
    assert shown(stage, "y") == ["a", "b", "b", "c"]
    assert shown(stage, "extra") == ["", "", "p", "q"]
    assert stage.dataset.row_numbers.tolist() == [2, 3, 4, 5]
    assert stage.outcomes[1].unshared == ("own", "extra")


@pytest.mark.parametrize(
    ("more", "message"),
    [("p,q\n1,a\n2,b\n", "other columns"), ("x,y\n3 lb,a\n4 lb,b\n", "in “kg” here, and in “lb”")],
)
def test_a_file_that_does_not_fit_is_not_appended(more, message):
    with pytest.raises(InputError, match=message):
        stepped("x,y\n1 kg,a\n2 kg,b\n", Append(make_attachment(dataset_of(more))))


@pytest.mark.parametrize("decimal", [".", ","])
def test_a_turned_table_is_the_table(decimal):
    frame = blobs(["ill", "well"], 10).round(3)
    frame.index = [f"S{number}" for number in range(20)]
    turned = frame.T.map(lambda cell: str(cell).replace(".", decimal))
    text = turned.rename_axis("gene").to_csv(sep=";")
    problem = check_plan(dataset_of(text), add_step(Plan(Selection("S3")), Transpose())).problem
    assert (problem.selection.target, problem.classes) == ("y", ("ill", "well"))
    assert [column.values.tolist() for column in problem.inputs] == frame.T[:4].values.tolist()


def test_a_formula_of_the_target_is_a_leak_even_through_another():
    steps = (
        Formula('IF([left] = "Yes", 0.01, 0)', name="nudge"),
        Rename("left", "gone"),
        Formula("[age] + [nudge]", name="older"),
        Formula("[age] * 2", name="fair"),
    )
    checked = with_steps(people(), *steps, target="gone")
    assert [each.columns for each in checked.findings if each.code == "leak"] == [
        ("nudge",),
        ("older",),
    ]
    assert checked.problem.unused == ("id", "nudge", "older")
    insisted = with_steps(people(), *steps, target="gone", included=("nudge",)).findings
    assert [each.severity for each in insisted if each.columns == ("nudge",)] == [Severity.WARNING]


def test_what_a_target_was_made_from_is_a_leak():
    cut = with_steps(people(), Cut("spend", (50,), "big"), target="big")
    assert "spend" in cut.problem.unused and codes(cut)["leak"].columns == ("spend",)
    ratio = with_steps(people(), Formula("[spend] > [age]", name="big"), target="big")
    doubted = {each.columns for each in ratio.findings if each.severity == Severity.WARNING}
    assert doubted >= {("age",), ("spend",)}


def test_a_target_that_is_looked_up_makes_no_leak_of_its_neighbours():
    frame = people()
    source = dataset_of(frame[["id", "age"]])
    step = make_join(source, "id", make_attachment(dataset_of(frame.drop(columns="age"))))
    for steps in ((step,), (step, Formula('[left] = "Yes"', name="gone"))):
        problem = with_steps(source, *steps, target=steps[-1].makes[-1]).problem
        assert [column.name for column in problem.inputs] == ["age", "plan", "spend"]


def test_columns_looked_up_by_the_target_are_a_leak():
    source = dataset_of(people())
    step = make_join(source, "left", make_attachment(dataset_of("left,bonus\nYes,1\nNo,1.5\n")))
    assert "worked out from “left”" in codes(with_steps(source, step))["leak"].seen


def test_an_idle_step_and_an_unanswered_formula_are_findings():
    frame = people()
    frame.loc[:1, "age"] = 0
    found = codes(with_steps(frame, Blank("age", ("999",)), Formula("1 / [age]", name="r")))
    assert found["idle-step"].seen == "Step 1 changes nothing: no row in use has “999” in “age”."
    assert found["formula"].seen.startswith("“r” cannot be worked out in 2 rows (2 and 3)")


def test_the_remedy_for_extreme_values_marks_them_as_blank():
    frame = people()
    frame.loc[:2, "age"] = 999999999
    checked = reviewed(frame)
    plan = apply_remedy(checked.plan, codes(checked)["extreme-values"].remedies[0])
    assert plan.selection.steps == (Blank("age", ("999999999",)),)
    assert "extreme-values" not in codes(check_plan(checked.problem.source, plan))


def test_the_plan_follows_a_column_that_is_renamed_and_renamed_back():
    selection = Selection("y", excluded=("a",), scores=(ScoreColumn("a"),), kinds=(("a", "date"),))
    plain = add_step(Plan(selection, scheme=Scheme("grouped", by="a")), Keep("[a] > 1"))
    renamed = add_step(plain, Rename("a", "b"), 0)
    assert renamed.selection.steps[1] == Keep("[b] > 1")
    assert (renamed.selection.excluded, renamed.scheme.by) == (("b",), "b")
    assert replace_step(renamed, 0, Rename("a", "c")) == add_step(plain, Rename("a", "c"), 0)
    assert remove_step(renamed, 0) == plain


def test_later_steps_follow_a_formula_that_gets_another_name():
    plan = Plan(Selection("r", steps=(Formula("1", name="r"), Blank("r", ("0",)))))
    changed = replace_step(plan, 0, Formula("2", name="ratio")).selection
    assert (changed.target, changed.steps[1].column) == ("ratio", "ratio")


def test_the_class_to_detect_keeps_its_meaning_when_labelled():
    plan = Plan(Selection("y"), positive="1")
    labelled = add_step(plan, Recode("y", (("0", "yes"), ("1", "no"))))
    assert labelled.positive == "no" and remove_step(labelled, 0) == plan


def test_an_unrelated_edit_redoes_no_step_and_no_fit(pool):
    first = with_steps(people(), Formula("[age] * 2", name="twice"), Keep("[age] > 35"))
    source, run = first.problem.source, run_plan(first, pool, Control())
    other = replace(first.plan.selection, excluded=("plan",), kinds=(("spend", "category"),))
    assert check_plan(source, Plan(other)).problem.dataset is first.problem.dataset
    again = run_plan(check_plan(source, first.plan), pool, Control(), run)
    assert again.results[1].predictions is run.results[1].predictions
    changed = check_plan(source, replace_step(first.plan, 1, Keep("[age] > 36")))
    assert changed.problem.column("twice") is first.problem.column("twice")
    assert len(run_plan(changed, pool, Control(), run).results[1].predictions) < len(first.problem)


def test_remembered_stages_do_not_keep_a_closed_file_in_memory():
    source = dataset_of(people())
    apply_steps(source, [Keep("[age] > 35"), Rename("age", "years")])
    reference = weakref.ref(source)
    del source
    gc.collect()
    assert reference() is None


def test_slips_are_suggested_and_real_differences_are_not():
    slips = {"Nrth": "North", "Nroth": "North", "New-York": "New York", "Sao Paulo": "São Paulo"}
    common = ["North", "South", "New York", "São Paulo", "male", "Stage 1", "Group A", "A+"]
    rare = ["female", "Stage 2", "Group B", "A-", "atypical", "unmarried", "North East"]
    counts = dict.fromkeys([*common, "typical", "married", "Iran", "Iraq"], 50)
    assert suggested_merges(counts | dict.fromkeys([*slips, *rare], 2)) == slips


def test_of_two_common_spellings_the_fuller_one_is_suggested():
    counts = {"Nrth": 52, "North": 50, "Gambia": 50, "Zambia": 40}
    assert suggested_merges(counts) == {"Nrth": "North"}


def test_a_target_with_many_classes_merged_to_two():
    frame = blobs([1, 2, 3])
    step = Recode("y", (("1", "other"), ("3", "other")))
    assert with_steps(frame, step, target="y").problem.classes == ("other", "2")


def test_a_rare_class_that_is_a_slip_is_merged_into_the_class_that_was_meant():
    frame = people()
    frame["left"] = ["Centrl"] * 2 + ["South"] * 38 + ["Central", "North"] * 100
    checked = reviewed(frame)
    remedy = codes(checked)["rare-class"].remedies[0]
    assert remedy.label == "Merge “Centrl” into “Central”"
    merged = check_plan(checked.problem.source, apply_remedy(checked.plan, remedy)).problem
    assert merged.classes == ("Central", "North", "South")
