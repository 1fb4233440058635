"""Whatever the steps, a model makes from a raw row just the inputs that it learned from."""

from contextlib import suppress
from dataclasses import replace
from random import Random

import numpy as np
import pandas as pd
import pytest

from engine.common.errors import InputError
from engine.data.dataset import ImportOptions
from engine.data.problem import build_problem
from engine.data.reading.files import read_pasted
from engine.data.schema import ColumnSchema
from engine.data.selection import Selection
from engine.data.steps.attachments import make_attachment
from engine.data.steps.blank import Blank
from engine.data.steps.cut import Cut
from engine.data.steps.formula import Formula
from engine.data.steps.join import make_join
from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from engine.data.steps.rename import Rename
from engine.model.apply_recipe import apply_recipe, required_columns
from engine.model.recipe import Recipe
from engine.model.required_columns import file_columns
from engine.validation.edits import add_step
from engine.validation.plan import Plan

ROWS = 48
FRAME = pd.DataFrame(
    {
        "age": np.resize([23, 41, 999, 67, 35, 52, ""], ROWS),
        "pay": np.resize(["$1,200.50", "$0.00", "$87.25", "n/a", "$15,000.00"], ROWS),
        "kids": np.resize(["none", "1", "2", "refused", "10", "9"], ROWS),
        "region": np.resize(["North", "south", "NA", "Nrth", "South", "", "East"], ROWS),
        "code": np.resize(["007", "012", "120"], ROWS),
        "seen": pd.date_range("2020-01-02", periods=ROWS, freq="11D").strftime("%d/%m/%Y"),
        "smokes": np.resize(["yes", "no", "no", "", "yes"], ROWS),
        "note": [
            f"the {word} was late on day {day}" for day in range(24) for word in ("bus", "van")
        ],
        "y": np.resize([0, 1, 1, 2], ROWS),
    }
)
SOURCE = read_pasted(FRAME.to_csv(index=False))
LOOKUP = make_attachment(read_pasted("code,fee,team\n7,1.5,red\n12,2.5,blue\n"))
STEPS = [
    Rename("age", "years"),
    Rename("region", "age"),
    Rename("y", "class"),
    Blank("age", ("999",)),
    Blank("years", ("999",)),
    Blank("pay", ("0",)),
    Blank("kids", ("refused",)),
    Blank("seen", ("2020-01-13",)),
    Recode("kids", (("none", "0"),)),
    Recode("region", (("Nrth", "North"), ("", "Unknown"))),
    Recode("code", (("007", "spy"),)),
    Recode("age", (("23", "41"), ("41", "23"))),
    Recode("y", (("2", "1"),)),
    Cut("age", (40, 60)),
    Cut("pay", (100,), "band"),
    Formula("[pay] / [age]", name="ratio"),
    Formula("[kids] > [code]", name="more"),
    Formula("[kids] + [smokes]", name="sum"),
    Formula('LEFT([region], 1) & [code] & IFBLANK([smokes], "?")', name="mixed"),
    Formula("[seen] + 30", name="due"),
    Formula("MONTH([due]) * [fee]", name="late"),
    Blank("note", ("The bus was late on day 3",)),
    Formula('[note] & " in " & [region]', name="story"),
    Formula("[region]", name="copy"),
    Keep('OR([region] <> "East", [pay] > 100)'),
    Keep("[y] < 2"),
    make_join(SOURCE, "code", LOOKUP),
]
KINDS = [("code", "category"), ("kids", "number"), ("years", "category"), ("sum", "category")]


def labels(column, rows):
    if column.kind == "text":
        return [column.text(row) for row in np.arange(len(column.values))[rows]]
    return [column.label(value) for value in column.values[rows]]


@pytest.mark.parametrize("seed", range(40))
def test_raw_rows_alone_or_together_give_the_training_inputs(seed):
    random = Random(seed)
    steps = random.sample(STEPS, random.randint(1, 18))
    plan = Plan(Selection("y", kinds=tuple(random.sample(KINDS, random.randint(0, 2)))))
    problem = build_problem(SOURCE, plan.selection)
    for step in steps:
        with suppress(InputError):
            problem = build_problem(SOURCE, add_step(plan, step).selection)
            plan = add_step(plan, step)
    recipe = Recipe.of(problem)
    inputs = [ColumnSchema.of(column, problem.rows) for column in problem.inputs]
    options = ImportOptions(model_columns=file_columns(recipe, inputs))
    lookup = read_pasted(
        "code,fee,team\n7,1.5,red\n12,2.5,blue\n",
        replace(options, model_columns=("code", "fee", "team")),
    )
    for rows in (np.arange(ROWS), np.array([random.randrange(ROWS)])):
        new = read_pasted(FRAME.iloc[rows].to_csv(index=False), options)
        made = apply_recipe(required_columns(recipe, inputs, new, {}, {LOOKUP.digest: lookup}))
        for ours, theirs in zip(made.inputs, problem.inputs, strict=True):
            assert labels(ours, slice(None)) == labels(theirs, rows), (
                theirs.name,
                [each.describe() for each in plan.selection.steps],
            )
        assert made.outside.tolist() == np.isin(rows, problem.rows, invert=True).tolist()
