"""The report's sections on what the selected classifier learned."""

from collections.abc import Iterator
from dataclasses import replace

from engine.classifiers.catalogue import PLAIN_LOGISTIC
from engine.common import words
from engine.inspection.explainer import Explainer
from engine.inspection.odds import Equation, NoIntervals, equation_of, is_logistic
from engine.inspection.rules import Tree, is_tree
from engine.reporting import statements
from engine.reporting.charts import explaining
from engine.reporting.inputs import ReportInputs
from engine.reporting.report.items import Illustration, SectionItem, exhibits
from engine.reporting.results import diagnosis
from engine.reporting.results import equation as said
from engine.reporting.results.drivers import related_note
from engine.reporting.results.rules import rules_table
from engine.reporting.selection import ResultSelection

_MOST_CLASSES = 30
_MOST_ADDED = 16
_MOST_CURVES = 4
_NO_INTERVALS: dict[NoIntervals, str] = {
    "penalised": "the model's penalty pulls every odds ratio towards 1",
    "calibrated": "calibration has rescaled the weights",
    "too-wide": "the model has too many weights",
    "few-groups": "the groups are too few",
}


def model(dossier: ReportInputs) -> Iterator[SectionItem]:
    focus = dossier.focus
    yield from exhibits(focus, "settings")
    if dossier.model is None:
        return
    explainer = dossier.model.explainer
    rows = words.counted(len(focus.analysis.run.problem), "row")
    fitted = f"The final model is {words.mid_sentence(focus.name)}, fitted on all {rows}."
    classifier = dossier.model.card.choice.classifier
    if is_logistic(explainer):
        yield fitted
        write = _multinomial if focus.analysis.positive is None else _logistic
        yield from write(focus, explainer, classifier != PLAIN_LOGISTIC)
    elif classifier == "additive" and focus.analysis.positive is not None:
        yield fitted
        yield from _additive(focus, explainer)
    elif is_tree(explainer):
        yield fitted
        yield from _tree(focus, Tree(explainer))
    else:
        yield f"{fitted} It has no equation short enough to print; its model file holds it whole."


def _logistic(
    focus: ResultSelection, explainer: Explainer, is_penalised: bool
) -> Iterator[SectionItem]:
    equation = equation_of(explainer, focus.code, is_penalised)
    outcome = said.sides(equation, focus.analysis.run.problem.classes, focus.target)
    note = _odds_note(equation)
    yield replace(said.odds_table(equation, outcome, focus.title), note=note)
    if equation.no_intervals is None:
        forest = explaining.forest_plot(focus, equation)
        yield Illustration({"Forest plot": replace(forest, caption=note)})
    yield said.equation_table(equation, outcome, focus.title)


def _multinomial(
    focus: ResultSelection, explainer: Explainer, is_penalised: bool
) -> Iterator[SectionItem]:
    """One table of weights, with a column for each class but the first."""
    classes = focus.analysis.run.problem.classes
    if len(classes) > _MOST_CLASSES:
        yield "Its classes are too many for their equations to be printed."
        return
    weights = []
    for code in range(1, len(classes)):
        equation = equation_of(explainer, code, is_penalised)
        if equation.no_intervals is None:
            outcome = said.sides(equation, classes, focus.target)
            yield replace(
                said.odds_table(equation, outcome, focus.title), note=_odds_note(equation)
            )
        outcome = f"a column's class against {words.quoted(classes[0])}"
        table = said.equation_table(equation, outcome, focus.title)
        weight, terms = table.fields
        weights.append(replace(weight, name=classes[code]))
    yield replace(table, title="The weights of each class's equation", fields=[terms, *weights])


def _additive(focus: ResultSelection, explainer: Explainer) -> Iterator[SectionItem]:
    places = range(min(len(explainer.columns), _MOST_ADDED))
    curves = (explaining.along_column(focus, explainer, place, as_score=True) for place in places)
    charts = [chart for chart in curves if chart]
    for start in range(0, len(charts), _MOST_CURVES):
        yield Illustration({each.title: each for each in charts[start : start + _MOST_CURVES]})
    if len(explainer.columns) > _MOST_ADDED:
        yield f"Only the first {_MOST_ADDED} columns' curves are drawn."


def _odds_note(equation: Equation) -> str:
    notes = ["Each odds ratio holds the other columns fixed."]
    if equation.no_intervals:
        notes.append(f"There are no intervals, because {_NO_INTERVALS[equation.no_intervals]}.")
    elif equation.groups:
        notes.append(f"Intervals and p-values are robust, counting {equation.groups:,} groups.")
    if any(term.trouble for term in equation.terms):
        notes.append("A term that separates the classes, or repeats other terms, has no estimate.")
    return " ".join(notes)


def _tree(focus: ResultSelection, tree: Tree) -> Iterator[SectionItem]:
    chosen = focus.chosen
    yield Illustration({"Drawing": explaining.tree_diagram(focus, tree)})
    threshold = chosen.cut if chosen.threshold else None
    table = rules_table(tree, focus.analysis.run.problem.classes, focus.code, threshold)
    yield replace(table, note="Counts are of the training rows.")


def drivers(dossier: ReportInputs) -> Iterator[SectionItem]:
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


def fit(dossier: ReportInputs) -> Iterator[SectionItem]:
    focus = dossier.focus
    table = diagnosis.diagnosis_table(dossier.analysis)
    yield replace(table, fields=table.fields[:-1])  # The last is the user's next step.
    yield from exhibits(focus, "learning", "complexity")
    if study := focus.study("learning"):
        yield diagnosis.learning_reading(study)
