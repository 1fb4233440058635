"""Where our own files are, and how a user's file is replaced without risk."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.common.errors import InputError
from engine.common.words import quoted

RESOURCES = Path(__file__).resolve().parents[2] / "resources"
PROJECT_SUFFIX = ".foldwise"
MODEL_SUFFIX = ".foldwise-model"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` only once it is whole on disk."""
    draft = path.parent / f".{secrets.token_hex(4)}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(
            f"{quoted(path.name)} could not be saved: {error.strerror or error}. "
            "Close it if another program has it open, or choose another place."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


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
