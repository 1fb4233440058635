"""A column that says when follow-up had to end, as the day of entry to a study does."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.data.checks.context import CheckContext
from engine.data.checks.finding import Finding, Severity, leave_out, use_anyway
from engine.data.dataset import Column
from engine.data.problem import Problem
from engine.stats.censoring import Ending

_FEWEST_ROWS = 20
_LEAST_CENSORED = 0.03
_LEAST_CORRELATION = 0.4


@dataclass(frozen=True)
class TellsCensoring(Finding, code="leak", variant="censoring"):
    @property
    def seen(self) -> str:
        outcome = ", so it is left out" if self.leaves_out else ""
        return f"{words.named(self.columns)} says how long a row could be followed{outcome}."

    @property
    def why(self) -> str:
        return (
            "Among those who were followed only briefly, the only known outcomes are events. "
            "A model would take that for a high risk, and score better than it should."
        )


def tells_censoring(column: Column, problem: Problem) -> bool:
    """Whether, among the rows with no ending, it goes closely with how long they were followed."""
    follow_up = problem.follow_up
    if follow_up is None or column.is_coded or follow_up.is_censored.mean() < _LEAST_CENSORED:
        return False
    import pandas as pd

    pairs = pd.DataFrame({"value": column.values[problem.rows], "time": follow_up.times})
    pairs = pairs[follow_up.endings == Ending.CENSORED].dropna()
    if len(pairs) < _FEWEST_ROWS:
        return False
    correlation = abs(pairs.corr("spearman").to_numpy()[0, 1])
    return bool(correlation > max(_LEAST_CORRELATION, 3.5 / np.sqrt(len(pairs))))


def find_what_tells_censoring(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    for column in problem.inputs:
        if column.name in context.named or not tells_censoring(column, problem):
            continue
        names = (column.name,)
        if context.insisted(column.name) or len(problem.inputs) < 2:
            remedies = (leave_out(*names),)
            yield TellsCensoring(columns=names, remedies=remedies, severity=Severity.WARNING)
        else:
            yield TellsCensoring(columns=names, remedies=(use_anyway(*names),), leaves_out=True)
