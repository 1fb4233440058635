"""Parquet files."""

from pathlib import Path

from pyarrow import ArrowInvalid

from engine.common.errors import DamagedFile
from engine.data import limits
from engine.data.reading.readers.declared import DeclaredColumn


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
