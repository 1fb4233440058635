"""Each kind of step, as a frozen value that can say what it does. Light enough for the window."""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

from engine.common import words
from engine.data.dataset import Dataset
from engine.data.names import name_key
from engine.data.steps.formulas.conditions import Conditions, conditions_of
from engine.data.steps.formulas.tree import Expression, FormulaError, references


def _tree(expression: str) -> Expression:
    from engine.data.steps.formulas.parser import parse

    return parse(expression)


def _value_text(value: str) -> str:
    return words.quoted(value) if value else "blank"


@dataclass(frozen=True)
class Step:
    def describe(self) -> str:
        raise NotImplementedError

    @property
    def reads(self) -> tuple[str, ...]:
        """The columns that it needs, as the user spelled them."""
        return ()

    @property
    def makes(self) -> tuple[str, ...]:
        """The names that it brings into the table."""
        return ()

    def following(self, old: str, new: str) -> Self:
        """The same step, for when a column that it reads has another name."""
        return self


@dataclass(frozen=True)
class ColumnStep(Step):
    column: str

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.column,)

    def following(self, old: str, new: str) -> Self:
        return replace(self, column=new) if name_key(self.column) == name_key(old) else self


@dataclass(frozen=True)
class Rename(ColumnStep):
    name: str

    def describe(self) -> str:
        return f"Rename {words.quoted(self.column)} to {words.quoted(self.name)}"

    @property
    def makes(self) -> tuple[str, ...]:
        return (self.name,)


@dataclass(frozen=True)
class Blank(ColumnStep):
    values: tuple[str, ...]

    def describe(self) -> str:
        return f"In {words.quoted(self.column)}, mark {words.named(self.values, 12)} as blank"


@dataclass(frozen=True)
class Recode(ColumnStep):
    pairs: tuple[tuple[str, str], ...]  # A value, and what it becomes. "" is a blank.

    def describe(self) -> str:
        groups: dict[str, list[str]] = {}
        for old, new in self.pairs:
            groups.setdefault(new, []).append(_value_text(old))
        changes = [
            f"{words.listed(olds, 12)} to {_value_text(new)}" for new, olds in groups.items()
        ]
        if len(changes) > 12:
            changes[12:] = [f"and {len(changes) - 12:,} more"]
        return f"In {words.quoted(self.column)}, change {'; '.join(changes)}"


@dataclass(frozen=True)
class Cut(ColumnStep):
    edges: tuple[float, ...]  # Each belongs to the band above it.
    name: str = ""  # Of a new column. Without one, the bands take the place of the numbers.

    @property
    def bands(self) -> tuple[str, ...]:
        edges = [words.number(edge) for edge in sorted(set(self.edges))]
        between = [f"{low} to under {high}" for low, high in pairwise(edges)]
        return (f"Under {edges[0]}", *between, f"{edges[-1]} or more")

    def describe(self) -> str:
        edges = words.listed(map(words.number, sorted(set(self.edges))), 12)
        into = f", as {words.quoted(self.name)}" if self.name else ""
        return f"Cut {words.quoted(self.column)} into bands at {edges}{into}"

    @property
    def makes(self) -> tuple[str, ...]:
        return (self.name,) if self.name else ()


@dataclass(frozen=True)
class ExpressionStep(Step):
    expression: str

    @property
    def tree(self) -> Expression:
        return _tree(self.expression)

    @property
    def reads(self) -> tuple[str, ...]:
        try:
            return tuple(dict.fromkeys(each.column for each in references(self.tree)))
        except FormulaError:  # It is reported when the step is applied.
            return ()

    def following(self, old: str, new: str) -> Self:
        from engine.data.steps.formulas.parser import with_column_renamed

        if not self.reads:
            return self
        return replace(self, expression=with_column_renamed(self.expression, old, new))


@dataclass(frozen=True)
class Formula(ExpressionStep):
    name: str = field(kw_only=True)

    def describe(self) -> str:
        return f"Add {words.quoted(self.name)} = {self.expression.strip().lstrip('= ')}"

    @property
    def makes(self) -> tuple[str, ...]:
        return (self.name,)


@dataclass(frozen=True)
class Keep(ExpressionStep):
    @property
    def conditions(self) -> Conditions | None:
        return conditions_of(self.tree) if self.reads else None

    @property
    def condition_text(self) -> str:
        conditions = self.conditions
        return conditions.describe() if conditions else self.expression.strip()

    def describe(self) -> str:
        return f"Keep rows where {self.condition_text}"


@dataclass(frozen=True)
class Attachment:
    """Another file's table. A project holds its cells; a model only knows of it."""

    name: str
    digest: str  # Of its cells, so that equal tables compare equal.
    dataset: Dataset | None = field(default=None, compare=False, repr=False)
    path: str | None = field(default=None, compare=False)  # So that nothing is saved over it.


@dataclass(frozen=True)
class Append(Step):
    table: Attachment

    def describe(self) -> str:
        return f"Append the rows of {words.quoted(self.table.name)}"


@dataclass(frozen=True)
class Join(ColumnStep):
    table: Attachment
    key: str  # The other table's name for `column`.
    brought: tuple[tuple[str, str], ...]  # Each column's name there, and here.

    def describe(self) -> str:
        names = words.named(self.makes, 4)
        table = words.quoted(self.table.name)
        return f"Look up {names} in {table} by {words.quoted(self.column)}"

    @property
    def makes(self) -> tuple[str, ...]:
        return tuple(here for _, here in self.brought)


@dataclass(frozen=True)
class Transpose(Step):
    def describe(self) -> str:
        return "Turn the table, so that each column becomes a row"
