"""The steps that work a formula out: a new column, and a filter."""

from dataclasses import replace

import numpy as np

from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.steps.formulas.evaluation import Evaluator
from engine.data.steps.formulas.tree import Call, Expression, LiteralValue, walk
from engine.data.steps.formulas.values import Context
from engine.data.steps.kinds import Formula, Keep
from engine.data.steps.stage import Stage, StepContext, StepOutcome


def _evaluation(stage: Stage, setting: StepContext) -> Evaluator:
    context = Context(stage.dataset, setting.is_strict)
    return Evaluator(context, lambda column: stage.viewed(column, setting))


def formula(stage: Stage, step: Formula, setting: StepContext) -> Stage:
    evaluation = _evaluation(stage, setting)
    column = evaluation.column(step.name, step.tree)
    stage.require_free(step.name)
    unanswered = column.blank & ~_any_blank(evaluation, len(stage.dataset))
    if _may_mean_a_blank(step.tree):
        unanswered[:] = False
    rows = stage.dataset.row_numbers[unanswered & stage.kept]
    outcome = StepOutcome(
        step,
        stage.count(),
        stage.count(~column.blank),
        tuple(evaluation.read),
        failed=len(rows),
        examples=tuple(map(str, rows[:6].tolist())),
    )
    return stage.adding((column,), outcome)


def _any_blank(evaluation: Evaluator, rows: int) -> Array:
    blank = np.zeros(rows, bool)
    for value in evaluation.read.values():
        blank |= value.blank
    return blank


def _may_mean_a_blank(tree: Expression) -> bool:
    for node, _ in walk(tree):
        if not isinstance(node, Call):
            continue
        if node.function in ("FIND", "SEARCH"):
            return True
        if node.function == "IF" and (
            len(node.arguments) == 2 or LiteralValue("") in node.arguments
        ):
            return True
    return False


def keep(stage: Stage, step: Keep, setting: StepContext) -> Stage:
    """A row for which the condition cannot be told, because of a blank, is not kept."""
    evaluation = _evaluation(stage, setting)
    holds = evaluation.condition(step.tree)
    removed = stage.kept & (holds != 1)
    if setting.is_strict and stage.count(removed) == stage.count():
        raise InputError("No row meets this condition. Check its values and their spelling.")
    outcome = StepOutcome(
        step,
        stage.count(),
        stage.count(removed),
        tuple(evaluation.read),
        failed=stage.count(np.isnan(holds)),
    )
    removed_by = np.where(removed, np.int32(len(stage.outcomes)), stage.removed_by)
    return Stage(replace(stage.dataset), removed_by, (*stage.outcomes, outcome))
