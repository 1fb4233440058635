"""The ways in which work stops early."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

# What a zip file that is cut short or altered raises.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError)


class InputError(Exception):
    """Something the user can mend. The message is shown as it is, so it says what to do."""


class Cancelled(Exception):
    """The user stopped the work."""


class DamagedFile(Exception):
    """A file's content breaks the rules of its format."""


@contextmanager
def reading_file(name: str, damaged: str, signs: tuple[type[Exception], ...]) -> Iterator[None]:
    """Turn an error while the file `name` is read into a plain message.

    Only the errors in `signs` show that the file is at fault, and give the message `damaged`.
    Any other may be ours or a library's, so the user is not told to distrust the file.
    """
    signs = (DamagedFile, *signs)
    try:
        yield
    except (InputError, Cancelled, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except signs as error:
        raise InputError(damaged) from error
    except BaseException as error:  # A parser written in Rust panics with a BaseException.
        raise InputError(
            f"Foldwise met a fault of its own while reading {name}. The file was not changed, and "
            "may be sound. Please report this, with the following detail: "
            f"{type(error).__name__}: {error}"
        ) from error
