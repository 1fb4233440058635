"""Which of a recipe's steps a new table calls for, and where in it their columns are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from engine.data.dataset import Column, Dataset
from engine.data.schema import ColumnSchema
from engine.data.steps.join import Join
from engine.model.recipe import Recipe, Trace


@dataclass(frozen=True, eq=False)
class RequiredColumns:
    recipe: Recipe
    inputs: Sequence[ColumnSchema]
    dataset: Dataset
    renamed: Mapping[str, str]  # The user's say in where a column is.
    tables: Mapping[str, Dataset]  # For joins, by the digest of the table that each had.
    as_of: str = ""  # The cut-off for logs, if the user gave one.

    @cached_property
    def schemas(self) -> dict[str, ColumnSchema]:
        return source_schemas(self.recipe, self.inputs)

    def file_name(self, source: str) -> str:
        return self.schemas[source].source if source in self.schemas else source

    def find(self, source: str) -> Column | None:
        """Find a column under its name in training or, failing that, one that a step gave it."""
        name = self.file_name(source)
        if name in self.renamed:
            return self.dataset.find(self.renamed[name])
        for each in (name, *self.recipe.later_names(name)):
            found = self.dataset.find(each)
            if found is not None and (found.name == name or found.name not in self._own_names):
                return found
        return None

    @cached_property
    def _own_names(self) -> set[str]:
        return set(map(self.file_name, self.schemas))

    @cached_property
    def without_table(self) -> list[int]:
        """The positions of the joins whose columns the new table must itself have."""
        joins = self.recipe.joins.items()
        return [position for position, join in joins if join.table.digest not in self.tables]

    def find_brought(self, name: str) -> Column | None:
        names = (self.renamed.get(name, name), *self.recipe.later_names(name))
        return next(filter(None, map(self.dataset.find, names)), None)

    def _trace(self, names: Sequence[str], end: int | None = None) -> Trace:
        return self.recipe.trace(names, end, self.without_table)

    def missing_joins(self, trace: Trace) -> list[Join]:
        lacking = {
            position
            for position, name in trace.brought
            if position in self.without_table and self.find_brought(name) is None
        }
        return [self.recipe.joins[position] for position in sorted(lacking)]

    def missing_columns(self, trace: Trace) -> list[str]:
        names = (self.file_name(each) for each in trace.sources if self.find(each) is None)
        return list(dict.fromkeys(names))

    def _is_available(self, trace: Trace) -> bool:
        return not self.missing_columns(trace) and not self.missing_joins(trace)

    def can_make(self, name: str) -> bool:
        return self._is_available(self._trace([name]))

    @cached_property
    def of_inputs(self) -> Trace:
        return self._trace([each.name for each in self.inputs])

    @cached_property
    def of_target(self) -> Trace:
        return self._trace([self.recipe.target])

    @cached_property
    def has_target(self) -> bool:
        if not self.recipe.target or not self._is_available(self.of_target):
            return False
        columns = [column for column in map(self.find, self.of_target.sources) if column]
        return not columns or not all(column.blank.all() for column in columns)

    def of_filter(self, position: int) -> Trace:
        trace = self._trace(self.recipe.links[position].reads, position)
        return replace(trace, positions=trace.positions | {position})

    def is_about_target(self, position: int) -> bool:
        own = set(self.of_target.sources).difference(self.of_inputs.sources)
        return not own.isdisjoint(self.of_filter(position).sources)

    @cached_property
    def filters(self) -> list[int]:
        """The positions of the filters that can be checked."""
        return [
            position
            for position in self.recipe.filters
            if self._is_available(self.of_filter(position))
            and (self.has_target or not self.is_about_target(position))
        ]

    @cached_property
    def of_all(self) -> Trace:
        """What the inputs take, and the filters and the target as far as the table allows."""
        traces = [self.of_inputs, *map(self.of_filter, self.filters)]
        if self.has_target:
            traces.append(self.of_target)
        return Trace(
            frozenset().union(*(each.positions for each in traces)),
            tuple(dict.fromkeys(name for each in traces for name in each.sources)),
            frozenset().union(*(each.brought for each in traces)),
        )


def source_schemas(recipe: Recipe, inputs: Sequence[ColumnSchema]) -> dict[str, ColumnSchema]:
    """Return the schemas of the columns before any step, by the name that each has in a file."""
    schemas = {each.name: each for each in recipe.sources}
    for each in inputs:
        if source := recipe.plain_source(each.name):
            schemas[source] = each if source == each.name else replace(each, name=source)
    return schemas


def file_columns(recipe: Recipe, inputs: Sequence[ColumnSchema]) -> tuple[str, ...]:
    """Return the names of the columns whose cells a reader is to leave for the model."""
    names = [each.source for each in source_schemas(recipe, inputs).values()]
    if recipe.earlier:
        names += file_columns(recipe.earlier, recipe.links[recipe.start - 1].inputs)
    return tuple(dict.fromkeys(names))
