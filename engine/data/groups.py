"""Rows that belong together: the same subject, or copies of one row."""

from collections.abc import Iterable, Sequence

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.dataset import Column
from engine.data.problem import Problem

HARDLY_REPEATED = 0.05  # Below this share of rows, a column names rows and not groups.


def numbered(keys: Array, blank: Array | None = None) -> Array:
    """Number the groups from 0. A row with a blank key is a group of its own."""
    if blank is not None:
        keys = np.where(blank, -1 - np.arange(len(keys)), np.unique(keys, return_inverse=True)[1])
    return np.unique(keys, return_inverse=True)[1]


def repeated_share(groups: Array) -> float:
    """Return the share of rows that are not alone in their group."""
    return float((np.bincount(groups)[groups] > 1).mean())


def linked(count: int, first: Array, second: Array) -> Array:
    """Group `count` rows, so that each row of `first` is with its row of `second`."""
    leaders = np.arange(count)
    while (leaders[first] != leaders[second]).any():
        ends = leaders[first], leaders[second]
        np.minimum.at(leaders, np.maximum(*ends), np.minimum(*ends))
        while (leaders != leaders[leaders]).any():
            leaders = leaders[leaders]
    return numbered(leaders)


def merged(members: Array, *others: Array) -> Array:
    """Return the smallest groups that keep those of every grouping whole."""
    for other in others:
        some_group = np.zeros(other.max() + 1, int)
        some_group[other] = members
        members = linked(members.max() + 1, members, some_group[other])[members]
    return members


def row_digests(columns: Iterable[Array], count: int) -> Array:
    """Return a 64-bit hash of each row."""
    digest = np.zeros(count, np.uint64)
    for values in columns:
        digest ^= np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
        digest ^= digest >> np.uint64(31)
        digest *= np.uint64(0x9E3779B97F4A7C15)
        digest ^= digest >> np.uint64(29)
    return digest


def same_rows(columns: Iterable[Array], count: int) -> Array:
    """Group the rows that have equal values throughout."""
    return numbered(row_digests(columns, count))


def compared_columns(problem: Problem) -> list[Column]:
    """Return the inputs that tell whether rows are copies. A copy may have its own time stamp."""
    undated = [column for column in problem.inputs if column.kind != "date"]
    return undated if len(undated) > 1 else list(problem.inputs)


def by_copies(columns: Sequence[Column], rows: Array) -> Array:
    return same_rows((column.floats(rows) for column in columns), len(rows))


def by_value(column: Column, rows: Array) -> Array:
    return numbered(column.values[rows], column.blank[rows])


def by_prefix(column: Column, rows: Array) -> Array | None:
    """Group subjects coded as S01_1, S01_2, S02_1: many prefixes, each with a short count."""
    if not column.is_coded:
        return None
    import pyarrow.compute as pc

    from engine.data.reading.cells.raw_column import cells_of
    from engine.data.reading.cells.unique_strings import matches

    texts = pc.utf8_lower(pc.utf8_trim_whitespace(cells_of(column).take(rows)))
    if matches(texts[:200], r"^\d+[:/]\d+(:\d+)?$").mean() > 0.5:  # Times, and readings as 120/80.
        return None
    for pattern in (r"^(?P<a>.+)[-_./ #:](?P<b>[^-_./ #:]+)$", r"^(?P<a>.*\d)(?P<b>[a-z]+\d*)$"):
        if pc.extract_regex(texts[:200], pattern).null_count > 0.2 * min(len(rows), 200):
            continue
        found = pc.extract_regex(texts, pattern)
        prefix, suffix = (pc.dictionary_encode(part) for part in found.flatten())
        codes = prefix.indices.fill_null(-1).to_numpy()
        groups = numbered(codes, codes < 0)
        sizes = np.bincount(groups)
        counted = len(suffix.dictionary) <= 3 * sizes.max() or sizes.mean() >= 3
        if len(sizes) >= 8 and sizes.mean() >= 1.5 and counted and sizes.max() <= len(rows) / 4:
            return groups
    return None


def groups_for(problem: Problem, by: str | None, near: Array | None = None) -> Array:
    """Return the groups that folds keep whole: by a column, its prefix, or identical rows.

    Identical rows are joined by the groups in `near`.
    """
    if by is None:
        groups = by_copies(compared_columns(problem), problem.rows)
        groups = groups if near is None else merged(groups, near)
        if not repeated_share(groups):
            raise InputError("Grouped folds need a column that names each row's group. Choose one.")
        return groups
    column = problem.column(by)
    groups = by_value(column, problem.rows)
    if repeated_share(groups) < HARDLY_REPEATED:
        prefixes = by_prefix(column, problem.rows)
        if prefixes is not None:
            return prefixes
    if not repeated_share(groups):
        raise InputError(
            f"No two rows share a value of {words.quoted(column.name)}, so it forms no groups. "
            "Choose another column, or plain k-fold."
        )
    return groups
