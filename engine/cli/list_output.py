"""What the commands print about lists, gains and separate tests."""

import math
from collections.abc import Sequence

from engine.cli import output
from engine.cli.output import Json
from engine.common import words
from engine.common.table import table_of
from engine.data.checks.finding import Finding
from engine.evaluation.analysis import Analysis
from engine.prediction.months import by_month, date_columns
from engine.prediction.profit import ExpectedProfit, cases_text
from engine.prediction.ranking import RankedList
from engine.prediction.result import NO_RECORD, PredictionResult
from engine.prediction.separate_test import SeparateTest, comparison_table


def run_json(answer: Json, profits: dict[str, ExpectedProfit], test: SeparateTest | None) -> Json:
    """Return the run's own answer, with what the flags add."""
    if profits:
        actions = (_action_json(profits.get(each["classifier"])) for each in answer["results"])
        results = [each | {"action": a} for each, a in zip(answer["results"], actions, strict=True)]
        answer = answer | {"results": results}
    if test:
        about = {"rows": len(test.run.problem), "findings": output.findings_json(test.run.findings)}
        answer = answer | {"test": about | _tested_json(test)}
    return answer


def run_texts(
    analysis: Analysis, profits: dict[str, ExpectedProfit], test: SeparateTest | None
) -> list[str]:
    texts = [_actions_text(analysis, profits)] if profits else []
    if test:
        problem = test.run.problem
        texts.append(f"Tested on {problem.dataset.name}: {words.counted(len(problem), 'row')}")
        texts += [output.findings_text(test.run.findings), _tested_text(test)]
    return texts


def predict_json(
    applied: PredictionResult, listing: RankedList, findings: Sequence[Finding]
) -> Json:
    answer: Json = {
        "rows": len(listing),
        "predictions": applied.predictions.counts,
        "expected": listing.expected,
        "findings": output.findings_json(findings),
    }
    if limits := _limits(applied):
        answer["limits"] = limits
    if applied.test:
        answer |= _tested_json(applied.test)
    return answer


def predict_text(
    applied: PredictionResult, listing: RankedList, findings: Sequence[Finding]
) -> str:
    catch = None
    if listing.code is not None and not _limits(applied):
        catch = applied.gains(listing, None)
    parts = [
        output.wrapped(f"{applied.predictions.summary()} {listing.summary(catch)}"),
        output.findings_text(findings),
        output.wrapped(_limits(applied)),
    ]
    if applied.test:
        parts.append(_tested_text(applied.test))
    return "\n\n".join(filter(None, parts))


def _limits(applied: PredictionResult) -> str:
    return "" if applied.predictions.card.record else f"Drift was not checked. {NO_RECORD}"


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
    acted = words.counted(first.chosen.acted, "row")
    return f"Acting on the top {acted} of {first.catch.rows:,}:\n{output.table_text(table)}"


def _tested_json(test: SeparateTest) -> Json:
    analysis = Analysis(test.run)
    answer = output.results_json(analysis)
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
    parts = (f"{table.title}:\n{output.table_text(table)}" for table in tables)
    return "\n\n".join([output.results_text(analysis), *parts])
