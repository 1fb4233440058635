"""What acting on the top of a list is worth, by the amounts that the user gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.class_words import UNNAMED, some_members
from engine.common.errors import InputError
from engine.common.table import FieldHeading, Table, table_of
from engine.common.wording import KeyFigure, Wording
from engine.data.checks.finding import Finding
from engine.data.dataset import Column, Dataset
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.plotting.shapes import COLOURS, GREY, Lines, Series
from engine.stats.gains import Bands, GainsCurve, held_out_gains, priorities_by_value
from engine.stats.intervals import Interval

_USUAL_SHARE = 0.1
_DRAWN_POINTS = 300
_DOUBTS = {
    "worse-than-validated": "The model does worse on these {rows}, so expect less.",
    "miscalibrated": "The model's chances are off on these {rows}, so this figure may be too.",
    "training-rows": "The model has seen some of these {rows}, which flatters the gain.",
    "drift": "The {rows} have shifted, so it is less sure than it looks.",
}


@dataclass(frozen=True)
class Money:
    """How an amount is written. The window takes this from the user's locale."""

    before: str = ""
    after: str = ""
    thousands: str = ","
    decimal: str = "."

    @property
    def symbol(self) -> str:
        return (self.before + self.after).strip()

    def exact(self, amount: float) -> str:
        places = 0 if round(amount, 2) == round(amount) else 2
        digits = f"{abs(amount):,.{places}f}"
        digits = digits.translate({ord(","): self.thousands, ord("."): self.decimal})
        sign = "−" if round(amount, 2) < 0 else ""
        return f"{sign}{self.before}{digits}{self.after}"

    def rough(self, amount: float) -> str:
        """Write an amount to three digits, since an estimate has no more."""
        return self.exact(float(f"{amount:.3g}"))

    def compact(self, amount: float) -> str:
        """Write a rough amount in little room, as “1.25M”."""
        rough = float(f"{amount:.3g}")
        for size, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
            if abs(rough) >= size:
                digits = f"{abs(rough) / size:g}".replace(".", self.decimal)
                return f"{'−' if rough < 0 else ''}{self.before}{digits}{letter}{self.after}"
        return self.exact(rough)


@dataclass(frozen=True)
class CostBenefit:
    budget: int | None = None  # How many rows can be acted on. None goes by the share.
    share: float = _USUAL_SHARE
    action_cost: float = 0.0
    case_value: float = 1.0
    value_column: str | None = None  # Takes the place of `case_value`.
    success: float = 1.0  # How often acting on a case works.
    money: Money = field(default_factory=Money, compare=False)

    @property
    def is_priced(self) -> bool:
        """Whether any amount has been given. Until then, gains are counted in cases."""
        return bool(self.action_cost or self.value_column or self.case_value != 1)

    @property
    def has_own_share(self) -> bool:
        return self.share != _USUAL_SHARE

    def acted(self, rows: int) -> int:
        wanted = max(1, round(self.share * rows)) if self.budget is None else self.budget
        return min(wanted, rows)


class Action(NamedTuple):
    acted: int
    caught: float
    gain: float
    gain_interval: Interval
    at_random: float  # The gain from as many rows, picked blindly.


def case_values(
    dataset: Dataset, rows: Array, name: str | None, inputs: Sequence[Column] = ()
) -> Array:
    """Return each row's value as a case: 1, or its number in this column or else the median.

    The column is looked for first among a model's `inputs`, which its steps have mended.
    """
    if name is None:
        return np.ones(len(rows))
    mended = replace(dataset, columns=tuple(each for each in inputs if each.kind == "number"))
    column = mended.find(name) or dataset.find(name)
    values = column.values[rows] if column and column.kind == "number" else np.zeros(0)
    if not np.isfinite(values).any():
        raise InputError(
            f"{words.quoted(dataset.name)} has no column of numbers called {words.quoted(name)}, "
            "to say what a success is worth. Choose another, or give one amount."
        )
    return np.where(np.isfinite(values), values, np.median(values[np.isfinite(values)]))


def held_out_chances(evaluation: Evaluation, code: int) -> Array:
    """Return each test's chance of a class. A bare score gets the rate among like scores."""
    scored = evaluation.scored
    if scored.probabilities is not None:
        return scored.probabilities[:, code]
    scores = scored.scores(code)
    return Bands.of(scores, code, evaluation.sample).chances(scores)


def validated_values(analysis: Analysis, name: str | None) -> Array:
    """Return the value of the row of each test."""
    problem = analysis.run.problem
    return case_values(problem.dataset, problem.rows, name, problem.columns)[
        analysis.run.folds.rows
    ]


def validated_gains(
    analysis: Analysis, evaluation: Evaluation, code: int, value_column: str | None = None
) -> GainsCurve:
    """Return the gains curve of the class `code`, among the rows that were held out.

    With a column of values, they are taken in the order of their expected value.
    """
    run, scored = analysis.run, evaluation.scored
    worth, priorities = validated_values(analysis, value_column), None
    if value_column is not None:
        priorities = priorities_by_value(held_out_chances(evaluation, code), worth)
    repeat = run.folds.repeat[run.folds.fold_of]
    hits = run.y_true == code
    return held_out_gains(scored.scores(code), hits, worth, repeat, evaluation.sample, priorities)


@dataclass(frozen=True, eq=False)
class ExpectedProfit:
    gains: GainsCurve  # Made with the stakes' column of values, if they name one.
    cost_benefit: CostBenefit
    class_name: str
    is_new: bool = False  # Of a new list, and not of the validated rows.
    findings: tuple[Finding, ...] = ()  # About the new list.
    as_of: str = ""  # The cut-off, where the list is of everyone in a log.
    is_weighted: bool = False  # Whether the validated rows are.
    wording: Wording = UNNAMED

    @property
    def members(self) -> str:
        """Those whom the list is meant to reach: “customers who left”."""
        return self.wording.members(self.class_name)

    def _gains(self, worth: Array, acted: Array) -> Array:
        cost_benefit = self.cost_benefit
        value = 1 if cost_benefit.value_column else cost_benefit.case_value
        return worth * value * cost_benefit.success - acted * cost_benefit.action_cost

    def at(self, acted: int) -> Action:
        gains = self.gains
        blind = gains.worth[-1] * acted / gains.rows
        sums = np.array([gains.worth[acted], gains.low[acted], gains.high[acted], blind])
        gain, low, high, at_random = self._gains(sums, np.array(acted)).tolist()
        return Action(acted, float(gains.cases[acted]), gain, (low, high), at_random)

    @cached_property
    def chosen(self) -> Action:
        return self.at(self.cost_benefit.acted(self.gains.rows))

    @cached_property
    def best(self) -> Action:
        """The place to stop, if any number of rows could be acted on, with its gain cross-checked.

        It is 0 rows where no stop can be expected to pay.
        """
        amounts = self.cost_benefit
        value = amounts.success * (1 if amounts.value_column else amounts.case_value)
        if not amounts.action_cost:  # No choice is being made: every further case only adds.
            return self.at(int(self.gains.worth.argmax()) if value else 0)
        acted, optimism = self.gains.smooth.best_stop(value, amounts.action_cost)
        seen = self.at(acted)
        low, high = (end - optimism for end in seen.gain_interval)
        # Where the ranking picks out no rows, acting on all must pay beyond doubt.
        if seen.gain <= optimism or (acted == self.gains.rows and low <= 0):
            return self.at(0)
        return seen._replace(gain=seen.gain - optimism, gain_interval=(low, high))

    def amount(self, gain: float) -> str:
        return (
            self.cost_benefit.money.rough(gain) if self.cost_benefit.is_priced else cases_text(gain)
        )

    @property
    def headline(self) -> str:
        chosen = self.chosen
        template = "The first {acted:,} on the list include {found}"
        if self.is_new:
            template = "The first {acted:,} on the list should include about {found}"
        if self.is_weighted:
            template = "The first {acted:,} on a list like the population would include {found}"
        if chosen.acted == 1:
            template = "Taking only the first on the list reaches about {found}"
        found = some_members(self.wording, self.class_name, cases_text(chosen.caught))
        text = template.format(acted=chosen.acted, found=found)
        if not self.cost_benefit.is_priced:
            return f"{text}."
        if chosen.gain < 0:
            return f"{text}. Acting on them loses about {self.amount(-chosen.gain)}."
        return f"{text}. Acting on them is worth about {self.amount(chosen.gain)}."

    @property
    def figures(self) -> tuple[KeyFigure, ...]:
        """How many to act on, how many of them are wanted and, if it is priced, the gain."""
        chosen, gains, wording = self.chosen, self.gains, self.wording
        noun = wording.row if chosen.acted == 1 else wording.rows
        blind = gains.cases[-1] * chosen.acted / gains.rows
        counts = (
            KeyFigure(f"{chosen.acted:,}", f"{noun} to act on", f"of {gains.rows:,} on the list"),
            KeyFigure(
                cases_text(chosen.caught),
                f"{self.members} among them",
                f"{cases_text(blind)} at random",
            ),
        )
        if not self.cost_benefit.is_priced:
            return counts
        money = self.cost_benefit.money
        ends = " to ".join(map(money.compact, chosen.gain_interval))
        meaning = "expected loss" if chosen.gain < 0 else "expected gain"
        return *counts, KeyFigure(money.compact(chosen.gain), meaning, ends)

    @property
    def reading(self) -> str:
        chosen = self.chosen
        low, high = map(self.amount, chosen.gain_interval)
        gain = f"a gain of {self.amount(chosen.gain)}"
        if not self.cost_benefit.is_priced:
            verb = "reach" if self.cost_benefit.success == 1 else "succeed with"
            found = some_members(self.wording, self.class_name, self.amount(chosen.gain))
            gain = f"to {verb} {found}"
        return (
            f"Expect {gain} (95% interval {low} to {high}), against "
            f"{self.amount(chosen.at_random)} from {self.wording.counted(chosen.acted)} picked at "
            f"random. {self._stopping()}"
        ).strip()

    def _stopping(self) -> str:
        best = self.best
        if not self.cost_benefit.action_cost:
            return ""
        if not best.acted:
            return f"At these figures, no number of {self.wording.rows} clearly pays."
        if best.acted == self.gains.rows:
            return f"Acting on every {self.wording.row} gains most: {self.amount(best.gain)}."
        return (
            f"The best place to stop is after {self.wording.counted(best.acted)}, where you can "
            f"expect {self.amount(best.gain)}."
        )

    @property
    def basis(self) -> str:
        rests = "scaled to this list" if self.is_new else f"on the validated {self.wording.rows}"
        if self.is_weighted:
            rests += ", as weighted counts"
        if self.as_of:
            rests = f"scaled to everyone in the log as of {self.as_of}"
        return (
            f"From held-out predictions, {rests}. That acting works "
            f"{100 * self.cost_benefit.success:g}% of the time is an assumption, and is not in the "
            f"data. {self._doubt}"
        ).strip()

    @property
    def _doubt(self) -> str:
        codes = {each.code for each in self.findings}
        doubt = next((text for code, text in _DOUBTS.items() if code in codes), "")
        return doubt.format(rows=self.wording.rows)

    def table(self, every: bool = False) -> Table:
        """List the plan and the best stop and, with `every`, each point of the curve too."""
        named = [("As planned", self.chosen)]
        if self.cost_benefit.action_cost:
            named.append(("Best place to stop", self.best))
        if every:
            named += [("", self.at(acted)) for acted in self._drawn().tolist()]
        rows = [
            (name, each.acted, each.caught, each.gain, *each.gain_interval, each.at_random)
            for name, each in named
        ]
        headings: list[FieldHeading] = [
            "Plan",
            (f"{words.opening(self.wording.rows)} acted on", words.tally),
            (words.opening(self.members), cases_text),
        ]
        amount = self.cost_benefit.money.rough if self.cost_benefit.is_priced else cases_text
        headings += [(name, amount) for name in ("Gain", "95% from", "95% to", "At random")]
        return table_of("Acting on the list", headings, rows, self.basis)

    def _drawn(self) -> Array:
        even = np.linspace(0, self.gains.rows, _DRAWN_POINTS).round().astype(int)
        return np.unique(np.r_[even, self.chosen.acted, self.best.acted])

    def chart(self) -> Lines:
        gains, cost_benefit = self.gains, self.cost_benefit
        acted = self._drawn()
        gain, low, high = (
            self._gains(each[acted], acted) for each in (gains.worth, gains.low, gains.high)
        )
        series = [
            Series("Top of the list", acted, gain, COLOURS[0], "chosen", (low, high)),
            Series("At random", acted[[0, -1]], gain[[0, -1]], GREY, "reference"),
        ]
        if cost_benefit.action_cost:
            line = np.full(2, self.best.acted), np.array([0, self.best.gain])
            series.append(Series("Best place to stop", *line, COLOURS[1]))
        unit = cost_benefit.money.symbol if cost_benefit.is_priced else self.members
        return Lines(
            f"Expected gain, by how many {self.wording.rows} are acted on",
            f"The aim is to reach {self.members}. {self._terms()}The band is a 95% interval. "
            f"{self.basis}",
            f"{words.opening(self.wording.rows)} acted on",
            f"Gain ({unit})" if unit else "Gain",
            series,
            x_range=(0, gains.rows),
            y_range=None,
            marker=(self.chosen.acted, self.chosen.gain, COLOURS[0]),
            reading=self.reading,
        )

    def _terms(self) -> str:
        cost_benefit = self.cost_benefit
        if not cost_benefit.is_priced:
            return ""
        worth = cost_benefit.money.exact(cost_benefit.case_value)
        if cost_benefit.value_column:
            worth = f"their {words.quoted(cost_benefit.value_column)}"
        cost = cost_benefit.money.exact(cost_benefit.action_cost)
        return f"Each success is worth {worth}, and an action costs {cost}. "


def cases_text(count: float) -> str:
    return f"{count:,.0f}" if count >= 9.95 else f"{round(count, 1):g}"


def validated_profit(
    analysis: Analysis, evaluation: Evaluation, code: int, cost_benefit: CostBenefit
) -> ExpectedProfit:
    gains = validated_gains(analysis, evaluation, code, cost_benefit.value_column)
    name = analysis.run.problem.classes[code]
    is_weighted, wording = evaluation.sample.is_weighted, analysis.run.wording
    return ExpectedProfit(gains, cost_benefit, name, is_weighted=is_weighted, wording=wording)
