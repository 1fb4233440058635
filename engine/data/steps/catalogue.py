"""The kinds of step: what each is called, what applies it, and how it reports what it did."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.common import words
from engine.data.steps import expressions, join, kinds, reshape, values
from engine.data.steps.stage import Stage, StepOutcome


@dataclass(frozen=True)
class StepKind:
    key: str
    apply: Callable[..., Stage]  # From a Stage, a step of this kind and a Setting.
    effect: Callable[[StepOutcome], str]


def _rows(count: int) -> str:
    return words.counted(count, "row")


def _changed(outcome: StepOutcome) -> str:
    return f"{_rows(outcome.changed)} changed"


def _filled(outcome: StepOutcome) -> str:
    blank = outcome.rows - outcome.changed
    return f"{_rows(outcome.changed)} filled" + (f", {blank:,} blank" if blank else "")


def _kept(outcome: StepOutcome) -> str:
    text = f"{outcome.rows - outcome.changed:,} of {_rows(outcome.rows)} kept"
    if outcome.failed:
        text += f"; {outcome.failed:,} left out for a blank"
    return text


def _matched(outcome: StepOutcome) -> str:
    return f"{outcome.changed:,} of {_rows(outcome.rows)} matched"


STEPS: dict[type[kinds.Step], StepKind] = {
    kinds.Rename: StepKind("rename", values.rename, lambda _: "no values changed"),
    kinds.Blank: StepKind("blank", values.blank, _changed),
    kinds.Recode: StepKind("recode", values.recode, _changed),
    kinds.Cut: StepKind("cut", values.cut, _changed),
    kinds.Formula: StepKind("formula", expressions.formula, _filled),
    kinds.Keep: StepKind("where", expressions.keep, _kept),
    kinds.Append: StepKind("append", reshape.append, lambda each: f"{_rows(each.changed)} added"),
    kinds.Join: StepKind("join", join.join, _matched),
    kinds.Transpose: StepKind("transpose", reshape.transpose, lambda each: _rows(each.rows)),
}


def effect(outcome: StepOutcome) -> str:
    return STEPS[type(outcome.step)].effect(outcome)


def in_words(outcome: StepOutcome) -> str:
    if isinstance(outcome.step, kinds.Rename):
        return outcome.step.describe()
    return f"{outcome.step.describe()} ({effect(outcome)})"
