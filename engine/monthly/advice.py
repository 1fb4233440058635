"""Whether to keep or renew the model, as facts, and in words."""

from dataclasses import dataclass
from typing import Literal

from engine.common import words
from engine.common.class_words import UNNAMED
from engine.common.wording import Wording

Ground = Literal[
    "as-good",
    "too-few",
    "too-soon",
    "same-data",
    "ranks-better",
    "better-chances",
    "chances-off",
    "fallen",
    "corrected",
    "unusable",
    "no-model",
    "validated-list",
]
_TO_KEEP: dict[Ground, str] = {
    "as-good": "A refitted model did not do clearly better.",
    "too-few": "Too little is new to tell whether a refitted model would do better: {new} that it "
    "did not have. That can be judged with about {needed:,}.",
    "too-soon": "It is too soon to tell whether a refitted model would do better: since it was "
    "fitted, no whole period that it predicts has gone by. That can be judged once the log "
    "reaches {when}.",
    "same-data": "The {rows} that it learned from have not changed.",
}
_TO_RENEW: dict[Ground, str] = {
    "ranks-better": "A refitted model ranks the newest {rows} clearly better.",
    "better-chances": "A refitted model's chances come clearly closer to what happened.",
    "chances-off": "The old model's chances no longer come true.",
    "fallen": "The old model does clearly worse than when it was validated.",
    "corrected": "{corrected} that the old model learned from have other values now, and too few "
    "are new to test it on.",
    "unusable": "The old model does not fit these {rows}. {why}",
    "no-model": "There was no up-to-date model to test, so the set-up was run afresh.",
    "validated-list": "The list is of the validated {rows}, which only a fresh run can rank.",
}


@dataclass(frozen=True)
class Trial:
    """How the old model and a refitted one did on rows that neither learned from."""

    n_rows: int
    n_units: int
    cut_off: str  # Empty unless the rows are a log's cases.
    old_auc: float
    refitted_auc: float
    old_loss: float
    refitted_loss: float

    def describe(self, wording: Wording = UNNAMED) -> str:
        rows = f"the newest {wording.counted(self.n_rows)}"
        if self.cut_off:
            cases = wording if wording.singular else Wording("case")
            rows = f"the {cases.counted(self.n_rows)} as of {self.cut_off}"
        elif self.n_units < self.n_rows:
            rows += f" ({words.counted(self.n_units, 'group')})"
        return (
            f"On {rows}, which neither learned from, AUC is {self.old_auc:.3f} for the old model "
            f"and {self.refitted_auc:.3f} for the refitted one. The error of their chances (log "
            f"loss; lower is better) is {self.old_loss:.3f} and {self.refitted_loss:.3f}."
        )


@dataclass(frozen=True)
class Advice:
    ground: Ground
    trial: Trial | None = None
    n_new: int = 0
    n_needed: int = 0
    n_corrected: int = 0
    ask_again_on: str = ""
    refusal: str = ""  # Why the old model cannot be used.
    wording: Wording = UNNAMED

    @property
    def is_to_renew(self) -> bool:
        return self.ground in _TO_RENEW

    @property
    def can_be_overruled(self) -> bool:
        return self.ground not in ("same-data", "unusable", "no-model", "validated-list")

    @property
    def headline(self) -> str:
        if self.ground in ("too-few", "too-soon"):
            return "Keep the model for now."
        return "Renew the model." if self.is_to_renew else "Keep the model."

    @property
    def explanation(self) -> str:
        reason = (_TO_KEEP | _TO_RENEW)[self.ground].format(
            new=self.wording.counted(self.n_new),
            needed=self.n_needed,
            when=self.ask_again_on,
            corrected=self.wording.counted(self.n_corrected),
            why=self.refusal,
            rows=self.wording.rows,
        )
        return f"{reason} {self.trial.describe(self.wording)}" if self.trial else reason
