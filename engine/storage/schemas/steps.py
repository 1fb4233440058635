"""Steps as they are stored: a step's tag, and then its fields in order.

Another file's table is stored apart, so a step has only its name and digest.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from functools import reduce
from operator import or_
from types import MappingProxyType
from typing import Any, get_type_hints

import msgspec

from engine.data.steps.attachments import Attachment
from engine.data.steps.base import Step
from engine.data.steps.catalogue import STEP_TYPES

Attachments = Mapping[str, Attachment]
NO_TABLES: Attachments = MappingProxyType({})


def _field_types(step_type: Any) -> dict[str, Any]:
    hints = get_type_hints(step_type)
    return {field.name: hints[field.name] for field in fields(step_type)}


_FIELD_TYPES = {tag: _field_types(step_type) for tag, step_type in STEP_TYPES.items()}


def _stored_type(tag: str) -> type[msgspec.Struct]:
    """Return the struct that validates a stored step. Every field is required."""
    stored: list[tuple[str, Any]] = []
    for name, field_type in _FIELD_TYPES[tag].items():
        if field_type is Attachment:
            stored += [("file", str), ("digest", str)]
        else:
            stored.append((name, field_type))
    name = f"Stored{STEP_TYPES[tag].__name__}"
    return msgspec.defstruct(name, stored, frozen=True, tag=tag, tag_field="step")


STORED_STEPS = {tag: _stored_type(tag) for tag in STEP_TYPES}
_ANY_STEP: Any = reduce(or_, STORED_STEPS.values())


def step_to_json(step: Step) -> dict[str, Any]:
    content: dict[str, Any] = {"step": step.tag}
    for name, field_type in _FIELD_TYPES[step.tag].items():
        value = getattr(step, name)
        if field_type is Attachment:
            content |= {"file": value.name, "digest": value.digest}
        else:
            content[name] = value
    return content


def step_from_json(content: Any, tables: Attachments = NO_TABLES) -> Step:
    """Return the step, or raise msgspec.ValidationError. `tables` are found by their digests."""
    stored = msgspec.convert(content, _ANY_STEP)
    tag = content["step"]
    values = {}
    for name, field_type in _FIELD_TYPES[tag].items():
        if field_type is Attachment:
            table = tables.get(stored.digest) or Attachment(stored.file, stored.digest)
            values[name] = replace(table, name=stored.file)
        else:
            values[name] = getattr(stored, name)
    return STEP_TYPES[tag](**values)
