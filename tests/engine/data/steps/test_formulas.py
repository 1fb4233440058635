"""Formulas give what a spreadsheet gives, and refuse plainly what they cannot do."""

import math
import pickle
import sqlite3

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from engine.common.errors import InputError
from engine.data.steps.formula import Formula
from engine.data.steps.formulas.conditions import Condition, Conditions, conditions_of
from engine.data.steps.formulas.functions import FUNCTIONS
from engine.data.steps.formulas.parser import parse, with_column_renamed
from engine.data.steps.formulas.tree import Call, LiteralValue, Reference
from engine.data.steps.sequence import apply_steps
from tests.support import ROOT, dataset_of

TABLE = dataset_of(
    "weight,height,sex,born,seen,smokes,code,a]b\n"
    "70,175,F,1980-02-29,2021-02-28 13:30,yes,007,1\n"
    "-2.5,0,m,2000-12-31,2021-12-31 00:00,no,012,2\n"
    ",160,,,2022-01-03 23:59,,,3\n"
)


def worked(expression, dataset=TABLE):
    column = apply_steps(dataset, [Formula(expression, name="new")]).dataset.column("new")
    if column.kind == "number":
        return [None if math.isnan(value) else value for value in column.values]
    return [None if column.blank[row] else column.text(row) for row in range(len(dataset))]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("[weight] / ([height] / 100) ^ 2", [70 / 1.75**2, None, None]),
        ("= weight * 2 + [A]]B]", [141, -3, None]),
        ("-2^2 + 2^3^2 + 50%", [68.5] * 3),
        ("[weight] ^ 0", [1, 1, None]),
        ("2 ^ -1 - -1", [1.5] * 3),
        ("LN([height])", [math.log(175), None, math.log(160)]),
        ("LOG(8; 2) + LOG10(100) + SQRT(ABS(-9)) + EXP(0)", [9] * 3),
        ("ROUND([weight], 0)", [70, -3, None]),
        ("ROUND(2.675, 2) + ROUND(1250, -2)", [1302.68] * 3),
        ("INT([weight]) + MOD([weight], 2)", [70, -1.5, None]),
        ("MIN([weight], [height], 60) + MAX([weight], 0)", [130, -2.5, None]),
        ("AVERAGE([weight], [height]) + SUM(1, 2)", [125.5, 1.75, None]),
        ("([height] > 100) + [smokes]", [2, 0, None]),
        ("IFBLANK([weight], 0)", [70, -2.5, 0]),
        ('IF([height] = 0, "", [weight] / [height])', [0.4, None, None]),
        ("IF([height] > 0, 1, [weight])", [1, -2.5, 1]),
        ('LEN([sex] & "ab") + FIND("b", "abc") + SEARCH("B", "abc")', [7, 7, None]),
        ("VALUE(RIGHT([code], 2))", [7, 12, None]),
        ("[seen] - [born]", [14975.5625, 7670, None]),
        ("DAYS([seen], [born])", [14975, 7670, None]),
        ('DATEDIF([born], [seen], "Y")', [40, 21, None]),
        ('DATEDIF([born], "2001-01-30", "m")', [251, 0, None]),
        ("YEAR([born]) * 10000 + MONTH([born]) * 100 + DAY([born])", [19800229, 20001231, None]),
        ("WEEKDAY([seen]) * 100 + HOUR([seen])", [113, 600, 223]),
    ],
)
def test_numbers(expression, expected):
    assert worked(expression) == [None if each is None else approx(each) for each in expected]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('IF([weight] >= 65, "heavy", “light”)', ["heavy", "light", None]),
        ("[sex] = 'M'", ["False", "True", None]),
        ('[sex] <> ""', ["True", "True", "False"]),
        ('[sex] < "g"', ["True", "False", None]),
        ("0.1 + 0.2 = 0.3", ["True"] * 3),
        ("OR(ISBLANK([weight]), [weight] > 0)", ["True", "False", "True"]),
        ("AND([height] > 170, [weight] > 0)", ["True", "False", "False"]),
        ("AND([height] > 100, [smokes])", ["True", "False", None]),
        ("[smokes] = TRUE", ["True", "False", None]),
        ('ONEOF([sex], "f", "")', ["True", "False", "True"]),
        ("ONEOF([height], 0, 160)", ["False", "True", "True"]),
        ('[seen] <= "2021-02-28"', ["True", "False", "False"]),
        ('UPPER([sex]) & "-" & [code] & [weight]', ["F-00770", "M-012-2.5", None]),
        ('MID(SUBSTITUTE("a-b ""c""", "-", ""), 2, 5)', ['b "c"'] * 3),
        ('LEFT(TRIM("  a   bc"), [a]]b] + 2)', ["a b", "a bc", "a bc"]),
        ('CONTAINS([sex], "M")', ["False", "True", None]),
        ('IF([height] > 0, "tall")', ["tall", None, "tall"]),
        ("DATE(2020, 14, [a]]b]) + 1", ["2021-02-02", "2021-02-03", "2021-02-04"]),
        ('MAX([born], "1990-01-01")', ["1990-01-01", "2000-12-31", None]),
    ],
)
def test_text_conditions_and_dates(expression, expected):
    assert worked(expression) == expected


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("1 + [wieght]", r"character 5: there is no column “wieght”. Did you mean \[weight\]"),
        ("RUOND([weight])", "character 1: there is no function “RUOND”. Did you mean ROUND"),
        ("IF([weight] > 1)", r"write it as IF\(condition, then, otherwise\)"),
        ("([weight] + 1", "closing bracket is missing"),
        ("[weight] +", "ends too soon"),
        ("[weight", "no closing ]"),
        ("[weight] ** 2", r"Write \^ for a power"),
        ("[weight] > 1 AND [height] > 1", r"character 14: “AND” is out of place. Write AND\("),
        ("1 < [weight] < 5", "For two bounds"),
        ("[weight] * 1,5", "decimals with a point"),
        ("MAX([weight]; 1,5)", "commas and semicolons are mixed"),
        ("[weight] / MAX([weight])", "one row at a time"),
        ("[sex] * 2", "a number is needed here, and “sex” holds text such as “F”"),
        ('[weight] = "heavy"', "a number is needed"),
        ('[born] > "01/02/2020"', "must be a date written as"),
        ("TODAY() - [born]", "another answer each day"),
        ("", "empty"),
        ("9^9^9^9", "power is too large"),
        ("[height] ^ 99999999999", "power is too large"),
        ("1e999", "too large"),
        ("(" * 5000 + "1" + ")" * 5000, "nested more than 64 deep"),
        ("-" * 5000 + "[weight]", "too long or nested too deep"),
        ("1+" * 5000 + "1", "too long or nested too deep"),
        ("1" * 200_000, "at most 100,000 characters"),
        ("SUBSTITUTE(" * 9 + '"a"' + ', "a", "aaaaaaaaaa")' * 9, "too much text"),
        ("__import__('os')", "no function"),
        ("[weight].real", "has no meaning here"),
    ],
    ids=lambda each: each[:24],
)
def test_a_mistake_is_named_with_its_place(expression, message):
    with pytest.raises(InputError, match=message) as caught:
        worked(expression)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_the_tree_is_a_plain_value():
    assert parse("[a]+ 1") == Call("+", (Reference("a"), LiteralValue(1.0)))


def test_a_renamed_column_is_renamed_in_references_only():
    renamed = with_column_renamed('IF(age > 1, "age", [Age] + [ages])', "age", "x]")
    assert renamed == 'IF([x]]] > 1, "age", [x]]] + [ages])'


@pytest.mark.parametrize("any_suffices", [False, True])
def test_clicked_conditions_come_back_from_their_formula(any_suffices):
    each = (
        Condition("a]", "between", (-1.5, 60.0)),
        Condition("b", "none-of", ('say "x"', "y")),
        Condition("b", "one-of", ("", "y")),
        Condition("c", "filled"),
        Condition("d", ">", ("2020-01-31",)),
    )
    clicked = Conditions(each, any_suffices)
    assert conditions_of(parse(clicked.expression())) == clicked
    assert conditions_of(parse("[a] + 1 > 2")) is None


_NUMBERS = st.recursive(
    st.sampled_from(["[a]", "[b]", "2.0", "0.5"]),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from("+-*/"), inner).map(lambda t: f"({' '.join(t)})"),
        st.tuples(st.sampled_from(["MIN", "MAX"]), inner, inner).map(
            lambda t: f"{t[0]}({t[1]}, {t[2]})"
        ),
    ),
    max_leaves=6,
)


@given(_NUMBERS, _NUMBERS, st.sampled_from(["AND", "OR"]))
def test_blanks_spread_as_nulls_do_in_sqlite(first, second, joiner):
    pairs = [(a, b) for a in (-4.0, 0.0, 0.25, None) for b in (8.0, 0.0, None)]
    dataset = dataset_of(pd.DataFrame(pairs, columns=["a", "b"]).assign(row=range(len(pairs))))
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE t (a REAL, b REAL)")
    database.executemany("INSERT INTO t VALUES (?, ?)", pairs)
    query = f"SELECT {first}, {first} > 0.1 {joiner} {second} < 0.9 FROM t"
    theirs = np.array(database.execute(query).fetchall(), float)
    database.close()
    condition = f"0 + {joiner}({first} > 0.1, {second} < 0.9)"
    ours = np.array([worked(first, dataset), worked(condition, dataset)], float).T
    assert ours == approx(theirs, nan_ok=True)


@given(st.sampled_from(sorted(FUNCTIONS)), st.data())
def test_any_function_on_any_values_gives_an_answer_or_a_message(name, data):
    values = ["[weight]", "[sex]", "[born]", "[code]", '""', '"Y"', "TRUE", "-1e50", "1/0"]
    count = len(FUNCTIONS[name].parameters)
    arguments = data.draw(st.lists(st.sampled_from(values), min_size=count, max_size=count))
    try:
        assert len(worked(f"{name}({', '.join(arguments)})")) == 3
    except InputError as error:
        assert "At character" in str(error)


def test_the_manual_lists_every_function():
    page = (ROOT / "resources" / "docs" / "reference" / "steps.md").read_text(encoding="utf-8")
    assert [name for name in FUNCTIONS if f"`{name}" not in page] == []
