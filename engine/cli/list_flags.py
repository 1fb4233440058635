"""The flags about lists and gains."""

from argparse import Namespace
from collections.abc import Sequence

import numpy as np

from engine.common import words
from engine.common.errors import InputError
from engine.common.table import Table
from engine.data.names import match_label
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.prediction.cost_benefit import CostBenefit
from engine.prediction.profit import ExpectedProfit, validated_profit
from engine.prediction.ranking import RankedList
from engine.prediction.trained_model import TrainedModel

_MOST_REASONS = 100


def cost_benefit_of(arguments: Namespace) -> CostBenefit | None:
    given = {
        name: value
        for name in ("case_value", "action_cost", "success")
        if (value := getattr(arguments, name)) is not None
    }
    flags = {name: f"--{name.replace('_', '-')}" for name in given}
    if arguments.budget is None:
        if idle := [*flags.values(), *(["--rank-by"] if arguments.rank_by else [])]:
            raise InputError(f"{idle[0]} needs --budget: how many rows can be acted on.")
        return None
    if arguments.budget < 1:
        raise InputError("--budget must be 1 or more.")
    if not 0 <= given.get("success", 1) <= 1:
        raise InputError("--success is a share from 0 to 1, such as 0.3.")
    for name, value in given.items():
        if not 0 <= value < 1e100:
            raise InputError(f"{flags[name]} must be an amount of 0 or more.")
    return CostBenefit(arguments.budget, **given)


def _ranking_class(
    classes: Sequence[str], positive: str | None, arguments: Namespace, needed_by: str
) -> int | None:
    """`needed_by` names any flag that cannot do without one."""
    if arguments.rank_by is None and positive is None and needed_by:
        raise InputError(
            f"{needed_by} ranks rows by one class, and there are {len(classes)}. Choose one of "
            f"{words.named(classes, 12)} with --rank-by."
        )
    if arguments.rank_by is None:
        return None if positive is None else classes.index(positive)
    name = match_label(arguments.rank_by, classes)
    if name is None:
        raise InputError(
            f"There is no class {words.quoted(arguments.rank_by)}. The classes are "
            f"{words.named(classes, 12)}."
        )
    return classes.index(name)


def acting_class(classes: Sequence[str], positive: str | None, arguments: Namespace) -> int:
    if positive is not None and arguments.rank_by is not None:
        raise InputError("--rank-by is for many classes. Of two, choose with --positive.")
    code = _ranking_class(classes, positive, arguments, "--budget")
    assert code is not None
    return code


def profits(
    analysis: Analysis, cost_benefit: CostBenefit, arguments: Namespace
) -> dict[str, ExpectedProfit]:
    code = acting_class(analysis.run.problem.classes, analysis.run.plan.positive, arguments)
    every = (*analysis.ranked, analysis.baseline)
    return {each.key: validated_profit(analysis, each, code, cost_benefit) for each in every}


def require_list_flags(saved: TrainedModel, arguments: Namespace) -> int | None:
    """Returns the class that ranks the list."""
    if arguments.top is not None and arguments.top < 1:
        raise InputError("--top must be 1 or more.")
    if arguments.reasons is not None and not 1 <= arguments.reasons <= _MOST_REASONS:
        raise InputError(f"--reasons must be from 1 to {_MOST_REASONS}.")
    if arguments.rank_by and not (arguments.top or arguments.reasons):
        raise InputError("--rank-by needs --top or --reasons.")
    needed_by = "--top" if arguments.top else ""
    return _ranking_class(saved.card.classes, saved.card.plan.positive, arguments, needed_by)


def list_table(saved: TrainedModel, listing: RankedList, arguments: Namespace, pool: Pool) -> Table:
    """Return the list in the file's order, unless only the top is kept."""
    if not (arguments.top or arguments.reasons):
        return listing.table()
    chosen = listing.order[: arguments.top] if arguments.top else np.arange(len(listing))
    if not arguments.reasons:
        return listing.table(chosen)
    reasons = saved.reasons(listing, chosen, arguments.reasons, pool, Control())
    return listing.table(chosen, reasons)
