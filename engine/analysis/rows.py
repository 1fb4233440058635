"""Individual rows with their predictions, and scores within subgroups of rows."""

import math

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.evaluation import FEWEST_TEST_ROWS, Evaluation
from engine.common import words
from engine.common.arrays import Array, ratio
from engine.common.table import Coded, Field, Heading, Table, table_of
from engine.data.dataset import Column, column_field
from engine.data.problem import Problem
from engine.metrics.auc import Ranking, delong_error
from engine.metrics.catalogue import AUC, METRICS, Counts
from engine.metrics.inference import Estimate, wilson

_MOST_SUBGROUPS = 60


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


def subgroup_columns(problem: Problem) -> list[str]:
    """Categories that are in use first: they are what one usually wants to compare."""
    usable, used = (
        [column for column in problem.columns if column.kind != "text"],
        set(problem.inputs),
    )
    return [column.name for column in sorted(usable, key=lambda c: (c not in used, not c.is_coded))]


def _subgroups(column: Column, rows: Array) -> list[tuple[str, Array]]:
    values = column.floats(rows)
    blank = np.isnan(values)
    distinct, counts = np.unique(values[~blank], return_counts=True)
    if column.is_coded or len(distinct) <= 10:
        kept = np.sort(distinct[np.argsort(-counts, kind="stable")[:_MOST_SUBGROUPS]])
        groups = [(column.label(value), values == value) for value in kept]
        groups.append(("(all others)", ~blank & ~np.isin(values, kept)))
    else:
        part = np.searchsorted(np.unique(np.quantile(values[~blank], [0.25, 0.5, 0.75])), values)
        members = [(part == index) & ~blank for index in np.unique(part[~blank])]
        groups = [
            (f"{column.label(values[each].min())} to {column.label(values[each].max())}", each)
            for each in members
        ]
    return [(name, each) for name, each in (*groups, ("(blank)", blank)) if each.any()]


def subgroup_table(analysis: Analysis, evaluation: Evaluation, name: str) -> Table:
    run, once, positive = analysis.run, analysis.run.folds.once, analysis.positive
    column = run.problem.column(name)
    keys = ("accuracy",) if positive is None else ("accuracy", "sensitivity", "specificity")
    metrics, rows = [METRICS[key] for key in keys], []
    for label, inside in _subgroups(column, run.problem.rows[run.folds.rows[once]]):
        weights = np.zeros(len(run.truth))
        weights[once[inside]] = 1
        counts = Counts.of(evaluation.weighted_confusion(weights), positive)
        row: list[object] = [label, counts.total]
        if positive is not None:
            row.append(ratio(counts.actual[positive], counts.total))
        for metric in metrics:
            assert metric.of_counts and metric.trials
            value, trials = float(metric.of_counts(counts)), float(metric.trials(counts))
            bounds = map(words.percent, wilson(value, trials) if trials else ())
            row += [value, " – ".join(bounds) or words.DASH]
        rows.append(row if positive is None else row + _subgroup_auc(evaluation, once[inside]))
    headings: list[Heading] = [name, ("Rows", words.tally)]
    if positive is not None:
        headings.append((f"Share {words.quoted(run.plan.positive)}", words.percent))
    for metric in metrics if positive is None else (*metrics, AUC):
        headings += [(metric.name, metric.show), "95% interval"]
    note = (
        "Intervals (Wilson; DeLong for AUC) cover the luck of which rows were tested, "
        "not of fitting."
    )
    return table_of(f"{analysis.name(evaluation)} by {name}", headings, rows, note)


def _subgroup_auc(evaluation: Evaluation, chosen: Array) -> list[object]:
    is_positive = evaluation.scored.truth[chosen] == evaluation.scored.positive
    ranking = Ranking(is_positive, evaluation.scored.scores()[chosen])
    value, fewest = float(ranking.per_fold()[0]), int(min(is_positive.sum(), (~is_positive).sum()))
    if fewest < FEWEST_TEST_ROWS or math.isnan(value):
        return [value, "too few rows"]
    error = delong_error(ranking.influence(), is_positive)
    bounds = (
        np.clip(Estimate(value, error).interval, 0, 1) if error > 1e-9 else wilson(value, fewest)
    )
    return [value, " – ".join(words.decimal(end) for end in bounds)]
