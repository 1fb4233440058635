"""The Excel workbook of a run, with enough in it to check any number."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.common import words
from engine.common.table import Coded, Field, Table, table_of
from engine.evaluation.analysis import Analysis
from engine.evaluation.decision import findings_of
from engine.reporting.charts import roc
from engine.reporting.methods import methods
from engine.reporting.results import tables
from engine.reporting.results.rows import probability_fields
from engine.reporting.results.verdict import verdict
from engine.reporting.selection import ResultSelection
from engine.reporting.writers.sheets import write_workbook
from engine.stats.metrics import METRICS


def save_workbook(selection: ResultSelection, path: Path) -> list[str]:
    analysis = selection.analysis
    evaluations = (*analysis.ranked, analysis.baseline)
    class_tables = {analysis.name(each): tables.class_table(analysis, each) for each in evaluations}
    confusions = {
        analysis.name(each): roc.confusion(replace(selection, key=each.key)).table()
        for each in evaluations
    }
    about = [("Dataset", analysis.run.problem.dataset.name), ("Verdict", verdict(analysis).text)]
    about += [("Methods", paragraph) for paragraph in methods(analysis)]
    findings = findings_of(analysis)
    about += [("Finding", f"{each.seen_without_cells} {each.why}".strip()) for each in findings]
    results = _results(analysis)
    if selection.out_of_date:
        results = replace(results, warning=words.OUT_OF_DATE)
        about.insert(0, ("Warning", words.OUT_OF_DATE))
    return write_workbook(
        [
            results,
            tables.fold_table(analysis),
            _stacked("Per class", "Classifier", class_tables),
            _stacked("Confusion matrices", "Classifier", confusions),
            replace(tables.pairwise_table(analysis), title="Comparisons"),
            _curve_points(selection),
            _held_out(analysis),
            table_of("About", ["About", "Text"], about),
        ],
        path,
    )


def _results(analysis: Analysis) -> Table:
    """Return the scores, with each interval as two numbers that can be calculated with."""
    table = tables.results_table(analysis, [*METRICS, tables.RUNTIME])
    rows = [analysis.evaluations.get(result.key) for result in tables.listed_results(analysis)]
    fields = list(table.fields)
    for metric in (each for each in METRICS.values() if each.has_interval):
        ends = [(each and each.interval(metric)) or (np.nan, np.nan) for each in rows]
        for side, word in enumerate(("from", "to")):
            fields.append(Field(f"{metric.name} 95% {word}", [e[side] for e in ends], metric.show))
    cuts = [each.scored.direction * each.cut if each else np.nan for each in rows]
    return replace(table, fields=[*fields, Field("Threshold", cuts, words.brief)])


def _stacked(title: str, heading: str, parts: dict[str, Table]) -> Table:
    """Stack tables that have the same fields, with each one's name in a first column."""
    first = next(iter(parts.values()))
    fields = [Field(heading, [name for name, part in parts.items() for _ in range(len(part))])]
    for index, field in enumerate(first.fields):
        values = [value for part in parts.values() for value in part.fields[index].values]
        fields.append(replace(field, values=values))
    return Table(title, fields, next((part.note for part in parts.values() if part.note), ""))


def _curve_points(selection: ResultSelection) -> Table:
    run = selection.analysis.run
    codes = np.flatnonzero(selection.analysis.baseline.sample.class_counts).tolist()
    wanted = codes if selection.analysis.positive is None else [selection.analysis.positive]
    parts = {
        run.problem.classes[c]: roc.roc(replace(selection, one_class=c)).table() for c in wanted
    }
    table = _stacked("ROC points", "Positive class", parts)
    names = ("Positive class", "Classifier", "1 − specificity", "Sensitivity", "Threshold")
    fields = [replace(field, name=name) for field, name in zip(table.fields, names, strict=False)]
    return Table(table.title, fields, "Long curves are thinned to at most 1,000 real points.")


def _held_out(analysis: Analysis) -> Table:
    run, folds = analysis.run, analysis.run.folds
    repeat = folds.repeat[folds.fold_of]
    fields = [
        Field("Row", run.problem.dataset.row_numbers[run.problem.rows[folds.rows]], words.tally),
        Field("Repeat", repeat + 1, words.tally),
        Field("Fold", folds.fold_of - np.searchsorted(folds.repeat, repeat) + 1, words.tally),
        Field("Actual", run.problem.actual(run.folds.rows)),
    ]
    if (weights := analysis.test_design.sample.weights) is not None:
        fields.append(Field("Weight", weights, words.brief))
    for each in analysis.ranked:
        own = [Field("Predicted", Coded(each.predicted, run.problem.classes))]
        own += probability_fields(analysis, each, slice(None))
        fields += [replace(field, name=f"{analysis.name(each)}: {field.name}") for field in own]
    return Table("Held-out predictions", fields)
