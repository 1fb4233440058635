"""Formats that declare their own columns: Parquet, ARFF, SPSS, Stata and SAS."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from engine.common import words
from engine.common.errors import InputError
from engine.data import limits
from engine.data.dataset import ImportOptions, Kind
from engine.data.readers.delimited import decode

STATISTICS_READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)")
_VALUE = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*?)\s*(?:,|$)")


@dataclass(frozen=True)
class Declared:
    name: str
    cells: Any  # An Arrow array of any type.
    kind: Kind | None = None


def read_parquet(path: Path) -> list[Declared]:
    import pyarrow.parquet as pq

    with path.open("rb") as file:
        source = pq.ParquetFile(file)
        limits.check_shape(source.metadata.num_rows, source.metadata.num_columns)
        groups = map(source.metadata.row_group, range(source.num_row_groups))
        limits.check_bytes(sum(group.total_byte_size for group in groups), "unpacks to")
        table = source.read()
    return [
        Declared(
            name, cells.combine_chunks(), "category" if pa.types.is_dictionary(cells.type) else None
        )
        for name, cells in zip(table.column_names, table.columns, strict=True)
        if not name.startswith("__index_level_")
    ]


def read_statistics(path: Path) -> list[Declared]:
    """SPSS, Stata and SAS. SAS keeps value labels in a catalogue file beside the data."""
    import pandas as pd
    import pyreadstat

    read = getattr(pyreadstat, STATISTICS_READERS[path.suffix.lower()])
    _, about = read(str(path), metadataonly=True)
    limits.check_shape(about.number_rows or 0, about.number_columns)
    frame, about = read(str(path), row_limit=limits.MOST_CELLS // max(about.number_columns, 1) + 1)
    labels = dict(about.variable_value_labels)
    for catalogue in (path.with_name("formats.sas7bcat"), path.with_suffix(".sas7bcat")):
        if path.suffix.lower() == ".sas7bdat" and catalogue.is_file():
            formats = pyreadstat.read_sas7bcat(str(catalogue))[1].value_labels
            labels |= {
                name: formats[key]
                for name, key in about.variable_to_label.items()
                if key in formats
            }
    columns = []
    for name, series in frame.items():
        known, present = labels.get(name, {}), series.dropna().unique()
        labelled = sum(value in known for value in present) if known else 0
        # Labels on a few values of a measure (99 = "99 or older") do not make it a category.
        if labelled and (labelled > len(present) / 2 or len(present) <= 5):
            names = {v: known.get(v, v if isinstance(v, str) else words.number(v)) for v in present}
            cells = [None if pd.isna(value) else str(names[value]) for value in series]
            columns.append(Declared(name, pa.array(cells, pa.string()), "category"))
        else:
            columns.append(Declared(name, pa.array(series.to_numpy(), from_pandas=True)))
    return columns


def read_arff(data: bytes, options: ImportOptions) -> list[Declared]:
    """Weka's format, dense or sparse. SciPy's reader takes neither text columns nor accents."""
    lines = enumerate(map(str.strip, decode(data, options.encoding)[0].splitlines()), 1)
    names: list[str] = []
    kinds: list[Kind | None] = []
    zeros: list[str] = []
    for _, line in lines:
        if found := _ATTRIBUTE.match(line):
            nominal = found[2].startswith("{")
            names.append(_unquoted(found[1]))
            kinds.append("category" if nominal else None)
            zeros.append(_unquoted(_values(found[2].strip("{} "))[0]) if nominal else "0")
        elif line.lower().startswith("@data"):
            break
    rows = []
    for number, line in lines:
        if line and not line.startswith("%"):
            rows.append(_arff_row(line, zeros, number))
            limits.check_shape(len(rows), len(names))
    columns = list(zip(*rows, strict=True)) or [()] * len(names)
    return [
        Declared(name, pa.array(cells, pa.string()), kind)
        for name, cells, kind in zip(names, columns, kinds, strict=True)
    ]


def _arff_row(line: str, zeros: list[str], number: int) -> list[str]:
    if line.startswith("{"):
        row = list(zeros)
        for entry in filter(None, _values(line.strip("{} "))):
            position, value = entry.split(None, 1)
            row[int(position)] = _unquoted(value)
        return row
    row = [_unquoted(value) for value in _values(line)]
    if len(row) != len(zeros):
        raise InputError(
            f"Line {number} has {words.counted(len(row), 'value')}, but the file declares "
            f"{words.counted(len(zeros), 'column')}. Mend or remove that line."
        )
    return row


def _values(line: str) -> list[str]:
    if "'" not in line and '"' not in line:
        return [value.strip() for value in line.removesuffix(",").split(",")]
    return _VALUE.findall(line)[:-1]


def _unquoted(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return re.sub(r"\\(.)", r"\1", text[1:-1])
    return text
