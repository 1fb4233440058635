"""Named values, laid out as a chain of SELECTs in which each works from the one before."""

import re
from dataclasses import dataclass

from engine.deployment.shared_model import UnsupportedModel

_MOST_COLUMNS = 2000
_AT_ONCE = 400  # Values that are begun before any is finished. They may all need a column.
_NAME = re.compile(r"\bv\d+_\w*", re.ASCII)
_SOURCE = re.compile(r'\bv\d+_(\w*)|cases\."([^"]*)', re.ASCII)
# Without an OFFSET, SQLite would paste each value's expression in wherever it is used.
_ONCE = "LIMIT -1 OFFSET 0"


@dataclass
class _Definition:
    expression: str
    layer: int
    last_needed: int = 0  # The last layer that reads it.


def require_columns(count: int) -> None:
    if count > _MOST_COLUMNS:
        raise UnsupportedModel(
            f"it needs more than the {_MOST_COLUMNS:,} columns that SQLite allows"
        )


def _hint(expression: str, label: str) -> str:
    """Name a value for the reader. One with no label is called after the first that it uses."""
    if not label and (source := _SOURCE.search(expression)):
        label = source[1] or source[2] or ""
    return "_".join(re.findall(r"[a-z0-9]+", label.split(",")[0].lower()))[:24]


class Layers:
    def __init__(self) -> None:
        self._values: dict[str, _Definition] = {}
        self._lowest = 1
        self._highest = 0

    def has(self, expression: str) -> bool:
        return expression in self._values

    def define(self, expression: str, label: str = "") -> str:
        """Give the expression a name, and return that."""
        if self.has(expression):
            return expression
        if len(self._values) % _AT_ONCE == 0:
            self._lowest = max(self._highest, 1)
        read = self._read_by(expression)
        layer = max([self._lowest, *(each.layer + 1 for each in read)])
        for each in read:
            each.last_needed = max(each.last_needed, layer)
        name = f"v{len(self._values) + 1}_{_hint(expression, label)}"
        self._values[name] = _Definition(expression, layer)
        self._highest = max(self._highest, layer)
        return name

    def _read_by(self, expression: str) -> list[_Definition]:
        return [self._values[name] for name in set(_NAME.findall(expression)) if self.has(name)]

    def select(self, result: str) -> str:
        for each in self._read_by(result):
            each.last_needed = self._highest + 1
        if not self._highest:
            return f"SELECT {result}"
        layers = ",\n".join(map(self._layer, range(1, self._highest + 1)))
        return f"WITH\n{layers}\nSELECT {result}\nFROM step_{self._highest}"

    def _layer(self, layer: int) -> str:
        values = self._values.items()
        carried = [name for name, each in values if each.layer < layer < each.last_needed]
        made = [f"{each.expression} AS {name}" for name, each in values if each.layer == layer]
        require_columns(len(carried) + len(made))
        columns = ",\n  ".join(filter(None, [", ".join(carried), *made]))
        source = f"FROM step_{layer - 1} " if layer > 1 else ""
        return f"step_{layer} AS (SELECT\n  {columns}\n  {source}{_ONCE})"
