"""Thresholds, and the rules that choose one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.common import words
from engine.stats.curves import ThresholdCounts

Rule = Literal["fixed", "youden", "f1", "sensitivity", "specificity", "cost"]


@dataclass(frozen=True)
class Threshold:
    """A row is positive when its score is at or above a value, which is given or left to a rule."""

    rule: Rule = "fixed"
    value: float = 0.5  # The threshold itself, or the least sensitivity or specificity.
    miss_cost: float = 1.0
    false_alarm_cost: float = 1.0

    def describe(self) -> str:
        share = f"{100 * self.value:g}%"
        costs = f"{words.number(self.miss_cost)} to {words.number(self.false_alarm_cost)}"
        return {
            "fixed": "set by hand",
            "youden": "the best balance (Youden)",
            "f1": "the best F1",
            "sensitivity": f"at least {share} sensitivity",
            "specificity": f"at least {share} specificity",
            "cost": f"the lowest cost (miss to false alarm, {costs})",
        }[self.rule]

    def choose(self, counts: ThresholdCounts, whole: ThresholdCounts | None = None) -> float:
        """Return the value that meets the rule on these rows, midway between two of their scores.

        Rows that are part of a `whole` are held to the same strictness as it is.
        """
        if self.rule == "fixed":
            return self.value
        step, values = self._step(counts, whole or counts), counts.thresholds
        if step == len(values) - 1:
            return float(values[step]) if step else 0.5
        if step == 0:
            return float(np.nextafter(values[1], np.inf))
        middle = (values[step] + values[step + 1]) / 2
        return float(middle if middle > values[step + 1] else values[step])

    def _errors_allowed(self, counts: ThresholdCounts, whole: ThresholdCounts, code: int) -> float:
        rows, all_rows = counts.rows(code), whole.rows(code)
        # "At least" counts one more row than was seen, so that it holds on average for new rows.
        rank = int((1 - self.value) * (all_rows + 1) + 1e-9)
        # Rounding down afresh on fewer rows would test a far stricter threshold than the one used.
        errors = max(round(rank * (rows + 1) / (all_rows + 1)) - 1, 0)
        weight = (counts.positives if code else counts.negatives) / (rows or 1)
        return (errors + 1e-9) * weight

    def _step(self, counts: ThresholdCounts, whole: ThresholdCounts) -> int:
        if self.rule == "sensitivity":
            allowed = self._errors_allowed(counts, whole, 1)
            return int(np.argmax(counts.found >= counts.positives - allowed))
        if self.rule == "specificity":
            allowed = self._errors_allowed(counts, whole, 0)
            most_found = counts.found[counts.false_alarms <= allowed][-1]
            return int(np.argmax(counts.found == most_found))
        if self.rule == "cost":
            gain = self.miss_cost * counts.found - self.false_alarm_cost * counts.false_alarms
        elif self.rule == "f1":
            gain = counts.f1
        else:
            gain = counts.sensitivity - counts.false_alarm_rate
        return int(np.argmax(np.nan_to_num(gain)))
