"""Models' results on separate rows, beside the figures that they were validated with."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from engine.common import words
from engine.common.table import INTERVALS, FieldHeading, NumericHeading, Table, span, table_of
from engine.data.checks.finding import Finding, Severity
from engine.data.checks.results import WorseThanValidated
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.stats.intervals import Interval, Z, newcombe, wilson
from engine.stats.metrics import ACCURACY, AUC, METRICS, Metric
from engine.validation.plan import Plan
from engine.validation.run import Result, Run

LEAST_FALL = 0.02
_ONE_SIDED = 1.6448536269514722 / Z  # From the reach of a 95% interval to that of a 5% test.
_JUDGED: tuple[Literal["auc", "accuracy"], ...] = ("auc", "accuracy")
_COMPARED = ("auc", "accuracy", "sensitivity", "specificity", "precision", "brier")


@dataclass(frozen=True)
class Validated:
    scores: dict[str, float | None]
    intervals: dict[str, Interval]  # Empty for a model with no track record.
    rows: int  # That were tested.


@dataclass(frozen=True)
class NotTested(Finding, code="not-tested"):
    key: str  # In the run that was tested.
    name: str
    fault: str

    @property
    def seen(self) -> str:
        return f"{words.quoted(self.name)} is not tested. {self.fault}"


def lacking(columns: Sequence[str]) -> str:
    return f"These rows lack {words.named(columns)}."


@dataclass(frozen=True, eq=False)
class SeparateTest:
    run: Run
    validated: Mapping[str, Validated]  # By the key of each model's result.
    plan: Plan  # That the models were fitted by.

    def is_about(self, run: Run | None) -> bool:
        """Whether its models are still those of this run."""
        if run is None or not self.plan.shares_folds_with(run.settled_plan):
            return False
        tested = {each.bare for each in self.run.plan.classifiers}
        return tested <= {e.choice.bare for e in run.results if e.choice and not e.error}

    def holds(self, result: Result) -> bool:
        """Whether the classifier of this result is among those tested."""
        tested = (each.bare for each in self.run.plan.classifiers)
        return result.choice is not None and result.choice.bare in tested

    def covers(self, analysis: Analysis) -> bool:
        """Whether it has tried every classifier and existing score of that run, and no others."""
        untested = {each.key for each in self.run.findings if isinstance(each, NotTested)}
        tested = {each.key: each.score for each in self.run.results if each.score}
        scores = {
            each.key: replace(score, is_probability=each.scored.is_probability)
            for each in analysis.ranked
            if (score := each.result.score) and each.key not in untested
        }
        return (
            all(self.holds(each.result) or each.key in untested for each in analysis.fitted)
            and tested == scores
            and untested <= set(analysis.evaluations)
        )

    @property
    def has_training_rows(self) -> bool:
        return any(each.code == "training-rows" for each in self.run.findings)


def falls(analysis: Analysis, validated: Mapping[str, Validated]) -> Iterator[WorseThanValidated]:
    """Find the falls that are real and large. AUC leads, as accuracy moves with class shares."""
    for each in analysis.ranked:
        before = validated[each.key]
        by_accuracy = analysis.positive is None or analysis.run.plan.ranking == ACCURACY.key
        for key in _JUDGED if by_accuracy else _JUDGED[:1]:
            metric, score = METRICS[key], before.scores.get(key)
            if score is not None and _has_fallen(each, metric, score, before):
                figures = each.key, analysis.name(each), key, score, each.value(metric)
                yield WorseThanValidated(*figures, severity=Severity.WARNING)
                break


def _has_fallen(tested: Evaluation, metric: Metric, score: float, before: Validated) -> bool:
    """Judge the fall by the two intervals together (Zou and Donner's MOVER)."""
    interval = tested.interval(metric)
    fall = score - tested.value(metric)
    if interval is None or not fall >= LEAST_FALL:
        return False
    low = (before.intervals.get(metric.key) or _likely_interval(tested, metric, score, before))[0]
    return fall > _ONE_SIDED * math.hypot(score - low, interval[1] - tested.value(metric))


def _likely_interval(tested: Evaluation, metric: Metric, score: float, old: Validated) -> Interval:
    """Stand in for an interval that was not kept, from half of the rows: folds overlap."""
    rows = max(old.rows / 2, 2)
    if metric is not AUC:
        return wilson(score, rows)
    counts = tested.sample.class_counts
    share = counts[counts > 0].min() / counts.sum()
    return newcombe(score, rows * share, rows * (1 - share))


def comparison_table(analysis: Analysis, test: SeparateTest, key: str) -> Table:
    """`analysis` is that of the test's run."""
    tested, before = analysis.evaluations[key], test.validated[key]
    rows = []
    for metric in (METRICS[each] for each in _COMPARED):
        old, new = before.scores.get(metric.key), tested.value(metric)
        old = math.nan if old is None else old
        rows.append(
            (
                metric.name,
                metric.show(old),
                ends_text(metric, before.intervals.get(metric.key)),
                metric.show(new),
                ends_text(metric, tested.interval(metric)),
                _difference(metric, new - old),
            )
        )
    headings: list[FieldHeading] = ["Score", NumericHeading("Validated"), INTERVALS]
    headings += [
        NumericHeading(f"These {analysis.run.wording.rows}"),
        INTERVALS,
        NumericHeading("Change"),
    ]
    note = ""
    if not before.intervals:
        note = "The model holds no intervals for its validated scores."
    title = f"{analysis.name(tested)} on {words.quoted(test.run.problem.dataset.name)}"
    return table_of(title, headings, rows, note)


def ends_text(metric: Metric, interval: Interval | None) -> str:
    return span(interval, metric.show) if interval else words.DASH


def _difference(metric: Metric, change: float) -> str:
    if math.isnan(change):
        return words.DASH
    text = f"{100 * change:+.1f} points" if metric.show is words.percent else f"{change:+.3f}"
    return text.replace("-", "−")


def standing(analysis: Analysis, test: SeparateTest, key: str) -> str:
    """Say in one sentence how a model's score compares with its validated one."""
    for each in test.run.findings:
        if isinstance(each, WorseThanValidated) and each.key == key:
            return each.seen
    tested, wording = analysis.evaluations[key], analysis.run.wording
    if tested.has_too_few_rows:
        right = int((tested.predicted == tested.sample.y_true).sum())
        return (
            f"There are too few {wording.rows} of each class to judge it by: it got {right:,} of "
            f"{wording.counted(len(test.run.problem))} right."
        )
    metric = ACCURACY if math.isnan(tested.value(AUC)) else AUC
    now, before = tested.value(metric), test.validated[key].scores.get(metric.key)
    rows, follow_up = wording.counted(len(test.run.problem)), test.run.problem.sample.follow_up
    censored = int(follow_up.is_censored.sum()) if follow_up else 0
    rows += f" ({censored:,} censored)" if censored else " with outcomes"
    text = f"On {rows}, {words.mid_sentence(metric.name)} is {metric.show(now)}"
    if before is None:
        return f"{text}."
    text += f", against {metric.show(before)} in development"
    if metric is AUC and before - now >= LEAST_FALL:
        return f"{text}; a fall that could be chance."
    return f"{text}."
