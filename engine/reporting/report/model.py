"""The report's sections on the selected classifier: what it learned, and its predictions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from engine.classifiers.catalogue import CLASSIFIERS, PLAIN_LOGISTIC
from engine.common import words
from engine.common.errors import InputError
from engine.common.table import FieldHeading, Table, table_of
from engine.inspection.explainer import Explainer
from engine.inspection.odds import Equation, NoIntervals, equation_of, is_logistic
from engine.inspection.points_card import point_total
from engine.inspection.rules import Tree, is_tree
from engine.reporting import statements
from engine.reporting.charts import by_hand, explaining
from engine.reporting.inputs import ReportInputs
from engine.reporting.report.items import Illustration, SectionItem, catalogue_items
from engine.reporting.results import diagnosis, scorecard
from engine.reporting.results.brief import spoken_name
from engine.reporting.results.drivers import related_note
from engine.reporting.results.model_tables import (
    Title,
    equation_table,
    method_notes,
    odds_table,
    rules_table,
    sides,
)
from engine.reporting.selection import ResultSelection
from engine.reporting.statements import sureness_table
from engine.reporting.writers.outline import Paragraph

_MOST_CLASSES = 30
_MOST_ADDED = 16
_MOST_CURVES = 4
_NO_INTERVALS: dict[NoIntervals, str] = {
    "penalised": "the model's penalty pulls every odds ratio towards 1",
    "calibrated": "calibration has rescaled the weights",
    "too-wide": "the model has too many weights",
    "few-groups": "the groups are too few",
    "too-many-blanks": "the table is too large for its blanks to be imputed",
    "too-few-complete": "some class has no complete case",
}
_MOST_CHANGES_DRAWN = 4


def model(inputs: ReportInputs) -> Iterator[SectionItem]:
    selection = inputs.selection
    analysis, rows = inputs.analysis, inputs.wording.counted_cases(len(inputs.analysis.run.problem))
    if inputs.model:
        fitted = f"{statements.final_model(inputs)} It was fitted on all {rows}."
        yield from _described(inputs, fitted)
    yield from catalogue_items(selection, "chosen-columns")
    for settings in catalogue_items(selection, "settings"):
        assert isinstance(settings, Table)
        yield settings.taking([at for at, row in enumerate(settings.texts()[1:]) if any(row[1:])])
    for key, other in inputs.companions.items():
        own = replace(inputs, selection=replace(selection, key=key), model=other)
        name = spoken_name(analysis, own.selection.chosen)
        fitted = f"For comparison only, {name} was also fitted on all {rows}."
        label = f"{own.selection.name}, for comparison (not the final model)"
        yield from (_labelled(item, label) for item in _described(own, fitted))


def _labelled(item: SectionItem, label: str) -> SectionItem:
    """A table or figure may be copied out alone, so its caption says whose it is."""
    if isinstance(item, Table):
        return replace(item, title=f"{label}. {item.title}")
    return replace(item, label=label) if isinstance(item, Illustration) else item


def _blend(inputs: ReportInputs, members: Sequence[str]) -> Iterator[SectionItem]:
    analysis, chosen = inputs.analysis, inputs.selection.chosen
    weights = chosen.result.member_weights or [1 / len(members)] * len(members)
    rows = zip((CLASSIFIERS[key].name for key in members), weights, strict=True)
    headings: list[FieldHeading] = ["Member", ("Weight", words.percent)]
    note = "Its chance is a weighted mean of its members' chances."
    if chosen.result.member_weights:
        note += " These are the mean weights over the folds; the model file holds the final ones."
    title = f"{inputs.selection.name}: its members and their weights"
    yield table_of(title, headings, sorted(rows, key=lambda row: -row[1]), note)
    if chosen is not analysis.recommended or len(analysis.ranked) == 1:
        return
    if simpler := analysis.simpler:
        own, other = (statements.score_text(each, analysis.metric) for each in (simpler, chosen))
        name = spoken_name(analysis, simpler)
        yield f"The simplest model that comes near it is {name}, with {own} against {other}."
    else:
        yield "No simpler model that was tried comes near it."


def _described(inputs: ReportInputs, fitted: str) -> Iterator[SectionItem]:
    assert inputs.model is not None
    selection, explainer = inputs.selection, inputs.model.explainer
    classifier = inputs.model.card.choice.classifier
    if is_logistic(explainer):
        yield fitted
        write = _multinomial if selection.analysis.positive is None else _logistic
        yield from write(selection, explainer, classifier != PLAIN_LOGISTIC)
        with suppress(InputError):  # Not every logistic model can be drawn so.
            about = inputs.model, selection.code, selection.title
            yield Illustration({"Nomogram": by_hand.nomogram(*about)})
    elif point_total(explainer.model):
        yield fitted
        yield from by_hand.card_tables(inputs.model, selection.code, selection.title)
        if selection.analysis.run.plan.credit_scale:
            yield scorecard.scorecard_table(selection, inputs.model)
            yield scorecard.bands_table(selection)
    elif classifier == "additive" and selection.analysis.positive is not None:
        yield fitted
        yield from _additive(selection, explainer)
    elif is_tree(explainer):
        yield fitted
        yield from _tree(selection, Tree(explainer))
    else:
        yield f"{fitted} It has no equation short enough to print; its model file holds it whole."
        if members := CLASSIFIERS[classifier].members:
            yield from _blend(inputs, members)


def _logistic(
    selection: ResultSelection, explainer: Explainer, is_penalised: bool
) -> Iterator[SectionItem]:
    equation = equation_of(
        explainer, selection.code, is_penalised, selection.references, units=selection.units
    )
    outcome = sides(equation, selection.analysis.run.problem.classes, selection.wording)
    note = _odds_note(equation, selection.title)
    yield replace(odds_table(equation, outcome, selection.title, selection.wording), note=note)
    if equation.no_intervals is None:
        forest = explaining.forest_plot(selection, equation)
        caption = "Each is adjusted for the other columns, and has its 95% interval."
        yield Illustration({"Forest plot": replace(forest, caption=caption)})
    yield equation_table(equation, outcome, selection.title)


def _multinomial(
    selection: ResultSelection, explainer: Explainer, is_penalised: bool
) -> Iterator[SectionItem]:
    """Yield one table of weights, with a column for each class but the reference."""
    classes = selection.analysis.run.problem.classes
    if len(classes) > _MOST_CLASSES:
        yield "Its classes are too many for their equations to be printed."
        return
    weights = []
    against = selection.reference_class
    for code in (code for code in range(len(classes)) if code != against):
        equation = equation_of(
            explainer, code, is_penalised, selection.references, against, selection.units
        )
        if equation.no_intervals is None:
            outcome = sides(equation, classes, selection.wording)
            note = _odds_note(equation, selection.title)
            yield replace(
                odds_table(equation, outcome, selection.title, selection.wording), note=note
            )
        outcome = f"a column's class against {words.quoted(classes[against])}"
        table = equation_table(equation, outcome, selection.title)
        weight, terms = table.fields
        weights.append(replace(weight, name=classes[code]))
    yield replace(table, title="The weights of each class's equation", fields=[terms, *weights])


def _additive(selection: ResultSelection, explainer: Explainer) -> Iterator[SectionItem]:
    places = range(min(len(explainer.columns), _MOST_ADDED))
    curves = (
        explaining.along_column(selection, explainer, place, as_score=True) for place in places
    )
    charts = [chart for chart in curves if chart]
    for start in range(0, len(charts), _MOST_CURVES):
        yield Illustration({each.title: each for each in charts[start : start + _MOST_CURVES]})
    if len(explainer.columns) > _MOST_ADDED:
        yield f"Only the first {_MOST_ADDED} columns' curves are drawn."


def _odds_note(equation: Equation, title: Title) -> str:
    notes = ["Each odds ratio holds the other columns fixed."]
    if any(term.unadjusted for term in equation.terms):
        notes = ["Unadjusted is for a column alone; adjusted holds the other columns fixed."]
        if equation.no_intervals is None:
            notes.append("The p-values are Wald's, of the adjusted ones.")
    if equation.no_intervals:
        notes.append(f"There are no intervals, because {_NO_INTERVALS[equation.no_intervals]}.")
    if equation.inference and equation.inference.rows:
        kept = " with a weight above 0" if equation.is_weighted else ""
        notes.append(
            f"The odds ratios are of {words.counted(equation.inference.rows, 'row')}{kept}."
        )
    notes += method_notes(equation, title)
    if any(term.trouble for term in equation.terms):
        notes.append("A term that separates the classes, or repeats other terms, has no estimate.")
    return " ".join(notes)


def _tree(selection: ResultSelection, tree: Tree) -> Iterator[SectionItem]:
    chosen = selection.chosen
    yield Illustration({"Drawing": explaining.tree_diagram(selection, tree)})
    threshold = chosen.cut if chosen.threshold else None
    table = rules_table(
        tree,
        selection.analysis.run.problem.classes,
        selection.code,
        threshold,
        selection.wording,
        selection.title,
    )
    yield replace(
        table, note=f"Counts are of the {selection.analysis.run.wording.rows} it learned from."
    )


def drivers(inputs: ReportInputs) -> Iterator[SectionItem]:
    selection = inputs.selection
    ranked = statements.ranked_drivers(inputs)
    if not ranked:
        return
    study = selection.study("importance")
    related = related_note(study, selection.title) if study else ""
    yield " ".join([*statements.about_drivers(inputs, ranked), related]).strip()
    if study:
        yield from catalogue_items(selection, "importance")
    else:
        yield Illustration({"importance": explaining.own_drivers(selection, ranked)})
    if inputs.model is None or selection.analysis.positive is None:
        return
    explainer = inputs.model.explainer
    places = {schema.name: place for place, schema in enumerate(explainer.columns)}
    strongest = [each.columns[0] for each in ranked if each.is_clear]
    strongest = [name for name in strongest if name in places][:_MOST_CURVES]
    curves = (explaining.along_column(selection, explainer, places[name]) for name in strongest)
    if charts := {chart.title: chart for chart in curves if chart}:
        yield Illustration(dict(charts))


def over_and_under_fitting(inputs: ReportInputs) -> Iterator[SectionItem]:
    selection = inputs.selection
    table = diagnosis.diagnosis_table(inputs.analysis)
    yield replace(table, fields=table.fields[:-1])  # The last is the user's next step.
    yield from catalogue_items(selection, "learning", "complexity")
    if "bootstrap" not in inputs.report_settings.sections:
        yield from bootstrap(inputs)
    if study := selection.study("learning"):
        yield diagnosis.learning_reading(study, inputs.selection.wording)


def bootstrap(inputs: ReportInputs) -> Iterator[SectionItem]:
    yield from catalogue_items(inputs.selection, "optimism")


def acting(inputs: ReportInputs) -> Iterator[SectionItem]:
    if inputs.selection.chosen.is_baseline:
        return
    if inputs.analysis.positive is None:
        yield sureness_table(inputs.selection)
        return
    profit = inputs.profit
    yield profit.headline
    yield profit.table()
    yield Illustration({"gain": profit.chart()})


def ranked_list(inputs: ReportInputs) -> Iterator[SectionItem]:
    if top_rows := inputs.listed:
        yield top_rows.summary
        yield from (
            Paragraph(each.seen_without_cells, is_bullet=True) for each in top_rows.findings
        )
        yield top_rows.top


def new_row_changes(inputs: ReportInputs) -> Iterator[SectionItem]:
    top_rows = inputs.listed
    if top_rows is None or top_rows.changes is None:
        return
    changes = top_rows.changes
    rows = f"{inputs.wording.counted(changes.rows)} of {words.quoted(top_rows.source)}"
    yield f"We compared {rows} with the training data. {changes.sentences[0]}"
    yield changes.table()
    shifted = [each for each in changes.listed if each.has_shifted][:_MOST_CHANGES_DRAWN]
    for change in shifted or [changes.chances]:
        yield Illustration({"Changes": changes.chart(change)})


def one_case(inputs: ReportInputs) -> Iterator[SectionItem]:
    if case := inputs.case:
        yield case.chance
        yield case.values
        yield Illustration({"Reasons": case.reasons})
