"""What a log says of each case, from its rows up to its cut-off and no later.

Every figure runs along a key's rows in time order, and is read off at the case's last row. So no
later row can bear on it, and any number of cut-offs cost little more than one.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.common.arrays import Array
from engine.data.dataset import Column, Kind, Notation
from engine.data.kinds import as_kind
from engine.data.logs.log import Log
from engine.data.logs.parts import Parts, Treatment
from engine.data.steps.combining import take_rows

_TIMING = ("days_since_last", "days_since_first", "usual_gap", "count_recent", "count_earlier")


def moves_with_time(name: str) -> bool:
    """Whether this summary changes as the same people's log simply runs on."""
    return name in ("count", *_TIMING) or name.endswith("_sum")


@dataclass(frozen=True, eq=False)
class Histories:
    """For each case, the positions from `starts` up to `ends`. Some may have none."""

    log: Log
    keys: Array  # Of the log, or -1 for a case that is not in it.
    cut_offs: Array  # NaN for a case that has none, of which nothing is known.
    noun: str = "row"

    def _ends(self, days_before: float) -> Array:
        ends = self.log.ends(np.maximum(self.keys, 0), self.cut_offs - days_before)
        return np.where((self.keys >= 0) & ~np.isnan(self.cut_offs), ends, self.starts)

    @cached_property
    def starts(self) -> Array:
        return self.log.starts[np.maximum(self.keys, 0)]

    @cached_property
    def ends(self) -> Array:
        return self._ends(0)

    @cached_property
    def is_known(self) -> Array:
        """Whether each of the log's positions is in some case's history."""
        size = len(self.log.rows) + 1
        edges = np.bincount(self.starts, minlength=size) - np.bincount(self.ends, minlength=size)
        return np.cumsum(edges)[:-1] > 0

    def _at_end(self, running: Array, empty: float = np.nan) -> Array:
        return np.where(self.ends > self.starts, np.asarray(running)[self.ends - 1], empty)

    def _count(self, name: str, counts: Array, label: str) -> Column:
        values = np.where(np.isnan(self.cut_offs), np.nan, counts)
        return Column(name, "number", values, description=label)

    def count(self) -> Column:
        return self._count("count", self.ends - self.starts, f"number of {self.noun}s")

    def timing(self, recent_days: int) -> Iterator[Column]:
        """Yield how recent and how often the rows are."""
        log, noun = self.log, self.noun
        first, last = self._at_end(log.days[log.starts[log.keys]]), self._at_end(log.days)
        n_gaps = np.where(self.ends - self.starts > 1, self.ends - self.starts - 1, np.nan)
        for name, values, label in (
            ("days_since_last", self.cut_offs - last, f"days since last {noun}"),
            ("days_since_first", self.cut_offs - first, f"days since first {noun}"),
            ("usual_gap", (last - first) / n_gaps, f"usual days between {noun}s"),
        ):
            yield Column(name, "number", values, description=label)
        recent, earlier = self._ends(recent_days), self._ends(2 * recent_days)
        days = f"{recent_days:,} days"
        yield self._count("count_recent", self.ends - recent, f"{noun}s in the last {days}")
        before = f"{noun}s {recent_days:,} to {2 * recent_days:,} days ago"
        yield self._count("count_earlier", recent - earlier, before)

    def cut_off_column(self) -> Column:
        kind: Kind = "date" if self.log.timeline.has_dates else "number"
        return Column("as_of", kind, self.cut_offs, description="cut-off")

    def summaries(self, parts: Parts) -> Iterator[Column]:
        """Yield the columns of each part that the log has."""
        for name, treatment in parts:
            if column := self.log.dataset.find(name):
                yield from self._summarise(replace(column, name=name), treatment)

    def _summarise(self, column: Column, treatment: Treatment) -> Iterator[Column]:
        log, name, about = self.log, column.name, column.description or column.name
        if treatment == "fixed":
            yield self._last(column)
        elif treatment == "category":
            if not column.is_coded:
                column = as_kind(column, "category", log.dataset)
            yield replace(self._last(column), name=f"{name}_last", description=f"latest {about}")
            commonest = self._taken(column, self._commonest(column))
            yield replace(commonest, name=f"{name}_commonest", description=f"commonest {about}")
        else:
            column = as_kind(column, treatment, log.dataset)
            notation = Notation(column.notation.unit)
            for suffix, word, values in self._measures(column):
                label = f"{word} {about}"
                yield Column(name + suffix, column.kind, values, (), None, notation, None, label)

    def _measures(self, column: Column) -> Iterator[tuple[str, str, Array]]:
        log = self.log
        values = column.values[log.rows]
        is_filled = ~np.isnan(values)
        latest = self._at_end(log.latest(is_filled), -1).astype(int)

        def read(running: "pd.Series[float] | Array") -> Array:
            return np.append(np.asarray(running, float), np.nan)[latest]

        running, is_date = log.running(values), column.kind == "date"
        if not is_date:
            sums = read(running.cumsum())
            has_none = (self.ends == self.starts) & ~np.isnan(self.cut_offs)
            yield "_sum", "total", np.where(has_none, 0, sums)
            yield "_mean", "average", sums / read(log.running(is_filled).cumsum())
        yield "_min", "first" if is_date else "lowest", read(running.cummin())
        yield "_max", "last" if is_date else "highest", read(running.cummax())
        if not is_date:
            yield "_last", "latest", read(values)

    def _last(self, column: Column) -> Column:
        return self._taken(column, self.log.latest(~column.blank[self.log.rows]))

    def _commonest(self, column: Column) -> Array:
        """Return, at each position, one with the commonest value so far; of two, the later."""
        log, size = self.log, len(self.log.rows)
        codes = column.values[log.rows]
        pairs = pd.Series(log.keys * (int(codes.max()) + 2) + codes)
        seen = pairs.groupby(pairs, sort=False).cumcount().to_numpy()
        best = log.running(np.where(codes < 0, -1, seen * size + np.arange(size))).cummax()
        return np.where(best < 0, -1, best % size)

    def _taken(self, column: Column, running_positions: Array) -> Column:
        positions = self._at_end(running_positions, -1).astype(int)
        return take_rows(column, np.append(self.log.rows, -1)[positions])
