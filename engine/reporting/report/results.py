"""The report's sections on how well the classifiers did."""

from collections.abc import Iterator
from dataclasses import replace

from engine.common import words
from engine.common.table import FieldHeading, NumericHeading, Table, table_of
from engine.prediction import months
from engine.prediction.separate_test import comparison_table
from engine.reporting import statements
from engine.reporting.charts import roc
from engine.reporting.charts.catalogue import CHART_SPECS, ONE_CLASS, chart_names, chart_of
from engine.reporting.inputs import ReportInputs
from engine.reporting.methods import methods as method_paragraphs
from engine.reporting.report.items import Illustration, SectionItem, exhibits
from engine.reporting.results import subgroups as by_subgroup
from engine.reporting.results import tables, thresholds
from engine.reporting.results.added_value import answer
from engine.reporting.selection import ResultSelection
from engine.reporting.writers.outline import Paragraph
from engine.stats.metrics import METRICS, Metric
from engine.validation.schemes import describe

_SCORES = ("accuracy", "auc", "auc" + tables.INTERVAL, "sensitivity", "specificity", "f1")
_OF_TWO_CLASSES = ("precision-recall", "calibration", "decision-curve")
_PLACED = ("intervals", "pairwise", "clinical", "sample-size", *_OF_TWO_CLASSES)
_MOST_PAIRS = 10
_MOST_FIELDS = 16
_USUAL_SUBGROUPS = 3


def summary(dossier: ReportInputs) -> Iterator[SectionItem]:
    run = dossier.analysis.run
    yield (
        f"We predicted {words.quoted(dossier.focus.target)} in "
        f"{words.counted(len(run.problem), 'row')}, assessed by {describe(run.scheme)}."
    )
    headline, rest = statements.conclusion(dossier.analysis)
    yield Paragraph(rest, headline)
    if doubts := statements.doubts(dossier):
        yield Paragraph(" ".join(doubts[:3]), "These scores are in doubt. ")
    if about := statements.about_test(dossier):
        yield about


def methods(dossier: ReportInputs) -> Iterator[SectionItem]:
    yield from method_paragraphs(dossier.analysis)


def sample_size(dossier: ReportInputs) -> Iterator[SectionItem]:
    yield from exhibits(dossier.focus, "sample-size")


def results(dossier: ReportInputs) -> Iterator[SectionItem]:
    focus, analysis = dossier.focus, dossier.analysis
    table = tables.results_table(analysis, _SCORES)
    yield replace(table, title=f"Scores by {describe(analysis.run.scheme)}")
    yield from _figures(dossier)
    if focus.chosen.threshold:
        lead = f"{focus.name}, at threshold {thresholds.threshold_text(focus.chosen)}. "
        yield Paragraph(" ".join(statements.at_threshold(analysis, focus.chosen)), lead)
    yield _all_scores(focus)
    yield from exhibits(focus, "per-class")
    if analysis.positive is None:
        pairs = tables.confused_pairs(analysis, focus.chosen)
        yield pairs.taking(range(min(len(pairs), _MOST_PAIRS)))


def _figures(dossier: ReportInputs) -> Iterator[SectionItem]:
    """The user's own figures of several panels take the place of the charts that they hold."""
    focus = dossier.focus
    names = chart_names(focus)
    placed: set[str] = set()
    for layout in reversed(dossier.publishing.figures.layouts):
        if len(set(layout.panels)) > 1 and set(layout.panels) <= set(names):
            yield Illustration({key: chart_of(key, focus) for key in layout.panels}, layout.sheet)
            placed.update(layout.panels)
    usual = ["roc", "confusion"]
    if focus.analysis.positive is not None:
        usual += _OF_TWO_CLASSES
    yield from exhibits(focus, *(key for key in usual if key not in placed))


def _defined(focus: ResultSelection) -> list[Metric]:
    """The scores that the selected classifier has."""
    return [each for each in METRICS.values() if each.show(focus.chosen.value(each)) != words.DASH]


def _all_scores(focus: ResultSelection) -> Table:
    chosen = focus.chosen
    rows = [
        (each.name, each.show(chosen.value(each)), tables.interval_text(chosen, each))
        for each in _defined(focus)
    ]
    headings: list[FieldHeading] = [
        "Score",
        NumericHeading("Estimate"),
        NumericHeading("95% interval"),
    ]
    note = "Scores of one class against the rest, such as sensitivity, are means over the classes."
    if focus.analysis.positive is not None:
        note = tables.clinical_table(focus.analysis, chosen).note
    return table_of(f"{focus.name}: all scores", headings, rows, note)


def comparisons(dossier: ReportInputs) -> Iterator[SectionItem]:
    focus, analysis = dossier.focus, dossier.analysis
    headline, rest = answer(analysis)
    if headline:
        yield Paragraph(rest, headline)
    yield from exhibits(focus, "added-value", "added-value-chart")
    if analysis.ranked:
        yield _pairs(focus)
        yield from exhibits(focus, "intervals")


def _pairs(focus: ResultSelection) -> Table:
    """Of many, those of the selected classifier, and the primary comparison."""
    analysis = focus.analysis
    table = tables.pairwise_table(analysis)
    if len(analysis.pairwise) <= _MOST_PAIRS or focus.chosen.is_baseline:
        return table
    primary = {analysis.primary.first, analysis.primary.second} if analysis.primary else None
    pairs = ({each.first, each.second} for each in (*analysis.pairwise, *analysis.against_baseline))
    rows = [row for row, pair in enumerate(pairs) if focus.chosen in pair or pair == primary]
    note = f"These are {len(rows)} of {len(table)} comparisons; the workbook has all. {table.note}"
    return replace(table.taking(rows), note=note)


def earlier_runs(dossier: ReportInputs) -> Iterator[SectionItem]:
    if dossier.runs is not None:
        yield dossier.runs


def more(dossier: ReportInputs) -> Iterator[SectionItem]:
    """Of many classes, a chart of one against the rest is drawn for the first."""
    has_many = dossier.analysis.positive is None
    keys = [
        key
        for key, each in CHART_SPECS.items()
        if each.tab == "more" and (key not in _PLACED or (has_many and each.option is ONE_CLASS))
    ]
    yield from exhibits(dossier.focus, *keys)


def subgroups(dossier: ReportInputs) -> Iterator[SectionItem]:
    known = by_subgroup.subgroup_columns(dossier.analysis.run.problem)
    names = [name for name in dossier.publishing.subgroups if name in known]
    keys = [key for key, each in CHART_SPECS.items() if each.tab == "subgroups"]
    for name in names or known[:_USUAL_SUBGROUPS]:
        yield from exhibits(replace(dossier.focus, column=name), *keys)


def mistakes(dossier: ReportInputs) -> Iterator[SectionItem]:
    for table in exhibits(dossier.focus, "mistakes", "always-wrong"):
        assert isinstance(table, Table)
        if len(table.fields) > _MOST_FIELDS:
            note = f"Only the first {_MOST_FIELDS} columns are shown. {table.note}".strip()
            table = replace(table, fields=table.fields[:_MOST_FIELDS], note=note)
        yield table


def separate_test(dossier: ReportInputs) -> Iterator[SectionItem]:
    test, tested, key = dossier.test, dossier.tested, statements.tested_key(dossier)
    if not (test and tested and key):
        return
    yield statements.about_test(dossier)
    unsaid = (each for each in test.run.findings if each.code != "training-rows")
    yield from (Paragraph(each.seen, is_bullet=True) for each in unsaid)
    yield comparison_table(tested, test, key)
    if len(tested.ranked) > 1:
        yield replace(tables.results_table(tested, _SCORES), title="Scores in the separate test")
    focus = ResultSelection(tested, key)
    second = "calibration" if tested.positive is not None else "confusion"
    charts = {"tested-roc": roc.roc(focus), f"tested-{second}": chart_of(second, focus)}
    yield Illustration(charts)
    if dated := months.date_columns(test):
        yield months.by_month(tested, test, key, dated[0]).table()


def limitations(dossier: ReportInputs) -> Iterator[SectionItem]:
    yield from (Paragraph(each, is_bullet=True) for each in statements.limitations(dossier))


def scores(dossier: ReportInputs) -> Iterator[SectionItem]:
    for each in _defined(dossier.focus):
        yield Paragraph(each.meaning, f"{each.name}. ", is_bullet=True)
