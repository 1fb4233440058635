"""Names a table's columns from its header."""

from collections import Counter

import numpy as np

from engine.common.arrays import Array
from engine.data.names import name_key, tidy
from engine.data.reading.layout.exports import answer_names, orange_kind
from engine.data.reading.layout.heading import ColumnHeading, Header
from engine.data.reading.readers.grid import Grid


def find_columns(grid: Grid, header: Header, rows: Array) -> list[ColumnHeading]:
    """The columns that have a name or any data."""
    present = np.asarray(grid.filled[rows].any(axis=0))
    if header.row is None:
        return [ColumnHeading(position, "") for position in np.flatnonzero(present).tolist()]
    one_short = grid.lengths[header.row] + 1 == len(present) and present[-1] and present[0]
    shift = int(one_short and len(grid.column(0, rows).unique()) == len(rows))  # R's row names.
    positions = np.flatnonzero(present | np.roll(grid.filled[header.row], shift))[shift:]

    def cells(row: int | None) -> list[str]:
        if row is None:
            return [""] * len(positions)
        return [tidy(text) for text in grid.row(row, positions - shift)]

    names = cells(header.row)
    if header.answers is not None:
        names = answer_names(names, cells(header.answers))
    elif header.group_row is not None and grid.filled[header.group_row].sum() > 1:
        names = _with_groups(names, cells(header.group_row))
    captions = [
        "" if not caption or name_key(caption) == name_key(name) else caption
        for name, caption in zip(names, cells(header.captions), strict=True)
    ]
    roles = None if header.types is None else header.types + 1
    kinds = map(orange_kind, cells(header.types), cells(roles))
    headings = list(map(ColumnHeading, positions.tolist(), names, captions, kinds))
    return [ColumnHeading(0, ""), *headings] if shift else headings


def _with_groups(names: list[str], groups: list[str]) -> list[str]:
    """The row above lends its group name to a blank or repeated one."""
    counts = Counter(names)
    group = ""
    full = []
    for name, above in zip(names, groups, strict=True):
        group = above or group
        if name and counts[name] > 1 and not group.isdigit():
            name = f"{group} {name}".strip()
        full.append(name or above)
    return full
