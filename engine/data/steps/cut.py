"""The step that cuts a column of numbers into bands."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from engine.common import words
from engine.common.errors import InputError
from engine.data import limits
from engine.data.dataset import Column
from engine.data.kinds import as_kind
from engine.data.steps.base import ColumnStep, FlagContext
from engine.data.steps.stage import Stage, StepContext, StepOutcome
from engine.data.target import parse_cuts


@dataclass(frozen=True)
class Cut(ColumnStep):
    edges: tuple[float, ...]  # Each belongs to the band above it.
    name: str = ""  # Of a new column. Without one, the bands take the place of the numbers.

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
        import pandas as pd

        column = stage.column(self.column)
        numbers = as_kind(column, "number", stage.dataset)
        if context.is_strict and (column.kind == "date" or numbers.blank.all()):
            raise InputError(f"{words.quoted(column.name)} holds no numbers, so it cannot be cut.")
        if not self.edges or len(self.edges) >= limits.MOST_CLASSES:
            raise InputError(f"Give from 1 to {limits.MOST_CLASSES - 1} values to cut at.")
        bins = [-np.inf, *self.sorted_edges, np.inf]
        codes = pd.cut(numbers.values, bins, right=False, labels=range(len(bins) - 1)).codes
        bands = Column(self.name or column.name, "category", codes.astype(np.int32), self.levels)
        outcome = StepOutcome(self, (column.name,), stage.count(), stage.count(~numbers.blank))
        if not self.name:
            return stage.replace_column(column, bands, outcome)
        stage.require_free(self.name)
        return stage.add_columns((bands,), outcome)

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
