"""A logistic regression's odds ratios and equation, and a tree's rules, as tables and notes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.table import INTERVALS, Coded, Field, FieldHeading, Table, span, table_of
from engine.data.dataset import date_text
from engine.inspection.inference import MOST_WEIGHTS
from engine.inspection.inputs import BLANK
from engine.inspection.odds import Equation, NoIntervals, Term
from engine.inspection.rules import Tree
from engine.stats.sample import FEWEST_GROUPS

Title = Callable[[str], str]
_NO_INTERVALS: dict[NoIntervals, str] = {
    "penalised": "There are no intervals or p-values, because this model's penalty pulls every "
    "odds ratio towards 1, and they would be wrong. Plain logistic regression has them.",
    "calibrated": "There are no intervals or p-values, because calibration has rescaled the "
    "weights. Run it without calibration to get them.",
    "too-wide": f"There are no intervals or p-values for more than {MOST_WEIGHTS:,} weights, nor "
    "a check for separation. Leave some columns out.",
    "few-groups": "There are no intervals or p-values, because those that allow for groups need "
    f"at least {FEWEST_GROUPS} of them.",
}
_MANY_RULES = 30


def comparison(term: Term) -> str:
    """Say what its odds ratio is of, such as “per 10” or “Yes against No”."""
    if term.level is not None:
        return f"{term.level} against {term.reference or 'the mean'}"
    if term.input.is_day:
        return f"per {words.counted(int(term.unit), 'day')}"
    step = f"{term.unit:,.0f}" if term.unit >= 1 else words.number(term.unit)
    return f"per {step} {term.input.schema.notation.unit}".strip()


def term_label(term: Term, title: Title) -> str:
    return f"{term.input.titled(title)}: {comparison(term)}"


def sides(equation: Equation, classes: tuple[str, ...], target: str) -> str:
    outcome = f"{target} = {classes[equation.code]}"
    return outcome if len(classes) == 2 else f"{outcome} against {classes[equation.against]}"


def odds_table(equation: Equation, outcome: str, title: Title = str) -> Table:
    headings: list[FieldHeading] = ["Column", "Comparison", ("Odds ratio", words.ratio)]
    if equation.no_intervals is None:
        headings += [INTERVALS, ("p", words.p_value)]
    rows = []
    for term in equation.terms:
        interval: str = span(term.interval(term.unit), words.ratio)
        if term.trouble:
            interval = f"none: {term.trouble}"
        row = (
            term.input.titled(title),
            comparison(term),
            term.odds_ratio(term.unit),
            interval,
            term.p,
        )
        rows.append(row[: len(headings)])
    note = " ".join(odds_notes(equation, title))
    return table_of(f"Odds ratios for {outcome}", headings, rows, note)


def odds_notes(equation: Equation, title: Title = str) -> Iterator[str]:
    if separated := [term for term in equation.terms if term.trouble == "separated"]:
        named = words.named((term_label(term, title) for term in separated), 3)
        yield (
            f"There is no odds ratio for {named}, because some rows' class follows with certainty "
            "(separation). Merge rare values, leave out a column that gives the class away, or "
            "use logistic regression."
        )
    redundant = [term.input.schema.name for term in equation.terms if term.trouble == "redundant"]
    if redundant:
        yield (
            f"What {words.named(map(title, dict.fromkeys(redundant)), 4)} say is partly redundant, "
            "so those effects cannot be told apart. Leave out or merge what is repeated."
        )
    if equation.no_intervals:
        yield _NO_INTERVALS[equation.no_intervals]
    elif equation.groups:
        yield f"Intervals and p-values are robust: they count {equation.groups:,} groups, not rows."
    if equation.bounds:
        yield f"Extreme values of {words.named(equation.bounds, 4)} are held to the ordinary range."


def equation_table(equation: Equation, outcome: str, title: Title = str) -> Table:
    rows = [(equation.intercept, "(the intercept)")]
    rows += [(term.coefficient, f"× {_factor(term, title)}") for term in equation.terms]
    notes = [f"Add these up to get z. The odds of {outcome} are exp(z)."]
    if equation.means:
        means = (f"{words.quoted(name)} as {mean:.8g}" for name, mean in equation.means.items())
        notes.append(f"A blank counts in {words.listed(means, 30)}.")
    for name, (low, high) in equation.bounds.items():
        notes.append(f"{words.quoted(name)} is held between {low:.8g} and {high:.8g}.")
    if any(term.trouble for term in equation.terms):
        notes.append("Where a term has no odds ratio, its weight predicts but means nothing alone.")
    headings: list[FieldHeading] = [("Weight", lambda weight: f"{weight:+.8g}"), "Term"]
    return table_of(f"The equation for {outcome}", headings, rows, " ".join(notes))


def _factor(term: Term, title: Title) -> str:
    name = term.input.titled(title)
    if term.level is None:
        return f"{name}, in days since {date_text(0)}" if term.input.is_day else name
    level = "blank" if term.level == BLANK else term.level
    return f"1 if {name} is {level}"


@dataclass(frozen=True)
class _Rules:
    """The rules, each worded only when asked for, since a deep tree has many thousands."""

    tree: Tree

    def __len__(self) -> int:
        return len(self.tree.leaves)

    def __getitem__(self, row: int) -> str:
        return self.tree.node(int(self.tree.leaves[row])).rule

    def sort_keys(self) -> Array:
        return self.tree.leaves.astype(float)  # Neighbours in the tree start alike.


def rules_table(tree: Tree, classes: tuple[str, ...], code: int, threshold: float | None) -> Table:
    """List the leaves. `threshold` is for the class `code`, where there are two."""
    rows, shares = tree.rows[tree.leaves], tree.shares[tree.leaves]
    answers = shares.argmax(axis=1)
    if threshold is not None:
        answers = np.where(shares[:, code] >= threshold, code, 1 - code)
    fields = [
        Field("If", _Rules(tree)),
        Field("Then", Coded(answers, classes)),
        Field("Rows", rows, words.tally, "How many training rows the rule covers."),
        Field(f"Of them, {classes[code]}", (rows * shares[:, code]).round(), words.tally),
        Field("Share", shares[:, code], words.percent),
    ]
    note = "Counts are of the training rows, so the shares flatter a rule that covers few."
    if len(rows) > _MANY_RULES:
        note += " For fewer rules, set a depth of 3 or 4 in the tree's settings."
    return Table(f"The tree's {words.counted(len(rows), 'rule')}", fields, note)
