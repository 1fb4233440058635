"""The two ways in which work stops early."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Something the user can mend. The message is shown as it is, so it says what to do."""


class Cancelled(Exception):
    """The user stopped the work."""


@contextmanager
def refusing(message: str) -> Iterator[None]:
    """Turn whatever a parser raises on a damaged file into one plain message."""
    try:
        yield
    except (InputError, Cancelled, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A parser written in Rust panics with a BaseException.
        raise InputError(message) from error
