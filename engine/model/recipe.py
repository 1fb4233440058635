"""The steps between a file's columns and a model's inputs, and what is known of those columns."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Self

from engine.data.dataset import Kind
from engine.data.problem import Problem
from engine.data.schema import ColumnSchema
from engine.data.steps.kinds import Append, ColumnStep, Join, Keep, Rename, Step, Transpose
from engine.data.steps.sequence import stage_before
from engine.data.steps.stage import Stage, StepOutcome


@dataclass(frozen=True)
class FittedStep:
    """A step as it worked in training."""

    step: Step
    reads: tuple[str, ...]  # Spelled just as the table spelled them.
    kind: Kind | None = None  # Of the column that it changed or made. A few rows may not show it.
    brought: tuple[ColumnSchema, ...] = ()  # By a join.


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
        chosen = problem.selection
        stages = [
            stage_before(problem.source, chosen.steps, position, chosen.kinds)
            for position in range(len(chosen.steps) + 1)
        ]
        links = tuple(map(_link, problem.outcomes, stages[1:]))
        recipe = cls(chosen.target, links, (), chosen.kinds)
        return replace(recipe, sources=recipe._known_sources(problem, stages))

    @property
    def is_turned(self) -> bool:
        return any(isinstance(link.step, Transpose) for link in self.links)

    def positions_of(self, kind: type[Step]) -> list[int]:
        return [place for place, link in enumerate(self.links) if isinstance(link.step, kind)]

    def trace(
        self, names: Iterable[str], end: int | None = None, given: Collection[int] = ()
    ) -> Trace:
        """Of columns as they are before step `end`. The `given` joins need no key."""
        needed = dict.fromkeys(names)
        positions = set()
        brought = set()
        for position in reversed(range(len(self.links) if end is None else end)):
            link = self.links[position]
            step = link.step
            alters = link.reads if isinstance(step, ColumnStep) and not step.makes else ()
            made = [name for name in (*step.makes, *alters) if name in needed]
            if not made:
                continue
            positions.add(position)
            if isinstance(step, Join):
                brought |= {(position, name) for name in made}
            for name in made:
                del needed[name]
            if position not in given:
                needed |= dict.fromkeys(link.reads)
        return Trace(frozenset(positions), tuple(needed), frozenset(brought))

    def plain_source(self, name: str) -> str | None:
        """The file's name for a column that the steps at most rename."""
        trace = self.trace([name])
        if all(isinstance(self.links[place].step, Rename) for place in trace.positions):
            return trace.sources[0]
        return None

    def later_names(self, source: str) -> list[str]:
        names = [source]
        for link in self.links:
            if isinstance(link.step, Rename) and link.reads[0] == names[-1]:
                names.append(link.step.name)
        return names[1:]

    def _known_sources(self, problem: Problem, stages: list[Stage]) -> tuple[ColumnSchema, ...]:
        """Not what only the target needs, nor a join's key, which may list people's IDs.

        A key of dates is known, since a few of them do not show which part is the month.
        """
        if not self.links:
            return ()
        joins = self.positions_of(Join)
        inputs = [column.name for column in problem.inputs]
        names = list(self.trace(inputs, given=joins).sources)
        of_target = self.trace([self.target]).sources
        for position in self.positions_of(Keep):
            read = self.trace(self.links[position].reads, position, joins).sources
            names += [name for name in read if name not in of_target]
        wanted = set(names)
        plain = set(map(self.plain_source, inputs))
        first = 0
        while first < len(self.links) and isinstance(self.links[first].step, Transpose | Append):
            first += 1
        known = []
        for name in dict.fromkeys([*names, *self.trace(inputs).sources]):
            if name not in plain:
                column = next(s for s in stages[first:] if name in s.names).column(name)
                if name in wanted or column.kind == "date":
                    known.append(ColumnSchema.of(column))
        return tuple(known)


def _link(outcome: StepOutcome, after: Stage) -> FittedStep:
    step = outcome.step
    if isinstance(step, Join | Append):
        step = replace(step, table=replace(step.table, dataset=None, path=None))
    if isinstance(step, Join):
        brought = tuple(ColumnSchema.of(after.column(name)) for name in step.makes)
        return FittedStep(step, outcome.reads, None, brought)
    if isinstance(step, Keep | Append | Transpose | Rename):
        return FittedStep(step, outcome.reads)
    return FittedStep(step, outcome.reads, after.column((*step.makes, *outcome.reads)[0]).kind)
