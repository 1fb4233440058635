"""The sheet that says where an exported list came from."""

import datetime
import math
from collections.abc import Iterable

import engine
from engine.common import words
from engine.common.table import Table, table_of
from engine.common.wording import Wording
from engine.data.checks.finding import Finding
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.prediction.predictions import Predictions
from engine.prediction.profit import ExpectedProfit
from engine.stats.metrics import ACCURACY, AUC
from engine.validation.schemes import describe

Notes = list[tuple[str, str]]


def about_predictions(predictions: Predictions, findings: Iterable[Finding]) -> Notes:
    card = predictions.card
    scores = {key: math.nan if value is None else value for key, value in card.scores.items()}
    return [
        ("Model", card.name),
        ("Predicts", card.wording.target),
        (
            "Training data",
            f"{card.dataset}, {card.wording.counted_cases(card.rows)}{card.recalibrated}",
        ),
        ("Validation", _validation(card.scheme, scores)),
        ("Threshold", _threshold(card.threshold, card.plan.positive, card.wording)),
        ("Rows", f"{predictions.dataset.name}, {card.wording.counted(len(predictions.rows))}"),
        *([("As of", predictions.as_of)] if predictions.as_of else []),
        *(("Finding", each.message) for each in findings),
    ]


def about_validated(analysis: Analysis, evaluation: Evaluation) -> Notes:
    run = analysis.run
    scores = {metric.key: evaluation.value(metric) for metric in (AUC, ACCURACY)}
    cut = evaluation.scored.direction * evaluation.cut
    rows = (
        f"The validated {run.wording.rows}. Each chance comes from a model that did not learn "
        f"from that {run.wording.row}; the reasons come from the one fitted on all of them."
    )
    if evaluation.result.source == "score":
        rows = f"The validated {run.wording.rows}, ranked by their existing score."
    return [
        ("Model", analysis.name(evaluation)),
        ("Predicts", run.wording.target),
        (
            "Training data",
            f"{run.problem.dataset.name}, {run.wording.counted_cases(len(run.problem))}",
        ),
        ("Validation", _validation(describe(run.scheme), scores)),
        ("Threshold", _threshold(None if math.isnan(cut) else cut, run.plan.positive, run.wording)),
        ("Rows", rows),
    ]


def about_sheet(notes: Notes, kept: int, rows: int, profit: ExpectedProfit | None = None) -> Table:
    """Return the sheet, for an export of `kept` of the list's `rows`."""
    notes = [*notes, ("Date", datetime.date.today().isoformat())]
    if kept < rows:
        notes.append(("Kept", f"The top {kept:,} of {rows:,}"))
    if profit and (column := profit.cost_benefit.value_column):
        notes.append(("Ranked by", f"Expected value: the chance × {words.quoted(column)}"))
    if profit:
        notes += [("Acting on it", profit.reading), ("Assumptions", profit.chart().caption)]
    notes.append(("Made with", f"Foldwise {engine.__version__}"))
    return table_of("About", ["About", "Text"], notes)


def _validation(scheme: str, scores: dict[str, float]) -> str:
    shown = (
        f"{words.mid_sentence(metric.name)} {metric.show(scores.get(metric.key, math.nan))}"
        for metric in (AUC, ACCURACY)
    )
    return f"By {scheme}: {words.listed(shown)}"


def _threshold(threshold: float | None, positive: str | None, wording: Wording) -> str:
    if threshold is None:
        return f"None: each {wording.row} is given the likeliest class"
    text = f"{threshold:.6g}, for {words.quoted(positive)}"  # As the list's cells have it.
    return (
        f"{text} ({wording.members(positive)})" if positive and wording.is_named(positive) else text
    )
