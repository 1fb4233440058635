"""The ways in which a formula was read that its writer might not expect, as its form tells them."""

from dataclasses import dataclass
from typing import Literal

from engine.common import words
from engine.data.checks.finding import Finding

Topic = Literal[
    "points", "fraction", "divided", "percent-output", "small-percent", "time", "hours",
    "packed", "whole-day", "date-order", "decimal-mark", "numbers", "dates", "ranges",
    "codes", "as-shown", "alphabetical", "loose", "no-otherwise",
]  # fmt: skip
_SENTENCES: dict[Topic, str] = {
    "points": "Beside the percentages of {0}, a plain 30 means 30%.",
    "fraction": "In {0}, 30% counts as 0.3, as in a spreadsheet. Multiply by 100 to get 30.",
    "divided": "Dividing by 100 is taken to turn the 30% of {0} into 0.3, and not 0.003.",
    "percent-output": "The result is a percentage, as {0} is.",
    "small-percent": "{0} holds percentages, and the plain number beside it is taken as {1}. "
    "Write it with a % sign to be sure.",
    "time": "{0} holds times, which count as parts of a day. Multiply by 24 for hours.",
    "hours": "{0} holds times, so the plain number beside it means hours.",
    "packed": "{0} holds such numbers as 20240131, which are read as dates.",
    "whole-day": "A date typed without a time stands for its whole day.",
    "date-order": "The dates in {0} could be read two ways, and are taken as {1}. "
    "If not, change the import options.",
    "decimal-mark": "The numbers in {0} could be read two ways, and are taken to have a "
    "decimal {1}. If not, change the import options.",
    "numbers": "The text in {0} is read as numbers, with yes as 1 and no as 0.",
    "dates": "The text in {0} is read as dates.",
    "ranges": "{0} holds ranges such as “3+”, and each is compared by all that it could be.",
    "codes": "{0} has labelled values, which count by their codes.",
    "as-shown": "As text, {0} is written as Foldwise shows it, and not as a bare number.",
    "alphabetical": "{0} is text, and is compared in alphabetical order.",
    "loose": "Some cells of {0} count as equal though their spaces or closing stop differ.",
    "no-otherwise": "Where the condition fails, the result is blank, and not FALSE.",
}
_DOUBTFUL = ("small-percent", "date-order", "decimal-mark")
_WORTH_A_FINDING = (*_DOUBTFUL, "fraction", "time")


@dataclass(frozen=True)
class FormulaReading(Finding, code="formula-reading"):
    topic: Topic
    detail: str = ""

    @property
    def is_doubtful(self) -> bool:
        """Whether the data allowed another reading."""
        return self.topic in _DOUBTFUL

    @property
    def is_reported(self) -> bool:
        """Whether it is told with the data's findings, and not only in the step's form."""
        return self.topic in _WORTH_A_FINDING

    @property
    def seen(self) -> str:
        subject = words.named(self.columns[:1]) if self.columns else "This value"
        return _SENTENCES[self.topic].format(subject, self.detail)
