"""The steps between a file's columns and a model's inputs, and the schemas of those columns."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from engine.common.arrays import Array
from engine.data.dataset import Kind
from engine.data.problem import Problem
from engine.data.schema import ColumnSchema
from engine.data.steps.base import OnNewData, Step
from engine.data.steps.join import Join, joins_in
from engine.data.steps.keep import Keep, filters_in
from engine.data.steps.lineage import AppliedStep, follow_renames
from engine.data.steps.sequence import count_reshaping, stage_before
from engine.data.steps.stage import Stage, StepOutcome


@dataclass(frozen=True)
class FittedStep(AppliedStep):
    """A step with what it settled in training."""

    kind: Kind | None = None  # Of the column that it computed. A few rows may not show it.
    brought: tuple[ColumnSchema, ...] = ()  # The columns that it looked up.
    is_outdated: bool = False  # Whether it may now give other values than it did in training.

    @classmethod
    def of(cls, outcome: StepOutcome, after: Stage, rows: Array) -> Self:
        step = (outcome.fitted or outcome.step).without_attached_data()
        if step.on_new_data is OnNewData.LOOK_UP:
            brought = tuple(ColumnSchema.of(after.column(name), rows) for name in step.makes)
            return cls(step, outcome.reads, brought=brought)
        if step.derives or step.alters:
            return cls(step, outcome.reads, after.column(outcome.writes[0]).kind)
        return cls(step, outcome.reads)


@dataclass(frozen=True)
class Trace:
    """What it takes to make some columns."""

    positions: frozenset[int]  # Of the steps.
    sources: tuple[str, ...]  # Columns of the file.
    brought: frozenset[tuple[int, str]]  # Each join's position, and a column that it must bring.


@dataclass(frozen=True)
class Recipe:
    target: str
    links: tuple[FittedStep, ...] = ()
    # Those of the file's columns that a step alters or reads. Any other is known as an input.
    sources: tuple[ColumnSchema, ...] = ()
    kinds: tuple[tuple[str, Kind], ...] = ()

    @classmethod
    def of(cls, problem: Problem) -> Self:
        selection = problem.selection
        stages = [
            stage_before(problem.source, selection.steps, position, selection.kinds)
            for position in range(len(selection.steps) + 1)
        ]
        links = tuple(
            FittedStep.of(outcome, after, _rows_in(after, problem))
            for outcome, after in zip(problem.outcomes, stages[1:], strict=True)
        )
        recipe = cls(selection.target, links, (), selection.kinds)
        return replace(recipe, sources=recipe._source_schemas(problem, stages))

    @property
    def steps(self) -> list[Step]:
        return [link.step for link in self.links]

    @cached_property
    def joins(self) -> dict[int, Join]:
        return joins_in(self.steps)

    @cached_property
    def filters(self) -> dict[int, Keep]:
        return filters_in(self.steps)

    @property
    def is_turned(self) -> bool:
        """Whether new data may have to be reshaped before its columns can be found."""
        return any(step.on_new_data is OnNewData.RESHAPE_IF_NEEDED for step in self.steps)

    def trace(
        self, names: Iterable[str], end: int | None = None, given: Collection[int] = ()
    ) -> Trace:
        """Trace columns back from just before step `end`. The `given` joins need no key."""
        needed = dict.fromkeys(names)
        positions = set()
        brought = set()
        for position, link in reversed(list(enumerate(self.links[:end]))):
            written = [name for name in link.writes if name in needed]
            if not written:
                continue
            positions.add(position)
            if position in self.joins:
                brought |= {(position, name) for name in written}
            for name in written:
                del needed[name]
            if position not in given:
                needed |= dict.fromkeys(link.reads)
        return Trace(frozenset(positions), tuple(needed), frozenset(brought))

    def plain_source(self, name: str) -> str | None:
        """Return the file's name for a column, if the steps at most rename it."""
        trace = self.trace([name])
        if all(self.links[position].renames for position in trace.positions):
            return trace.sources[0]
        return None

    def later_names(self, source: str) -> list[str]:
        """Return the other names that the steps give a column, in order."""
        return list(dict.fromkeys(follow_renames(source, self.links)))[1:]

    def _source_schemas(self, problem: Problem, stages: list[Stage]) -> tuple[ColumnSchema, ...]:
        """Return the schemas of the file's columns that the steps need for inputs and filters.

        That leaves out what only the target needs, and a join's key, which may list people's IDs.
        A key of dates is kept, since a few of them do not show which part is the month.
        """
        if not self.links:
            return ()
        inputs = [column.name for column in problem.inputs]
        names = list(self.trace(inputs, given=self.joins).sources)
        target_sources = self.trace([self.target]).sources
        for position in self.filters:
            sources = self.trace(self.links[position].reads, position, self.joins).sources
            names += [name for name in sources if name not in target_sources]
        wanted = set(names)
        plain = set(map(self.plain_source, inputs))
        reshaped = stages[count_reshaping(self.steps) :]
        schemas = []
        for name in dict.fromkeys([*names, *self.trace(inputs).sources]):
            if name not in plain:
                stage = next(stage for stage in reshaped if name in stage.names)
                column = stage.column(name)
                if name in wanted or column.kind == "date":
                    schemas.append(ColumnSchema.of(column, _rows_in(stage, problem)))
        return tuple(schemas)


def _rows_in(stage: Stage, problem: Problem) -> Array:
    """Return the rows in use among a stage's. A later step may have appended others."""
    return problem.rows[problem.rows < len(stage.dataset)]
