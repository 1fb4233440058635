"""The ranked list as the window exports it: whom to act on and why, and then every cell."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.common.table import Table
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.prediction.ranking import REASON_NAMES, RankedList
from engine.prediction.trained_model import TrainedModel

_MOST_EXPLAINED = 20_000


class ExportedList(NamedTuple):
    table: Table
    notices: list[str]  # What to tell the user.


def exported_list(
    ranked: RankedList,
    model: TrainedModel | None,
    pool: Pool,
    control: Control,
    top: int | None = None,
) -> ExportedList:
    """Return the `top` rows, or all. An existing score has no model, and so gives no reasons."""
    kept = ranked.order[:top]
    reasons: list[Sequence[str]] = []
    notices = []
    if model:
        first = kept[:_MOST_EXPLAINED]
        found = model.reasons(ranked, first, len(REASON_NAMES), pool, control)
        blanks = [""] * (len(kept) - len(first))
        reasons = [[*(texts[row] for row in range(len(first))), *blanks] for texts in found]
        if blanks:
            notices.append(f"Only the top {ranked.wording.counted(len(first))} were given reasons.")
    return ExportedList(ranked.call_list(kept, reasons), notices)
