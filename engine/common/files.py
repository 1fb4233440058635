"""Where our own files are, and how a user's file is replaced without risk."""

import hashlib
import os
import secrets
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

from engine.common.data_files import data_files, is_data_name
from engine.common.errors import InputError
from engine.common.words import quoted

RESOURCES = Path(__file__).resolve().parents[2] / "resources"
PROJECT_SUFFIX = ".foldwise"
MODEL_SUFFIX = ".foldwise-model"
# On Windows, antivirus and OneDrive hold a file for a moment. These are the waits, in seconds.
_RETRY_DELAYS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


class Stamp(NamedTuple):
    """Enough to tell that a file has been written since."""

    modified: int
    size: int


def stamp_of(path: Path) -> Stamp | None:
    """A folder's stamp covers its data files, and a database's covers its write-ahead log."""
    try:
        if path.is_dir():
            stamps = [(each.name, stamp_of(each)) for each in data_files(path)]
            digest = hashlib.sha256(repr(stamps).encode()).digest()
            return Stamp(int.from_bytes(digest[:7]), sum(s.size for _, s in stamps if s))
        statuses = [path.stat()]
        if (log := write_ahead_log(path)).exists() and log.stat().st_size:
            statuses.append(log.stat())
    except OSError:
        return None
    return Stamp(max(s.st_mtime_ns for s in statuses), sum(s.st_size for s in statuses))


def write_ahead_log(database: Path) -> Path:
    """Return where SQLite keeps a database's latest changes."""
    return Path(f"{os.path.realpath(database)}-wal")


def same_file(first: Path, second: Path) -> bool:
    """Whether two paths are one file, however spelled or linked, even if it is not there yet."""
    try:
        return first.samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


@dataclass(frozen=True)
class Guard:
    """The files that the work was made from, which nothing that it writes may replace."""

    inputs: tuple[Path, ...] = ()
    names: tuple[str, ...] = ()  # Of inputs whose folder is not known.

    def adding(self, *paths: Path | None) -> "Guard":
        return Guard((*self.inputs, *filter(None, paths)), self.names)

    def require_safe(self, *outputs: Path) -> None:
        """Refuse an output that cannot be written, or is an input or another of the outputs."""
        for place, path in enumerate(outputs):
            _require_writable(path)
            is_namesake = path.exists() and path.resolve().name in self.names
            if is_namesake or any(same_file(path, each) for each in self.inputs):
                raise InputError(
                    f"Saving to {quoted(path.name)} would replace a file that this work was made "
                    "from. Choose another name."
                )
            self._require_outside_folders(path)
            if any(same_file(path, each) for each in outputs[:place]):
                raise InputError(
                    f"Two things would be saved as {quoted(path.name)}, and one would replace the "
                    "other. Choose another name."
                )

    def _require_outside_folders(self, path: Path) -> None:
        for folder in (each for each in self.inputs if each.is_dir()):
            places = (path, Path(os.path.realpath(path)))
            is_inside = any(is_data_name(p.name) and same_file(p.parent, folder) for p in places)
            if is_inside or any(same_file(path, each) for each in data_files(folder)):
                raise InputError(
                    f"This work is made from the files in {quoted(folder.resolve().name)}, so "
                    f"{quoted(path.name)} would be read as data next time. Choose another folder."
                )


def _require_writable(path: Path) -> None:
    with _saving(path):
        real = Path(os.path.realpath(path))
        folder = next((each for each in real.parents if each.exists()), real)
        if real.exists() and not real.is_file():
            reason = "it is a folder or device, not a file"
        elif not folder.is_dir():
            reason = f"{quoted(folder.name)} is a file, not a folder"
        elif real.exists() and not os.access(real, os.W_OK):
            reason = "it is read-only"
        elif not os.access(folder, os.W_OK):
            reason = "you may not write in its folder"
        else:
            return
    raise InputError(f"{quoted(path)} could not be saved: {reason}. Choose another name or place.")


@contextmanager
def _saving(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{quoted(path.name)} could not be saved: {error.strerror or error}. "
            "Close it if another program has it open, or choose another place."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` only once it is whole on disk.

    A link is followed, and a file that is replaced hands on its permissions.
    """
    _require_writable(path)
    real = Path(os.path.realpath(path))
    draft = real.parent / f".{secrets.token_hex(4)}.part"
    try:
        with _saving(path):
            real.parent.mkdir(parents=True, exist_ok=True)
            if real.exists():
                _start_like(draft, real.stat())
            yield draft
            _retrying(lambda: _flush(draft))
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
    try:
        _retrying(lambda: draft.replace(real))
    except OSError as error:
        # The draft is the only whole copy of what was to be saved, so it stays.
        raise InputError(
            f"{quoted(path.name)} could not be replaced: {error.strerror or error}. What you saved "
            f"is beside it, as {quoted(_keep_beside(draft, real).name)}. Close any program that "
            "has the file open, and save again."
        ) from error


def _flush(draft: Path) -> None:
    with draft.open("rb+") as written:
        os.fsync(written.fileno())


def _retrying(action: Callable[[], object]) -> None:
    for delay in _RETRY_DELAYS:
        try:
            action()
        except PermissionError:
            time.sleep(delay)
        else:
            return
    action()


def _keep_beside(draft: Path, path: Path) -> Path:
    """Give a draft a free name like that of `path`, if it can be renamed, and return its path."""
    names = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
    try:
        return draft.rename(next(name for name in names if not name.exists()))
    except OSError:
        return draft


def _start_like(draft: Path, old: os.stat_result) -> None:
    """Copy the permissions before anything is written, so that private content stays so."""
    draft.touch(0o600)
    # Not every disk has owners and permissions, and not every user may set them.
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)
    with suppress(OSError):
        draft.chmod(stat.S_IMODE(old.st_mode))


def size_of(path: Path) -> int:
    """The size of a file that the user named, once it is known to be readable and not empty."""
    if not path.is_file():
        state = "is a folder or device, not a file" if path.exists() else "was not found"
        raise InputError(f"{quoted(path)} {state}.")
    try:
        with path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
    except OSError as error:
        raise InputError(
            f"{quoted(path.name)} could not be opened: {error.strerror}. "
            "Close it if another program has it open."
        ) from error
    if not size:
        raise InputError(f"{quoted(path.name)} is empty. Save or export it again.")
    return size
