"""Further rows are read like the first."""

import datetime
import random

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from engine.cli.arguments import parse
from engine.cli.flags import with_steps
from engine.common.errors import InputError
from engine.data.checks.finding import Severity
from engine.data.dataset import ImportOptions
from engine.data.kinds import as_kind
from engine.data.reading.files import read_file, read_pasted
from engine.data.selection import Selection
from engine.data.steps.append import Append
from engine.data.steps.attachments import make_attachment
from engine.data.steps.base import LogOptions
from engine.data.steps.keep import Keep
from engine.data.steps.rename import Rename
from engine.data.steps.sequence import apply_steps
from engine.data.steps.stage import Stage
from engine.storage.migrations.combining_2 import may_differ, upgrade
from engine.storage.schemas.steps import step_from_json
from engine.validation.plan import Plan
from tests.support import dataset_of

DATE_FORMS = ("%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%d/%m/%y", "%Y%m%d")
ANSWERS = (("no", "yes"), ("0", "1"), ("FALSE", "TRUE"), ("N", "Y"), ("Não", "Sim"))
GRADES = (("low", "middle", "high"), ("1", "2", "3"))


def step_for(table):
    return Append(make_attachment(dataset_of(table)))


def appended(first, *others):
    return apply_steps(dataset_of(first), [step_for(each) for each in others])


def shown(column):
    return [column.label(value) for value in column.values]


def findings(stage):
    return [each for outcome in stage.outcomes for each in outcome.step.findings(outcome)]


def random_rows(chance):
    scale = chance.choice((10, 900, 9000, 2_000_000))
    places, span = chance.choice((0, 0, 1, 2, 3)), chance.choice((11, 40, 900))
    top = chance.choice((4, 99))
    return [
        {
            "amount": round(chance.uniform(scale / 8, scale), places),
            "share": round(chance.uniform(1.1, top), 1),
            "order date": datetime.date(2023, 4, 1) + datetime.timedelta(chance.randint(0, span)),
            "answer": row % 2,
            "grade": chance.randrange(3),
        }
        for row in range(chance.choice((8, 20, 60)))
    ], places


def written(rows, places, chance):
    """Return the rows as a file in a notation of its own, and its words for answers and grades."""
    is_comma, grouping = chance.random() < 0.5, chance.choice(("", ","))
    date_form, is_percent = chance.choice(DATE_FORMS), chance.random() < 0.5
    answers, grades = chance.choice(ANSWERS), chance.choice(GRADES)
    marks = str.maketrans(".,", ",.") if is_comma else {}
    cells = [
        (
            f"{row['amount']:{grouping}.{places}f}".translate(marks),
            (f"{row['share']}%" if is_percent else f"{row['share'] / 100:.3f}").translate(marks),
            row["order date"].strftime(date_form),
            answers[row["answer"]],
            grades[row["grade"]],
        )
        for row in rows
    ]
    text = pd.DataFrame(cells, columns=list(rows[0])).to_csv(index=False, sep=",;"[is_comma])
    return text, is_percent, answers, grades


def test_a_table_cut_in_two_and_respelled_comes_back_whole_or_with_a_question():
    whole = asked = 0
    for seed in range(60):
        chance = random.Random(seed)
        rows, places = random_rows(chance)
        cut = chance.randint(4, len(rows) - 1)
        first, is_percent, answers, grades = written(rows[:cut], places, chance)
        second, *_ = written(rows[cut:], places, chance)
        if seed % 2:  # As the rows of a separate test are held.
            second = read_pasted(second, ImportOptions(model_columns=tuple(rows[0])))
        stage = appended(first, second)
        truth = pd.DataFrame(rows)
        expected = {
            "amount": truth["amount"].tolist(),
            "share": (truth["share"] / (1 if is_percent else 100)).tolist(),
            "order date": list(map(str, truth["order date"])),
            "answer": [answers[each] for each in truth["answer"]],
            "grade": [grades[each] for each in truth["grade"]],
        }
        questions = {
            name
            for each in findings(stage)
            if each.severity > Severity.NOTE
            for name in each.columns
        }
        for name, values in expected.items():
            column = stage.dataset.column(name)
            got = shown(column) if isinstance(values[0], str) else column.values.tolist()
            if got == pytest.approx(values):
                whole += 1
                continue
            asked += name != "grade"  # Nothing tells what its codes stand for.
            is_guess = dataset_of(first).column(name).notation.is_assumed
            assert name in questions or is_guess, (seed, name, first, second)
            assert name not in ("answer", "share"), (seed, name, first, second)
    assert whole > 15 * asked


def test_codes_are_read_by_the_first_file_s_labels(tmp_path):
    labels = {"y": {0: "no", 1: "yes", 2: "perhaps"}}
    first = pd.DataFrame({"x": [1.5, 2, 3], "y": [0, 1, 0]})
    pyreadstat.write_sav(first, tmp_path / "a.sav", variable_value_labels=labels)
    stage = appended(read_file(tmp_path / "a.sav"), "x,y\n4,1\n5,0\n6,2\n")
    assert shown(stage.dataset.column("y"))[3:] == ["yes", "no", "perhaps"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("21/03/2024 25/03/2024", "03/04/2024 01/04/2024", "2024-04-03 2024-04-01"),
        ("4.960,90 5.789,66", "2.058 6.223", "2058 6223"),
        ("57% 20%", "0.27 0.54", "27 54"),
        ("0 1 0", "yes no", "1 0"),
        ("yes no", "1 0 1", "yes no yes"),
        ("red blue", "None red", "None red"),
        ("0 1 2", "3+ 1 3+ 2", "3+ 1 3+ 2"),
        ("1925-03-14 1950-01-20", "14/10/24 13/01/51", "1924-10-14 1951-01-13"),
    ],
)
def test_the_second_file_is_read_by_the_first(first, second, expected):
    tables = ("x;y\n" + "".join(f"{cell};a\n" for cell in t.split()) for t in (first, second))
    dataset = appended(*tables).dataset
    column, count = dataset.column("x"), len(first.split())
    assert shown(column)[count:] == expected.split()
    assert len(as_kind(column, "category", dataset).levels) == len(set(shown(column)))


def test_further_rows_settle_what_the_first_left_open():
    stage = appended("d,y\n03/04/2024,a\n01/04/2024,b\n", "d,y\n21/03/2024,a\n02/03/2024,b\n")
    assert shown(stage.dataset.column("d"))[:2] == ["2024-04-03", "2024-04-01"]
    assert [each.variant for each in findings(stage)] == ["ambiguous"]
    assert not any("two ways" in note.message for note in stage.dataset.notes)


@pytest.mark.parametrize(
    ("first", "second", "variant"),
    [("male female", "1 2", "categories"), ("57 20 35", "0.27 0.54", "scale")],
)
def test_what_cannot_be_known_is_asked(first, second, variant):
    tables = ("x;y\n" + "".join(f"{cell};a\n" for cell in t.split()) for t in (first, second))
    (finding,) = findings(appended(*tables))
    assert (finding.variant, finding.severity) == (variant, Severity.WARNING)


def test_a_choice_that_one_file_never_makes_is_no_there():
    lists = ["Bus, Car", "Car, Bus", "Car, Train", "Train", "Bus, Train, Car", "Train, Bus"] * 2
    more = [each.replace("Car", "Bike") for each in lists]
    dataset = appended(
        *(pd.DataFrame({"by": each, "n": range(12)}) for each in (lists, more))
    ).dataset
    for choice in ("Car", "Bike"):
        column = dataset.column(f"by: {choice}")
        assert column.values.tolist() == [choice in each for each in lists + more]
        assert len(column.notation.choices) == 4


def test_the_same_rows_twice_are_refused_unless_an_old_project_has_them():
    first, second = "x,y\n1.5,a\n2,b\n", "x,y\n3,a\n4,b\n"
    for tables in ((first, "x;y\n1,5;a\n2;b\n"), (first, second, second)):
        with pytest.raises(InputError, match="in this table already"):
            appended(*tables)
    step = step_for(first)
    old = {"step": "append", "file": step.table.name, "digest": step.table.digest}
    restored = step_from_json(upgrade(old), {step.table.digest: step.table})
    assert len(apply_steps(dataset_of(first), [restored]).dataset) == 4


def test_words_are_not_appended_to_a_measure():
    first = pd.DataFrame({"x": np.arange(30) / 4, "y": "a"})
    with pytest.raises(InputError, match="Most of “x”"):
        appended(first, "x,y\nlow,a\nhigh,b\nlow,b\n")


def test_a_plan_s_own_steps_cover_the_rows_that_a_flag_appends():
    source = dataset_of("x,y\n1,a\n20,b\n")
    plan = Plan(Selection("y", steps=(Rename("x", "size"), Keep("[size] < 10"))))
    arguments = parse(["inspect", "p.foldwise", "--append", "more.csv"])
    more = make_attachment(dataset_of("size,y\n30,a\n2,b\n"))
    plan = with_steps(plan, arguments.steps, source, lambda _: more, LogOptions())
    assert apply_steps(source, plan.selection.steps).kept.tolist() == [True, False, False, True]


def test_only_an_append_that_is_now_read_otherwise_outdates_a_project():
    before = Stage.of(dataset_of("x,y\n1.5,yes\n2,no\n"))
    assert not may_differ(step_for("x,y\n3,no\n4,Maybe\n"), before)
    assert may_differ(step_for("x,y\n3,0\n4,1\n"), before)


def test_the_rows_of_a_separate_test_are_added_with_no_needless_remark():
    tested = read_pasted("x,c\n2.5,red\n3,blue\n", ImportOptions(model_columns=("x", "c")))
    stage = appended("x,c\n1.5,red\n2,blue\n", tested)
    assert shown(stage.dataset.column("x")) == ["1.5", "2", "2.5", "3"] and not findings(stage)
