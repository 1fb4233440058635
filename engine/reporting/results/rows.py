"""Individual rows with their predictions."""

from collections.abc import Sequence

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.table import Coded, Field, Table
from engine.data.dataset import Column
from engine.data.fields import column_field
from engine.data.target import named_classes
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.validation.run import Run


def probability_fields(
    analysis: Analysis, evaluation: Evaluation, chosen: Array | slice, labels: Sequence[str] = ()
) -> list[Field]:
    """Without `labels`, each class goes by its own name, as in files that programs read."""
    predictions = evaluation.result.predictions
    assert predictions is not None
    if predictions.ndim == 1:
        return [Field("Score", predictions[chosen], words.number)]
    predictions = predictions[chosen]
    return [
        Field(f"Probability of {name}", predictions[:, code], words.decimal)
        for code, name in enumerate(labels or analysis.run.problem.classes)
    ]


def _identifiers(run: Run) -> set[str]:
    return {name for each in run.findings if each.code == "identifier" for name in each.columns}


def find_row(run: Run, text: str) -> int | None:
    """Find a row of the dataset, by its number in the spreadsheet or else by an ID."""
    dataset = run.problem.dataset
    if not text:
        return None
    if text.isdecimal():
        found = np.flatnonzero(dataset.row_numbers == float(text))
        if len(found):
            return int(found[0])
    for name in sorted(_identifiers(run)):
        row = _row_with(dataset.column(name), text)
        if row is not None:
            return row
    return None


def _row_with(column: Column, text: str) -> int | None:
    import pyarrow.compute as pc

    if column.written is not None:
        cells = pc.utf8_lower(pc.utf8_trim_whitespace(column.written.cast("string")))
        row = pc.index(cells, text.lower()).as_py()
        return None if row < 0 else row
    levels = [level.lower() for level in column.levels]
    if text.lower() in levels:
        found = np.flatnonzero(column.values == levels.index(text.lower()))
    elif column.kind == "number" and text.isdecimal():
        found = np.flatnonzero(column.values == float(text))
    else:
        return None
    return int(found[0]) if len(found) else None


def first_test(run: Run, row: int) -> int | None:
    """Return the position of the first held-out prediction of this row of the dataset."""
    found = np.flatnonzero(run.problem.rows[run.folds.rows] == row)
    return int(found[0]) if len(found) else None


def held_out_note(analysis: Analysis, evaluation: Evaluation, row: int, code: int) -> str:
    """Say what a row was given when held out, since a model of all rows has seen it."""
    problem = analysis.run.problem
    place = np.flatnonzero(problem.rows == row)
    if not len(place) or problem.y_known[place[0]] < 0:
        return f"The model did not learn from this {analysis.run.wording.row}."
    label = analysis.run.class_labels[problem.y_true[place[0]]]
    actual_class = f"The actual class is {words.quoted(label)}"
    test, predictions = first_test(analysis.run, row), evaluation.scored.probabilities
    if test is None or predictions is None:
        return f"{actual_class}, which this model has seen."
    chance = words.percent(predictions[test, code])
    return f"{actual_class}, which this model has seen; held out, the chance was {chance}."


def _rows_table(analysis: Analysis, evaluation: Evaluation, title: str, chosen: Array) -> Table:
    """List each row once, the most confident mistakes first, with IDs ahead of other columns."""
    run, problem = analysis.run, analysis.run.problem
    positions = np.flatnonzero(chosen & (problem.y_known[run.folds.rows] >= 0))
    positions = positions[np.unique(run.folds.rows[positions], return_index=True)[1]]
    probabilities = evaluation.scored.probabilities
    if probabilities is not None:
        of_actual_class = probabilities[positions, run.y_true[positions]]
        positions = positions[np.argsort(of_actual_class, kind="stable")]
    rows = problem.rows[run.folds.rows[positions]]
    ids = _identifiers(run)
    fields = [
        Field(
            "Row", problem.dataset.row_numbers[rows], str, "The row's number in the spreadsheet."
        ),
        *(column_field(column, rows) for column in problem.columns if column.name in ids),
        Field(
            "Actual", named_classes(problem.y_known[run.folds.rows[positions]], run.class_labels)
        ),
        Field("Predicted", Coded(evaluation.predicted[positions], run.class_labels)),
        *probability_fields(analysis, evaluation, positions, run.class_labels),
        *(column_field(column, rows) for column in problem.columns if column.name not in ids),
    ]
    note = ""
    if run.folds.repeats > 1:
        note = f"Each {run.wording.row} is tested repeatedly, and listed with the first such test."
    return Table(f"{title} ({run.wording.counted(len(rows))})", fields, note)


def cell_rows(analysis: Analysis, evaluation: Evaluation, cell: tuple[int, int] | None) -> Table:
    """List the rows in one cell of the confusion matrix or, without one, all the mistakes."""
    y_true, name = analysis.run.y_true, analysis.name(evaluation)
    if cell is None:
        return _rows_table(
            analysis, evaluation, f"{name}: mistakes", y_true != evaluation.predicted
        )
    actual, predicted = (words.quoted(analysis.run.class_labels[code]) for code in cell)
    chosen = (y_true == cell[0]) & (evaluation.predicted == cell[1])
    return _rows_table(
        analysis, evaluation, f"{name}: actual {actual}, predicted {predicted}", chosen
    )


def always_wrong(analysis: Analysis, evaluation: Evaluation) -> Table:
    run = analysis.run
    ever_right = np.zeros(run.folds.count, bool)
    for each in analysis.ranked or [analysis.baseline]:
        ever_right[run.folds.rows[each.predicted == run.y_true]] = True
    title = f"{words.opening(run.wording.rows)} that every classifier gets wrong"
    return _rows_table(analysis, evaluation, title, ~ever_right[run.folds.rows])
