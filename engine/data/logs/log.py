"""A log's rows, in the order of their keys and then of time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.dataset import Column, Dataset
from engine.data.logs.timeline import Timeline, time_column
from engine.data.steps.matching import key_codes


@dataclass(frozen=True, eq=False)
class Log:
    """A *position* is a place in this order. The rows of one key are side by side."""

    dataset: Dataset
    key: Column
    rows: Array  # The dataset's row at each position.
    keys: Array  # At each position, numbered from 0 as they first come in the dataset.
    days: Array  # At each position. Without a column of time, they are all 0.
    timeline: Timeline
    keyless: Array  # The dataset's rows that are left out for having no key,
    undated: Array  # no day,
    strays: Array  # or a day far beyond all the others.

    @classmethod
    def of(cls, dataset: Dataset, key: Column, time: Column | None, kept: Array) -> "Log":
        """Only the `kept` rows count, but the log ends where all of the rows do."""
        codes = key_codes(key)
        times, timeline = np.zeros(len(dataset)), Timeline(0, 0, False)
        if time is not None:
            time = time_column(time, dataset)
            times = time.values
            timeline = Timeline.of(np.floor(times[~time.blank]), time)
        days = np.floor(times)
        is_keyless = kept & (codes < 0)
        is_undated = kept & ~is_keyless & np.isnan(days)
        is_stray = kept & ~is_keyless & (days > timeline.last)
        rows = np.flatnonzero(kept & ~(is_keyless | is_undated | is_stray))
        if not len(rows):
            names = words.named(each.name for each in (key, time) if each)
            raise InputError(f"No row of {words.quoted(dataset.name)} has {names} filled in.")
        keys = pd.factorize(codes[rows])[0]
        order = np.lexsort((times[rows], keys))
        left_out = map(np.flatnonzero, (is_keyless, is_undated, is_stray))
        return cls(dataset, key, rows[order], keys[order], days[rows[order]], timeline, *left_out)

    @cached_property
    def starts(self) -> Array:
        """The first position of each key."""
        return np.flatnonzero(np.diff(self.keys, prepend=-1))

    @cached_property
    def _places(self) -> tuple[Array, Array]:
        """The distinct days, and a number for each position that rises with its key and day."""
        ranks, distinct = pd.factorize(self.days, sort=True)
        return distinct, self.keys * len(distinct) + ranks

    def ends(self, keys: Array, cut_offs: Array) -> Array:
        """Return, for each case, the position after its last row up to and on its cut-off."""
        distinct, places = self._places
        n_days = np.searchsorted(distinct, cut_offs, "right")
        return np.searchsorted(places, keys * len(distinct) + n_days)

    def running(self, values: Array) -> "pd.api.typing.SeriesGroupBy":
        """Group values, one for each position, so that sums and extremes run within a key."""
        return pd.Series(values).groupby(self.keys, sort=False)

    def latest(self, is_filled: Array) -> Array:
        """Return, at each position, the key's last one so far that is filled in, or -1."""
        found = np.maximum.accumulate(np.where(is_filled, np.arange(len(self.rows)), -1))
        return np.where(found >= self.starts[self.keys], found, -1)
