"""Reads a run's existing scores from the rows of a separate test."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.common import words
from engine.common.errors import InputError
from engine.data.checks.finding import Finding, Severity
from engine.data.dataset import Column
from engine.data.problem import Problem, SetAside
from engine.data.schema import ColumnSchema
from engine.data.selection import ColumnSet, ScoreColumn
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.model.raw_tables import missing_columns, prepare_rows
from engine.model.recipe import Recipe
from engine.prediction.new_rows import NewRows
from engine.prediction.predictions import read_rows
from engine.prediction.separate_test import Validated, lacking
from engine.stats.metrics import METRICS
from engine.validation.run import Result


@dataclass(frozen=True)
class UnscoredRows(Finding, code="not-tested", variant="rows"):
    rows: int

    @property
    def seen(self) -> str:
        return (
            f"The test leaves out {words.counted(self.rows, 'row')} with no "
            f"{words.named(self.columns)} score, so that all are compared on the same rows."
        )


@dataclass(frozen=True, eq=False)
class ScoreOnRows:
    key: str
    score: ScoreColumn
    column: Column  # Its values on the test's rows.
    cut: float  # As in validation: a threshold chosen on the test's rows would flatter it.
    validated: Validated


def validated_score(analysis: Analysis, evaluation: Evaluation) -> Validated:
    values = {key: evaluation.value(metric) for key, metric in METRICS.items()}
    intervals = {key: evaluation.interval(metric) for key, metric in METRICS.items()}
    return Validated(
        {key: None if math.isnan(value) else value for key, value in values.items()},
        {key: (float(ends[0]), float(ends[1])) for key, ends in intervals.items() if ends},
        len(analysis.run.folds.once),
    )


def score_on_rows(analysis: Analysis, evaluation: Evaluation, rows: NewRows) -> ScoreOnRows:
    """Make the score's column by the run's steps, as a model makes one of its inputs."""
    score, whole = evaluation.result.score, analysis.run.problem
    assert score is not None
    sets = (ColumnSet("", (score.column,)),)
    problem = replace(whole, selection=replace(whole.selection, column_sets=sets))
    recipe = Recipe.of(problem)
    schemas = (ColumnSchema.of(problem.column(score.column), problem.rows, None),)
    dataset, tables = rows.dataset(whole), rows.tables(whole)
    if missing := missing_columns(recipe, schemas, dataset, rows.renamed, tables):
        raise InputError(lacking(missing))
    (column,) = read_rows(
        recipe,
        dataset,
        lambda raw: prepare_rows(recipe, schemas, raw, rows.renamed, tables, rows.as_of),
    ).inputs
    if np.isnan(column.values).all():
        raise InputError("It is blank in these rows.")
    score = replace(score, is_probability=evaluation.scored.is_probability)
    validated = validated_score(analysis, evaluation)
    return ScoreOnRows(evaluation.key, score, column, evaluation.cut, validated)


def at_cut(result: Result, cut: float) -> Result:
    """Mark a score's threshold as the validated one, and so not as chosen on the test's rows."""
    return replace(result, starting_thresholds=(cut, cut))


def with_scores(problem: Problem, scores: Sequence[ScoreOnRows]) -> tuple[Problem, list[Finding]]:
    """Give a test its scores' columns, and set aside the rows that lack one, as a run does."""
    if not scores:
        return problem, []
    made = {each.column.name: each.column for each in scores}
    blanks = {name: column.blank[problem.rows] for name, column in made.items()}
    is_kept = ~np.any(list(blanks.values()), axis=0)
    names = tuple(name for name, blank in blanks.items() if blank.any())
    if not is_kept.any():
        raise InputError(f"No row has both an outcome and a score in {words.named(names)}.")
    lost = int((~is_kept).sum())
    others = tuple(each for each in problem.columns if each.name not in made)
    target = problem.dataset.column(problem.selection.target)
    problem = replace(
        problem,
        dataset=replace(problem.dataset, columns=(*others, *made.values(), target)),
        columns=(*others, *made.values()),
        selection=replace(problem.selection, scores=tuple(each.score for each in scores)),
        rows=problem.rows[is_kept],
        y_true=problem.y_true[is_kept],
    )
    if not lost:
        return problem, []
    aside = (*problem.set_aside, SetAside("no-score", lost, names))
    finding = UnscoredRows(lost, columns=names, severity=Severity.WARNING)
    return replace(problem, set_aside=aside), [finding]
