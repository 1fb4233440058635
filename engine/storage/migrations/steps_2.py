"""The steps of format 2, wherever a project or a model holds them."""

from typing import Any

from engine.data.steps.base import Step
from engine.data.steps.stage import Stage
from engine.storage.migrations import combining_2, formulas_2

_COMBINING = ("append", "join")


def upgrade_steps(content: Any) -> Any:
    """Return a manifest, or a part of one, with every step in it as format 3 stores it."""
    if isinstance(content, list):
        return [upgrade_steps(item) for item in content]
    if not isinstance(content, dict):
        return content
    if isinstance(content.get("step"), str):
        module = combining_2 if content["step"] in _COMBINING else formulas_2
        return module.upgrade(content)
    return {key: upgrade_steps(item) for key, item in content.items()}


def may_differ(step: Step, before: Stage) -> bool:
    """Tell whether the step may give other values on this table than it did in format 2."""
    module = combining_2 if step.tag in _COMBINING else formulas_2
    return module.may_differ(step, before)
