"""The charts of a model that was fitted on all rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.class_words import UNNAMED
from engine.common.wording import Wording
from engine.data.dataset import Column
from engine.data.problem import Problem
from engine.evaluation.studies import RankedDriver
from engine.inspection.case import Case
from engine.inspection.drivers import (
    MOST_LEVELS,
    PartialDependence,
    partial_dependence,
    top_terms,
)
from engine.inspection.explainer import Explainer, Shapley
from engine.inspection.odds import Equation
from engine.inspection.reasons import column_equals
from engine.inspection.rules import Tree, TreeNode
from engine.plotting.shapes import COLOURS, Branch, Dependence, Diagram, Dot, Waterfall, Whiskers
from engine.reporting.results.model_tables import Title, odds_notes, sides, term_label
from engine.reporting.selection import ResultSelection

_BINS = 30
_WORDS = 9
_DRAWN_DEPTH = 3
_MANY_TERMS = 30


def _caption(selection: ResultSelection, extra: str) -> str:
    rows = selection.wording.counted_cases(len(selection.analysis.run.problem))
    return f"{selection.name}, fitted on all {rows}. {extra}".strip()


def own_drivers(selection: ResultSelection, ranked: Sequence[RankedDriver]) -> Whiskers:
    dots = [
        Dot(selection.title(r.columns[0]), r.value, r.low, r.high, selection.colour())
        for r in ranked
    ]
    note = (
        f"There are too many columns to test each on held-out {selection.wording.rows}, so these "
        "may be over-fitted."
    )
    x_label = f"Mean change in the chance of {selection.outcome}"
    return Whiskers(
        f"{selection.name}: drivers", _caption(selection, note), x_label, dots, 0.0, True, note
    )


def along_column(
    selection: ResultSelection, explainer: Explainer, place: int, as_score: bool = False
) -> Dependence | Whiskers | None:
    """Chart the chance or, `as_score`, the column's own part of an additive model's log-odds."""
    schema, code = explainer.columns[place], selection.code
    if schema.kind == "text":
        return _words(selection, explainer, place)
    effect = partial_dependence(explainer, place)
    if effect is None:
        return None
    name, problem = selection.title(schema.name), selection.analysis.run.problem
    column = problem.column(schema.name)
    spread, edges = _spread(column, problem, effect.values)
    levels = schema.levels if schema.kind == "category" else ()
    chart = Dependence(
        title=f"The chance by {name}",
        caption=_caption(selection, "The dashed line is the average. It shows use, not cause."),
        x_label=f"{name} ({schema.notation.unit})" if schema.notation.unit else name,
        y_label=f"Chance of {selection.outcome}",
        x=effect.values,
        y=effect.chances[:, code],
        colour=selection.colour(),
        reference=float(explainer.base[code]),
        spread=spread,
        edges=edges,
        names=tuple(levels[int(at)] for at in effect.values) if levels else (),
        is_date=schema.kind == "date",
        rows=selection.wording.rows,
    )
    if len(levels) > MOST_LEVELS:
        chart = replace(chart, title=f"{chart.title} (its {len(chart.names)} commonest values)")
    if not as_score:
        return replace(chart, reading=_blank_note(selection, explainer, place, effect))
    classes, against = selection.analysis.run.class_labels, 0 if code else 1
    scores = effect.scores[:, code] - effect.scores[:, against]
    usual = spread if levels else np.interp(effect.values, edges[:-1], spread) + 1e-9
    y_label = f"Added to the log-odds of {selection.outcome}"
    return replace(
        chart,
        title=f"The curve of {name}",
        caption=_caption(selection, "The model adds up one such curve for each column."),
        y_label=y_label if len(classes) == 2 else f"{y_label} against {classes[against]}",
        y=scores - np.average(scores, weights=usual),
        reference=0.0,
        is_chance=False,
    )


def _blank_note(
    selection: ResultSelection, explainer: Explainer, place: int, effect: PartialDependence
) -> str:
    if effect.when_blank is None:
        return ""
    share, chance = explainer.summaries[place].blank, effect.when_blank[selection.code]
    return (
        f"With a blank, as for {words.share(share)} of {selection.wording.rows}, the chance is "
        f"{words.share(chance)}."
    )


def _spread(column: Column, problem: Problem, shown: Array) -> tuple[Array, Array]:
    """Return the share of rows at each level, or in each bin; and the bins' edges."""
    values = column.values[problem.rows]
    shares = problem.sample.weighed(np.ones(len(problem))) / problem.sample.total
    if column.kind == "category":
        counts = np.bincount(values[values >= 0], shares[values >= 0], len(column.levels))
        return counts[shown.astype(int)], np.zeros(0)
    low, high = shown[0], shown[-1]
    values, shares = values[~np.isnan(values)], shares[~np.isnan(values)]
    if low == high or (values == values.round()).all():  # Bins hold equally many whole numbers.
        step = max(1, np.ceil((high - low + 1) / _BINS))
        n_bins = np.ceil((high - np.floor(low) + 1) / step)
        edges = np.floor(low) - 0.5 + step * np.arange(n_bins + 1)
    else:
        edges = np.linspace(low, high, _BINS + 1)
    return np.histogram(values, edges, weights=shares)[0], edges


def _words(selection: ResultSelection, explainer: Explainer, place: int) -> Whiskers:
    dots = [
        Dot(word, weight, np.nan, np.nan, COLOURS[weight > 0])
        for word, weight in top_terms(explainer, place, selection.code, _WORDS)
    ]
    return Whiskers(
        f"Telling words in {selection.title(explainer.columns[place].name)}",
        _caption(selection, "Each word's weight in the score that the classifier is given."),
        f"Speaks against (left) or for {selection.outcome}",
        dots,
        0.0,
        bars=True,
    )


def forest_plot(selection: ResultSelection, equation: Equation) -> Whiskers:
    """Chart the odds ratios in the table's order or, of many, the furthest from 1 first."""
    terms = [term for term in equation.terms if np.isfinite(term.odds_ratio(term.unit))]
    if len(terms) > _MANY_TERMS:
        terms.sort(key=lambda term: -abs(np.log(term.odds_ratio(term.unit))))
    dots = [
        Dot(
            term_label(term, selection.title),
            term.odds_ratio(term.unit),
            *term.interval(term.unit),
            selection.colour(),
        )
        for term in terms
    ]
    outcome = sides(equation, selection.analysis.run.problem.classes, selection.wording)
    notes = " ".join(odds_notes(equation, selection.title, selection.wording))
    x_label = "Odds ratio" if equation.no_intervals else "Odds ratio, with its 95% interval"
    title = f"Odds ratios for {outcome}"
    return Whiskers(
        title, _caption(selection, notes), x_label, dots, 1.0, reading=notes, is_ratio=True
    )


def tree_diagram(selection: ResultSelection, tree: Tree) -> Diagram:
    def branch(node: TreeNode) -> Branch:
        children = list(tree.children(node))
        is_drawn = node.depth < _DRAWN_DEPTH
        return Branch(
            question=node.last.input.titled(selection.title) if node.last else "",
            answer=node.last.answer if node.last else "",
            rows=int(tree.rows[node.place]),
            share=float(tree.shares[node.place, selection.code]),
            children=tuple(map(branch, children)) if is_drawn else (),
            goes_on=bool(children) and not is_drawn,
        )

    note = "A darker box has more of the class. Dots mark a branch that goes on."
    return Diagram(
        f"The tree's first questions, for {selection.outcome}",
        _caption(selection, f"{note} Shares are weighted." if tree.is_weighted else note),
        selection.analysis.run.class_labels[selection.code],
        branch(tree.root),
        wording=selection.wording,
    )


def waterfall(
    explainer: Explainer,
    case: Case,
    values: Shapley,
    outcome: str,
    caption: str,
    wording: Wording = UNNAMED,
    title: Title = str,
) -> Waterfall:
    steps, base = values.contributions[0], float(values.bases[0])
    order = [at for at in np.argsort(-np.abs(steps), kind="stable").tolist() if steps[at]]
    method = "exact" if explainer.is_exact else "sampled"
    return Waterfall(
        f"Why {words.percent(values.probabilities[0])}, against {words.percent(base)} on average",
        f"{caption} Shapley values, {method}.",
        f"Chance of {outcome}",
        base,
        tuple(column_equals(title(case.form.inputs[at].name), case.input_text(at)) for at in order),
        steps[order],
        " ".join(_words_of_case(explainer, case, int(values.codes[0]), title)),
        f"This {wording.singular or 'case'}",
    )


def _words_of_case(explainer: Explainer, case: Case, code: int, title: Title) -> Iterator[str]:
    for place, schema in enumerate(case.form.inputs):
        if schema.kind != "text":
            continue
        terms = top_terms(explainer, place, code, 4, case.input_text(place))
        raising = [word for word, weight in terms if weight > 0]
        lowering = [word for word, weight in reversed(terms) if weight < 0]
        for side, found in (("raise", raising), ("lower", lowering)):
            if found:
                name = words.quoted(title(schema.name))
                yield f"Words of {name} that {side} it: {words.named(found)}."
