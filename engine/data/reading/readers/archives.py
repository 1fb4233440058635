"""Unpacks the data files in a zip file, and a file that is compressed by itself."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any

from engine.common import words
from engine.common.data_files import TABLE_SUFFIXES, is_hidden
from engine.common.errors import DamagedFile, InputError
from engine.data import limits
from engine.data.names import match_label

COMPRESSIONS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_CHUNK = 1 << 20
_ENCRYPTED = 0x1  # Among a zip entry's flags.


def zipped_tables(path: Path) -> list[str]:
    """Return the names of the data files in a zip file, the likeliest table first."""
    with zipfile.ZipFile(path) as archive:
        entries = [entry for entry in archive.infolist() if _is_data(entry.filename)]
    if not entries:
        raise InputError(
            f"{words.quoted(path.name)} is a zip file with no table in it. Save the table as CSV "
            "or Excel, and open that."
        )
    entries.sort(key=lambda entry: (entry.filename.lower().endswith(".txt"), -entry.file_size))
    return [entry.filename for entry in entries]


def _is_data(name: str) -> bool:
    path = PurePosixPath(name)
    is_skipped = is_hidden(path.name) or "__MACOSX" in path.parts
    return path.suffix.lower() in TABLE_SUFFIXES and not is_skipped


def choose_table(names: list[str], asked: str | None) -> str:
    match = names[0] if asked is None else match_label(asked, names)
    if match is None:
        raise InputError(
            f"There is no table {words.quoted(asked)}. The tables are {words.named(names, 12)}."
        )
    return match


@contextmanager
def unzipped(path: Path, name: str) -> Iterator[Path]:
    with zipfile.ZipFile(path) as archive:
        entry = archive.getinfo(name)
        if entry.flag_bits & _ENCRYPTED:
            raise InputError("The zip file has a password. Unpack it, and open the table in it.")
        limits.check_bytes(entry.file_size, "unpacks to")
        try:
            packed = archive.open(entry)
        except NotImplementedError:
            raise InputError(
                "The zip file is packed in a way that Foldwise cannot undo. Unpack it, and open "
                "the table in it."
            ) from None
        with packed, _unpacked(packed, PurePosixPath(name).suffix) as copy:
            yield copy


@contextmanager
def decompressed(path: Path) -> Iterator[Path]:
    open_packed = COMPRESSIONS[path.suffix.lower()]
    suffix = Path(path.stem).suffix.lower()
    with open_packed(path) as packed, _unpacked(packed, suffix) as copy:
        yield copy


@contextmanager
def _unpacked(packed: IO[bytes], suffix: str) -> Iterator[Path]:
    """Yield a temporary copy, since some readers take only a path."""
    with TemporaryDirectory() as folder:
        copy = Path(folder, "table").with_suffix(suffix)
        with copy.open("wb") as file:
            while chunk := _read_chunk(packed):
                file.write(chunk)
                limits.check_bytes(file.tell(), "unpacks to over")
        yield copy


def _read_chunk(packed: IO[bytes]) -> bytes:
    try:
        return packed.read(_CHUNK)
    except (OSError, lzma.LZMAError) as error:
        raise DamagedFile from error
