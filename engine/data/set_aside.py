"""Why rows of a dataset are not among a Problem's."""

from dataclasses import dataclass
from typing import Literal

from engine.common import words

Reason = Literal["no-target", "class", "filter", "no-score", "unknown-class"]
_PHRASES: dict[Reason, str] = {
    "no-target": "with no {}",
    "class": "in a class that was set aside",
    "filter": "filtered out by {}",
    "no-score": "with no {} score",
    "unknown-class": "with no class that the model knows",
}


@dataclass(frozen=True)
class SetAside:
    reason: Reason
    count: int
    columns: tuple[str, ...] = ()

    def describe(self) -> str:
        """Such as '5 rows with no “outcome”'."""
        phrase = _PHRASES[self.reason].format(words.named(self.columns) or "a step")
        return f"{words.counted(self.count, 'row')} {phrase}"
