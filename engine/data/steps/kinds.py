"""The steps, under the module that used to hold them all."""

from engine.data.steps.append import Append
from engine.data.steps.attachments import Attachment
from engine.data.steps.base import Step
from engine.data.steps.blank import Blank
from engine.data.steps.cut import Cut
from engine.data.steps.formula import Formula
from engine.data.steps.join import Join
from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from engine.data.steps.rename import Rename
from engine.data.steps.transpose import Transpose

__all__ = [
    "Append", "Attachment", "Blank", "Cut", "Formula", "Join", "Keep", "Recode", "Rename", "Step",
    "Transpose",
]  # fmt: skip
