"""Reads Parquet, and the columns of any format that declares its own: ARFF, SPSS, Stata and SAS."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import ArrowInvalid

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import DamagedFile
from engine.data import limits
from engine.data.dataset import Kind
from engine.data.names import label_key, tidy
from engine.data.reading.cells.dates import MILLISECONDS_A_DAY, drawable
from engine.data.reading.cells.raw_column import RawColumn, duration_text


@dataclass(frozen=True)
class DeclaredColumn:
    name: str
    cells: pa.Array  # Of any type.
    kind: Kind | None = None
    labels: tuple[tuple[float, str], ...] = ()  # Value labels, as the file has them.
    description: str = ""

    def raw_column(self) -> RawColumn:
        raw = _labelled(self.cells, self.labels) if self.labels else _typed(self.cells, self.kind)
        return replace(raw, description=self.description)


def _typed(cells: pa.Array, kind: Kind | None) -> RawColumn:
    if pa.types.is_dictionary(cells.type):
        order = cells.dictionary.cast(pa.string()).to_pylist() if cells.type.ordered else []
        texts = cells.cast(pa.string()).fill_null("")
        return RawColumn(texts, kind="category", levels=tuple(order))
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        return RawColumn(None, _days(cells), "date")
    if pa.types.is_duration(cells.type):
        return _hours(cells)
    if pa.types.is_floating(cells.type):
        return RawColumn(None, _floats(cells), "number")
    if pa.types.is_boolean(cells.type):
        cells = pc.if_else(cells, "True", "False")
    try:
        texts = cells.cast(pa.string()).fill_null("")
    except pa.ArrowException:  # Lists and other things that are no single value.
        spelled = ["" if cell is None else str(cell) for cell in cells.to_pylist()]
        return RawColumn(pa.array(spelled, pa.string()), kind="text")
    is_number = pa.types.is_integer(cells.type) or pa.types.is_decimal(cells.type)
    return RawColumn(texts, _floats(cells) if is_number else None, kind)


def _floats(cells: pa.Array) -> Array:
    if not (pa.types.is_float64(cells.type) or pa.types.is_integer(cells.type)):
        cells = cells.cast(pa.string())  # In single precision, 0.1 would be 0.100000001.
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _days(cells: pa.Array) -> Array:
    if pa.types.is_timestamp(cells.type) and cells.type.tz:
        # Arrow would ask Windows for the zones, and it may have none. Python brings its own.
        # It has no year after 9999, which only ever stands for "no date".
        cells = cells.cast(pa.timestamp("ms", cells.type.tz), safe=False)
        is_real = ~np.isnan(drawable(_days(cells.cast(pa.timestamp("ms")))))
        zoned = pc.if_else(pa.array(is_real), cells, None).to_pylist()
        local = [moment and moment.replace(tzinfo=None) for moment in zoned]
        cells = pa.array(local, pa.timestamp("ms"))
    moments = cells.to_numpy(zero_copy_only=False).astype("datetime64[ms]")
    return np.where(np.isnat(moments), np.nan, moments.astype(np.int64) / MILLISECONDS_A_DAY)


def _hours(cells: pa.Array) -> RawColumn:
    hours = cells.to_numpy(zero_copy_only=False) / np.timedelta64(1, "h")
    distinct, of_row = np.unique(hours, return_inverse=True)
    texts = pa.array([duration_text(each) for each in distinct.tolist()], pa.string())
    return RawColumn(texts.take(of_row), hours, "number")


def _labelled(cells: pa.Array, declared: tuple[tuple[float, str], ...]) -> RawColumn:
    codes = _floats(cells)
    labels = _usable_labels(declared)
    distinct, of_row = np.unique(codes, return_inverse=True)
    present = distinct[~np.isnan(distinct)].tolist()
    labelled = len(set(present).intersection(code for code, _ in declared))
    # Labels on a few values of a measure (99 = "99 or older") do not make it a category.
    if not labelled or (labelled <= len(present) / 2 and len(present) > 5):
        return RawColumn(None, codes, "number", tuple(labels.items()))
    names = [labels.get(code) or words.number(code) for code in distinct.tolist()]
    texts = pa.array(names, pa.string()).take(of_row)
    return RawColumn(texts, codes, "category", tuple(labels.items()), tuple(filter(None, names)))


def _usable_labels(declared: tuple[tuple[float, str], ...]) -> dict[float, str]:
    """Drop fillers such as '.', and put its code after any label that codes share."""
    labels = {code: tidy(label) for code, label in sorted(declared)}
    labels = {code: label for code, label in labels.items() if label.strip(" .-_–—*?…")}
    sharing = Counter(map(label_key, labels.values()))
    return {
        code: label if sharing[label_key(label)] == 1 else f"{label} ({words.number(code)})"
        for code, label in labels.items()
    }


def read_parquet(path: Path) -> list[DeclaredColumn]:
    import pyarrow.parquet as pq

    with path.open("rb") as file:
        try:
            source = pq.ParquetFile(file)
            limits.check_shape(source.metadata.num_rows, source.metadata.num_columns)
            groups = map(source.metadata.row_group, range(source.num_row_groups))
            limits.check_bytes(sum(group.total_byte_size for group in groups), "unpacks to")
            table = source.read()
        except (ArrowInvalid, OSError) as error:  # Arrow calls a corrupt page an OSError.
            raise DamagedFile from error
    return [
        DeclaredColumn(name, cells.combine_chunks())
        for name, cells in zip(table.column_names, table.columns, strict=True)
        if not name.startswith("__index_level_")
    ]
