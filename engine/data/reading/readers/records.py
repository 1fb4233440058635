"""Reads a table from JSON: a list of records, a record on each line, or an object of columns."""

import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from engine.common.errors import InputError
from engine.data import limits
from engine.data.reading.readers.declared import DeclaredColumn
from engine.data.reading.readers.delimited import decode

_Columns = dict[str, list[Any]]
_LARGEST_INTEGER = 2**63


def read_json(data: bytes, encoding: str | None) -> list[DeclaredColumn]:
    try:
        columns = _table(_parse(decode(data, encoding)[0]))
    except RecursionError:
        columns = {}
    if not columns:
        raise InputError(
            "This JSON file holds no table. Foldwise needs a list of records, one for each case."
        )
    return [DeclaredColumn(name, cells_of_values(values)) for name, values in columns.items()]


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        fault = error
    try:
        return [json.loads(line) for line in text.split("\n") if line.strip()]
    except json.JSONDecodeError:
        raise InputError(
            f"This JSON file is cut short or has a mistake, from line {fault.lineno:,} on. "
            "Export it again."
        ) from None


def _table(content: Any) -> _Columns:
    """Return the columns of the largest table that the content holds, or none."""
    if isinstance(content, list):
        return _from_rows(content)
    if not isinstance(content, dict):
        return {}
    names, rows = content.get("columns"), content.get("data")
    if isinstance(names, list) and isinstance(rows, list) and _are_all(list, rows):
        return _from_rows([names, *rows])
    parts = list(content.values())
    if len(parts) > 1 and _are_all(list, parts) and len(set(map(len, parts))) == 1:
        if not any(_are_all(dict, part) for part in parts):
            return content
    elif len(parts) > 1 and _are_all(dict, parts) and parts[0].keys() == parts[-1].keys():
        if len(parts[0]) < len(parts) and not all(map(str.isdigit, parts[0])):
            return _from_rows(parts)  # Each record is under its own key.
        return {name: list(map(part.get, parts[0])) for name, part in content.items()}
    return max(map(_table, parts), key=lambda each: sum(map(len, each.values())), default={})


def _are_all(kind: type, items: list[Any]) -> bool:
    return bool(items) and all(isinstance(item, kind) for item in items)


def _from_rows(rows: list[Any]) -> _Columns:
    if _are_all(list, rows) and _are_all(str, rows[0]):
        rows = [dict(zip(rows[0], row, strict=False)) for row in rows[1:]]
    if not _are_all(dict, rows):
        return {}
    records = [dict(_flattened(row)) for row in rows]
    names = dict.fromkeys(name for record in records for name in record)
    limits.check_shape(len(records), len(names))
    return {name: [record.get(name) for record in records] for name in names}


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def cells_of_values(values: list[Any]) -> pa.Array:
    """Return numbers as numbers, and a column of anything else as text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {int} and max(map(abs, filter(None, values)), default=0) < _LARGEST_INTEGER:
        return pa.array(values, pa.int64())
    if kinds == {float}:
        return pa.array(values, pa.float64())
    if kinds == {int, float}:
        return pa.array([None if value is None else float(value) for value in values])
    return pa.array([_text(value).encode(errors="replace") for value in values], pa.string())


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_text, value))
    return "" if value is None else str(value)
