"""Trouble with the classes themselves."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.common import words
from engine.data.checks.context import CheckContext
from engine.data.checks.finding import Finding, Remedy, Severity, add_steps
from engine.data.names import BLANK_WORDS
from engine.data.problem import Problem, Reason, SetAside
from engine.data.steps.keep import drop_values
from engine.data.steps.recode import Recode, merge_values
from engine.data.steps.spellings import suggested_merges
from engine.stats.sample import FEWEST_GROUPS


@dataclass(frozen=True)
class RareClasses(Finding, code="rare-class"):
    classes: tuple[str, ...]
    counts: tuple[int, ...]

    @property
    def seen(self) -> str:
        sizes = words.listed(
            f"{words.quoted(name)} ({words.counted(count, 'row')})"
            for name, count in zip(self.classes, self.counts, strict=True)
        )
        if len(self.classes) == 1:
            return f"{sizes} is a rare class."
        return f"{sizes} are rare classes."

    @property
    def why(self) -> str:
        return "So few rows can hardly be learned, and their scores are mostly luck."


def find_rare_classes(context: CheckContext) -> Iterator[Finding]:
    problem, counts = context.problem, context.problem.counts
    rare = np.flatnonzero(
        (counts < context.folds) | ((counts < 20) & (counts < 0.01 * len(problem)))
    )
    if not len(rare):
        return
    names, fewest = tuple(problem.classes[code] for code in rare), int(counts.min())
    remedies = []
    if len(problem.classes) - len(rare) >= 2:
        remedies.append(
            add_steps("Set these rows aside", drop_values(problem.selection.target, names))
        )
    slips = _misspelled(problem, names)
    if slips and len(problem.classes) - len(slips) >= 2:
        pairs = (f"{words.quoted(old)} into {words.quoted(new)}" for old, new in slips.items())
        step = Recode(problem.selection.target, tuple(slips.items()))
        remedies.insert(0, add_steps(f"Merge {words.listed(pairs, 2)}", step))
    elif len(problem.classes) > 2 and len(rare) < len(problem.classes) - (len(rare) == 1):
        merged = names if len(rare) > 1 else (*names, problem.classes[np.argsort(counts)[1]])
        step = merge_values(problem.selection.target, merged)
        remedies.append(add_steps(f"Merge {words.named(merged, 3)}", step))
    if 2 <= fewest < context.folds:
        remedies.append(Remedy(f"Use {fewest} folds", "folds", number=fewest))
    sizes = tuple(counts[rare].tolist())
    yield RareClasses(names, sizes, columns=(problem.selection.target,), remedies=tuple(remedies))


def _misspelled(problem: Problem, rare: tuple[str, ...]) -> dict[str, str]:
    """Map each rare class that looks like a slip to the class that was meant."""
    merges = suggested_merges(dict(zip(problem.classes, problem.counts.tolist(), strict=True)))
    return {old: new for old, new in merges.items() if old in rare}


@dataclass(frozen=True)
class Imbalance(Finding, code="imbalance"):
    largest: str
    share: float
    class_count: int

    @property
    def seen(self) -> str:
        return f"{words.percent(self.share)} of the rows are {words.quoted(self.largest)}."

    @property
    def why(self) -> str:
        advice = "judge by AUC and sensitivity"
        if self.class_count == 2:
            advice += ", and adjust the threshold"
        return f"Always answering {words.quoted(self.largest)} is that accurate too, so {advice}."


def find_imbalance(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    share = problem.sample.class_shares.max()
    if share >= 0.9 or (len(problem.classes) > 2 and share >= 0.75):
        yield Imbalance(
            problem.classes[problem.counts.argmax()],
            float(share),
            len(problem.classes),
            columns=(problem.selection.target,),
            remedies=(Remedy("Rank by balanced accuracy", "rank-by", ("balanced_accuracy",)),),
        )


@dataclass(frozen=True)
class BlankLikeClass(Finding, code="blank-like-class"):
    classes: tuple[str, ...]

    @property
    def seen(self) -> str:
        return f"{words.named(self.classes)} is taken as a class of its own."

    @property
    def why(self) -> str:
        return "If it means that the answer is not known, these rows should be set aside."


def find_blank_like_class(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    names = tuple(
        name for name in problem.classes if name.casefold() in BLANK_WORDS - {"none", "-", "nil"}
    )
    if names and len(problem.classes) - len(names) >= 2:
        remedy = add_steps("Set these rows aside", drop_values(problem.selection.target, names))
        yield BlankLikeClass(names, columns=(problem.selection.target,), remedies=(remedy,))


@dataclass(frozen=True)
class SortedByTarget(Finding, code="sorted-by-target"):
    @property
    def seen(self) -> str:
        return f"The rows are sorted by {words.named(self.columns)}."

    @property
    def why(self) -> str:
        return (
            "The folds are shuffled, so that is safe, but any column that counts rows would give "
            "the class away."
        )


def find_sorting_by_target(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    in_blocks = np.count_nonzero(np.diff(problem.y_true)) < len(problem.classes)
    if in_blocks and len(problem) - problem.counts.max() >= 5:
        yield SortedByTarget(columns=(problem.selection.target,), severity=Severity.NOTE)


@dataclass(frozen=True)
class RowsSetAside(Finding, code="set-aside"):
    reason: Reason
    count: int
    by_columns: tuple[str, ...]

    @property
    def seen(self) -> str:
        rows = SetAside(self.reason, self.count, self.by_columns).describe()
        verb = "is" if self.count == 1 else "are"
        return f"{rows} {verb} set aside."


def find_rows_set_aside(context: CheckContext) -> Iterator[Finding]:
    for rows in context.problem.set_aside:
        if rows.reason not in ("synthetic", "not-at-risk"):  # Those have a finding of their own.
            yield RowsSetAside(rows.reason, rows.count, rows.columns, severity=Severity.NOTE)


@dataclass(frozen=True)
class FewGroups(Finding, code="few-groups"):
    class_name: str
    groups: int

    @property
    def seen(self) -> str:
        groups = words.counted(self.groups, "group")
        return f"All the rows of {words.quoted(self.class_name)} come from {groups}: too few."

    @property
    def why(self) -> str:
        return (
            f"More rows of the same group add little. Each class needs {FEWEST_GROUPS} groups "
            "before a classifier can be recommended."
        )


def find_few_groups(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    if context.groups is None:
        return
    sample = replace(problem.sample, groups=context.groups)
    code = sample.class_with_too_few_groups
    if code is not None:
        yield FewGroups(
            problem.classes[code],
            int(sample.units_per_class[code]),
            columns=(problem.selection.target,),
            severity=Severity.WARNING,
        )
