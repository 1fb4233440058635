"""The report's sections on how well the classifiers did."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from engine.common import words
from engine.common.class_words import predicted
from engine.common.errors import InputError
from engine.common.table import INTERVALS, FieldHeading, NumericHeading, Table, table_of
from engine.data.checks.results import Drift
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.subgroups import subgroup_columns
from engine.plotting.shapes import Chart
from engine.prediction import months
from engine.prediction.separate_test import comparison_table
from engine.reporting import statements
from engine.reporting.charts import cohorts
from engine.reporting.charts.catalogue import (
    BY_COLUMN,
    CHART_SPECS,
    ONE_CLASS,
    chart_names,
    chart_of,
)
from engine.reporting.inputs import ReportInputs
from engine.reporting.methods import methods as method_paragraphs
from engine.reporting.report.data import flow_table
from engine.reporting.report.items import Illustration, SectionItem, catalogue_items
from engine.reporting.results import tables, thresholds
from engine.reporting.results.added_value import comparison_sentence
from engine.reporting.selection import ResultSelection
from engine.reporting.writers.outline import Paragraph
from engine.stats.metrics import AUC, METRICS, Metric
from engine.validation.schemes import describe

_OF_CALIBRATION = ("calibration_slope", "observed_expected")
_SCORES = ("accuracy", "auc", "auc" + tables.INTERVAL, "sensitivity", "specificity", "f1")
_OF_TWO_CLASSES = ("precision-recall", "calibration", "decision-curve", "risk-over-time")
_TABS = ("calibration", "differences", "more")
_PLACED = ("intervals", "pairwise", "clinical", "sample-size", *_OF_TWO_CLASSES)
_CALIBRATION = ("calibration_slope", "calibration_intercept", "observed_expected")
_MOST_PAIRS = 10
_MOST_FIELDS = 16
_USUAL_SUBGROUPS = 3


def summary(inputs: ReportInputs) -> Iterator[SectionItem]:
    run = inputs.analysis.run
    yield (
        f"We predicted {predicted(run.wording, run.plan.positive)} in "
        f"{run.wording.counted_cases(len(run.problem))}, assessed by {describe(run.scheme)}."
    )
    conclusion = statements.conclusion(inputs.analysis)
    if why := statements.why_not_recommended(inputs):
        yield Paragraph(f" {why}", statements.final_model(inputs))
    else:
        yield Paragraph(conclusion.rest, conclusion.headline)
        yield Paragraph("", statements.final_model(inputs))
    if doubts := statements.doubts(inputs):
        yield Paragraph(" ".join(doubts[:3]), "These scores are in doubt. ")
    if about := statements.about_test(inputs):
        yield about
    if figures := " ".join(_cohort_figures(inputs)):
        yield Paragraph(f"{figures} In brackets are 95% intervals.", "Calibration. ")


def _cohort_figures(inputs: ReportInputs) -> Iterator[str]:
    """Give the figures that an abstract needs, for each cohort that the final model met."""
    met = {"In development": inputs.selection}
    if inputs.tested and (other := cohorts.counterpart(inputs.selection.chosen, inputs.tested)):
        met["In the separate test"] = ResultSelection(inputs.tested, other.key)
    for where, each in met.items():
        chosen = each.chosen
        if each.analysis.positive is None or chosen.is_baseline or chosen.has_too_few_rows:
            continue
        if chosen.scored.is_probability:
            slope, ratio = (cohorts.calibration_figure(each, key) for key in _OF_CALIBRATION)
            ends = " to ".join(map(AUC.show, chosen.interval(AUC) or ()))
            area = cohorts.with_ends(AUC.show(chosen.value(AUC)), ends)
            yield f"{where}: slope {slope} and observed/expected {ratio}, with AUC {area}."


def methods(inputs: ReportInputs) -> Iterator[SectionItem]:
    *paragraphs, software = method_paragraphs(inputs.analysis)
    yield from paragraphs
    if inputs.test:
        problem = inputs.test.run.problem
        censoring = " Censoring was estimated within those rows." if problem.follow_up else ""
        yield (
            f"For the separate test, each model was fitted on all the development data, and "
            f"applied unchanged to {inputs.wording.counted(len(problem))} of "
            f"{words.quoted(problem.dataset.name)}, after the same steps.{censoring}"
        )
    yield software


def sample_size(inputs: ReportInputs) -> Iterator[SectionItem]:
    yield from catalogue_items(inputs.selection, "sample-size")


def results(inputs: ReportInputs) -> Iterator[SectionItem]:
    selection, analysis = inputs.selection, inputs.analysis
    table = tables.results_table(analysis, _SCORES)
    yield replace(table, title=f"Scores by {describe(analysis.run.scheme)}")
    if statements.why_not_recommended(inputs):  # Otherwise the summary has it.
        conclusion = statements.conclusion(analysis)
        yield conclusion.headline + conclusion.rest
    yield from _figures(inputs)
    if selection.chosen.threshold:
        lead = f"{selection.name}, at threshold {thresholds.threshold_text(selection.chosen)}. "
        yield Paragraph(" ".join(statements.at_threshold(analysis, selection.chosen)), lead)
    yield _all_scores(selection)
    yield from catalogue_items(selection, "per-class", "centre-table", "centres", "centre-ratios")
    if analysis.positive is None:
        pairs = tables.confused_pairs(analysis, selection.chosen)
        yield pairs.taking(range(min(len(pairs), _MOST_PAIRS)))


def _figures(inputs: ReportInputs) -> Iterator[SectionItem]:
    """The user's own figures of several panels take the place of the charts that they hold."""
    selection = inputs.selection
    names = chart_names(selection)
    placed: set[str] = set()
    for layout in reversed(inputs.report_settings.figures.layouts):
        if len(set(layout.panels)) > 1 and set(layout.panels) <= set(names):
            yield Illustration(
                {key: chart_of(key, selection) for key in layout.panels}, layout.figure_size
            )
            placed.update(layout.panels)
    usual = ["roc", "confusion"]
    if selection.analysis.positive is not None:
        usual += _OF_TWO_CLASSES
    yield from catalogue_items(selection, *(key for key in usual if key not in placed))


def _defined_metrics(selection: ResultSelection) -> list[Metric]:
    """Return the scores that the selected classifier has."""
    return [each for each in METRICS.values() if not math.isnan(selection.chosen.value(each))]


def _all_scores(selection: ResultSelection) -> Table:
    chosen = selection.chosen
    rows = [
        (each.name, each.show(chosen.value(each)), tables.interval_text(chosen, each))
        for each in _defined_metrics(selection)
    ]
    headings: list[FieldHeading] = ["Score", NumericHeading("Estimate"), INTERVALS]
    note = "Scores of one class against the rest, such as sensitivity, are means over the classes."
    if selection.analysis.positive is not None:
        note = tables.clinical_table(selection.analysis, chosen).note
    return table_of(f"{selection.name}: all scores", headings, rows, note)


def comparisons(inputs: ReportInputs) -> Iterator[SectionItem]:
    selection, analysis = inputs.selection, inputs.analysis
    headline, rest = comparison_sentence(analysis)
    if headline:
        yield Paragraph(rest, headline)
    yield from catalogue_items(selection, "added-value", "added-value-chart")
    if analysis.ranked:
        yield _pairs(selection)
        yield from catalogue_items(selection, "intervals")


def _pairs(selection: ResultSelection) -> Table:
    """Return the comparisons or, of many, the selected classifier's and the primary one."""
    analysis = selection.analysis
    table = tables.pairwise_table(analysis)
    if len(analysis.pairwise) <= _MOST_PAIRS or selection.chosen.is_baseline:
        return table
    primary = {analysis.primary.first, analysis.primary.second} if analysis.primary else None
    pairs = ({each.first, each.second} for each in (*analysis.pairwise, *analysis.against_baseline))
    rows = [row for row, pair in enumerate(pairs) if selection.chosen in pair or pair == primary]
    note = f"These are {len(rows)} of {len(table)} comparisons; the workbook has all. {table.note}"
    return replace(table.taking(rows), note=note)


def earlier_runs(inputs: ReportInputs) -> Iterator[SectionItem]:
    if inputs.runs is not None:
        yield inputs.runs


def further_charts(inputs: ReportInputs) -> Iterator[SectionItem]:
    """Of many classes, a chart of one against the rest is drawn for the first."""
    has_many = inputs.analysis.positive is None
    keys = [
        key
        for key, each in CHART_SPECS.items()
        if each.tab in _TABS and (key not in _PLACED or (has_many and each.option is ONE_CLASS))
    ]
    yield from catalogue_items(inputs.selection, *keys)


def subgroups(inputs: ReportInputs) -> Iterator[SectionItem]:
    offered = subgroup_columns(inputs.analysis.run.problem)
    names = [name for name in inputs.report_settings.subgroups if name in offered]
    keys = [key for key, each in CHART_SPECS.items() if each.option is BY_COLUMN]
    for name in names or offered[:_USUAL_SUBGROUPS]:
        yield from catalogue_items(replace(inputs.selection, column=name), *keys)


def mistakes(inputs: ReportInputs) -> Iterator[SectionItem]:
    for table in catalogue_items(inputs.selection, "mistakes", "always-wrong"):
        assert isinstance(table, Table)
        if len(table.fields) > _MOST_FIELDS:
            note = f"Only the first {_MOST_FIELDS} columns are shown. {table.note}".strip()
            table = replace(table, fields=table.fields[:_MOST_FIELDS], note=note)
        yield table


def separate_test(inputs: ReportInputs) -> Iterator[SectionItem]:
    test, tested, key = inputs.test, inputs.tested, statements.tested_key(inputs)
    if not (test and tested and key):
        return
    yield statements.about_test(inputs)
    yield replace(flow_table(test.run), title="Flow of rows in the separate test")
    others = (  # A drift's mean chance is of the model in use at the time, which may be another.
        replace(each, chances=None) if isinstance(each, Drift) else each
        for each in test.run.findings
        if each.code != "training-rows" and (each.columns or not isinstance(each, Drift))
    )
    yield from (Paragraph(each.seen_without_cells, is_bullet=True) for each in others)
    yield comparison_table(tested, test, key)
    if len(tested.ranked) > 1:
        yield replace(tables.results_table(tested, _SCORES), title="Scores in the separate test")
    selection = ResultSelection(tested, key)
    keys = [cohorts.TESTED + "roc", cohorts.TESTED + "confusion"]
    if tested.positive is not None and selection.chosen.scored.is_probability:
        keys[1] = cohorts.TESTED + "calibration"
    figures = [keys]
    if developed := cohorts.counterpart(selection.chosen, inputs.analysis):
        if tested.positive is not None and selection.chosen.scored.is_probability:
            yield _calibration_in_both(developed, selection)
            figures = [keys[:1]] if len(tested.ranked) > 1 else []  # The rest would be repeats.
        figures.insert(0, cohorts.usual_keys(selection))
    layouts = reversed(inputs.report_settings.figures.layouts)
    known = {*chart_names(inputs.selection), *cohorts.BOTH, *cohorts.names_in_test(selection)}

    def charts(keys: Iterable[str]) -> dict[str, Chart]:
        return {
            key: chart_of(key, inputs.selection)
            if key in CHART_SPECS
            else cohorts.chart_with_test(key, inputs.analysis, selection)
            for key in keys
        }

    placed: set[str] = set()
    for layout in layouts:  # The user's own figures take the place of the usual ones.
        panels = set(layout.panels)
        if len(panels) > 1 and panels <= known and not panels <= set(CHART_SPECS):
            with suppress(InputError):  # It was made for another classifier or score.
                yield Illustration(charts(layout.panels), layout.figure_size)
                placed |= panels
    yield from (Illustration(charts(keys)) for keys in figures if not placed.issuperset(keys))
    if dated := months.date_columns(test):
        yield months.by_month(tested, test, key, dated[0]).table()


def _calibration_in_both(developed: Evaluation, tested: ResultSelection) -> Table:
    rows = []
    for metric in (METRICS[key] for key in _CALIBRATION):
        row = [metric.name]
        for each in (developed, tested.chosen):
            row += [metric.show(each.value(metric)), tables.interval_text(each, metric)]
        rows.append(row)
    headings: list[FieldHeading] = ["Score", NumericHeading("Development"), INTERVALS]
    headings += [NumericHeading("Separate test"), INTERVALS]
    return table_of(f"{tested.name}: calibration in both cohorts", headings, rows)


def limitations(inputs: ReportInputs) -> Iterator[SectionItem]:
    yield from (Paragraph(each, is_bullet=True) for each in statements.limitations(inputs))


def score_meanings(inputs: ReportInputs) -> Iterator[SectionItem]:
    for each in _defined_metrics(inputs.selection):
        yield Paragraph(each.meaning, f"{each.name}. ", is_bullet=True)
