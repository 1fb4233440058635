"""Chooses the target of a plan that has none, unless any choice would be nonsense."""

from dataclasses import replace

import numpy as np

from engine.data.checks.finding import Finding
from engine.data.checks.log_offer import offer_for_log
from engine.data.dataset import Dataset
from engine.data.problem import likely_target
from engine.data.selection import Selection
from engine.data.steps.rebuilding import first_case_step
from engine.data.steps.sequence import apply_steps
from engine.data.target import ContinuousTarget, guess_target, own_outcome


class NoTarget(ContinuousTarget):
    """The table is sound, but holds no outcome: it is a log, or the summary of one."""

    def __init__(self, table: Dataset, findings: tuple[Finding, ...]) -> None:
        super().__init__(table, findings)
        self.table = table  # As the steps leave it.
        self.findings = findings

    def __str__(self) -> str:
        seen = "".join(f"{finding.seen} " for finding in self.findings)
        return f"{seen}No column holds an outcome. Make one, or name the column to predict."


def with_first_target(source: Dataset, selection: Selection) -> Selection:
    """Return the selection with a target, or raise NoTarget."""
    if selection.target:
        return selection
    stage = apply_steps(source, selection.steps, selection.kinds)
    table = stage.dataset
    if first_case_step(selection.steps) and not any(step.target for step in selection.steps):
        target, offer = own_outcome(table), None
    else:
        target = likely_target(stage) or guess_target(table)
        offer = None if target else offer_for_log(table)
    if not target:
        kept = table if stage.kept.all() else table.take(np.flatnonzero(stage.kept))
        raise NoTarget(kept, (offer,) if offer else ())
    return replace(selection, target=target)
