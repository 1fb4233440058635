"""Turns the program's frozen dataclasses into a manifest's JSON, and back.

A dataclass that a manifest holds is stored field by field, so its fields' names are part of the
file format. `tests/engine/storage/format.txt` lists them all.
"""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from engine.classifiers.entry import Choice
from engine.data.checks.finding import Remedy
from engine.data.dataset import ImportOptions, Notation
from engine.data.schema import ColumnSchema
from engine.data.selection import ScoreColumn, Selection
from engine.data.steps.base import Step
from engine.model.recipe import FittedStep
from engine.storage.archive import Json, require
from engine.storage.schemas.steps import NO_TABLES, Attachments, step_from_json, step_to_json
from engine.validation.plan import Plan
from engine.validation.run import FoldFacts
from engine.validation.studies.study import Study

T = TypeVar("T")

# The fields that a file may lack, as one does that was saved before they were added. Any other
# field of a dataclass must be in the file, even if the class has a default for it.
OPTIONAL_FIELDS: dict[type, set[str]] = {
    Choice: {"column_set"},
    ColumnSchema: {"smallest", "places", "description", "common", "specimens"},
    FittedStep: {"inputs", "sources"},
    FoldFacts: {"chosen", "weights"},
    ImportOptions: {"model_columns"},
    Notation: {field.name for field in fields(Notation)},
    Plan: {
        *("use_labels", "primary", "bands", "references", "units", "p_values", "credit_scale"),
        *("wording", "answered"),
    },
    Remedy: {"steps"},
    ScoreColumn: {"is_probability"},
    Selection: {"column_sets", "weights"},
    Study: {"sets", "together", "test_to_train"},
}


def to_json(value: object) -> Any:
    """Return the value as plain dicts and lists, with each step in its stored form."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple | list):
        return [to_json(item) for item in value]
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, Step):
        return step_to_json(value)
    if names := _field_names(value):
        return {name: to_json(getattr(value, name)) for name in names}
    return msgspec.to_builtins(value)


def from_json(content: object, kind: type[T], tables: Attachments = NO_TABLES) -> T:
    """Check `content` against `kind`, and convert it. Steps take their tables from `tables`."""

    def convert_step(_: type, step: Json) -> Step:
        return step_from_json(step, tables)

    value = msgspec.convert(content, kind, dec_hook=convert_step)
    _require_fields(value, content)
    return value


def _require_fields(value: Any, content: Any) -> None:
    """Refuse content for which a dataclass's default has stood in, unless that is allowed."""
    if isinstance(content, list):
        for item, stored in zip(value, content, strict=True):
            if isinstance(stored, list | dict):
                _require_fields(item, stored)
    elif isinstance(value, dict):
        for key, item in value.items():
            _require_fields(item, content[key])
    elif not isinstance(value, Step):
        for name in _field_names(value):
            if name not in content:
                require(isinstance(value, Struct) or name in OPTIONAL_FIELDS.get(type(value), ()))
            elif isinstance(content[name], list | dict):
                _require_fields(getattr(value, name), content[name])


def _field_names(value: object) -> Sequence[str]:
    if isinstance(value, Struct):
        return value.__struct_fields__
    return [field.name for field in fields(value)] if is_dataclass(value) else []
