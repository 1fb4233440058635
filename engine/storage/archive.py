"""The container that projects and models share: a zip with a versioned JSON manifest."""

import io
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

import engine
from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import ZIP_ERRORS, DamagedFile, InputError, reading_file
from engine.common.files import replacing, size_of
from engine.data import limits

MANIFEST = "manifest.json"
_MOST_UNPACKED = 8 << 30
_MOST_MANIFEST = 512 << 20
# A KeyError is a part that the zip lacks, or a field that the manifest lacks.
_DAMAGE = (*ZIP_ERRORS, msgspec.DecodeError, KeyError)
ArrowColumns = dict[str, pa.ChunkedArray]
Json = dict[str, Any]


@dataclass(frozen=True)
class Archive:
    """An open project or model file."""

    manifest: Json
    file: zipfile.ZipFile
    added_parts: Mapping[str, bytes] = field(default_factory=dict)  # Made by migrations.

    def read(self, name: str) -> bytes:
        return self.added_parts[name] if name in self.added_parts else self.file.read(name)

    def read_table(self, name: str) -> ArrowColumns:
        file = pq.ParquetFile(io.BytesIO(self.read(name)))
        require(0 < file.metadata.num_rows * file.metadata.num_columns <= 10 * limits.MOST_CELLS)
        table = file.read()
        return dict(zip(table.column_names, table.columns, strict=True))


@dataclass(frozen=True)
class ArchiveFormat:
    noun: str
    version: int
    # For each older version, what turns its archive into one of the next version.
    migrations: Mapping[int, Callable[[Archive], Archive]]

    @property
    def name(self) -> str:
        return f"foldwise-{self.noun}"


def write_archive(
    path: Path, kind: ArchiveFormat, manifest: Json, parts: Mapping[str, bytes]
) -> None:
    head = {"format": kind.name, "version": kind.version, "saved_by": engine.__version__}
    text = msgspec.json.encode(head | manifest)
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(MANIFEST, text, zipfile.ZIP_DEFLATED)
        for name, data in parts.items():
            packed = name.endswith(".parquet")
            archive.writestr(name, data, zipfile.ZIP_STORED if packed else zipfile.ZIP_DEFLATED, 1)


@contextmanager
def open_archive(path: Path, kind: ArchiveFormat) -> Iterator[Archive]:
    """Yield the file, converted to the current version.

    Whatever goes wrong while the caller reads it becomes a plain refusal too.
    """
    size_of(path)
    name = words.quoted(path.name)
    foreign = f"{name} is damaged, or is not a Foldwise {kind.noun}."
    with reading_file(name, foreign, _DAMAGE), zipfile.ZipFile(path) as file:
        unpacked = sum(item.file_size for item in file.infolist())
        if unpacked > _MOST_UNPACKED or file.getinfo(MANIFEST).file_size > _MOST_MANIFEST:
            raise InputError(f"{name} unpacks to more than a Foldwise {kind.noun} can hold.")
        content = msgspec.json.decode(file.read(MANIFEST))
        if content["format"] != kind.name:
            other = str(content["format"]).removeprefix("foldwise-")
            if other in ("project", "model"):
                raise InputError(f"{name} is a Foldwise {other}, not a {kind.noun}.")
            raise InputError(foreign)
        if content["version"] > kind.version:
            raise InputError(f"{name} was saved by a newer Foldwise. Update Foldwise to open it.")
        archive = Archive(content, file)
        for version in range(content["version"], kind.version):
            archive = kind.migrations[version](archive)
        yield archive


def require(condition: object) -> None:
    """Inside `open_archive`, refuse the file as damaged unless the condition holds."""
    if not condition:
        raise DamagedFile("The file's parts disagree.")


def to_parquet(columns: Mapping[str, Array | pa.Array]) -> bytes:
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, compression="zstd", write_statistics=False)
    return file.getvalue()


def checked_codes(values: pa.ChunkedArray, least: int, below: int) -> Array:
    """Return a stored column of whole numbers, which must lie in the given range."""
    codes = values.to_numpy()
    require(codes.dtype.kind == "i" and least <= codes.min() and codes.max() < below)
    return codes
