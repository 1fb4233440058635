"""What the commands print. The JSON's keys are a promise: add to them, never change them."""

import math
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np

from engine.common import words
from engine.common.table import Table, table_of
from engine.data.checks.finding import Finding
from engine.data.problem import Problem
from engine.evaluation.added_value import added_values
from engine.evaluation.analysis import Analysis
from engine.evaluation.comparison import Difference
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.sample_size import sample_size
from engine.profiling import overview
from engine.reporting.results.added_value import added_value_table
from engine.reporting.results.diagnosis import sample_size_text
from engine.reporting.results.tables import results_table, tuned_text
from engine.reporting.results.verdict import verdict
from engine.stats.metrics import METRICS
from engine.validation.run import Result
from engine.validation.schemes import describe

Json = dict[str, Any]


def json_number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def findings_json(findings: Iterable[Finding]) -> list[Json]:
    return [{"code": f.code, "columns": list(f.columns), "message": f.message} for f in findings]


def problem_json(problem: Problem, findings: Iterable[Finding]) -> Json:
    used, columns = {column.name for column in problem.inputs}, []
    for column in problem.columns:
        filled = column.values[problem.rows][~column.blank[problem.rows]]
        entry: Json = {"name": column.name, "kind": column.kind, "used": column.name in used}
        entry["missing"] = len(problem) - len(filled)
        if column.description:
            entry["description"] = column.description
        if column.kind == "number":
            entry["mean"] = json_number(filled.mean()) if len(filled) else None
        elif column.kind == "category":
            entry["levels"] = len(np.unique(filled))
        columns.append(entry)
    return {
        "rows": len(problem),
        "target": problem.selection.target,
        "classes": dict(zip(problem.classes, problem.counts.tolist(), strict=True)),
        "columns": columns,
        "findings": findings_json(findings),
    } | _steps_json(problem)


def _steps_json(problem: Problem) -> Json:
    steps = [
        {"step": each.step.tag, "text": each.step.describe(), "changed": each.changed}
        for each in problem.outcomes
    ]
    return {"steps": steps} if steps else {}


def _cross_checked_json(each: Evaluation) -> Json:
    """Return the counts that allow for the threshold's being chosen on the rows tested."""
    checked = each.cross_checked
    keys = ("accuracy", "sensitivity", "specificity")
    scores = {key: json_number(checked.value(METRICS[key])) for key in keys}
    return scores | {"confusion": checked.confusion.tolist()}


def _result_json(analysis: Analysis, result: Result) -> Json:
    each, entry = analysis.evaluations.get(result.key), {"classifier": result.key}
    numbers: Json = {}
    for metric in METRICS.values():
        numbers[metric.key] = each and json_number(each.value(metric))
        if metric.has_interval:
            interval = each and each.interval(metric)
            numbers[f"{metric.key}_interval"] = interval and [float(end) for end in interval]
    confusion = each.confusion if each else None
    if confusion is not None and np.all(confusion % 1 == 0):
        confusion = confusion.astype(int)
    training = result.train_accuracy if each else math.nan
    if result.source == "baseline":
        training = analysis.run.problem.sample.class_shares.max()
    return entry | numbers | {
        "seconds": None if result.error else json_number(result.seconds) or 0.0,
        "train_accuracy": json_number(training),
        "confusion": None if confusion is None else confusion.tolist(),
        "threshold": each and json_number(each.scored.direction * each.cut),
        "cross_checked": _cross_checked_json(each) if each and each.is_by_rule else None,
        "tuned": [dict(fold.tuned) for fold in result.facts if fold.tuned] or None,
        "error": result.error,
    }  # fmt: skip


def results_json(analysis: Analysis) -> Json:
    """List the baseline first, and then follow the plan's order, whichever finished first."""
    judged, run = verdict(analysis), analysis.run
    order = {choice.key: place for place, choice in enumerate(run.plan.fitted_choices)}
    results = sorted(run.results, key=lambda result: order.get(result.key, -1))
    return {
        "positive": run.plan.positive,
        "results": [_result_json(analysis, result) for result in results],
        **comparisons_json(analysis),
        "notes": results_table(analysis, ()).note,
        "verdict": {
            "best": judged.best,
            "recommended": judged.recommended,
            "beats_baseline": judged.beats_baseline,
            "tied": list(judged.tied),
            "expected": json_number(judged.expected),
            "text": judged.text,
        },
    }


def wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(text, 100, subsequent_indent=indent, break_on_hyphens=False)


def table_text(table: Table) -> str:
    rows = table.texts()
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    aligned = [str.rjust if field.is_numeric else str.ljust for field in table.fields]
    lines = [
        "  ".join(
            align(cell, width) for align, cell, width in zip(aligned, row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]
    return "\n".join([*lines, wrapped(table.note)]).rstrip()


def findings_text(findings: Iterable[Finding]) -> str:
    return "\n".join(wrapped(f"- {finding.message}", "  ") for finding in findings)


def problem_text(problem: Problem, findings: Iterable[Finding], with_columns: bool) -> str:
    classes = words.listed(overview.class_shares(problem), 30)
    parts = [
        f"{problem.dataset.name}: {overview.summary(problem)}\n"
        + wrapped(f"Predicting {problem.selection.target}: {classes}")
    ]
    parts.append("\n".join(wrapped(step, "   ") for step in overview.steps_in_words(problem)))
    if with_columns:
        rows = [
            (each["name"], each["kind"], "yes" if each["used"] else "no", each["missing"])
            for each in problem_json(problem, ())["columns"]
        ]
        parts.append(
            table_text(table_of("", ["Column", "Kind", "Used", ("Missing", words.tally)], rows))
        )
    return "\n\n".join(filter(None, [*parts, findings_text(findings)]))


def results_text(analysis: Analysis) -> str:
    run = analysis.run
    heading = f"By {describe(run.scheme)}"
    if run.plan.positive:
        heading += f"; positive class {words.quoted(run.plan.positive)}"
    tuned = [
        f"Tuning chose for {analysis.name(r)}: {tuned_text(r)}."
        for r in run.results
        if tuned_text(r)
    ]
    parts = [f"{heading}:\n{table_text(results_table(analysis))}"]
    if len(run.plan.selection.column_sets) > 1:
        parts.append(table_text(added_value_table(analysis)))
    if size := sample_size(analysis):
        parts.append(wrapped(sample_size_text(analysis, size)))
    return "\n\n".join([*parts, *map(wrapped, [*tuned, verdict(analysis).text])])


def _difference_json(each: Difference) -> Json:
    return {
        "first": each.first.key,
        "second": each.second.key,
        "difference": json_number(each.value),
        "interval": each.interval and [float(end) for end in each.interval],
        "p": json_number(each.p_value),
        "adjusted_p": json_number(each.p_adjusted),
        "test": each.method or None,
        "primary": each.is_primary,
    }


def comparisons_json(analysis: Analysis) -> Json:
    answer: Json = {"comparisons": list(map(_difference_json, analysis.pairwise))}
    if sets := analysis.run.plan.selection.column_sets:
        answer["column_sets"] = {each.name: list(each.columns) for each in sets}
        answer["added_value"] = list(map(_difference_json, added_values(analysis)))
    if size := sample_size(analysis):
        answer["sample_size"] = {
            "rows": size.rows,
            "needed": size.needed,
            "enough": size.is_enough,
            "parameters": size.parameters,
            "r_squared": size.r_squared,
            "criteria": size.criteria._asdict(),
        }
    return answer
