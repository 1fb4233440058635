"""What a model asks of one case: the columns of a raw file, from which its steps make the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.data.dataset import Column, Dataset
from engine.data.problem import Problem
from engine.data.schema import ColumnSchema
from engine.data.steps.sequence import count_reshaping, stage_before
from engine.model.apply_recipe import apply_recipe, required_columns
from engine.model.model import Model
from engine.model.recipe import Recipe
from engine.model.required_columns import RequiredColumns


class CaseField(NamedTuple):
    """A column that the user types into. Its schema has the name that the steps read it by."""

    schema: ColumnSchema
    name: str  # As the steps leave it.
    place: int | None  # The input that it is, if the steps at most rename it.
    feeds: tuple[int, ...] = ()  # The inputs that the steps make from it.
    join: int | None = None  # The position of the step that looks it up.


@dataclass(frozen=True, eq=False)
class CaseFields:
    recipe: Recipe
    inputs: tuple[ColumnSchema, ...]

    @classmethod
    def of(cls, model: Model, inputs: tuple[ColumnSchema, ...]) -> "CaseFields":
        return cls(model.recipe or Recipe(""), inputs)

    @cached_property
    def fields(self) -> tuple[CaseField, ...]:
        recipe = self.recipe
        found: dict[tuple[int | None, str], CaseField] = {}
        for place, schema in enumerate(self.inputs):
            trace = recipe.trace([schema.name], given=recipe.joins)
            keys: list[tuple[int | None, str]] = [(None, name) for name in trace.sources]
            keys += sorted(trace.brought)
            made = trace.positions.difference(recipe.joins)
            for key in keys:
                field = found.get(key) or self._field(*key)
                if all(recipe.links[position].renames for position in made):
                    own = replace(schema, name=field.schema.name)
                    found[key] = field._replace(schema=own, name=schema.name, place=place)
                else:
                    found[key] = field._replace(feeds=(*field.feeds, place))
        return tuple(found.values())

    def _field(self, join: int | None, name: str) -> CaseField:
        known = self.recipe.sources if join is None else self.recipe.links[join].brought
        schema = next((each for each in known if each.name == name), ColumnSchema(name, "text"))
        return CaseField(schema, [name, *self.recipe.later_names(name)][-1], None, (), join)

    def made_from(self, values: Sequence[Column], places: Sequence[int]) -> tuple[Column, ...]:
        """Return these inputs, as the steps make them from the fields' values."""
        if not places:
            return ()
        wanted = set(places)
        pairs = zip(self.fields, values, strict=True)
        used = [(field, value) for field, value in pairs if wanted.intersection(field.feeds)]
        row = one_row(tuple(replace(value, name=field.schema.name) for field, value in used))
        sources = tuple(field.schema.without_choice() for field, _ in used if field.join is None)
        recipe = replace(self.recipe, sources=sources)
        inputs = [self.inputs[place] for place in places]
        return apply_recipe(RequiredColumns(recipe, inputs, row, {}, {})).inputs

    def read(
        self, row: Dataset, renamed: Mapping[str, str], tables: Mapping[str, Dataset]
    ) -> tuple[tuple[Column, ...], tuple[Column, ...]]:
        """Return the fields' values and the inputs of a raw row, or raise InputError."""
        whole = required_columns(self.recipe, self.inputs, row, renamed, tables)
        cells = apply_recipe(whole).inputs
        values = tuple(
            self._raw_value(field, whole) if field.place is None else cells[field.place]
            for field in self.fields
        )
        return values, cells

    def _raw_value(self, field: CaseField, whole: RequiredColumns) -> Column:
        """Stop the steps where the field is first there, and read it by its own schema."""
        links = () if field.join is None else self.recipe.links[: field.join + 1]
        names = {whole.file_name(name): whole.find(name) for name in whole.of_inputs.sources}
        if field.join is not None:
            names[field.schema.name] = whole.find_brought(field.schema.name)
        renamed = {name: column.name for name, column in names.items() if column}
        recipe = replace(self.recipe, links=links, target=field.schema.name)
        required = RequiredColumns(recipe, [field.schema], whole.dataset, renamed, whole.tables)
        return apply_recipe(required).inputs[0]

    def training_column(self, field: CaseField, problem: Problem) -> Column:
        """Return the field's column among the rows that the model learned from."""
        steps, kinds = problem.selection.steps, problem.selection.kinds
        positions = range(count_reshaping(steps), len(steps) + 1)
        stages = (stage_before(problem.source, steps, at, kinds) for at in positions)
        name = field.schema.name
        return next(each for each in stages if name in each.names).column(name).take(problem.rows)


def one_row(cells: tuple[Column, ...]) -> Dataset:
    return Dataset("This case", cells, np.ones(1, int))
