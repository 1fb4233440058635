"""Every type of step. Storage, the command line and the window's menu all go by this list."""

from engine.data.steps.append import Append
from engine.data.steps.base import Step
from engine.data.steps.blank import Blank
from engine.data.steps.cases import Cases
from engine.data.steps.cut import Cut
from engine.data.steps.event_within import EventWithin
from engine.data.steps.formula import Formula
from engine.data.steps.history import History
from engine.data.steps.join import Join
from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from engine.data.steps.rename import Rename
from engine.data.steps.repeat_rows import RepeatRows
from engine.data.steps.summarise import Summarise
from engine.data.steps.transpose import Transpose
from engine.data.steps.widen import Widen

# By tag, in the order of the menu.
STEP_TYPES: dict[str, type[Step]] = {
    step_type.tag: step_type
    for step_type in (
        *(Rename, Blank, Recode, Cut, Formula, Keep, Append, Join),
        *(EventWithin, Cases, History, Summarise, Widen, RepeatRows, Transpose),
    )
}


def in_usual_order() -> list[type[Step]]:
    """Return the types in the order in which they usually apply, as the help lists them."""
    return sorted(STEP_TYPES.values(), key=lambda step_type: step_type.on_new_data)
