"""Counts the cases that are made from a log, and says what they are in the user's words."""

from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.common.wording import Wording
from engine.data.logs.timeline import Timeline
from engine.data.problem import Problem
from engine.data.steps.cases import AGAIN, AS_OF, Cases, CasesOutcome, cases_in
from engine.data.steps.stage import Stage


@dataclass(frozen=True)
class CutOffCount:
    day: float
    n_cases: int
    n_yes: int
    n_no: int  # Neither, where the window runs past the end of the log.


@dataclass(frozen=True)
class CaseCounts:
    step: Cases
    timeline: Timeline
    cut_offs: tuple[CutOffCount, ...]

    @property
    def sentence(self) -> str:
        cases = words.counted(sum(each.n_cases for each in self.cut_offs), "case")
        text = f"{cases} at {words.counted(len(self.cut_offs), 'cut-off')}"
        counts = {
            "yes": sum(each.n_yes for each in self.cut_offs),
            "no": sum(each.n_no for each in self.cut_offs),
        }
        if not (known := sum(counts.values())):
            return f"{text}."
        yes, no = (
            f"{count:,} with {answer_name(self.step, answer)} ({words.percent(count / known)})"
            for answer, count in counts.items()
        )
        unknown = sum(each.n_cases for each in self.cut_offs) - known
        rest = f" The outcome of {unknown:,} is not known yet." if unknown else ""
        return f"{text}: {yes}, and {no}.{rest}"

    def require_testable(self) -> None:
        """Refuse in the form's own words what the checks would refuse later."""
        known = [each for each in self.cut_offs if each.n_yes + each.n_no]
        days = words.counted(self.step.ahead, "day")
        if known and not any(each.n_no for each in known):
            raise InputError(
                f"Every case comes again within {days}, so there is nothing to predict. Choose "
                "fewer days, or count only some rows."
            )
        if known and not any(each.n_yes for each in known):
            raise InputError(
                f"Every case has {answer_name(self.step, 'no')} in the next {days}, so there is "
                "nothing to predict. Choose more days, or other cut-offs."
            )
        if len(known) > 1 and known[-1].day - known[0].day < self.step.ahead:
            raise InputError(
                f"The first and last cut-offs must be at least {days} apart, so that one can be "
                "tested by what was known from the other. Set them further apart, or give one."
            )


def count_cases(stage: Stage) -> CaseCounts | None:
    """Return the counts if the stage's last step made cases from a log."""
    outcome = stage.outcomes[-1]
    if not isinstance(outcome, CasesOutcome) or not isinstance(step := outcome.step, Cases):
        return None
    days = stage.column(AS_OF).values
    answers = stage.column(AGAIN).values if step.ahead else np.full(len(days), -1)

    def count(day: float) -> CutOffCount:
        own = answers[days == day]
        return CutOffCount(day, len(own), int((own == 1).sum()), int((own == 0).sum()))

    return CaseCounts(step, outcome.timeline, tuple(map(count, outcome.cut_offs)))


def answer_name(step: Cases, answer: str) -> str:
    """Return "any order" for yes and "no order" for no. Any other class keeps its name."""
    noun = f"such {step.noun}" if step.counting else step.noun
    return {"yes": f"any {noun}", "no": f"no {noun}"}.get(answer, answer)


def _question(problem: Problem) -> Cases | None:
    """Return the step whose outcome is the target, if there is one."""
    design = problem.cut_offs
    return cases_in(problem.selection.steps) if design and design.horizon else None


def cases_sentence(problem: Problem, positive: str | None, wording: Wording) -> str:
    """Say what the cases are, or nothing if the target is not whether they came again."""
    step, design = _question(problem), problem.cut_offs
    if step is None or design is None or positive not in ("yes", "no"):
        return ""
    if positive not in problem.classes:
        return ""
    share = problem.sample.class_shares[problem.classes.index(positive)]
    each = wording.singular or words.quoted(design.key)
    return (
        f"{words.counted(len(problem), 'case')}: each {each} at "
        f"{words.counted(design.count, 'cut-off')}. {words.percent(share)} have "
        f"{answer_name(step, positive)} in the next {words.counted(step.ahead, 'day')}."
    )


def describe_tests(problem: Problem, tested: Array) -> str:
    """Say which cut-offs the `tested` rows are of, where the folds go by cut-off."""
    assert problem.cut_offs is not None
    column = problem.dataset.column(problem.cut_offs.as_of)
    timeline = Timeline(0, 0, column.kind == "date")
    days = np.unique(problem.cut_offs.days[tested])
    return (
        f"Tests on {words.counted(len(tested), 'case')}, as of "
        f"{words.listed(map(timeline.name, days), 3)}. A model learns only from outcomes that "
        "were known by the day of its test."
    )
