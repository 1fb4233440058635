"""A logistic regression's odds ratios and equation, and a tree's rules, as tables and notes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from engine.classifiers.likelihood import MOST_WEIGHTS
from engine.common import class_words, words
from engine.common.arrays import Array
from engine.common.class_words import UNNAMED
from engine.common.table import INTERVALS, Coded, Field, FieldHeading, Table, span, table_of
from engine.common.wording import Wording
from engine.data.dataset import date_text
from engine.inspection.inputs import BLANK
from engine.inspection.odds import Equation, FillTerm, NoIntervals, Term
from engine.inspection.rules import Tree
from engine.model.fills import FARTHEST_FILL
from engine.profiling.level_order import level_order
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
    "too-many-blanks": "There are no intervals or p-values, because there are too many columns "
    "and rows to impute their blanks. Leave some columns out, or choose complete cases in this "
    "classifier's settings.",
    "too-few-complete": "There are no intervals or p-values, because some class has no row "
    "without a blank. Choose imputed blanks in this classifier's settings.",
}
_MANY_RULES = 30


def comparison(term: Term) -> str:
    """Say what its odds ratio is of, such as “per 10” or “Yes against No”."""
    if term.level is not None:
        return f"{term.level} against {term.reference or 'filled in'}"
    if term.input.is_day:
        return f"per {words.counted(int(term.unit), 'day')}"
    schema = term.input.schema
    if term.unit == 1 and schema.places == 0 and (schema.least, schema.most) == (0, 1):
        return "1 against 0"
    step = f"{term.unit:,.0f}" if term.unit % 1 == 0 else words.number(term.unit)
    return f"per {step} {term.input.schema.notation.unit}".strip()


def term_label(term: Term, title: Title) -> str:
    return f"{term.input.titled(title)}: {comparison(term)}"


def sides(equation: Equation, classes: tuple[str, ...], wording: Wording) -> str:
    """Say what the odds are of. Where nothing is named, the target's title is enough."""
    own = class_words.outcome(wording, classes[equation.code])
    return own if len(classes) == 2 else f"{own} against {wording.label(classes[equation.against])}"


def odds_table(
    equation: Equation, outcome: str, title: Title = str, wording: Wording = UNNAMED
) -> Table:
    """A paper's "Table 2". Without a penalty, it has unadjusted beside adjusted odds ratios."""
    has_both = any(term.unadjusted for term in equation.ratios)
    has_intervals = equation.no_intervals is None
    headings: list[FieldHeading] = ["Column", "Comparison"]
    for name in ("Unadjusted odds ratio", "Adjusted odds ratio") if has_both else ("Odds ratio",):
        headings += [(name, _ratio), INTERVALS] if has_intervals else [(name, _ratio)]
    if has_intervals:
        headings.append(("p", _p_value))

    def figures(term: Term) -> list[object]:
        interval = span(term.interval(term.unit), words.ratio)
        ends = f"none: {term.trouble}" if term.trouble else interval
        return [term.odds_ratio(term.unit), ends][: 1 + has_intervals]

    rows: list[list[object]] = []
    for _, own in groupby(equation.ratios, lambda term: term.input.name):
        terms = in_own_order(list(own))
        name = terms[0].input.titled(title)
        if reference := terms[0].reference:
            ones = [_Reference(1), ""][: 1 + has_intervals] * (1 + has_both)
            rows.append([name, f"{reference} (reference)", *ones, _Reference("nan")])
        for term in terms:
            alone = figures(term.unadjusted) if term.unadjusted else []
            label = comparison(term) + _marks(term, equation)
            rows.append([name, label, *alone, *figures(term), term.p])
    note = " ".join(odds_notes(equation, title, wording))
    cut = (row[: len(headings)] for row in rows)
    return table_of(f"Odds ratios for {outcome}", headings, cut, note)


class _Reference(float):
    """A figure on a reference level's line, which is so by definition and no estimate."""


def _ratio(value: float) -> str:
    return "1" if isinstance(value, _Reference) else words.ratio(value)


def _p_value(value: float) -> str:
    return "" if isinstance(value, _Reference) else words.p_value(value)


def in_own_order(terms: list[Term]) -> list[Term]:
    """Put the terms of one input in the order of its categories."""
    if terms[0].reference is None:
        return terms
    levels = [terms[0].reference, *(term.level or "" for term in terms)]
    order = level_order(levels, terms[0].input.schema.notation.labels)
    return [terms[at - 1] for at in order if at]


def _marks(term: Term, equation: Equation) -> str:
    """Say beside an odds ratio what it owes to more than the cells as they are."""
    is_clipped = term.level is None and term.input.name in equation.bounds
    marks = {"extremes clipped": is_clipped, "Firth": term.is_separated}
    return "".join(f" ({mark})" for mark, applies in marks.items() if applies)


def odds_notes(equation: Equation, title: Title = str, wording: Wording = UNNAMED) -> Iterator[str]:
    if separated := [term for term in equation.terms if term.trouble == "separated"]:
        named = words.named((term_label(term, title) for term in separated), 3)
        yield (
            f"There is no odds ratio for {named}, because the class of some {wording.rows} follows "
            "with certainty (separation). Merge rare values, leave out a column that gives the "
            "class away, or use logistic regression."
        )
    redundant = [term.input.schema.name for term in equation.terms if term.trouble == "redundant"]
    if redundant:
        yield (
            f"What {words.named(map(title, dict.fromkeys(redundant)), 4)} say is partly redundant, "
            "so those effects cannot be told apart. Leave out or merge what is repeated."
        )
    if equation.no_intervals:
        yield _NO_INTERVALS[equation.no_intervals]
    yield from method_notes(equation, title, wording)


def method_notes(
    equation: Equation, title: Title = str, wording: Wording = UNNAMED
) -> Iterator[str]:
    """Say what was done about blanks, separation, weights, groups and extreme cells."""
    inference = equation.inference
    if inference and inference.blanks == "imputed":
        yield (
            f"Blanks in {wording.counted(inference.incomplete)} were imputed "
            f"{inference.imputations} times from the other columns and the class, and the fits "
            "pooled by Rubin's rules."
        )
    elif inference and inference.blanks == "complete-cases":
        yield (
            f"These are of the {words.counted(inference.rows, 'complete case')}, without the "
            f"{wording.counted(inference.incomplete)} with a blank."
        )
    elif equation.means:
        yield "Blank numbers were filled in once, as for prediction, which can bias odds ratios."
    if inference and inference.is_firth:
        named = words.named((term_label(t, title) for t in equation.terms if t.is_separated), 3)
        where = f" The size of {named} is rough." if named else ""
        yield (
            f"The class of some {wording.rows} follows with certainty (separation), so these are "
            f"Firth's estimates, which stay finite.{where}"
        )
    if inference and inference.is_firth and inference.unadjusted:
        yield "An unadjusted odds ratio is Firth's only where its column alone separates them."
    pooled = {each.imputations for each in inference.unadjusted} if inference else set()
    if inference and (fewer := pooled - {0, inference.imputations}):
        yield f"The unadjusted odds ratios pool the first {max(fewer)} imputations."
    if equation.is_weighted:
        errors = "" if equation.no_intervals else ", with design-based (sandwich) errors"
        yield f"The fit is weighted{errors}."
    if inference and inference.groups and not equation.no_intervals:
        how = "" if inference.freedom is None else ", and allow for few or unequal ones (CR2)"
        yield (
            f"Intervals and p-values are robust: they count {inference.groups:,} groups, not "
            f"{wording.rows}{how}."
        )
    if equation.bounds:
        held = (
            f"{words.quoted(title(name))} to {_limits(*bounds)}"
            for name, bounds in equation.bounds.items()
        )
        yield (
            f"Extreme values were clipped: {words.listed(held, 4)}. The odds ratios are of the "
            "clipped values, and may be far from those of the cells as written."
        )


def _limits(low: float, high: float, show: Callable[[float], str] = words.brief) -> str:
    ends = {"at least": low, "at most": high}
    return " and ".join(f"{end} {show(at)}" for end, at in ends.items() if np.isfinite(at))


def equation_table(equation: Equation, outcome: str, title: Title = str) -> Table:
    rows = [(equation.intercept, "(the intercept)")]
    rows += [(term.coefficient, f"× {_factor(term, title)}") for term in equation.terms]
    notes = [f"Add these up to get z. The odds of {outcome} are exp(z)."]
    notes += _blank_notes(equation, title)
    for name, (low, high) in equation.bounds.items():
        limits = _limits(low, high, "{:.8g}".format)
        notes.append(f"{words.quoted(title(name))} is held to {limits}.")
    if equation.differs_from_ratios:
        why = "is calibrated" if equation.is_calibrated else "fills each blank without the class"
        notes.append(
            f"This is the equation that predicts. It {why}, so its weights are not quite the "
            "logarithms of the odds ratios."
        )
    if any(term.trouble for term in equation.terms):
        notes.append("Where a term has no odds ratio, its weight predicts but means nothing alone.")
    headings: list[FieldHeading] = [("Weight", lambda weight: f"{weight:+.8g}"), "Term"]
    return table_of(f"The equation for {outcome}", headings, rows, " ".join(notes))


def _blank_notes(equation: Equation, title: Title) -> Iterator[str]:
    for name, terms in equation.fills.items():
        estimate = " ".join(_fill_text(term, title) for term in terms)
        yield f"A blank {words.quoted(title(name))} counts as {estimate}."
    if equation.fills:
        yield f"Such an estimate is held within {FARTHEST_FILL:g} standard deviations of the mean."
    if equation.means:
        means = (
            f"{words.quoted(title(name))} as {mean:.8g}" for name, mean in equation.means.items()
        )
        opening = (
            "Inside an estimate, or where there is none, a blank" if equation.fills else "A blank"
        )
        yield f"{opening} counts in {words.listed(means, 30)}."


def _fill_text(term: FillTerm, title: Title) -> str:
    if term.input is None:
        return f"{term.weight:.8g}"
    weight = f"{'−' if term.weight < 0 else '+'} {abs(term.weight):.8g}"
    name = words.quoted(term.input.titled(title))
    if term.level is None:
        return f"{weight} × {name}"
    return f"{weight} if {name} is {'blank' if term.level == BLANK else term.level}"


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
    title: Title

    def __len__(self) -> int:
        return len(self.tree.leaves)

    def __getitem__(self, row: int) -> str:
        return self.tree.node(int(self.tree.leaves[row])).titled(self.title)

    def sort_keys(self) -> Array:
        return self.tree.leaves.astype(float)  # Neighbours in the tree start alike.


def rules_table(
    tree: Tree,
    classes: tuple[str, ...],
    code: int,
    threshold: float | None,
    wording: Wording = UNNAMED,
    title: Title = str,
) -> Table:
    """List the leaves. `threshold` is for the class `code`, where there are two."""
    rows, shares = tree.rows[tree.leaves], tree.shares[tree.leaves]
    chances = tree.chances[tree.leaves]
    answers = chances.argmax(axis=1)
    if threshold is not None:
        answers = np.where(chances[:, code] >= threshold, code, 1 - code)
    names, noun = class_words.labels(wording, classes), wording.rows
    fields = [
        Field("If", _Rules(tree, title)),
        Field("Then", Coded(answers, names)),
        Field(words.opening(noun), rows, words.tally, f"How many training {noun} the rule covers."),
        Field(f"Of them, {names[code]}", (rows * shares[:, code]).round(), words.tally),
        Field("Share", shares[:, code], words.percent),
    ]
    note = f"Counts are of the training {noun}, so the shares flatter a rule that covers few."
    if tree.is_weighted:  # A weighted share of the rows is no count of them.
        fields[3:] = [Field(f"Weighted share, {names[code]}", shares[:, code], words.percent)]
    if len(rows) > _MANY_RULES:
        note += " For fewer rules, set a depth of 3 or 4 in the tree's settings."
    return Table(f"The tree's {words.counted(len(rows), 'rule')}", fields, note)
