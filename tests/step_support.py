"""Seeded tables in awkward notations, and steps on them, for "a row's answer is its own"."""

from contextlib import suppress
from dataclasses import dataclass
from random import Random

import pandas as pd

from engine.common.errors import InputError
from engine.data.problem import build_problem
from engine.data.selection import Selection
from engine.data.steps.blank import Blank
from engine.data.steps.cut import Cut
from engine.data.steps.formula import Formula
from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from engine.data.steps.rename import Rename
from engine.validation.edits import add_step
from engine.validation.plan import Plan
from tests.support import dataset_of

FORMULAS = (
    "MONTH(LEFT([ref], 10))",
    "DAYS([seen], LEFT([ref], 10))",
    'LEFT([ref], 10) >= "2023-07-01"',
    'VALUE(MID([note], 6, FIND(" ref", [note]) - 6))',
    "[price] * (1 - [disc])",
    "[disc] > 30%",
    "IF([disc] >= 20, [disc] + 5%, 0)",
    "[after] - [before] >= 0.3",
    "INT(([after] - [before]) / 0.1) + MOD([after], 1.1)",
    "([before] - 3) ^ (1 / 3)",
    "[children] >= 1",
    "IF([children] = 2, [price], [children] * 10)",
    "DAYS([seen], [billed])",
    "MONTH([billed] + 30)",
    "YEAR(ROUND([seen], 0)) + WEEKDAY([seen])",
    "HOUR([arrived])",
    '[arrived] > "12:00"',
    "RIGHT([icd], 2)",
    '[code] & "-" & LEFT([region], 1)',
    'IF([region] = "North", [price], -[price])',
    "IFBLANK([score], 0) + [before]",
    'IF([price] > 50, "yes", IF([price] > 20, "no", "n/a"))',
)
STEPS = (
    *(Formula(each, name=f"made {place}") for place, each in enumerate(FORMULAS)),
    Recode("icd", (("401.9", "mild"),)),
    Blank("icd", ("250.1",)),
    Recode("code", (("007", "spy"),)),
    Recode("region", (("Nrth", "North"), ("", "Unknown"))),
    Recode("children", (("3+", "3"),)),
    Recode("dose", (("none", "0"), ("refused", ""))),
    Blank("score", ("99",)),
    Cut("children", (1.0, 3.0), "family"),
    Cut("disc", (15.0, 30.0), "offer"),
    Cut("price", (40.0,)),
    Rename("before", "first"),
    Keep("[disc] < 42%"),
    Keep('OR([children] >= 1, [region] <> "East")'),
)
KINDS = (("code", "category"), ("icd", "category"), ("dose", "number"), ("score", "category"))


@dataclass(frozen=True)
class Generated:
    """A file's cells as text, with the target "y" last, and a selection that works on it."""

    table: pd.DataFrame
    selection: Selection

    @property
    def cases(self):
        return self.table.drop(columns="y")

    @property
    def plan(self):
        """The arguments that give `fitted` or `analysed` this selection."""
        chosen = {name: getattr(self.selection, name) for name in ("steps", "kinds", "included")}
        return {"target": "y", "selection": chosen}


def awkward_table(seed, rows=80):
    """Return cells of which many, taken alone, could be read in another way."""
    random = Random(seed)
    order = random.choice(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"])
    marks = str.maketrans(*random.choice([(",.", ".,"), (",.", ",.")]))

    def day(form):
        return (pd.Timestamp("2023-01-01") + pd.Timedelta(days=random.randrange(360))).strftime(
            form
        )

    def amount():
        cents = random.choice(["", f".{random.randrange(100):02}"])
        return f"{random.randrange(1000, 4000):,}{cents}".translate(marks)

    def row():
        before = random.randrange(10, 40)
        return {
            "ref": f"{day(order)} #{random.randrange(1000, 9999)}x",
            "note": f"paid {amount()} ref{random.randrange(1000, 9999)}",
            "price": str(random.randrange(5, 100)),
            "disc": f"{random.randrange(46)}%",
            "before": str(before / 10),
            "after": str((before + random.randrange(6)) / 10),
            "children": random.choice(["0", "1", "2", "3+"]),
            "billed": day("%Y%m%d"),
            "seen": day(order),
            "arrived": f"{random.randrange(24)}:{random.randrange(60):02}",
            "icd": random.choice(["401.9", "401.90", "250.00", "250.10", "250.1"]),
            "code": random.choice(["007", "012", "120"]),
            "region": random.choice(["North", "South", "Nrth", "East", ""]),
            "dose": random.choice(["none", "refused", "0.5", "1.125", "2"]),
            "score": random.choice(["1", "2", "3", "4", "99", ""]),
            "y": random.choice(["yes", "no"]),
        }

    return pd.DataFrame([row() for _ in range(rows)])


def generated(seed, most_steps=8, rows=80):
    """Return a table and up to so many steps. Every column that they write is an input."""
    random = Random(seed)
    table = awkward_table(seed, rows)
    source = dataset_of(table)
    plan = Plan(Selection("y", kinds=tuple(random.sample(KINDS, random.randint(0, 2)))))
    for step in random.sample(STEPS, random.randint(1, most_steps)):
        with suppress(InputError):  # An earlier step may have turned its numbers into words.
            build_problem(source, add_step(plan, step).selection)
            plan = add_step(plan, step)
    selection = plan.selection
    outcomes = build_problem(source, selection).outcomes
    included = tuple(dict.fromkeys(name for each in outcomes for name in each.writes))
    return Generated(table, Selection("y", included, kinds=selection.kinds, steps=selection.steps))
