"""Individual rows with their predictions."""

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.evaluation import Evaluation
from engine.common import words
from engine.common.arrays import Array
from engine.common.table import Coded, Field, Table
from engine.data.dataset import column_field


def probability_fields(
    analysis: Analysis, evaluation: Evaluation, chosen: Array | slice
) -> list[Field]:
    predictions = evaluation.result.predictions
    assert predictions is not None
    if predictions.ndim == 1:
        return [Field("Score", predictions[chosen], words.number)]
    predictions = predictions[chosen]
    return [
        Field(f"Probability of {name}", predictions[:, code], words.decimal)
        for code, name in enumerate(analysis.run.problem.classes)
    ]


def _rows_table(analysis: Analysis, evaluation: Evaluation, title: str, chosen: Array) -> Table:
    """Each row once, the most confident mistakes first, with IDs ahead of the other columns."""
    run, problem = analysis.run, analysis.run.problem
    positions = np.flatnonzero(chosen)
    positions = positions[np.unique(run.folds.rows[positions], return_index=True)[1]]
    if (probabilities := evaluation.scored.probabilities) is not None:
        positions = positions[
            np.argsort(probabilities[positions, run.truth[positions]], kind="stable")
        ]
    rows = problem.rows[run.folds.rows[positions]]
    ids = {name for each in run.findings if each.code == "identifier" for name in each.columns}
    fields = [
        Field(
            "Row", problem.dataset.row_numbers[rows], str, "The row's number in the spreadsheet."
        ),
        *(column_field(column, rows) for column in problem.columns if column.name in ids),
        Field("Actual", Coded(run.truth[positions], problem.classes)),
        Field("Predicted", Coded(evaluation.predicted[positions], problem.classes)),
        *probability_fields(analysis, evaluation, positions),
        *(column_field(column, rows) for column in problem.columns if column.name not in ids),
    ]
    note = "Rows are tested more than once; each is listed with the first such test."
    return Table(
        f"{title} ({words.counted(len(rows), 'row')})", fields, note * (run.folds.repeats > 1)
    )


def cell_rows(analysis: Analysis, evaluation: Evaluation, cell: tuple[int, int] | None) -> Table:
    """The rows in one cell of the confusion matrix or, without one, all the mistakes."""
    truth, name = analysis.run.truth, analysis.name(evaluation)
    if cell is None:
        return _rows_table(analysis, evaluation, f"{name}: mistakes", truth != evaluation.predicted)
    actual, predicted = (words.quoted(analysis.run.problem.classes[code]) for code in cell)
    chosen = (truth == cell[0]) & (evaluation.predicted == cell[1])
    return _rows_table(
        analysis, evaluation, f"{name}: actual {actual}, predicted {predicted}", chosen
    )


def always_wrong(analysis: Analysis, evaluation: Evaluation) -> Table:
    run = analysis.run
    ever_right = np.zeros(run.folds.count, bool)
    for each in analysis.ranked or [analysis.baseline]:
        ever_right[run.folds.rows[each.predicted == run.truth]] = True
    title = "Rows that every classifier gets wrong"
    return _rows_table(analysis, evaluation, title, ~ever_right[run.folds.rows])
