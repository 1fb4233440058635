"""Which files hold data, by their names, and which files of a folder are read as one table."""

import re
from pathlib import Path

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TYPED_SUFFIXES = (".parquet", ".pq", ".arff", ".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")
DATABASE_SUFFIXES = (".sqlite", ".sqlite3", ".db", ".db3")
TABLE_SUFFIXES = TEXT_SUFFIXES + WORKBOOK_SUFFIXES + TYPED_SUFFIXES + JSON_SUFFIXES
DATA_SUFFIXES = (*TABLE_SUFFIXES, *DATABASE_SUFFIXES, ".zip", ".gz", ".bz2", ".xz")
_OF_WINDOWS = ("thumbs.db", "ehthumbs.db", "desktop.ini")


def is_hidden(name: str) -> bool:
    """Whether a file is the system's own, or the lock of a program that has another open."""
    return name.startswith((".", "~$")) or name.lower() in _OF_WINDOWS


def is_data_name(name: str) -> bool:
    return name.lower().endswith(DATA_SUFFIXES) and not is_hidden(name)


def data_files(folder: Path) -> list[Path]:
    """Return the data files directly in a folder, with “2.csv” before “10.csv”."""
    files = (path for path in folder.iterdir() if is_data_name(path.name) and not path.is_dir())
    return sorted(files, key=_natural_key)


def _natural_key(path: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], path.name
