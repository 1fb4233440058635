"""The steps between a file's columns and a model's inputs, and the schemas of those columns."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column, Kind
from engine.data.problem import Problem
from engine.data.schema import ColumnSchema
from engine.data.steps.attachments import table_of
from engine.data.steps.base import OnNewData, Step
from engine.data.steps.history import History
from engine.data.steps.join import Join, joins_in
from engine.data.steps.keep import Keep, filters_in
from engine.data.steps.lineage import AppliedStep, follow_renames
from engine.data.steps.rebuilding import Rebuilding, first_case_step
from engine.data.steps.sequence import count_reshaping, stage_before
from engine.data.steps.stage import Stage, StepOutcome


@dataclass(frozen=True)
class FittedStep(AppliedStep):
    """A step with what it settled in training."""

    kind: Kind | None = None  # Of the column that it computed. A few rows may not show it.
    brought: tuple[ColumnSchema, ...] = ()  # The columns that it looked up.
    is_outdated: bool = False  # Whether it may now give other values than it did in training.
    # Of a step that sums up a log or another raw table: the columns that it takes from that,
    inputs: tuple[ColumnSchema, ...] = ()
    sources: tuple[ColumnSchema, ...] = ()  # and those that the steps before it read.

    @classmethod
    def of(cls, outcome: StepOutcome, before: Stage, after: Stage, rows: Array) -> Self:
        step = (outcome.fitted or outcome.step).without_attached_data()
        if isinstance(step, Rebuilding):
            inputs = (
                _log_schema(before.column(name), name in step.reads_as_text)
                for name in outcome.reads
            )
            return cls(step, outcome.reads, inputs=tuple(inputs))
        if step.on_new_data is OnNewData.LOOK_UP:
            brought = tuple(ColumnSchema.of(after.column(name), rows) for name in step.makes)
            if isinstance(outcome.step, History):
                log, key = table_of(outcome.step.table), outcome.step.key
                names = outcome.step.columns_there
                inputs = (_log_schema(log.column(name), name == key) for name in names)
                return cls(step, outcome.reads, brought=brought, inputs=tuple(inputs))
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
            FittedStep.of(outcome, before, after, _rows_in(after, problem))
            for outcome, before, after in zip(problem.outcomes, stages, stages[1:], strict=False)
        )
        recipe = cls(selection.target, _with_raw_sources(links, stages), (), selection.kinds)
        return replace(recipe, sources=recipe._source_schemas(problem, stages))

    @property
    def steps(self) -> list[Step]:
        return [link.step for link in self.links]

    @cached_property
    def joins(self) -> dict[int, Join]:
        return {at: step for at, step in joins_in(self.steps).items() if at >= self.start}

    @cached_property
    def filters(self) -> dict[int, Keep]:
        return {at: step for at, step in filters_in(self.steps).items() if at >= self.start}

    @cached_property
    def start(self) -> int:
        """The position of the first step on the cases. Tracing goes no further back."""
        return first_case_step(self.steps)

    @cached_property
    def earlier(self) -> "Recipe | None":
        """The steps that mend the raw table, where the cases are made from one."""
        if not self.start:
            return None
        return Recipe("", self.links[: self.start - 1], self.links[self.start - 1].sources)

    @property
    def is_turned(self) -> bool:
        """Whether new data may have to be reshaped before its columns can be found."""
        return any(
            step.on_new_data is OnNewData.RESHAPE_IF_NEEDED for step in self.steps[self.start :]
        )

    def trace(
        self, names: Iterable[str], end: int | None = None, given: Collection[int] = ()
    ) -> Trace:
        """Trace columns back from just before step `end`. The `given` joins need no key."""
        needed = dict.fromkeys(names)
        positions = set()
        brought = set()
        for position, link in reversed(list(enumerate(self.links[:end]))[self.start :]):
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
        return list(dict.fromkeys(follow_renames(source, self.links[self.start :])))[1:]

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


def _log_schema(column: Column, is_key: bool = False) -> ColumnSchema:
    """Describe how a raw table's column is written. It names no key and no category."""
    if is_key or column.kind == "text":
        return ColumnSchema(column.name, "text")
    if column.kind == "category":
        return ColumnSchema(column.name, "category", notation=column.notation)
    return ColumnSchema.of(column)


def _with_raw_sources(links: tuple[FittedStep, ...], stages: list[Stage]) -> tuple[FittedStep, ...]:
    """Give each step that rebuilds the table the schemas of what the steps before it read."""
    done: list[FittedStep] = []
    for link in links:
        if isinstance(link.step, Rebuilding):
            earlier = Recipe("", tuple(done))
            names = [*link.reads, *(n for at in earlier.filters for n in done[at].reads)]
            plain = set(map(earlier.plain_source, link.reads))
            sources = [name for name in earlier.trace(names).sources if name not in plain]
            raw = stages[count_reshaping(earlier.steps) : len(done) + 1]
            found = (next((s.column(n) for s in raw if n in s.names), None) for n in sources)
            link = replace(link, sources=tuple(map(_log_schema, filter(None, found))))
        done.append(link)
    return tuple(done)


def _rows_in(stage: Stage, problem: Problem) -> Array:
    """Return the rows in use among a stage's. A later step may have appended others."""
    if len(stage.outcomes) < first_case_step(problem.selection.steps):
        return np.flatnonzero(stage.kept)
    return problem.rows[problem.rows < len(stage.dataset)]
