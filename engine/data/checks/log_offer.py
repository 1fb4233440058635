"""A table that is a log with no outcome of its own, and what can be made of it."""

from dataclasses import dataclass

from engine.common import words
from engine.data.checks.finding import Finding, Severity, add_steps
from engine.data.checks.log_shape import log_shape
from engine.data.dataset import Dataset
from engine.data.logs.parts import row_noun
from engine.data.steps.cases import Cases
from engine.data.steps.summarise import Summarise


@dataclass(frozen=True)
class LooksLikeLog(Finding, code="log"):
    """Its columns are the key and the time."""

    rows: int
    keys: int
    noun: str

    @property
    def seen(self) -> str:
        key, time = map(words.quoted, self.columns)
        return (
            f"This looks like a log: {words.counted(self.rows, self.noun)}, each with its {key} "
            f"({self.keys:,} in all) and its {time}."
        )

    @property
    def why(self) -> str:
        return "It has no outcome to predict yet."


def offer_for_log(dataset: Dataset) -> Finding | None:
    """Offer both ways to make cases. Results by day number are seldom about coming again."""
    shape = log_shape(dataset)
    if shape is None or not shape.is_clear:
        return None
    noun = row_noun(dataset)
    cases = Cases(shape.key, shape.time, ahead=shape.ahead, noun=noun)
    remedies = (
        add_steps("Predict who comes again", cases),
        add_steps(f"One row for each {words.quoted(shape.key)}", Summarise(shape.key)),
    )
    if noun == "test" or not (shape.has_dates or noun == "order"):
        remedies = remedies[::-1]
    return LooksLikeLog(
        len(dataset),
        shape.n_keys,
        noun,
        columns=(shape.key, shape.time),
        remedies=remedies,
        severity=Severity.ADVICE,
    )
