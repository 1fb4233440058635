"""Writes a Table as CSV, a column at a time so that a million rows take seconds."""

import codecs
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.common.files import replacing
from engine.common.pasting import as_text
from engine.common.table import Coded, Field, Table
from engine.data.fields import Cells
from engine.data.reading.cells.raw_column import cells_of

_BLOCK_CELLS = 2_000_000
_LINE_END = "\r\n"
_NEEDS_CARE = r'[",;\r\n]|^[\s\pZ]*[=+\-@]|^\t'
TextSource = Callable[[slice], pa.Array]  # Some rows of one field, ready to be joined.


def write_csv(table: Table, path: Path, decimal: str = ".") -> None:
    """Where the decimal mark is a comma, spreadsheets expect semicolons between the cells."""
    blocks = list(_blocks(table, decimal == ","))
    with replacing(path) as draft, draft.open("wb") as file:
        # Excel needs the mark to read accents, and other programs are better off without it.
        if not all(block.isascii() for block in blocks):
            file.write(codecs.BOM_UTF8)
        file.writelines(blocks)


def _blocks(table: Table, has_commas: bool) -> Iterator[bytes]:
    separator = ";" if has_commas else ","
    yield _line([field.name for field in table.fields], separator)
    columns = [(_with_commas if has_commas else _texts)(field) for field in table.fields]
    step = max(1, _BLOCK_CELLS // max(1, len(columns)))
    for start in range(0, len(table), step):
        cells = [texts(slice(start, start + step)).cast(pa.large_string()) for texts in columns]
        lines = pc.binary_join_element_wise(*cells, pa.scalar(separator, pa.large_string()))
        # An empty line would be no row at all.
        yield "".join((line or '""') + _LINE_END for line in lines.to_pylist()).encode()
    if table.warning:
        yield _line([table.warning], separator)


def _line(texts: Sequence[str], separator: str) -> bytes:
    return (separator.join(map(_quoted, texts)) + _LINE_END).encode(errors="replace")


def _quoted(text: str) -> str:
    text = as_text(text)
    if any(mark in text for mark in '",;\r\n'):
        return '"' + text.replace('"', '""') + '"'
    return text


def _texts(field: Field) -> TextSource:
    values = field.values
    if isinstance(values, Cells):
        return _cell_texts(values)
    if isinstance(values, Coded):
        names = _escaped(pa.array(values.names, pa.string()))
        return lambda rows: names.take(values.codes[rows])
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf" and field.show:
        return lambda rows: _number_texts(values[rows].astype(float))
    every = range(len(values))
    return lambda rows: _escaped(pa.array([_cell(field, row) for row in every[rows]], pa.string()))


def _with_commas(field: Field) -> TextSource:
    """Write a field's numbers with decimal commas, and a user's text as it is."""
    texts, cells = _texts(field), field.values
    if isinstance(cells, Cells):
        numbers = cells.numbers() if cells.column.kind == "number" else None
        if numbers is None:
            return texts
        return lambda rows: pc.if_else(
            pa.array(np.isnan(numbers[rows])),
            texts(rows),
            pc.replace_substring(_number_texts(numbers[rows]), ".", ","),
        )
    if not field.is_numeric:
        return texts
    # A figure may also be text that we made, such as 1,250 or 0.75 – 0.94.
    return lambda rows: pc.replace_substring_regex(
        pc.replace_substring_regex(texts(rows), r"(\d),(\d{3})", r"\1\2"), r"(\d)\.(\d)", r"\1,\2"
    )


def _cell(field: Field, row: int) -> str:
    value = field.values[row]
    if isinstance(value, str) or not field.show:
        return str(value)
    return _number(float(value)) if np.isfinite(value) else ""


def _number(value: float) -> str:
    return repr(value).removesuffix(".0")


def _cell_texts(cells: Cells) -> TextSource:
    column = cells.column
    if column.kind == "number" and column.written is None:
        return lambda rows: _number_texts(column.values[cells.rows[rows]], column.label)
    written = cells_of(column) if column.written is None else column.written
    if isinstance(written, pa.DictionaryArray):
        distinct = _escaped(_trimmed(written.dictionary))
        return lambda rows: distinct.take(written.indices.take(cells.rows[rows])).fill_null("")
    return lambda rows: _escaped(_trimmed(written.take(cells.rows[rows])))


def _trimmed(texts: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(texts.cast(pa.string()).fill_null(""))


def _number_texts(values: Array, show_huge: Callable[[float], str] | None = None) -> pa.Array:
    """Arrow turns to exponents sooner than Python does, so it gets only the middling ones."""
    sizes = np.abs(values)
    texts = pa.array(values, mask=~np.isfinite(values)).cast(pa.string()).fill_null("")
    is_odd = np.isfinite(values) & ((sizes >= 1e9) | ((sizes < 1e-4) & (sizes > 0)))
    odd = [
        show_huge(value) if show_huge and abs(value) >= 1e15 else _number(value)
        for value in values[is_odd].tolist()
    ]
    return pc.replace_with_mask(texts, pa.array(is_odd), pa.array(odd, pa.string()))


def _escaped(texts: pa.Array) -> pa.Array:
    """Quote the texts where a CSV file needs it, and keep any from being a formula."""
    needs_care = pc.match_substring_regex(texts, _NEEDS_CARE)
    mended = [_quoted(text) for text in texts.filter(needs_care).to_pylist()]
    return pc.replace_with_mask(texts, needs_care, pa.array(mended, pa.string()))
