"""The sheet that says where an exported list came from."""

import datetime
import math
from collections.abc import Iterable

import engine
from engine.common import words
from engine.common.table import Table, table_of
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
        ("Predicts", card.plan.selection.target),
        ("Training data", f"{card.dataset}, {words.counted(card.rows, 'row')}{card.recalibrated}"),
        ("Validation", _validation(card.scheme, scores)),
        ("Threshold", _threshold(card.threshold, card.plan.positive)),
        ("Rows", f"{predictions.dataset.name}, {words.counted(len(predictions.rows), 'row')}"),
        *([("As of", predictions.as_of)] if predictions.as_of else []),
        *(("Finding", each.message) for each in findings),
    ]


def about_validated(analysis: Analysis, evaluation: Evaluation) -> Notes:
    run = analysis.run
    scores = {metric.key: evaluation.value(metric) for metric in (AUC, ACCURACY)}
    cut = evaluation.scored.direction * evaluation.cut
    rows = (
        "The validated rows. Each chance comes from a model that did not learn from its row; "
        "the reasons come from the one fitted on all rows."
    )
    if evaluation.result.source == "score":
        rows = "The validated rows, ranked by their existing score."
    return [
        ("Model", analysis.name(evaluation)),
        ("Predicts", run.problem.selection.target),
        ("Training data", f"{run.problem.dataset.name}, {words.counted(len(run.problem), 'row')}"),
        ("Validation", _validation(describe(run.scheme), scores)),
        ("Threshold", _threshold(None if math.isnan(cut) else cut, run.plan.positive)),
        ("Rows", rows),
    ]


def about_sheet(notes: Notes, kept: int, rows: int, profit: ExpectedProfit | None = None) -> Table:
    """Return the sheet, for an export of `kept` of the list's `rows`."""
    notes = [*notes, ("Date", datetime.date.today().isoformat())]
    if kept < rows:
        notes.append(("Kept", f"The top {kept:,} of {rows:,} rows"))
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


def _threshold(threshold: float | None, positive: str | None) -> str:
    if threshold is None:
        return "None: each row is given its likeliest class"
    return f"{threshold:.6g}, for {words.quoted(positive)}"
