"""What the commands print. The JSON's keys are a promise: add to them, never change them."""

import math
import textwrap
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.table import Table, table_of
from engine.data.checks.finding import Finding
from engine.data.dataset import Column, Dataset
from engine.data.problem import Problem
from engine.evaluation.added_value import added_values
from engine.evaluation.analysis import Analysis
from engine.evaluation.comparison import Difference
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.sample_size import sample_size
from engine.prediction.months import by_month, date_columns
from engine.prediction.profit import ExpectedProfit, cases_text
from engine.prediction.ranking import RankedList
from engine.prediction.result import NO_RECORD, PredictionResult
from engine.prediction.separate_test import SeparateTest, comparison_table
from engine.profiling import overview
from engine.reporting.results.added_value import added_value_table
from engine.reporting.results.diagnosis import sample_size_text
from engine.reporting.results.tables import results_table, tuned_text
from engine.reporting.results.verdict import verdict
from engine.stats.metrics import METRICS
from engine.validation.plan import Scheme
from engine.validation.run import Result
from engine.validation.schemes import SCHEMES, describe, why

Json = dict[str, Any]


def json_number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def findings_json(findings: Iterable[Finding]) -> list[Json]:
    return [{"code": f.code, "columns": list(f.columns), "message": f.message} for f in findings]


def _columns_json(given: Iterable[Column], rows: Array, used: Collection[str]) -> list[Json]:
    columns = []
    for column in given:
        filled = column.values[rows][~column.blank[rows]]
        entry: Json = {"name": column.name, "kind": column.kind, "used": column.name in used}
        entry["missing"] = len(rows) - len(filled)
        if column.description:
            entry["description"] = column.description
        if column.kind == "number":
            entry["mean"] = json_number(filled.mean()) if len(filled) else None
        elif column.kind == "category":
            entry["levels"] = len(np.unique(filled))
        columns.append(entry)
    return columns


def table_json(table: Dataset, findings: Iterable[Finding]) -> Json:
    """Describe a table that has no outcome."""
    return {
        "rows": len(table),
        "target": None,
        "classes": {},
        "class_shares": {},
        "columns": _columns_json(table.columns, np.arange(len(table)), ()),
        "findings": findings_json(findings),
    }


def _shares_json(problem: Problem) -> Json:
    return dict(zip(problem.classes, problem.sample.class_shares.tolist(), strict=True))


def _follow_up_json(problem: Problem) -> Json:
    if (found := problem.follow_up) is None:
        return {}
    counts = {"events": int(found.has_event.sum()), "censored": int(found.is_censored.sum())}
    return {"follow_up": counts}


def problem_json(problem: Problem, findings: Iterable[Finding]) -> Json:
    used = {column.name for column in problem.inputs}
    return {
        "rows": len(problem),
        "target": problem.selection.target,
        "classes": dict(zip(problem.classes, problem.counts.tolist(), strict=True)),
        "class_shares": _shares_json(problem),
        "weights": problem.selection.weights or None,
        **_follow_up_json(problem),
        "columns": _columns_json(problem.columns, problem.rows, used),
        "findings": findings_json(findings),
    } | _steps_json(problem)


def scheme_json(scheme: Scheme, reason: str) -> Json:
    """Return the scheme that was used. One that has no set number of folds has None."""
    fields = SCHEMES[scheme.key].fields if scheme.key in SCHEMES else ()
    return {
        "name": scheme.key,
        "by": scheme.by,
        "folds": scheme.folds if "folds" in fields else None,
        "repeats": scheme.repeats if "repeats" in fields else 1,
        "why": reason or None,
    }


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
        "scheme": scheme_json(run.scheme, why(run.plan, run.scheme, run.findings)),
        "results": [_result_json(analysis, result) for result in results],
        **comparisons_json(analysis),
        "notes": results_table(analysis, ()).note,
        "verdict": {
            "best": judged.best,
            "recommended": judged.recommended,
            "simpler": analysis.simpler and analysis.simpler.key,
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
    if reason := why(run.plan, run.scheme, run.findings):
        parts.insert(0, wrapped(f"{reason} To choose yourself, use --scheme."))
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
        "test": each.test_name or None,
        "primary": each.is_primary,
    }


def _added_value_json(each: Difference) -> Json:
    answer = _difference_json(each)
    if each.likelihood_ratio:
        answer["likelihood_ratio_p"] = each.likelihood_ratio.p_value
        answer["difference_adjusted_p"] = json_number(each.p_of_gap)
    return answer


def comparisons_json(analysis: Analysis) -> Json:
    answer: Json = {"comparisons": list(map(_difference_json, analysis.pairwise))}
    if sets := analysis.run.plan.selection.column_sets:
        answer["column_sets"] = {each.name: list(each.columns) for each in sets}
        answer["added_value"] = list(map(_added_value_json, added_values(analysis)))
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


def run_json(answer: Json, profits: dict[str, ExpectedProfit], test: SeparateTest | None) -> Json:
    """Return the run's own answer, with what the flags add."""
    if profits:
        actions = (_action_json(profits.get(each["classifier"])) for each in answer["results"])
        results = [each | {"action": a} for each, a in zip(answer["results"], actions, strict=True)]
        answer = answer | {"results": results}
    if test:
        about = {"rows": len(test.run.problem), "findings": findings_json(test.run.findings)}
        answer = answer | {"test": about | _tested_json(test)}
    return answer


def run_texts(
    analysis: Analysis, profits: dict[str, ExpectedProfit], test: SeparateTest | None
) -> list[str]:
    texts = [_actions_text(analysis, profits)] if profits else []
    if test:
        problem = test.run.problem
        texts.append(f"Tested on {problem.dataset.name}: {words.counted(len(problem), 'row')}")
        texts += [findings_text(test.run.findings), _tested_text(test)]
    return texts


def predict_json(
    result: PredictionResult, ranked_list: RankedList, findings: Sequence[Finding]
) -> Json:
    answer: Json = {
        "rows": len(ranked_list),
        "predictions": result.predictions.counts,
        "expected": ranked_list.expected,
        "findings": findings_json(findings),
    }
    if limits := _limits(result):
        answer["limits"] = limits
    if result.test:
        answer |= _tested_json(result.test)
    return answer


def predict_text(
    result: PredictionResult, ranked_list: RankedList, findings: Sequence[Finding]
) -> str:
    gains = None
    if ranked_list.code is not None and not _limits(result):
        gains = result.gains(ranked_list, None)
    parts = [
        wrapped(f"{result.predictions.summary()} {ranked_list.summary(gains)}"),
        findings_text(findings),
        wrapped(_limits(result)),
    ]
    if result.test:
        parts.append(_tested_text(result.test))
    return "\n\n".join(filter(None, parts))


def _limits(result: PredictionResult) -> str:
    return "" if result.predictions.card.record else f"Drift was not checked. {NO_RECORD}"


def _action_json(profit: ExpectedProfit | None) -> Json | None:
    if profit is None:
        return None
    action, best = profit.chosen, profit.best
    return {
        "acted": action.acted,
        "caught": _tidy(action.caught),
        "gain": _tidy(action.gain),
        "gain_interval": [_tidy(end) for end in action.gain_interval],
        "at_random": _tidy(action.at_random),
        "best_acted": best.acted,
        "best_gain": _tidy(best.gain),
    }


def _tidy(value: float) -> float:
    """Round away the error of floating point, so that a count reads as one."""
    value = float(f"{value:.13g}")
    return int(value) if value.is_integer() else value


def _actions_text(analysis: Analysis, by_key: dict[str, ExpectedProfit]) -> str:
    first = next(iter(by_key.values()))
    amounts = [(name, first.amount) for name in ("Gain", "95% from", "95% to")]
    rows = [
        (analysis.name(analysis.evaluations[key]), *each.chosen[1:3], *each.chosen.gain_interval)
        for key, each in by_key.items()
    ]
    table = table_of("", ["Classifier", ("Caught", cases_text), *amounts], rows, first.basis)
    acted = first.wording.counted(first.chosen.acted)
    return f"Acting on the top {acted} of {first.gains.rows:,}:\n{table_text(table)}"


def _tested_json(test: SeparateTest) -> Json:
    analysis = Analysis(test.run)
    answer = results_json(analysis) | _follow_up_json(test.run.problem)
    answer["class_shares"] = _shares_json(test.run.problem)
    dates = date_columns(test)
    for entry in answer["results"]:
        key = entry["classifier"]
        if validated := test.validated.get(key):
            intervals = {f"{name}_interval": ends for name, ends in validated.intervals.items()}
            entry["validated"] = validated.scores | intervals
            if dates:
                entry["by_month"] = _months_json(analysis, test, key, dates[0])
    return answer


def _months_json(analysis: Analysis, test: SeparateTest, key: str, column: str) -> list[Json]:
    months = by_month(analysis, test, key, column)
    name = months.metric.key
    return [
        {
            "period": each.name,
            "rows": each.rows,
            name: None if math.isnan(each.value) else each.value,
            f"{name}_interval": None if math.isnan(each.low) else [each.low, each.high],
        }
        for each in months.periods
    ]


def _tested_text(test: SeparateTest) -> str:
    analysis = Analysis(test.run)
    key = (analysis.ranked[0] if analysis.leader.is_baseline else analysis.leader).key
    tables = [comparison_table(analysis, test, key)]
    tables += [by_month(analysis, test, key, name).table() for name in date_columns(test)[:1]]
    parts = (f"{table.title}:\n{table_text(table)}" for table in tables)
    return "\n\n".join([results_text(analysis), *parts])
