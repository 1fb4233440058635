"""The report's sections on what the selected classifier learned."""

from collections.abc import Iterator
from dataclasses import replace

from engine.analysis import diagnosis
from engine.analysis import equation as said
from engine.analysis.drivers import related_note
from engine.analysis.rules import rules_table
from engine.charts import explaining
from engine.charts.focus import Focus
from engine.classifiers.catalogue import PLAIN_LOGISTIC
from engine.common import words
from engine.documents import statements
from engine.documents.dossier import Dossier
from engine.documents.report.items import Illustration, Item, exhibits
from engine.explaining.explainer import Explainer
from engine.explaining.odds import Equation, NoIntervals, equation_of, is_logistic
from engine.explaining.rules import Tree, is_tree

_MOST_TERMS = 600  # Over all the classes' equations.
_MOST_CURVES = 4
_NO_INTERVALS: dict[NoIntervals, str] = {
    "penalised": "the model's penalty pulls every odds ratio towards 1",
    "calibrated": "calibration has rescaled the weights",
    "too-wide": "the model has too many weights",
    "few-groups": "the groups are too few",
}


def model(dossier: Dossier) -> Iterator[Item]:
    focus = dossier.focus
    yield from exhibits(focus, "settings")
    if dossier.model is None:
        return
    explainer = dossier.model.explainer
    rows = words.counted(len(focus.analysis.run.problem), "row")
    fitted = f"The final model is {words.mid_sentence(focus.name)}, fitted on all {rows}."
    if is_logistic(explainer):
        yield fitted
        yield from _logistic(focus, explainer, dossier.model.card.choice.classifier)
    elif is_tree(explainer):
        yield fitted
        yield from _tree(focus, Tree(explainer))
    else:
        yield f"{fitted} It has no equation short enough to print; its model file holds it whole."


def _logistic(focus: Focus, explainer: Explainer, classifier: str) -> Iterator[Item]:
    classes, positive = focus.analysis.run.problem.classes, focus.analysis.positive
    codes = range(1, len(classes)) if positive is None else [positive]
    terms = 0
    for code in codes:
        if terms > _MOST_TERMS:
            yield "The other classes' odds ratios are too many to print."
            return
        equation = equation_of(explainer, code, classifier != PLAIN_LOGISTIC)
        terms += len(equation.terms)
        outcome = said.sides(equation, classes, focus.target)
        note = _odds_note(equation)
        if positive is not None or equation.no_intervals is None:
            yield replace(said.odds_table(equation, outcome, focus.title), note=note)
        if positive is not None and equation.no_intervals is None:
            forest = explaining.forest_plot(focus, equation)
            yield Illustration({"Forest plot": replace(forest, caption=note)})
        yield said.equation_table(equation, outcome, focus.title)


def _odds_note(equation: Equation) -> str:
    notes = ["Each odds ratio holds the other columns fixed."]
    if equation.no_intervals:
        notes.append(f"There are no intervals, because {_NO_INTERVALS[equation.no_intervals]}.")
    elif equation.groups:
        notes.append(f"Intervals and p-values are robust, counting {equation.groups:,} groups.")
    if any(term.trouble for term in equation.terms):
        notes.append("A term that separates the classes, or repeats other terms, has no estimate.")
    return " ".join(notes)


def _tree(focus: Focus, tree: Tree) -> Iterator[Item]:
    chosen = focus.chosen
    yield Illustration({"Drawing": explaining.tree_diagram(focus, tree)})
    threshold = chosen.cut if chosen.threshold else None
    table = rules_table(tree, focus.analysis.run.problem.classes, focus.code, threshold)
    yield replace(table, note="Counts are of the training rows.")


def drivers(dossier: Dossier) -> Iterator[Item]:
    focus = dossier.focus
    ranked = statements.ranked_drivers(dossier)
    if not ranked:
        return
    study = focus.study("importance")
    related = related_note(study, focus.title) if study else ""
    yield " ".join([*statements.about_drivers(dossier, ranked), related]).strip()
    if study:
        yield from exhibits(focus, "importance")
    else:
        yield Illustration({"importance": explaining.own_drivers(focus, ranked)})
    if dossier.model is None or focus.analysis.positive is None:
        return
    explainer = dossier.model.explainer
    places = {known.name: place for place, known in enumerate(explainer.columns)}
    strongest = [each.columns[0] for each in ranked if each.is_clear][:_MOST_CURVES]
    curves = (explaining.along_column(focus, explainer, places[name]) for name in strongest)
    if charts := {chart.title: chart for chart in curves if chart}:
        yield Illustration(dict(charts))


def fit(dossier: Dossier) -> Iterator[Item]:
    focus = dossier.focus
    table = diagnosis.diagnosis_table(dossier.analysis)
    yield replace(table, fields=table.fields[:-1])  # The last is the user's next step.
    yield from exhibits(focus, "learning", "complexity")
    if study := focus.study("learning"):
        yield diagnosis.learning_reading(study)
