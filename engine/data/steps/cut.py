"""The step that cuts a column of numbers into bands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data import limits
from engine.data.checks.finding import Finding
from engine.data.dataset import Column
from engine.data.steps.base import ColumnStep, FlagContext
from engine.data.steps.formula import FormulaFailed, first_rows
from engine.data.steps.formulas.rounding import slack
from engine.data.steps.formulas.tree import Expression, Reference, formula_text
from engine.data.steps.stage import Stage, StepContext, StepOutcome
from engine.data.target import parse_cuts


@dataclass(frozen=True)
class Cut(ColumnStep):
    edges: tuple[float, ...]  # Each belongs to the band above it.
    name: str = ""  # Of a new column. Without one, the bands take the place of the numbers.
    settled: str = ""  # In a model: the formula that reads the column as training did.

    tag = "cut"
    flag_values = ("COLUMN", "VALUES")
    flag_help = "cut numbers into bands, at such values as “40; 65”"
    title = "Cut into bands"
    tooltip = "Turn a number into ranges."

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> Self:
        column, edges = values
        return cls(column, parse_cuts(edges))

    def apply(self, stage: Stage, context: StepContext) -> Stage:
        column = stage.column(self.column)
        settled, low, high = self._measure(column, stage, context)
        if context.is_strict and (column.kind == "date" or np.isnan(low).all()):
            raise InputError(f"{words.quoted(column.name)} holds no numbers, so it cannot be cut.")
        if not self.edges or len(self.edges) >= limits.MOST_CLASSES:
            raise InputError(f"Give from 1 to {limits.MOST_CLASSES - 1} values to cut at.")
        edges = np.array(self.sorted_edges)
        first, last = (np.searchsorted(edges - slack(edges), end, "right") for end in (low, high))
        codes = np.where(np.isnan(low) | (first != last), -1, first).astype(np.int32)
        bands = Column(self.name or column.name, "category", codes, self.levels)
        found: tuple[Finding, ...] = ()
        is_lost = bands.blank & (~column.blank | ~np.isnan(low))
        if lost := stage.count(is_lost):
            found = (FormulaFailed(lost, first_rows(stage, is_lost), columns=(bands.name,)),)
        outcome = StepOutcome(
            self,
            (column.name,),
            stage.count(),
            stage.count(~bands.blank),
            fitted=replace(self, settled=settled),
            reported=found,
        )
        if not self.name:
            return stage.replace_column(column, bands, outcome)
        stage.require_free(self.name)
        return stage.add_columns((bands,), outcome)

    def _measure(
        self, column: Column, stage: Stage, context: StepContext
    ) -> tuple[str, Array, Array]:
        """Return the settled formula, and the least and the greatest that each cell could be."""
        from engine.data.steps.formulas.evaluation import Evaluator
        from engine.data.steps.formulas.settling import Settler

        evaluator = Evaluator(stage.dataset, is_strict=False)
        if self.settled:
            tree, value = self.tree, evaluator.value(self.tree)
        else:
            part = Settler(evaluator, {}).measure(column.name)
            tree, value = part.tree, part.value
        low, high = value.bounds or (value.numbers(),) * 2
        return formula_text(tree), low, high

    @property
    def tree(self) -> Expression:
        """The formula that gives the numbers to cut."""
        from engine.data.steps.formulas.parser import parse_settled

        return parse_settled(self.settled) if self.settled else Reference(self.column)

    def findings(self, outcome: StepOutcome) -> Iterator[Finding]:
        yield from outcome.reported

    def describe(self) -> str:
        edges = words.listed(map(words.number, self.sorted_edges), 12)
        into = f", as {words.quoted(self.name)}" if self.name else ""
        return f"Cut {words.quoted(self.column)} into bands at {edges}{into}"

    @property
    def sorted_edges(self) -> list[float]:
        return sorted(set(self.edges))

    @property
    def levels(self) -> tuple[str, ...]:
        edges = [words.number(edge) for edge in self.sorted_edges]
        between = [f"{low} to under {high}" for low, high in pairwise(edges)]
        return (f"Under {edges[0]}", *between, f"{edges[-1]} or more")

    @property
    def makes(self) -> tuple[str, ...]:
        return (self.name,) if self.name else ()

    @property
    def derives(self) -> str | None:
        return self.name or None

    @property
    def alters(self) -> tuple[str, ...]:
        return () if self.name else (self.column,)

    @property
    def retypes(self) -> tuple[str, ...]:
        return self.alters
