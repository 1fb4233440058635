"""The tables inside an archive."""

import io
import zipfile
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.parquet as pq

from engine.common.arrays import Array
from engine.data import limits
from engine.documents.archive import require

Columns = dict[str, pa.ChunkedArray]


def to_parquet(columns: Mapping[str, Array | pa.Array]) -> bytes:
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, compression="zstd", write_statistics=False)
    return file.getvalue()


def from_parquet(archive: zipfile.ZipFile, name: str) -> Columns:
    file = pq.ParquetFile(io.BytesIO(archive.read(name)))
    require(0 < file.metadata.num_rows * file.metadata.num_columns <= 10 * limits.MOST_CELLS)
    table = file.read()
    return dict(zip(table.column_names, table.columns, strict=True))


def checked_codes(values: pa.ChunkedArray, least: int, below: int) -> Array:
    codes = values.to_numpy()
    require(codes.dtype.kind == "i" and least <= codes.min() and codes.max() < below)
    return codes
