"""The usual steps on a target's classes, under the module that used to hold them."""

from engine.data.steps.keep import drop_values as dropping
from engine.data.steps.recode import merge_values as merging

__all__ = ["dropping", "merging"]
