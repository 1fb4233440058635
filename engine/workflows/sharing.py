"""Writing a model for people who lack Foldwise."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engine.common.files import Guard
from engine.jobs.control import Control
from engine.jobs.pool import Pool

if TYPE_CHECKING:
    from engine.prediction.trained_model import TrainedModel


class WayToShare(NamedTuple):
    suffix: str
    name: str
    purpose: str
    refusal: str  # Why it does not suit the model, and what does. Empty if it suits.


def ways_to_share(saved: TrainedModel) -> list[WayToShare]:
    from engine.deployment.formats import FORMATS
    from engine.deployment.subject import SharedModel

    subject = SharedModel(saved.card, saved.model)
    return [WayToShare(e.suffix, e.name, e.purpose, e.refusal(subject)) for e in FORMATS]


def share(saved: TrainedModel, path: Path, guard: Guard, pool: Pool, control: Control) -> str:
    """The name's ending chooses the format. Returns what was made, as in "a web page"."""
    from engine.deployment.formats import format_for, write_shared
    from engine.deployment.subject import SharedModel

    chosen = format_for(path)
    guard.require_safe(path)
    subject = SharedModel(saved.card, saved.model)
    pool.call(write_shared, subject, path.absolute(), control=control)
    return chosen.noun
